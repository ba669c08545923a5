"""Finds the messages that are one template with other names and numbers filled in."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from spamodds.features import Extractor, read_as

SIMILARITY = 0.5
"""The share of their word pairs that two messages must have in common."""

_HASHES = 64


def clusters(texts: Sequence[str]) -> NDArray[np.int64]:
    """A cluster number for each text. MinHash finds the likely pairs without comparing all of them."""
    signatures = _signatures(texts)
    places, links = np.arange(len(texts)), []
    for band in signatures.view(np.uint64).T:
        _, first, inverse = np.unique(band, return_index=True, return_inverse=True)
        alike = (signatures == signatures[first[inverse]]).mean(axis=1) >= SIMILARITY
        links.append(np.stack([places[alike], first[inverse][alike]]))
    ends = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(ends.shape[1], np.bool_), tuple(ends)), (len(texts), len(texts)))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def _signatures(texts: Sequence[str]) -> NDArray[np.uint32]:
    matrix = Extractor(["pairs"]).extract(read_as("text", texts))
    has_words = np.diff(matrix.indptr) > 0
    # A text with no words is like no other.
    signatures = np.repeat(np.arange(len(texts), dtype=np.uint32)[:, None], _HASHES, axis=1)
    multipliers = np.random.RandomState(0).randint(1 << 32, size=_HASHES, dtype=np.uint32) | 1
    for number, multiplier in enumerate(multipliers):
        hashed = (matrix.indices + 1) * multiplier
        signatures[has_words, number] = np.minimum.reduceat(hashed, matrix.indptr[:-1][has_words])
    return signatures
