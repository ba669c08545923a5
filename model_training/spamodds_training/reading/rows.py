"""The labelled rows of one feature matrix."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel
from spamodds.features import Matrix

Mask = NDArray[np.bool_]
Places = NDArray[np.int64]


class Rows(NamedTuple):
    matrix: Matrix
    labels: Mask
    """True for spam."""
    worth: NDArray[np.float64]
    """How much each message matters, with 1 for an ordinary one."""
    width: int


def stack(matrices: Sequence[Matrix], order: Places) -> Matrix:
    """One matrix of all their messages, in the given order, made with one copy."""
    families = matrices[0].families
    sizes = np.concatenate([np.diff(matrix.indptr) for matrix in matrices]).reshape(-1, families)
    stacked = _with_room(sizes[order])
    targets = np.empty(len(order), np.int64)
    targets[order] = stacked.bounds[:-1]
    ends = np.cumsum([matrix.messages for matrix in matrices])
    for matrix, own in zip(matrices, np.split(targets, ends[:-1]), strict=True):
        _copy(matrix.bounds.copy(), matrix.indices, np.arange(matrix.messages), own, stacked.indices)
    return stacked


def take(matrix: Matrix, places: Places) -> Matrix:
    """The matrix of the messages at `places`."""
    taken = _with_room(np.diff(matrix.indptr).reshape(-1, matrix.families)[places])
    _copy(matrix.bounds.copy(), matrix.indices, places, taken.bounds[:-1].copy(), taken.indices)
    return taken


def _with_room(sizes: NDArray[np.int64]) -> Matrix:
    """A matrix yet to be filled, with `sizes[message, family]` entries in each row."""
    indptr = np.concatenate([[0], np.cumsum(sizes)])
    return Matrix(indptr, np.empty(indptr[-1], np.uint32), sizes.shape[1])


@kernel
def _copy(
    bounds: Places, indices: NDArray[np.uint32], places: Places, targets: Places, out: NDArray[np.uint32]
) -> None:
    """The entries of the message at each of `places` go to `out`, from its target on."""
    for number, place in enumerate(places):
        start, target = np.uint64(bounds[place]), np.uint64(targets[number])
        for entry in range(np.uint64(bounds[place + 1]) - start):
            out[target + entry] = indices[start + entry]
