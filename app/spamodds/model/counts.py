"""How often each feature was seen in ham and in spam.

Counts are whole numbers of `UNIT`ths of a message. So a message can count for more or less than one,
and yet sums come out the same in any order, and subtraction undoes addition exactly.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, look_ahead
from spamodds.features import Matrix

UNIT = 32
HAM, SPAM = 0, 1


class Counts(NamedTuple):
    """The features that were seen at all."""

    columns: NDArray[np.int64]
    """In rising order."""
    features: NDArray[np.int64]
    """For each of `columns`, its count in ham and in spam."""
    messages: NDArray[np.int64]


@kernel
def add_counts(
    table: NDArray[np.signedinteger],
    bounds: NDArray[np.int64],
    indices: NDArray[np.uint32],
    labels: NDArray[np.bool_],
    amounts: NDArray[np.int64],
) -> None:
    for row in range(len(labels)):
        if amounts[row]:
            label, amount = np.uint64(labels[row]), amounts[row]
            for entry in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
                look_ahead(table, indices, entry)
                table[indices[entry], label] += amount


@kernel
def _seen(table: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    columns, features = np.empty(len(table) + 1, np.int64), np.empty((len(table) + 1, 2), np.int64)
    count = 0
    for column in range(len(table)):
        ham, spam = table[column, HAM], table[column, SPAM]
        columns[count], features[count, HAM], features[count, SPAM] = column, ham, spam
        count += (ham | spam) != 0
    return columns[:count], features[:count]


class Tally:
    """Counts that are still being added up."""

    def __init__(self, width: int) -> None:
        self.table = np.zeros((width, 2), np.int64)
        self.messages = np.zeros(2, np.int64)

    def add(self, matrix: Matrix, labels: NDArray[np.bool_], amounts: NDArray[np.int64]) -> None:
        """Count each message `amounts / UNIT` times under its label. A negative amount takes it back."""
        add_counts(self.table, matrix.bounds.copy(), matrix.indices, labels, amounts)
        self.messages += (amounts[~labels].sum(), amounts[labels].sum())

    def merge(self, counts: Counts) -> None:
        self.table[counts.columns] += counts.features
        self.messages += counts.messages

    def counts(self) -> Counts:
        return Counts(*_seen(self.table), self.messages.copy())
