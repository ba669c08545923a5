"""Renumbers the columns that are in use, so that the tables of a fit are small and stay in the cache."""

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel
from spamodds.model import Counts
from spamodds_training.reading.rows import Rows


class Compact:
    """`rows` and `rest` with new columns. To the variants on words, a column's number means nothing."""

    def __init__(self, rows: Rows, rest: Counts | None) -> None:
        numbers, indices = np.zeros(rows.width, np.uint32), np.empty_like(rows.matrix.indices)
        used = _renumber(rows.matrix.indices, numbers, 0, indices)
        self.rest = rest
        if rest:
            columns = np.empty(len(rest.columns), np.uint32)
            used = _renumber(rest.columns.astype(np.uint32), numbers, used, columns)
            self.rest = rest._replace(columns=columns.astype(np.int64))
        self.rows = rows._replace(matrix=rows.matrix._replace(indices=indices), width=used)
        self._numbers = numbers

    def restore(self, counts: Counts) -> Counts:
        """`counts` must be those of all the rows and the rest, so that no column is missing."""
        columns = np.flatnonzero(self._numbers != 0)
        return Counts(columns, counts.features.take(self._numbers[columns] - 1, axis=0), counts.messages)


@kernel
def _renumber(
    old: NDArray[np.uint32], numbers: NDArray[np.uint32], used: int, new: NDArray[np.uint32]
) -> int:
    """Number columns from 1 as they first appear, which puts the common ones side by side."""
    for entry in range(len(old)):
        number = numbers[old[entry]]
        used += number == 0
        number = number if number else np.uint32(used)
        numbers[old[entry]], new[entry] = number, number - 1
    return used
