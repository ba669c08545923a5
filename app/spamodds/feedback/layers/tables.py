"""Ham and spam counts by key: a row for every column, or a hash table that grows with what it holds."""

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.hashing import MIX
from spamodds.model.counts import HAM, SPAM, add_counts

Keys = NDArray[np.uint32]
Rows = NDArray[np.int32]

_KEY = 2
"""A hash table's row holds its two counts and then its key plus one. A free row is all zeros."""
_FULLEST = 0.75


class Table:
    """Each key is the number of its row."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows

    def find(self, keys: Keys) -> tuple[Rows, Keys]:
        """Rows of a ham and a spam count, and each key's place among them."""
        return self.rows, keys

    def add(self, keys: Keys, spam: int, amount: int) -> None:
        bounds = np.array([0, len(keys)])
        add_counts(self.rows, bounds, keys, np.array([spam], np.bool_), np.array([amount]))


class HashTable(Table):
    """Keys are below 2 ** 31. One thread may add while others find."""

    def __init__(self, rows: Rows | None = None) -> None:
        super().__init__(np.zeros((1, 3), np.int32) if rows is None else rows)
        self._used = int(np.count_nonzero(self.rows[:, _KEY]))

    def find(self, keys: Keys) -> tuple[Rows, Keys]:
        return _find(self.rows, keys)

    def add(self, keys: Keys, spam: int, amount: int) -> None:
        if self._used + len(keys) >= _FULLEST * len(self.rows):
            self.rows, self._used = _rehash(self.rows, len(keys))
        places, new = _insert(self.rows, keys)
        self._used += new
        super().add(places, spam, amount)


@step
def probe(rows: Rows, key: np.uint32) -> u64:
    """The row that holds the key, or else the free one where it belongs."""
    size = u64(len(rows))
    place = (u64(key) * MIX >> u64(32)) * size >> u64(32)
    while rows[place, _KEY] and rows[place, _KEY] != np.int32(key + 1):
        place = place + u64(1) if place + u64(1) < size else u64(0)
    return place


@kernel
def _find(rows: Rows, keys: Keys) -> tuple[Rows, Keys]:
    found, places = np.empty((len(keys), 2), np.int32), np.empty_like(keys)
    for number, key in enumerate(keys):
        place = probe(rows, key)
        found[number, HAM], found[number, SPAM], places[number] = rows[place, HAM], rows[place, SPAM], number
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
