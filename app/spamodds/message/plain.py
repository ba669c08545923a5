"""Plain texts from files and pipes."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from spamodds.message.mailboxes import unreadable

_MAIL_HEADER = re.compile(
    rb"(?:^|\r)(?:from|to|subject|date|received|return-path|message-id|mime-version|content-type)[ \t]*:",
    re.IGNORECASE | re.MULTILINE,
)
_STARTS_AS_MAIL = re.compile(rb"(?:\xef\xbb\xbf)?\s*(From |[!-9;-~]+[ \t]*:)")


def text_or_mail(raw: bytes) -> str | bytes:
    """What was piped in is a mail if it has a mail's headers. "Note: call me" is a text."""
    start = _STARTS_AS_MAIL.match(raw)
    if start and _MAIL_HEADER.search(raw[start.start(1) :]):
        return raw
    return _decode(raw).strip()


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, as `path:number` and its text. The path `-` is standard input."""
    name = str(path)
    try:
        raw = sys.stdin.buffer.read() if name == "-" else path.read_bytes()
    except OSError as error:
        raise unreadable(name, error) from error
    for number, line in enumerate(_decode(raw).split("\n"), 1):
        if line := line.strip():
            yield f"{name}:{number}", line


def _decode(raw: bytes) -> str:
    """With LF for each line end."""
    from bs4 import UnicodeDammit  # slow to import

    text = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")
