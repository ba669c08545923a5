"""Plain texts from files and pipes."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import webencodings

from spamodds.errors import InputError

_MAIL_HEADER = re.compile(
    rb"^(?:from|to|subject|date|received|return-path|message-id|mime-version|content-type)[ \t]*:",
    re.IGNORECASE | re.MULTILINE,
)
_STARTS_AS_MAIL = re.compile(rb"(?:\xef\xbb\xbf)?\s*(From |[!-9;-~]+[ \t]*:)")


def text_or_mail(raw: bytes) -> str | bytes:
    """What was piped in is a mail if it has a mail's headers. "Note: call me" is a text."""
    start = _STARTS_AS_MAIL.match(raw)
    if start and _MAIL_HEADER.search(raw[start.start(1) :]):
        return raw
    text: str = webencodings.decode(raw, "utf-8")[0]
    return text.strip()


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, as `path:number` and its text. The path `-` is standard input."""
    from bs4 import UnicodeDammit  # slow to import

    try:
        raw = sys.stdin.buffer.read() if path == Path("-") else path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror}); check the path and its permissions"
        ) from None
    text = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    name = str(path)
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.strip():
            yield f"{name}:{number}", line
