"""A header block as names and raw values. A raw value is unfolded, and has one character for each byte."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.message.limits import MAX_HEADERS, MAX_RAW_VALUE, MAX_VALUE
from spamodds.message.padding import shorten

_ESSENTIAL = frozenset(
    {"from", "to", "subject", "date", "message-id", "received", "reply-to", "return-path", "mime-version"}
    | {"content-type", "content-transfer-encoding", "content-disposition"}
)
_MAIL_PREFIXES = ("x-", "content-", "list-")

_LONGEST_NAME = 100
_ESCAPE = 0x1B
"""The one control character that is kept: ISO-2022 charsets are made of it."""
_LF, _TAB, _SPACE, _COLON, _SLASH, _EQUALS, _QUERY, _TILDE, _UPPER_A, _UPPER_Z, _LOWER_A = b"\n\t :/=?~AZa"


class Fields(NamedTuple):
    names: list[str]
    """In lower case."""
    values: list[str]
    encoded: list[int]
    """Where values are not text as they stand: 8-bit bytes, encoded words, or too many characters."""

    def first(self, name: str) -> str:
        return self.values[self.names.index(name)] if name in self.names else ""


def read_header(raw: bytes, start: int, end: int, *, is_closed: bool) -> tuple[Fields, int] | None:
    """The fields of a block of lines and where the last one ends, or None if the block is no header.

    A line that is no field starts a body that lacks its blank line. But where a blank line closes the
    block and more mail fields come before it, the line is a stray, such as a badly folded value.
    """
    fields, position = _read_fields(raw, start, end, skips_strays=False)
    if position < end and is_closed:
        more, last = _read_fields(raw, start, end, skips_strays=True)
        if len(_ESSENTIAL.intersection(more.names)) > 1 and _has_mail_field(more.names[len(fields.names) :]):
            fields, position = more, last
    # "Reminder: pay today" has the form of a field, but is text.
    return (fields, position) if start == end or _has_mail_field(fields.names) else None


def _has_mail_field(names: list[str]) -> bool:
    return not _ESSENTIAL.isdisjoint(names) or any(name.startswith(_MAIL_PREFIXES) for name in names)


def _read_fields(raw: bytes, start: int, end: int, *, skips_strays: bool) -> tuple[Fields, int]:
    fields, position = _next_fields(raw, start, end, skips_strays)
    more = fields
    # Past the limit only an essential field's first value counts, so filler cannot displace it.
    while len(more.names) >= MAX_HEADERS and position < end:
        more, position = _next_fields(raw, position, end, skips_strays)
        for name in sorted(_ESSENTIAL.intersection(more.names).difference(fields.names)):
            fields.encoded.append(len(fields.names))
            fields.names.append(name)
            fields.values.append(more.first(name))
    return fields, position


def _next_fields(raw: bytes, start: int, end: int, skips_strays: bool) -> tuple[Fields, int]:
    out, encoded = np.empty(end - start + 2, np.uint8), np.empty(MAX_HEADERS, np.int64)
    size, encoded_count, position = _unfold(raw, start, end, skips_strays, MAX_VALUE, out, encoded)
    lines = str(out.data[:size], "latin-1").split("\n")
    values = lines[1::2]
    if size > MAX_RAW_VALUE:
        values = [
            value if len(value) <= MAX_RAW_VALUE else shorten([value], MAX_RAW_VALUE) for value in values
        ]
    return Fields(lines[:-1:2], values, encoded[:encoded_count].tolist() if encoded_count else []), position


@step
def _colon(raw: bytes, start: int, end: int) -> int:
    """Where the name of the field on this line ends, or -1 if the line starts no field."""
    position = start
    while position < end and _SPACE < raw[position] <= _TILDE and raw[position] != _COLON:
        position += 1
    if not 0 < position - start <= _LONGEST_NAME:
        return -1
    while position < end and raw[position] in (_SPACE, _TAB):
        position += 1
    is_link = position + 2 < end and raw[position + 1] == _SLASH and raw[position + 2] == _SLASH
    return position if position < end and raw[position] == _COLON and not is_link else -1


@step
def _write_name(raw: bytes, start: int, colon: int, out: NDArray[np.uint8], size: int) -> int:
    for position in range(start, colon):
        byte = raw[position]
        out[size] = byte + (_LOWER_A - _UPPER_A) * (_UPPER_A <= byte <= _UPPER_Z)
        size += byte > _SPACE
    out[size] = _LF
    return size + 1


@step
def _write_value(
    raw: bytes, position: int, end: int, out: NDArray[np.uint8], size: int
) -> tuple[int, int, bool]:
    """Returns the position after the field, the new size, and whether the value is encoded."""
    first, is_encoded = size, False
    while position < end:
        byte = raw[np.uint64(position)]
        position += 1
        if byte > _SPACE or (byte == _SPACE and size > first):
            is_encoded |= byte > _TILDE or (byte == _QUERY and out[size - 1] == _EQUALS)
            out[np.uint64(size)] = byte
            size += 1
        elif byte == _LF and (position == end or raw[position] not in (_SPACE, _TAB)):
            break
        elif byte in (_TAB, _ESCAPE) and (size > first or byte == _ESCAPE):
            is_encoded |= byte == _ESCAPE
            out[size] = byte if byte == _ESCAPE else _SPACE
            size += 1
    while size > first and out[size - 1] == _SPACE:
        size -= 1
    out[size] = _LF
    return position, size + 1, is_encoded


@kernel
def _unfold(
    raw: bytes,
    position: int,
    end: int,
    skips_strays: bool,
    longest: int,
    out: NDArray[np.uint8],
    encoded: NDArray[np.int64],
) -> tuple[int, int, int]:
    """Write a line for each name and each value, for as many fields as `encoded` has room for.

    Returns the size written, the count of encoded values, and where the last field ends.
    """
    size = count = encoded_count = 0
    fields_end = position
    while position < end and count < len(encoded):
        colon = _colon(raw, position, end)
        if colon < 0 and not skips_strays:
            break
        if colon < 0:
            while position < end and raw[position] != _LF:
                position += 1
            position += 1
            continue
        value = _write_name(raw, position, colon, out, size)
        position, size, is_encoded = _write_value(raw, colon + 1, end, out, value)
        encoded[encoded_count] = count
        encoded_count += is_encoded or size - value > longest
        count += 1
        fields_end = position
    return size, encoded_count, fields_end
