"""Which headers a mail gains and loses. Nothing else in it changes."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from spamodds.errors import InputError
from spamodds.mail_servers.rating import REQUIRED, Rating

MAX_FORGED = 1000
"""The most headers that a mail server is asked to remove from one mail."""

_OWN_NAMES = (
    *("X-Spam", "X-Spam-Flag", "X-Spam-Status", "X-Spam-Score", "X-Spam-Level"),
    *("X-Spam-Probability", "X-Spam-Checker-Version"),
)
_PIECE_BYTES = 256 << 10
_NAME = r"x-spam(?:-[!-9;-~]{0,990}+)?"
_FOLDED_LINES = re.compile(rb"(?:\n[ \t].*+)*+")
_VALUE = rb"[ \t]*+:(.*+%b)" % _FOLDED_LINES.pattern
_SPAM_NAME = re.compile(_NAME, re.IGNORECASE | re.ASCII)
_SPAM_FIELD = re.compile(b"\n(%b)%b" % (_NAME.encode(), _VALUE))
_SIGNATURE = re.compile(b"\ndkim-signature" + _VALUE)
_SIGNED_NAMES = re.compile(rb"(?:^|;)\s*+h\s*+=([^;]*)")
_SAYS_SPAM = re.compile(rb"\nx-spam(?:-flag|-status)?[ \t]*+:\s*+(?:yes|true)")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_MBOX_LINE = re.compile(rb"From (?![ \t]*:).*\n")


class Edit(NamedTuple):
    """Tagging touches only the top of a mail, so the rest need not be copied."""

    top: bytearray
    replaced: int
    """How many of the mail's first bytes give way to `top`."""

    def apply(self, raw: bytes) -> tuple[memoryview, memoryview]:
        return memoryview(self.top), memoryview(raw)[self.replaced :]


def headers_for(rating: Rating) -> dict[str, str]:
    verdict = rating.verdict
    answer = "Yes" if verdict.is_spam else "No"
    headers = {
        "X-Spam-Flag": answer.upper(),
        "X-Spam-Status": f"{answer}, score={rating.shown} required={REQUIRED} tests={rating.symbol}",
        "X-Spam-Score": rating.shown,
        "X-Spam-Probability": repr(verdict.spam_probability),
    }
    if rating.score >= 1:
        headers["X-Spam-Level"] = "*" * int(rating.score)
    if verdict.is_spam:
        headers["X-Spam"] = "Yes"
    # Last, because a mail that starts with a blank continues the header above it.
    headers["X-Spam-Checker-Version"] = f"spamodds {verdict.model}"
    return headers


def is_spam_header(name: str) -> bool:
    return _SPAM_NAME.fullmatch(name) is not None


def spared(raw: bytes, label: str) -> set[str]:
    """The lower-case names of the headers to keep, since removing them would break a DKIM signature.

    The signature is not checked, so a forger can claim one. Hence spam keeps none, and a header that
    could be taken for this verdict stays only where it agrees with it.
    """
    _, head = next(_head_pieces(raw), (0, b""))
    if label == "spam" or len(head) > _PIECE_BYTES:
        return set()
    tags = filter(None, map(_SIGNED_NAMES.search, _SIGNATURE.findall(head)))
    names = {name.strip().decode("latin-1") for tag in tags for name in tag[1].split(b":")}
    if label == "ham" and not _SAYS_SPAM.search(head):
        return names
    return names - {name.lower() for name in _OWN_NAMES}


def forged_names(raw: bytes, label: str) -> list[str]:
    """The names to remove, as the mail spells them."""
    fields = list(islice(_forged_fields(raw, label), MAX_FORGED))
    names = [raw[start : start + len(name)].decode() for name, start, _ in fields if name]
    # A flood of other headers must not hide those that rules look for.
    return [*names, *_OWN_NAMES] if len(fields) == MAX_FORGED else names


def tag(raw: bytes, headers: Mapping[str, str], label: str) -> Edit:
    """The headers go on top, where a DKIM verifier looks last, with the mail's own line ending."""
    lines = [f"{name}: {value}" for name, value in headers.items()]
    if not all(map(str.isprintable, lines)):
        raise InputError("a header to add holds a line break or a control character")
    position = mbox_line.end() if (mbox_line := _MBOX_LINE.match(raw)) else 0
    ending = "\r\n" if raw.endswith(b"\r\n", position, raw.find(b"\n", position) + 1) else "\n"
    top = bytearray(raw[:position] + ending.join([*lines, ""]).encode())
    for _, start, end in _forged_fields(raw, label):
        top += raw[position:start]
        position = end
    return Edit(top, position)


def _forged_fields(raw: bytes, label: str) -> Iterator[tuple[bytes, int, int]]:
    """Each one's name, start and end. The part of a field that runs into a further piece has no name."""
    kept, runs_on = None, False
    for offset, piece in _head_pieces(raw):
        end = 0
        if runs_on and (folds := _FOLDED_LINES.match(piece)):
            yield b"", offset, offset + (end := folds.end())
        for field in _SPAM_FIELD.finditer(piece):
            kept = spared(raw, label) if kept is None else kept
            if field[1].decode() not in kept:
                yield field[1], offset + field.start(), offset + (end := field.end())
        runs_on = end == len(piece) - 1


def _head_pieces(raw: bytes) -> Iterator[tuple[int, bytes]]:
    """Whole lines and their offset, a few at a time, since a pattern holds the GIL for all of its search.

    They come in lower case and after a line feed, since a pattern with a literal start is many times
    quicker. A match's span is then the field's in `raw`, with its line ending.
    """
    start = 0
    while start < len(raw) and not raw.startswith((b"\n", b"\r\n"), start):
        blank = _BLANK_LINE.search(raw, start, start + _PIECE_BYTES + 2)
        end = (blank.start() if blank else raw.find(b"\n", start + _PIECE_BYTES - 1)) + 1 or len(raw)
        yield start, b"\n" + raw[start:end].lower()
        start = end
