"""Which headers a mail gains and loses. Nothing else in it changes."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from spamodds.errors import InputError
from spamodds.mail_servers.rating import REQUIRED, Rating

MAX_FORGED = 1000
"""The most headers that a mail server is asked to remove from one mail."""

_NAME = r"x-spam(?:-[!-9;-~]{0,990}+)?"
_VALUE = rb"[ \t]*+:(.*+(?:\n[ \t].*+)*+)"
_SPAM_NAME = re.compile(_NAME, re.IGNORECASE | re.ASCII)
_SPAM_FIELD = re.compile(b"\n(%b)%b" % (_NAME.encode(), _VALUE))
_SIGNATURE = re.compile(b"\ndkim-signature" + _VALUE)
_SIGNED_NAMES = re.compile(rb"(?:^|;)\s*+h\s*+=([^;]*)")
_MAX_SIGNATURES, _MAX_SIGNATURE_BYTES = 16, 16 << 10
_BLANK_LINE = re.compile(rb"\n\r?\n")
_MBOX_LINE = re.compile(rb"From (?![ \t]*:).*\n")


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


def spared(raw: bytes, is_spam: bool) -> set[str]:
    """The lower-case names of the headers to keep, since removing them would break a DKIM signature.

    The signature is not checked, so spam keeps none: a forger gains nothing by claiming one.
    """
    signatures = () if is_spam else islice(_SIGNATURE.finditer(_searchable_head(raw)), _MAX_SIGNATURES)
    tags = (_SIGNED_NAMES.search(signature[1], 0, _MAX_SIGNATURE_BYTES) for signature in signatures)
    lists = (tag[1] for tag in tags if tag)
    return {name.strip().decode("latin-1") for names in lists for name in names.split(b":")}


def forged_names(raw: bytes, is_spam: bool) -> list[str]:
    """The names to remove, as the mail spells them."""
    names: dict[bytes, None] = {}
    for field in _forged_fields(raw, is_spam):
        names[raw[field.start() : field.start() + len(field[1])]] = None
        if len(names) == MAX_FORGED:
            break
    return [name.decode() for name in names]


def tagged(raw: bytes, headers: Mapping[str, str], is_spam: bool) -> bytes:
    """The headers go on top, where a DKIM verifier looks last, with the mail's own line ending."""
    lines = [f"{name}: {value}" for name, value in headers.items()]
    if not all(map(str.isprintable, lines)):
        raise InputError("a header to add holds a line break or a control character")
    position = mbox_line.end() if (mbox_line := _MBOX_LINE.match(raw)) else 0
    ending = "\r\n" if raw.endswith(b"\r\n", position, raw.find(b"\n", position) + 1) else "\n"
    head = bytearray(raw[:position] + ending.join([*lines, ""]).encode())
    for field in _forged_fields(raw, is_spam):
        head += raw[position : field.start()]
        position = field.end()
    return b"".join([head, memoryview(raw)[position:]])


def _forged_fields(raw: bytes, is_spam: bool) -> Iterator[re.Match[bytes]]:
    """A match's span is the field's in `raw`, with its line ending."""
    kept = None
    for field in _SPAM_FIELD.finditer(_searchable_head(raw)):
        kept = spared(raw, is_spam) if kept is None else kept
        if field[1].decode() not in kept:
            yield field


def _searchable_head(raw: bytes) -> bytes:
    """In lower case and after a line feed, since a pattern with a literal start is many times quicker."""
    if raw.startswith((b"\n", b"\r\n")):
        return b""
    blank = _BLANK_LINE.search(raw)
    return b"\n" + raw[: blank.start() if blank else len(raw)].lower()
