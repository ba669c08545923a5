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


def stack(matrices: Sequence[Matrix]) -> Matrix:
    ends = np.cumsum([0] + [len(matrix.indices) for matrix in matrices])
    indptr = np.concatenate(
        [[0], *(matrix.indptr[1:] + end for matrix, end in zip(matrices, ends, strict=False))]
    )
    return Matrix(indptr, np.concatenate([matrix.indices for matrix in matrices]), matrices[0].families)


def take(matrix: Matrix, places: Places) -> Matrix:
    """The matrix of the messages at `places`."""
    sizes = np.diff(matrix.indptr).reshape(-1, matrix.families)[places]
    indptr = np.concatenate([[0], np.cumsum(sizes)])
    indices = np.empty(indptr[-1], np.uint32)
    _gather(matrix.bounds.copy(), matrix.indices, places, indices)
    return Matrix(indptr, indices, matrix.families)


@kernel
def _gather(bounds: Places, indices: NDArray[np.uint32], places: Places, out: NDArray[np.uint32]) -> None:
    end = np.uint64(0)
    for place in places:
        for entry in range(np.uint64(bounds[place]), np.uint64(bounds[place + 1])):
            out[end] = indices[entry]
            end += np.uint64(1)
