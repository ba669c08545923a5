"""Defaults that the library, the command line and the server share."""

SPAM_CUTOFF = 0.9
HAM_CUTOFF = 0.1
CLUES = 20
