"""Renumbers the columns that are in use, so that the tables of a fit are small and stay in the cache."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, look_ahead
from spamodds.model import Counts
from spamodds_training.reading.rows import Rows

Columns = NDArray[np.uint32]


class Compact(NamedTuple):
    """Rows and counts with new columns. To the variants on words, a column's number means nothing."""

    rows: Rows
    rest: Counts | None
    numbers: Columns
    """For each old column, its new one plus 1, or 0 if it is not in use."""

    def restore(self, counts: Counts) -> Counts:
        """`counts` must be those of all the rows and the rest, so that no column is missing."""
        columns = np.flatnonzero(self.numbers != 0)
        return Counts(columns, counts.features.take(self.numbers[columns] - 1, axis=0), counts.messages)


@contextmanager
def compacted(rows: Rows, rest: Counts | None) -> Iterator[Compact]:
    """The matrix is the largest thing in memory, so it is changed in place, and then changed back."""
    numbers, originals = np.zeros(rows.width, np.uint32), np.empty(rows.width, np.uint32)
    used = _renumber(rows.matrix.indices, numbers, originals, 0)
    try:
        if rest:
            columns = rest.columns.astype(np.uint32)
            used = _renumber(columns, numbers, originals, used)
            rest = rest._replace(columns=columns.astype(np.int64))
        yield Compact(rows._replace(width=used), rest, numbers)
    finally:
        _look_up(rows.matrix.indices, originals)


@kernel
def _renumber(columns: Columns, numbers: Columns, originals: Columns, used: int) -> int:
    """Number columns as they first appear, which puts the common ones side by side."""
    for entry in range(len(columns)):
        look_ahead(numbers, columns, entry)
        column = columns[entry]
        number = numbers[column]
        if number == 0:
            originals[used] = column
            used += 1
            numbers[column] = number = np.uint32(used)
        columns[entry] = number - 1
    return used


@kernel
def _look_up(columns: Columns, originals: Columns) -> None:
    for entry in range(len(columns)):
        columns[entry] = originals[columns[entry]]
