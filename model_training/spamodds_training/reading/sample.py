"""Keeps a sample of bounded size from any number of messages, and only the counts of the rest.

The sample is the messages with the lowest keys that fit. So it does not depend on order or chunking.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from spamodds.features import Extractor
from spamodds.heap import trim_heap
from spamodds.model import UNIT, Counts, Tally
from spamodds_training.method import Method
from spamodds_training.reading.records import Records, join

_RECORD_BYTES = 400
"""About what a record takes besides its features."""
_SLACK = 1.125
_MOST_PARTS, _PARTS_JOINED = 256, 64


class Sample:
    def __init__(self, method: Method) -> None:
        self._features = method.features
        self._room = method.sample_mib * (1 << 20)
        self._parts: list[Records] = []
        self._size = 0
        self._limit: np.uint64 | None = None
        """The lowest key that did not fit."""

    def add(self, part: Records) -> None:
        self._keep(part)
        if self._size > self._room * _SLACK:
            self._trim()
        # Late in a long stream each chunk leaves a few rows, whose many small arrays would pin whole pages.
        if len(self._parts) > _MOST_PARTS:
            self._parts.sort(key=lambda part: len(part.keys))
            self._parts[:_PARTS_JOINED] = [join(self._parts[:_PARTS_JOINED])]

    def settle(self) -> tuple[Records, Counts | None]:
        """The sample in order of key, and the counts of the rest. More may be added afterwards."""
        if self._size > self._room:
            self._trim()
        self._parts = [join(self._parts, by_key=True)]
        return self._parts[0], None if self._limit is None else self._rest.counts()

    @cached_property
    def _rest(self) -> Tally:
        """Made only when needed, since a pickled estimator would carry the whole empty table."""
        return Tally(Extractor(self._features).width)

    def _sizes(self, part: Records) -> NDArray[np.int64]:
        matrix = part.matrices[self._features]
        sizes: NDArray[np.int64] = np.diff(matrix.bounds) * matrix.indices.itemsize + _RECORD_BYTES
        return sizes

    def _keep(self, part: Records) -> None:
        if self._limit is not None:
            left = part.keys >= self._limit
            self._rest.add(part.matrices[self._features], part.labels, left * UNIT)
            part = part.take(np.flatnonzero(~left))
        if len(part.keys) or not self._parts:
            self._parts.append(part)
            self._size += self._sizes(part).sum()

    def _trim(self) -> None:
        keys = np.concatenate([part.keys for part in self._parts])
        sizes = np.concatenate([self._sizes(part) for part in self._parts])
        order = np.argsort(keys)
        self._limit = keys[order[np.searchsorted(np.cumsum(sizes[order]), self._room, "right")]]
        parts, self._parts, self._size = self._parts, [], 0
        while parts:
            self._keep(parts.pop())
        trim_heap()
