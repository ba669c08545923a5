"""Ham and spam counts by key: a hash table that grows with what it holds, or a row for every column.

Both keep exact counts, and give scoring brief ones of 16 bits.
"""

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.hashing import MIX
from spamodds.model.counts import HAM, SPAM, add_counts

Keys = NDArray[np.uint32]
Rows = NDArray[np.int32]
Briefs = NDArray[np.uint16]

_KEY = 2
"""A hash table's row holds its two counts and then its key plus one. A free row is all zeros."""
_FULLEST = 0.75
_LARGE, _DIGITS = 1 << 15, 11
"""A smaller count is its own brief. A larger one keeps this many binary digits after its first."""
_LEADING = 1 << _DIGITS
_FLOAT_BIAS, _FLOAT_DIGITS = 126, 23


class HashTable:
    """Keys are below 2 ** 31. One thread may add while others find."""

    def __init__(self, rows: Rows | None = None) -> None:
        self.rows = np.zeros((1, 3), np.int32) if rows is None else rows
        self.used = int(np.count_nonzero(self.rows[:, _KEY]))

    def find(self, keys: Keys) -> tuple[Briefs, Keys]:
        """Rows of a ham and a spam count, and each key's place among them."""
        return _find(self.rows, keys)

    def add(self, keys: Keys, spam: int, amount: int) -> None:
        self.make_room(len(keys))
        places, new = _insert(self.rows, keys)
        self.used += new
        add_counts(
            self.rows, np.array([0, len(keys)]), places, np.array([spam], np.bool_), np.array([amount])
        )

    def make_room(self, keys: int) -> None:
        if self.used + keys >= _FULLEST * len(self.rows):
            self.rows, self.used = _rehash(self.rows, keys)


class ColumnTable:
    """Each key is the number of its row. The few counts that are too large for it are in a hash table too."""

    def __init__(self, width: int) -> None:
        self.rows = np.zeros((width, 2), np.uint16)
        self.large = HashTable()

    def find(self, keys: Keys) -> tuple[Briefs, Keys]:
        return self.rows, keys

    def add(self, keys: Keys, spam: int, amount: int) -> None:
        self.large.make_room(len(keys))
        self.large.used += _add_to_columns(self.rows, self.large.rows, keys, spam, amount)


@step
def _shorten(count: int) -> int:
    # A count is below zero if a newer Python, which knows more letters, took back other features.
    if count < _LARGE:
        return max(count, 0)
    dropped = 4
    while count >> dropped >= 2 * _LEADING:
        dropped += 1
    return (dropped + _DIGITS) * _LEADING + (count >> dropped)


@step
def lengthen(brief: int) -> np.float32:
    """The count that a brief stands for, rounded down by less than a part in 2,000."""
    # A large brief is an exponent and then digits, as a float32 is.
    large = np.int32((brief + _FLOAT_BIAS * _LEADING) << (_FLOAT_DIGITS - _DIGITS)).view(np.float32)
    return np.float32(np.int32(brief)) if brief < _LARGE else large


@step
def probe(rows: Rows, key: np.uint32) -> u64:
    """The row that holds the key, or else the free one where it belongs."""
    size = u64(len(rows))
    place = (u64(key) * MIX >> u64(32)) * size >> u64(32)
    while rows[place, _KEY] and rows[place, _KEY] != np.int32(key + 1):
        place = place + u64(1) if place + u64(1) < size else u64(0)
    return place


@kernel
def _find(rows: Rows, keys: Keys) -> tuple[Briefs, Keys]:
    found, places = np.empty((len(keys), 2), np.uint16), np.empty_like(keys)
    for number, key in enumerate(keys):
        place, places[number] = probe(rows, key), number
        found[number, HAM], found[number, SPAM] = _shorten(rows[place, HAM]), _shorten(rows[place, SPAM])
    return found, places


@kernel
def _insert(rows: Rows, keys: Keys) -> tuple[Keys, int]:
    places, new = np.empty_like(keys), 0
    for number, key in enumerate(keys):
        places[number] = place = probe(rows, key)
        new += rows[place, _KEY] == 0
        rows[place, _KEY] = key + 1
    return places, new


@kernel
def _add_to_columns(briefs: Briefs, large: Rows, keys: Keys, spam: int, amount: int) -> int:
    """Return how many keys are new to `large`."""
    new = 0
    for key in keys:
        before = np.int64(briefs[key, spam])
        count = before + amount
        if max(before, count) >= _LARGE:
            place = probe(large, key)
            new += large[place, _KEY] == 0
            count = large[place, spam] + amount if before >= _LARGE else count
            large[place, _KEY], large[place, spam] = key + 1, count if count >= _LARGE else 0
        briefs[key, spam] = _shorten(int(count))
    return new


@kernel
def _rehash(rows: Rows, room: int) -> tuple[Rows, int]:
    """A table that is half full with `room` more keys. Keys whose counts went back to zero are left out."""
    used = 0
    for row in rows:
        used += (row[HAM] | row[SPAM]) != 0
    larger = np.zeros((2 * (used + room) + 1, 3), np.int32)
    for row in rows:
        if row[HAM] | row[SPAM]:
            place = probe(larger, np.uint32(row[_KEY] - 1))
            larger[place, HAM], larger[place, SPAM], larger[place, _KEY] = row[HAM], row[SPAM], row[_KEY]
    return larger, used
