"""Messages to one sparse matrix."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.features import kernel
from spamodds.features.alphabets import SPELLINGS, TRAITS
from spamodds.features.families import FAMILIES
from spamodds.features.family import whole_text
from spamodds.features.matrix import Matrix


class Feature(NamedTuple):
    """One entry of a message's matrix, with the words that it stands for."""

    family: int
    column: int
    words: str


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


class Extractor:
    """Extracts the named families, each into its own range of columns.

    Messages are given as `read_as` returns them for the families' kind.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.names = tuple(names)
        self.families = [FAMILIES[name] for name in names]
        self.widths = [1 << family.bits for family in self.families]
        self.width = 0
        self._readers: list[Callable[[Any], str]] = []
        plan = []
        for (reader, alphabet), families in groupby(self.families, lambda one: (one.read, one.alphabet)):
            for family in families:
                plan.append(
                    (len(self._readers), alphabet, family.method, family.bits, self.width, family.repeats)
                )
                self.width += 1 << family.bits
            self._readers.append(reader)
        self._plan = np.array(plan, np.int64)
        self._reads_whole_text = self._readers == [whole_text]

    def __reduce__(self) -> tuple[type["Extractor"], tuple[Sequence[str]]]:
        return Extractor, (self.names,)

    def extract(self, messages: Sequence[Any]) -> Matrix:
        readers = self._readers
        passages = messages if self._reads_whole_text else [read(one) for one in messages for read in readers]
        lengths = np.fromiter(map(len, passages), np.int64, len(passages)).reshape(-1, len(readers))
        indptr, indices = kernel.fill(_code_points("".join(passages)), lengths, self._plan, TRAITS, SPELLINGS)
        return Matrix(indptr, indices, len(self.families))

    def describe(self, message: Any) -> Iterator[Feature]:
        """The entries that `extract` gives one message. A trigram is told by the word that holds it."""
        for number, (family, row) in enumerate(zip(self.families, self._plan, strict=True)):
            passage = family.read(message)
            if family.words:
                columns, words = _code_points(passage) + row[kernel.FIRST_COLUMN], family.words(message)
            else:
                columns, starts, ends = kernel.locate(_code_points(passage), row, TRAITS, SPELLINGS)
                words = [
                    passage[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
                ]
            kept = np.arange(len(columns)) if family.repeats else np.unique(columns, return_index=True)[1]
            for place, column in zip(kept.tolist(), columns[kept].tolist(), strict=True):
                yield Feature(number, column, words[place])
