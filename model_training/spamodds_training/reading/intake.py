"""Takes in labelled messages a chunk at a time, drops the empty and the repeated, and keeps count."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.errors import DataError
from spamodds.features import Kind, kind_of
from spamodds_training.datasets import Example, read_examples
from spamodds_training.reading.seen import DIGEST_BYTES, Seen, digest

Data = str | os.PathLike[str] | Iterable[Example]
"""The path of a table, a folder or an archive; or examples, as from `read_examples`."""

_CHUNK_ROWS, _CHUNK_BYTES = 4096, 1 << 19
_SPECIMENS, _SPECIMEN_BYTES = 1000, 4 << 20
_CONFLICTS_SHOWN = 10


class Chunk(NamedTuple):
    examples: list[Example]
    keys: NDArray[np.uint64]

    @property
    def contents(self) -> list[str | bytes]:
        return [example.content for example in self.examples]


def keyed(examples: list[Example], digests: Iterable[bytes]) -> Chunk:
    """A key comes from the content and the label alone, so it orders messages however they arrive."""
    words = np.frombuffer(b"".join(digests), "<u8")[:: DIGEST_BYTES // 8]
    return Chunk(examples, words ^ np.array([example.is_spam for example in examples], np.uint64))


def in_chunks(examples: Iterable[Example]) -> Iterator[list[Example]]:
    chunk, size = [], 0
    for example in examples:
        chunk.append(example)
        size += len(example.content)
        if len(chunk) == _CHUNK_ROWS or size > _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _not_empty(examples: list[Example]) -> list[Example]:
    """Blanks before a text are dropped, since many tables put one after each separator."""
    return [
        one._replace(content=content.lstrip()) if content[:1] == " " else one
        for one in examples
        if (content := one.content) and not content.isspace()
    ]


class Intake:
    def __init__(self, data: Data) -> None:
        examples = iter(read_examples([Path(data)]) if isinstance(data, str | os.PathLike) else data)
        first = next(examples, None)
        if first is None:
            raise DataError("the data has no labelled rows; give DATA that has some, or --spam and --ham")
        self._examples: Iterable[Example] = chain([first], examples)
        self.kind = kind_of(first.content)
        self.rows_read = self.empty = self.duplicates = self.conflicts = self.spam = self.ham = 0
        self._content_types: set[type] = set()
        self.first_conflicts: list[Example] = []
        self.specimens: list[Example] = []
        """The first messages of each label, kept whole, since a hashed feature cannot be read back."""
        self._specimen_room = {label: [_SPECIMENS, _SPECIMEN_BYTES] for label in (False, True)}

    def chunks(self, keep_duplicates: bool) -> Iterator[Chunk]:
        """A repeat would stand on both sides of a fold and flatter the model."""
        with closing(Seen()) as seen:
            for examples in in_chunks(self._examples):
                full = _not_empty(examples)
                self.rows_read += len(examples)
                self.empty += len(examples) - len(full)
                if (chunk := self._sift(full, seen, keep_duplicates)).examples:
                    yield chunk
        if not self.spam + self.ham:
            raise DataError("every message is empty; name the column of messages with --text-column")

    def warn_if_mixed(self, chosen: Kind | None) -> None:
        if chosen is None and {str, bytes} <= self._content_types:
            logging.getLogger("spamodds").warning(
                "The data holds both texts and mails. The model is of kind %s, like the first message; "
                "--kind chooses.",
                self.kind,
            )

    def _sift(self, examples: list[Example], seen: Seen, keep_duplicates: bool) -> Chunk:
        contents, labels = [one.content for one in examples], [one.is_spam for one in examples]
        self._content_types.update(map(type, contents))
        digests = list(map(digest, contents))
        before, own = np.array(seen.add(digests, labels), np.int64), np.where(labels, 2, 1)
        is_new = before & own == 0
        conflicts = np.flatnonzero(is_new & (before != 0)).tolist()
        self.conflicts += len(conflicts)
        room = _CONFLICTS_SHOWN - len(self.first_conflicts)
        self.first_conflicts += [examples[place] for place in conflicts[:room]]
        self.duplicates += int((~is_new).sum())
        kept = (is_new | keep_duplicates).tolist()
        spam = sum(compress(labels, kept))
        self.spam += spam
        self.ham += sum(kept) - spam
        self._keep_specimens(compress(examples, is_new))
        return keyed(list(compress(examples, kept)), compress(digests, kept))

    def _keep_specimens(self, examples: Iterable[Example]) -> None:
        if all(min(room) <= 0 for room in self._specimen_room.values()):
            return
        for example in examples:
            if min(room := self._specimen_room[example.is_spam]) > 0:
                self.specimens.append(example)
                room[:] = room[0] - 1, room[1] - len(example.content)
