"""Labelled messages to the rows of one feature matrix."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel
from spamodds.features import Extractor, Matrix, read_as
from spamodds_training.datasets import Example
from spamodds_training.method import Method

Mask = NDArray[np.bool_]
Places = NDArray[np.int64]

_CHUNK_ROWS, _CHUNK_BYTES = 4096, 2 << 20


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


def distinct(examples: Iterable[Example]) -> Iterator[Example]:
    """Drop empty messages, and repeats, which would stand on both sides of a fold and flatter the model."""
    seen = set()
    for example in examples:
        content = example.content.strip()
        raw = content if isinstance(content, bytes) else content.encode(errors="surrogatepass")
        key = hashlib.sha256(raw).digest()[:16], example.is_spam
        if content and key not in seen:
            seen.add(key)
            yield example


def _chunks(examples: Iterable[Example]) -> Iterator[list[Example]]:
    chunk, size = [], 0
    for example in examples:
        chunk.append(example)
        size += len(example.content)
        if len(chunk) == _CHUNK_ROWS or size > _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    yield chunk


def extract(examples: Iterable[Example], method: Method) -> Rows:
    extractor = Extractor(method.features)
    matrices, labels = [], []
    for chunk in _chunks(examples):
        matrices.append(extractor.extract(read_as(method.kind, [example.content for example in chunk])))
        labels += [example.is_spam for example in chunk]
    return Rows(stack(matrices), np.array(labels, np.bool_), np.ones(len(labels)), extractor.width)
