"""Messages as columns: their feature matrices, and the little else that splits and reports need."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.features import FAMILIES, Extractor, Kind, Matrix
from spamodds_training.reading.extraction import Features, extract
from spamodds_training.reading.intake import Chunk
from spamodds_training.reading.rows import Mask, Places, Rows, stack, take
from spamodds_training.workers import Workers

Objects = NDArray[np.object_]


class Records(NamedTuple):
    matrices: dict[Features, Matrix]
    labels: Mask
    keys: NDArray[np.uint64]
    sources: Objects
    groups: Objects
    dates: Objects
    """A table's `datetime`, a mail's date as it is written, or None."""
    senders: Objects
    excerpts: Objects
    lengths: NDArray[np.int64]

    def take(self, places: Places) -> "Records":
        matrices = {features: take(matrix, places) for features, matrix in self.matrices.items()}
        columns: list[Any] = [column[places] for column in self[1:]]
        return Records(matrices, *columns)

    def rows(self, features: Features) -> Rows:
        return Rows(
            self.matrices[features], self.labels, np.ones(len(self.labels)), Extractor(features).width
        )


def join(parts: Sequence[Records], by_key: bool = False) -> Records:
    keys = np.concatenate([part.keys for part in parts])
    order = np.argsort(keys, kind="stable") if by_key else np.arange(len(keys))
    matrices = {
        features: stack([part.matrices[features] for part in parts], order) for features in parts[0].matrices
    }
    columns = zip(*(part[1:] for part in parts), strict=True)
    return Records(matrices, *(np.concatenate(column)[order] for column in columns))


def readers(workers: Workers, kind: Kind, feature_sets: Sequence[Features]) -> Workers:
    """The kernel reads a text faster than it could be sent to another process."""
    is_light = kind == "text" and not any(FAMILIES[name].words for name in chain(*feature_sets))
    return Workers(1) if is_light and workers == Workers() else workers


def _objects(values: Sequence[Any]) -> Objects:
    return np.fromiter(values, object, len(values))


def read_records(
    chunks: Iterable[Chunk], feature_sets: Sequence[Features], workers: Workers, with_origins: bool = False
) -> Iterator[Records]:
    """Only splits need the senders and dates of mails."""
    # Arguments are plain lists: joblib would park other objects on one Dask worker, to be lost with it.
    calls = ((chunk, (chunk.contents, list(feature_sets), with_origins)) for chunk in chunks)
    for chunk, read in workers.map(extract, calls):
        _, labels, sources, dates, groups = zip(*chunk.examples, strict=True)
        senders, known_dates = np.full(len(labels), None), _objects(dates)
        for place, (sender, date) in read.origins.items():
            senders[place], known_dates[place] = sender, dates[place] or date
        yield Records(
            read.matrices,
            np.array(labels, np.bool_),
            chunk.keys,
            _objects(sources),
            _objects(groups),
            known_dates,
            senders,
            _objects(read.excerpts),
            np.array(read.lengths),
        )
