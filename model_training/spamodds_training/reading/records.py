"""Messages as columns: their feature matrices, and the little else that splits and reports need."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.features import Extractor, Matrix, read_as
from spamodds.features.kinds import as_text
from spamodds.message import Message, parse
from spamodds_training.reading.intake import Chunk
from spamodds_training.reading.rows import Mask, Places, Rows, stack, take
from spamodds_training.workers import Workers

EXCERPT = 400

Features = tuple[str, ...]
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


class _Read(NamedTuple):
    """What a worker sends back for a chunk."""

    matrices: dict[Features, Matrix]
    excerpts: list[str]
    lengths: list[int]
    origins: dict[int, tuple[str | None, str | None]]
    """The sender and date of each mail, by its place."""


def _origin(mail: Message) -> tuple[str | None, str | None]:
    """The receiving server's date is preferred, since spam lies about its own."""
    first = dict(reversed(mail.headers))
    return first.get("from"), first.get("received", "").partition(";")[2] or first.get("date")


def _read(contents: list[str | bytes], feature_sets: Sequence[Features]) -> _Read:
    messages = [parse(content) if isinstance(content, bytes) else content for content in contents]
    matrices = {}
    for features in feature_sets:
        extractor = Extractor(features)
        matrix = extractor.extract(read_as(extractor.families[0].kind, messages))
        # The extractor's array has room for the worst case, which is several times what is used.
        matrices[features] = matrix._replace(indices=matrix.indices.copy())
    origins = {place: _origin(one) for place, one in enumerate(messages) if isinstance(one, Message)}
    texts = list(map(as_text, messages))
    return _Read(matrices, [text[:EXCERPT] for text in texts], list(map(len, texts)), origins)


def _objects(values: Sequence[Any]) -> Objects:
    return np.fromiter(values, object, len(values))


def read_records(
    chunks: Iterable[Chunk], feature_sets: Sequence[Features], workers: Workers
) -> Iterator[Records]:
    # Arguments are plain lists: joblib would park other objects on one Dask worker, to be lost with it.
    for chunk, read in workers.map(_read, chunks, lambda chunk: (chunk.contents, list(feature_sets))):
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
