"""Defaults that the library, the command line and the server share."""

SPAM_CUTOFF = 0.9
HAM_CUTOFF = 0.1
CLUES = 20

MAX_REPORTS = 200_000
MAX_STORE_BYTES = 2 << 30
MAX_USER_REPORTS = 2_000
STORE_FILE = "feedback.sqlite3"
TOKEN_FILE = "token"
