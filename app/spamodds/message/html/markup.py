"""A parsed document as a table of tokens, which kernels can walk without a Python call for each node.

The input is the parser's own XML output, so it is balanced, quoted and escaped whatever the mail held.
"""

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.message.spans import at, count, find

Tokens = NDArray[np.int64]

KIND, KEY, START, END = range(4)
"""Columns. START and END span a text, a tag's name or an attribute's value. KEY stands for the name."""
TEXT, OPEN, ATTRIBUTE, CLOSE = range(4)
KEY_BASE = 131
KEY_MASK = (1 << 48) - 1

_LESS, _GREATER, _SLASH, _QUOTE, _SPACE, _BANG, _QUERY, _DASH = b'<>/" !?-'
_ENDS_NAME = np.array([byte in b" >/=" for byte in range(256)])


def key(name: str) -> int:
    """The number that stands for a lower-case name in kernels."""
    number = 0
    for byte in name.encode():
        number = (number * KEY_BASE + byte) & KEY_MASK
    return number


def keys(names: str) -> tuple[int, ...]:
    return tuple(map(key, names.split()))


SLOTS = 1025


def key_set(names: str) -> NDArray[np.int64]:
    """A hash set that needs no probing: a key is in it if it is at the key's `slot_of`."""
    slots = np.full(SLOTS, -1)
    for name in keys(names):
        if slots[name % SLOTS] >= 0:
            raise ValueError("two names share a slot; change SLOTS")
        slots[name % SLOTS] = name
    return slots


# No kernel reads any other attribute, so those get no token.
_ATTRIBUTES = key_set("action background bgcolor class color hidden href id size style text")


@step
def slot_of(name: int) -> np.uint64:
    return np.uint64(name) % np.uint64(SLOTS)


@step
def _name(markup: bytes, position: int) -> tuple[int, int]:
    """The key of the name at this position, and where it ends."""
    number = 0
    while position < len(markup) and not _ENDS_NAME[np.uint64(at(markup, position))]:
        number = number * KEY_BASE + at(markup, position)
        position += 1
    return number & KEY_MASK, position


@step
def _after_comment(markup: bytes, position: int) -> int:
    is_comment = position + 2 < len(markup) and markup[position + 2] == _DASH
    end = find(markup, _GREATER, position, len(markup))
    while is_comment and end < len(markup) and not (markup[end - 1] == _DASH and markup[end - 2] == _DASH):
        end = find(markup, _GREATER, end + 1, len(markup))
    return end + 1


@step
def _put(tokens: Tokens, row: int, kind: int, name: int, start: int, end: int) -> int:
    token = tokens[np.uint64(row)]
    token[KIND], token[KEY], token[START], token[END] = kind, name, start, end
    return row + 1


@step
def _put_tag(markup: bytes, position: int, tokens: Tokens, row: int) -> tuple[int, int]:
    """Add a start tag and its attributes. Returns the new position and the next row."""
    tag, end = _name(markup, position + 1)
    row = _put(tokens, row, OPEN, tag, position + 1, end)
    while end < len(markup) and markup[end] != _GREATER:
        if markup[end] == _SPACE:
            name, end = _name(markup, end + 1)
            if end + 1 < len(markup) and markup[end + 1] == _QUOTE:
                start, end = end + 2, find(markup, _QUOTE, end + 2, len(markup))
                row = _put(tokens, row, ATTRIBUTE, name, start, end) - (name != _ATTRIBUTES[slot_of(name)])
                end += 1
        else:
            end += 1
    if end < len(markup) and markup[end - 1] == _SLASH:
        row = _put(tokens, row, CLOSE, tag, end, end)
    return end + 1, row


@kernel
def tokenize(markup: bytes) -> Tokens:
    tokens = np.empty((1 + 3 * count(markup, _LESS) + count(markup, _QUOTE), 4), np.int64)
    position = row = 0
    while position < len(markup):
        if markup[position] != _LESS or position + 1 == len(markup):
            end = find(markup, _LESS, position + 1, len(markup))
            row = _put(tokens, row, TEXT, 0, position, end)
            position = end
        elif markup[position + 1] in (_BANG, _QUERY):
            position = _after_comment(markup, position)
        elif markup[position + 1] == _SLASH:
            tag, end = _name(markup, position + 2)
            row = _put(tokens, row, CLOSE, tag, end, end)
            position = end + 1
        else:
            position, row = _put_tag(markup, position, tokens, row)
    return tokens[:row]


@kernel
def count_tags(source: bytes) -> int:
    """At most. `str.count` takes ten times as long."""
    return count(source, _LESS)
