"""Transfer encodings, undone as forgivingly as a mail client does."""

import string
from collections.abc import Iterable, Iterator

import numpy as np

from spamodds.compiled import kernel, step
from spamodds.message.limits import SLICE
from spamodds.message.spans import at, find, hex_digit

_LF, _CR, _TAB, _SPACE, _EQUALS, _BACKTICK, _DELETE = b"\n\r\t =`\x7f"
_LONGEST_UU_LINE = 90
_ALPHABET = f"{string.ascii_uppercase}{string.ascii_lowercase}{string.digits}+/".encode()
_SIXES = np.array([_ALPHABET.find(byte) for byte in range(256)], np.int8)
"""The six bits that each byte stands for in base64, or -1."""


def undo_transfer(raw: bytes, start: int, end: int, encoding: str) -> Iterable[bytes]:
    """The content of a span, in slices."""
    if end - start <= SLICE:
        return [_next_slice(raw, start, end, encoding)[0]]
    return _slices(raw, start, end, encoding)


def from_base64(data: bytes) -> bytes:
    return _base64(data, 0, len(data), len(data))[0]


def _slices(raw: bytes, start: int, end: int, encoding: str) -> Iterator[bytes]:
    while start < end:
        content, start = _next_slice(raw, start, end, encoding)
        yield content


def _next_slice(raw: bytes, start: int, end: int, encoding: str) -> tuple[bytes, int]:
    stop = end if end - start <= SLICE else start + SLICE
    decoder = DECODERS.get(encoding)
    return decoder(raw, start, stop, end) if decoder else (raw[start:stop], stop)


@kernel
def _base64(raw: bytes, start: int, stop: int, end: int) -> tuple[bytes, int]:
    """Decode up to `stop`, and on to the end of that group of four. Also returns where it stopped."""
    out = np.empty(stop - start + 3, np.uint8)
    position = start
    size = pending = bits = eight_bit = 0
    while position < stop or (bits and position < end):
        byte = at(raw, position)
        six = _SIXES[byte]
        position += 1
        if six >= 0:
            pending, bits = pending << 6 | six, bits + 6
            out[np.uint64(size)] = pending >> (bits & 7)
            size, bits = size + (bits >> 3), bits & 7
        elif byte == _EQUALS:
            bits = 0  # some mailers pad every line, so decoding goes on
        else:
            eight_bit += byte > _DELETE
    if 2 * eight_bit > position - start:
        # A gateway decoded the body and left the header.
        return np.frombuffer(raw, np.uint8)[start:position].tobytes(), position
    return out[:size].tobytes(), position


@step
def _after_soft_break(raw: bytes, position: int, end: int) -> int:
    """Where the text goes on if the "=" before `position` ends its line, and otherwise -1."""
    if position == end:
        return end
    while position < end and raw[position] in (_SPACE, _TAB):
        position += 1
    line_end = position
    while position < end and raw[position] == _CR:
        position += 1
    if position < end and raw[position] == _LF:
        return position + 1
    return position if position > line_end else -1


@kernel
def _quoted_printable(raw: bytes, position: int, stop: int, end: int) -> tuple[bytes, int]:
    """Decode up to `stop`, and on to the end of that escape. Also returns where it stopped."""
    out = np.empty(stop - position, np.uint8)
    size = 0
    while position < stop:
        byte = at(raw, position)
        out[np.uint64(size)] = byte
        position += 1
        size += 1
        if byte != _EQUALS:
            continue
        code = (
            hex_digit(at(raw, position)) << 4 | hex_digit(at(raw, position + 1)) if position + 1 < end else -1
        )
        if code >= 0:
            out[size - 1] = code
            position += 2
            continue
        after = _after_soft_break(raw, position, end)
        if after >= 0:
            position, size = after, size - 1
        elif raw[position] == _EQUALS:
            position += 1  # "==" is how some mailers escape "="
    return out[:size].tobytes(), position


@step
def _is_uu_line(raw: bytes, start: int, end: int) -> bool:
    """Whether the line is as long as its first character says, in the right alphabet."""
    is_encoded = start < end
    for position in range(start, end):
        is_encoded &= _SPACE <= at(raw, position) <= _BACKTICK
    return is_encoded and 0 <= end - start - 1 - ((raw[start] - _SPACE & 63) * 4 + 2) // 3 <= 3


@kernel
def _uuencoded(raw: bytes, position: int, stop: int, end: int) -> tuple[bytes, int]:
    """Decode up to `stop`, and on to the end of that line. Lines that are not encoded stay as they are."""
    out = np.empty(stop - position + _LONGEST_UU_LINE + 1, np.uint8)
    size = 0
    while position < stop:
        after = min(find(raw, _LF, position, min(position + _LONGEST_UU_LINE, end)) + 1, end)
        line_end = after
        while line_end > position and raw[line_end - 1] in (_CR, _LF):
            line_end -= 1
        if _is_uu_line(raw, position, line_end):
            for number in range(raw[position] - _SPACE & 63):
                place = position + 1 + number * 4 // 3
                pair = (at(raw, place) - _SPACE & 63) << 6 | at(raw, place + 1) - _SPACE & 63
                out[size] = pair >> (4 - number % 3 * 2)
                size += 1
        else:
            for place in range(position, after):
                out[size] = raw[place]
                size += 1
        position = after
    return out[:size].tobytes(), position


DECODERS = {
    "base64": _base64,
    "quoted-printable": _quoted_printable,
    **dict.fromkeys(("x-uuencode", "uuencode", "x-uue", "uue"), _uuencoded),
}
