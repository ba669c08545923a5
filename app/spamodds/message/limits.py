"""How much of a message is read. docs/reading-mail.md says what happens past each limit."""

MAX_TEXT = 64_000
"""Characters of visible text, and as many of hidden text."""
MAX_VALUE = 2_000
"""Characters of a subject, a header value or a link target."""
MAX_LABEL = 250
"""Characters of a file name, or of a link's shown text."""
MAX_RAW_VALUE = 8_000
"""Characters of a header value before it is decoded."""
MAX_HEADERS = 500
MAX_LINKS = 1_000
MAX_ATTACHMENTS = 200
"""File names, and as many subjects of forwarded mails."""
MAX_FACTS = 200
"""Distinct words in `Message.structure`."""

MAX_PARTS = 25_000
"""MIME parts in a mail, at any depth."""
MAX_REREADS = 8
"""Times the length of a mail. A header that lacks its blank line is searched far past its end."""
MAX_ENCODED_DEPTH = 4
"""Forwarded mails inside one another that each need a decoded copy."""

MAX_TAGS = 60_000
"""HTML tags in a mail."""
MAX_SELECTORS = 20
"""Complex CSS selectors that are matched against an HTML part."""
MAX_MATCHING = 200_000_000
"""Such selectors, times the tags and the bytes of their part, in a mail."""
MAX_HTML = 4_000_000
"""Characters of HTML in a mail."""

SLICE = 1 << 17
"""Long input goes through in slices of this length, so that no one call keeps other threads waiting."""
