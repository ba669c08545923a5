"""A header block as names and raw values. A raw value is unfolded, and has one character for each byte."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.message.limits import MAX_HEADERS, MAX_RAW_VALUE, MAX_VALUE
from spamodds.message.padding import shorten
from spamodds.message.spans import at, find, lower

_Bytes = NDArray[np.uint8]

# Names that show a block to be a mail's header. Those that end in a dash are prefixes; the rest are
# essential. Each comes before its prefix, and beside the others of its initial.
_MAIL_NAMES = """
    content-type content-transfer-encoding content-disposition content- date from list- message-id
    mime-version received reply-to return-path subject to x-
    """.split()
_TYPE, _ENCODING, _DISPOSITION, _SUBJECT = map(
    _MAIL_NAMES.index, ("content-type", "content-transfer-encoding", "content-disposition", "subject")
)
_IS_ESSENTIAL = np.array([not name.endswith("-") for name in _MAIL_NAMES])
_SPELLED = np.array([f"{name}\n".replace("-\n", "-") for name in _MAIL_NAMES] + [""], "S32")[:, None].view(
    "u1"
)
"""Each of the names as `_write_name` writes it, and then zeros."""
_BY_INITIAL = np.array([bytes(_SPELLED[:, 0]).find(byte) for byte in range(128)], np.int8)

_LONGEST_NAME = 100
_ESCAPE = 0x1B
"""The one control character that is kept: ISO-2022 charsets are made of it."""
_LF, _TAB, _SPACE, _COLON, _SLASH, _EQUALS, _QUERY, _TILDE = b"\n\t :/=?~"


class Fields(Struct, gc=False):
    names: list[str]
    """In lower case."""
    values: list[str]
    encoded: bytes
    """For each field, 1 if its value is not text as it stands: 8-bit bytes, encoded words, or too long."""
    subject: int
    """The number of the first such field, or -1."""
    type: str
    encoding: str
    disposition: str


NO_FIELDS = Fields([], [], b"", -1, "", "", "")


def read_header(raw: bytes, start: int, end: int, is_closed: bool) -> tuple[Fields, int]:
    """The fields of a block of lines and where the last one ends, which is -1 if the block is no header.

    A line that is no field starts a body that lacks its blank line. But where a blank line closes the
    block and more mail fields come before it, the line is a stray, such as a badly folded value.
    """
    block, encoded, position, subject, media_type, encoding, disposition = _unfold(raw, start, end, is_closed)
    if position < 0:
        return NO_FIELDS, position
    lines = block.decode("latin-1").split("\n")
    values = lines[1::2]
    if len(block) > MAX_RAW_VALUE:
        values = [
            value if len(value) <= MAX_RAW_VALUE else shorten([value], MAX_RAW_VALUE) for value in values
        ]
    return Fields(
        lines[:-1:2],
        values,
        encoded,
        subject,
        values[media_type] if media_type >= 0 else "",
        values[encoding] if encoding >= 0 else "",
        values[disposition] if disposition >= 0 else "",
    ), position


@step
def _write_name(raw: bytes, start: int, end: int, out: _Bytes, size: int) -> tuple[int, int]:
    """Returns the position after the colon, or -1 if the line starts no field, and the new size."""
    position = start
    while position < end and _SPACE < at(raw, position) <= _TILDE and at(raw, position) != _COLON:
        out[np.uint64(size)] = lower(at(raw, position))
        position += 1
        size += 1
    out[size] = _LF
    is_name = 0 < position - start <= _LONGEST_NAME
    while position < end and raw[position] in (_SPACE, _TAB):
        position += 1
    is_link = position + 2 < end and raw[position + 1] == _SLASH and raw[position + 2] == _SLASH
    is_field = is_name and position < end and raw[position] == _COLON and not is_link
    return position + 1 if is_field else -1, size + 1


@step
def _mail_name(out: _Bytes, start: int) -> int:
    """Which of `_MAIL_NAMES` was written at `start`, or -1."""
    number = _BY_INITIAL[out[start]] + 0
    while number >= 0 and _SPELLED[number, 0] == out[start]:
        length = 1
        while _SPELLED[number, length] and _SPELLED[number, length] == out[start + length]:
            length += 1
        if not _SPELLED[number, length]:
            return int(number)
        number += 1
    return -1


@step
def _ends_field(raw: bytes, position: int, end: int) -> bool:
    return raw[position] == _LF and (position + 1 == end or raw[position + 1] not in (_SPACE, _TAB))


@step
def _write_value(raw: bytes, position: int, end: int, out: _Bytes, size: int) -> tuple[int, int, bool]:
    """Returns the position after the field, the new size, and whether the value is encoded."""
    while position < end and _ESCAPE != raw[position] <= _SPACE and not _ends_field(raw, position, end):
        position += 1
    first, is_encoded = size, False
    while position < end:
        byte = at(raw, position)
        out[np.uint64(size)] = byte
        position += 1
        if _SPACE <= byte <= _TILDE and byte != _QUERY:
            size += 1
        elif byte > _SPACE or byte == _ESCAPE:
            is_encoded |= byte != _QUERY or out[size - 1] == _EQUALS
            size += 1
        elif byte == _TAB:
            out[size] = _SPACE
            size += 1
        elif _ends_field(raw, position - 1, end):
            break
    while size > first and out[size - 1] == _SPACE:
        size -= 1
    out[size] = _LF
    return position, size + 1, is_encoded or size - first >= MAX_VALUE


@kernel
def _unfold(
    raw: bytes, start: int, end: int, skips_strays: bool
) -> tuple[bytes, bytes, int, int, int, int, int]:
    """A line for each name and each value, `Fields.encoded`, where the last field ends, and four numbers.

    Those are of the first subject, type, encoding and disposition.
    """
    out, encoded = np.empty(end - start + 2, np.uint8), np.empty(MAX_HEADERS + len(_SPELLED), np.uint8)
    firsts = np.empty(len(_SPELLED), np.int64)
    for name in range(len(firsts)):
        firsts[name] = -1
    position = fields_end = start
    size = count = essentials = 0
    before_stray = (-1, -1, -1)
    is_mail = is_mail_past_stray = False
    while position < end:
        colon, value = _write_name(raw, position, end, out, size)
        if colon < 0:
            if not skips_strays:
                break
            before_stray = before_stray if before_stray[0] >= 0 else (size, count, fields_end)
            position = find(raw, _LF, position, end) + 1
            continue
        name = _mail_name(out, size)
        is_mail |= name >= 0 and before_stray[0] < 0
        is_mail_past_stray |= name >= 0 and before_stray[0] >= 0
        position, after, is_encoded = _write_value(raw, colon, end, out, value)
        fields_end = position
        is_first = name >= 0 and _IS_ESSENTIAL[name] and firsts[name] < 0
        if is_first:
            firsts[name], essentials = count, essentials + 1
        # Past the limit only an essential field's first value counts, so filler cannot displace it.
        if is_first or count < MAX_HEADERS:
            encoded[count] = is_encoded
            size, count = after, count + 1

    if is_mail_past_stray and essentials > 1:
        is_mail = True
    elif before_stray[0] >= 0:
        size, count, fields_end = before_stray
        for name in range(len(firsts)):
            firsts[name] = firsts[name] if firsts[name] < count else -1
    return (
        out[:size].tobytes(),
        encoded[:count].tobytes(),
        # "Reminder: pay today" has the form of a field, but is text.
        fields_end if is_mail or start == end else -1,
        firsts[_SUBJECT],
        firsts[_TYPE],
        firsts[_ENCODING],
        firsts[_DISPOSITION],
    )
