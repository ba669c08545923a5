"""Transfer encodings, undone as forgivingly as a mail client does."""

import binascii
import re
import string
from collections.abc import Iterable, Iterator

_BASE64 = (string.ascii_letters + string.digits + "+/=").encode()
_NOT_BASE64 = bytes(set(range(256)) - set(_BASE64))
_SEVEN_BIT = bytes(range(128))
_BASE64_RUN = re.compile(rb"[^=]+")
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t]+\r?\n")
_LONGEST_ESCAPE = 80
"""A soft line break may have blanks after its "=" sign."""


def undo_transfer(slices: Iterable[bytes], encoding: str) -> Iterable[bytes]:
    if encoding == "base64":
        return _base64_slices(slices)
    if encoding == "quoted-printable":
        return _quoted_printable_slices(slices)
    return slices


def from_base64(data: bytes) -> bytes:
    return b"".join(_base64_slices([data]))


def _base64_slices(slices: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for data in slices:
        if not data.isascii() and 2 * len(data.translate(None, _SEVEN_BIT)) > len(data):
            yield data  # a gateway decoded the body and left the header
            continue
        # Some mailers pad every line, so decoding goes on after padding.
        padded, _, rest = (rest + data.translate(None, _NOT_BASE64)).rpartition(b"=")
        padded = padded.rstrip(b"=")
        yield b"".join(map(_base64_run, _BASE64_RUN.findall(padded) if b"=" in padded else [padded]))
        whole = len(rest) - len(rest) % 4
        yield _base64_run(rest[:whole])
        rest = rest[whole:]
    yield _base64_run(rest)


def _base64_run(run: bytes) -> bytes:
    """A last character on its own holds less than a byte."""
    return binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==")


def _quoted_printable_slices(slices: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for data in slices:
        data = rest + data
        cut = data.rfind(b"=", -_LONGEST_ESCAPE)  # the next slice may hold the rest of this escape
        data, rest = (data, b"") if cut < 0 else (data[:cut], data[cut:])
        yield _quoted_printable(data)
    yield _quoted_printable(rest)


def _quoted_printable(data: bytes) -> bytes:
    return binascii.a2b_qp(_PADDED_SOFT_BREAK.sub(b"", data))
