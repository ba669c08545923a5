"""A parsed document as a table of tokens, which kernels can walk without a Python call for each node.

The input is the parser's own XML output, so it is balanced, quoted and escaped whatever the mail held.
"""

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, step

Tokens = NDArray[np.int64]

KIND, KEY, START, END = range(4)
"""Columns. START and END span a text, a tag's name or an attribute's value. KEY stands for the name."""
TEXT, OPEN, ATTRIBUTE, CLOSE = range(4)
KEY_BASE = 131
KEY_MASK = (1 << 48) - 1

_LESS, _GREATER, _SLASH, _QUOTE, _EQUALS, _SPACE, _BANG, _QUERY, _DASH = b'<>/"= !?-'


def key(name: str) -> int:
    """The number that stands for a lower-case name in kernels."""
    number = 0
    for byte in name.encode():
        number = (number * KEY_BASE + byte) & KEY_MASK
    return number


def keys(names: str) -> tuple[int, ...]:
    return tuple(map(key, names.split()))


@step
def _find(markup: bytes, byte: int, position: int) -> int:
    while position < len(markup) and markup[np.uint64(position)] != byte:
        position += 1
    return position


@step
def _name(markup: bytes, position: int) -> tuple[int, int]:
    """The key of the name at this position, and where it ends."""
    number = 0
    while position < len(markup) and markup[position] not in (_SPACE, _GREATER, _SLASH, _EQUALS):
        number = (number * KEY_BASE + markup[position]) & KEY_MASK
        position += 1
    return number, position


@step
def _after_comment(markup: bytes, position: int) -> int:
    is_comment = position + 2 < len(markup) and markup[position + 2] == _DASH
    end = _find(markup, _GREATER, position)
    while is_comment and end < len(markup) and not (markup[end - 1] == _DASH and markup[end - 2] == _DASH):
        end = _find(markup, _GREATER, end + 1)
    return end + 1


@step
def _put(tokens: Tokens, count: int, kind: int, name: int, start: int, end: int) -> int:
    tokens[count, KIND], tokens[count, KEY], tokens[count, START], tokens[count, END] = kind, name, start, end
    return count + 1


@step
def _put_tag(markup: bytes, position: int, tokens: Tokens, count: int) -> tuple[int, int]:
    """Add a start tag and its attributes. Returns the new position and count."""
    tag, end = _name(markup, position + 1)
    count = _put(tokens, count, OPEN, tag, position + 1, end)
    while end < len(markup) and markup[end] != _GREATER:
        if markup[end] == _SPACE:
            name, end = _name(markup, end + 1)
            if end + 1 < len(markup) and markup[end + 1] == _QUOTE:
                start, end = end + 2, _find(markup, _QUOTE, end + 2)
                count = _put(tokens, count, ATTRIBUTE, name, start, end)
                end += 1
        else:
            end += 1
    if end < len(markup) and markup[end - 1] == _SLASH:
        count = _put(tokens, count, CLOSE, tag, end, end)
    return end + 1, count


@kernel
def tokenize(markup: bytes) -> Tokens:
    most = 1
    for index in range(len(markup)):
        byte = markup[np.uint64(index)]
        most += 3 * (byte == _LESS) + (byte == _QUOTE)
    tokens = np.empty((most, 4), np.int64)
    position = count = 0
    while position < len(markup):
        if markup[position] != _LESS or position + 1 == len(markup):
            end = _find(markup, _LESS, position + 1)
            count = _put(tokens, count, TEXT, 0, position, end)
            position = end
        elif markup[position + 1] in (_BANG, _QUERY):
            position = _after_comment(markup, position)
        elif markup[position + 1] == _SLASH:
            tag, end = _name(markup, position + 2)
            count = _put(tokens, count, CLOSE, tag, end, end)
            position = _find(markup, _GREATER, end) + 1
        else:
            position, count = _put_tag(markup, position, tokens, count)
    return tokens[:count]
