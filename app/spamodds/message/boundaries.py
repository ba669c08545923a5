"""Finding the boundary lines of all open multiparts in one pass, however deep they nest."""

from array import array
from bisect import bisect_left, insort
from collections.abc import Sequence

from msgspec import Struct

from spamodds.compiled import kernel, step
from spamodds.message.spans import find

# What a scan stopped at.
END, BLANK_LINE, NEXT_PART, LAST_PART = range(4)

_LF, _CR, _SPACE, _DASH = b"\n\r -"
_MIXER = 0x100000001B3


class Multipart(Struct, gc=False):
    key: int
    type: str
    choice: int
    """Shared by the parts that are alternatives to one another; 0 for none."""


class OpenMultiparts:
    """The multiparts around the place being read, outermost first."""

    def __init__(self, raw: bytes) -> None:
        self._raw = raw
        self._sorted_keys = array("q")
        self.stack: list[Multipart] = []
        self.reread = 0
        """Bytes that were scanned as part of a header, and turned out to lie past its end."""

    def open(self, boundary: bytes, content_type: str, choice: int) -> int:
        key = _boundary_key(boundary)
        insort(self._sorted_keys, key)
        self.stack.append(Multipart(key, content_type, choice))
        return key

    def close(self) -> None:
        del self._sorted_keys[bisect_left(self._sorted_keys, self.stack.pop().key)]

    def return_to(self, key: int) -> Multipart:
        """A boundary line also ends the multiparts inside its own that were never closed."""
        while self.stack[-1].key != key:
            self.close()
        return self.stack[-1]

    def scan(self, start: int, in_header: bool = False) -> tuple[int, int, int, int]:
        """The next boundary line, or blank line in a header: its kind, start, end and boundary key."""
        if not in_header and not self.stack:
            return END, len(self._raw), len(self._raw), 0
        return _scan(self._raw, start, self._sorted_keys, in_header)


@step
def _key(data: bytes, start: int, end: int) -> int:
    key = end - start
    for index in range(start, end):
        key = (key ^ data[index]) * _MIXER
    return key


@kernel
def _boundary_key(boundary: bytes) -> int:
    return _key(boundary, 0, len(boundary))


@step
def _holds(sorted_keys: Sequence[int], key: int) -> bool:
    low, high = 0, len(sorted_keys)
    while low < high:
        middle = (low + high) // 2
        if sorted_keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low < len(sorted_keys) and sorted_keys[low] == key


@step
def _dashes_at(data: bytes, start: int, end: int) -> bool:
    return start + 2 <= end and data[start] == _DASH and data[start + 1] == _DASH


@kernel
def _scan(raw: bytes, start: int, sorted_keys: Sequence[int], in_header: bool) -> tuple[int, int, int, int]:
    while start < len(raw):
        if not in_header and raw[start] != _DASH:
            # Base64 has no dashes, so this passes over a whole attachment.
            start = find(raw, _DASH, start, len(raw))
            if raw[start - 1] != _LF:
                start = find(raw, _LF, start, len(raw)) + 1
                continue
        end = find(raw, _LF, start, len(raw))
        after = min(end + 1, len(raw))
        if in_header and (end == start or (end == start + 1 and raw[start] == _CR)):
            return BLANK_LINE, start, after, 0
        if _dashes_at(raw, start, end):
            while raw[end - 1] <= _SPACE:
                end -= 1
            key = _key(raw, start + 2, end)
            if _holds(sorted_keys, key):
                return NEXT_PART, start, after, key
            if end - start >= 4 and _dashes_at(raw, end - 2, end):
                key = _key(raw, start + 2, end - 2)
                if _holds(sorted_keys, key):
                    return LAST_PART, start, after, key
        start = after
    return END, len(raw), len(raw), 0
