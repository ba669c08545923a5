"""Messages to one sparse matrix."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.features import kernel
from spamodds.features.alphabets import PROSE, SPELLINGS, TRAITS
from spamodds.features.families import FAMILIES
from spamodds.features.family import whole_text
from spamodds.features.matrix import Matrix
from spamodds.message.characters import codes_of


class Feature(NamedTuple):
    """One entry of a message's matrix, with the words that it stands for."""

    family: int
    column: int
    words: str


class Mentions(NamedTuple):
    """The words behind each entry of one message's matrix. A trigram is told by the word that holds it."""

    text: str
    spans: NDArray[np.int64]

    def digests(self, longest: int) -> NDArray[np.uint64]:
        """Equal for the entries whose words agree in their first `longest` characters."""
        return kernel.digest_spans(codes_of(self.text), self.spans, TRAITS[PROSE], longest)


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
        indptr, indices = kernel.fill(codes_of("".join(passages)), lengths, self._plan, TRAITS, SPELLINGS)
        return Matrix(indptr, indices, len(self.families))

    def locate(self, message: Any, matrix: Matrix) -> Mentions:
        """Where each entry of one message's `matrix` comes from."""
        passages, spans, offset = [], np.empty((len(matrix.indices), 2), np.int64), 0
        rows = pairwise(matrix.indptr.tolist())
        for family, plan, (first, last) in zip(self.families, self._plan, rows, strict=True):
            if first == last:
                continue
            passage, row = family.read(message), matrix.indices[first:last]
            if family.words:
                passage = _spell_out(family.words(message), passage, family.repeats, spans[first:last])
                spans[first:last] += offset
            else:
                kernel.locate(codes_of(passage), plan, TRAITS, SPELLINGS, row, offset, spans[first:last])
            offset += len(passage)
            passages.append(passage)
        return Mentions("".join(passages), spans)

    def describe(self, message: Any) -> Iterator[Feature]:
        """The entries that `extract` gives one message, in words."""
        matrix = self.extract([message])
        text, spans = self.locate(message, matrix)
        families = np.repeat(np.arange(matrix.families), np.diff(matrix.indptr)).tolist()
        return map(Feature, families, matrix.indices.tolist(), [text[start:end] for start, end in spans])


def _spell_out(words: list[str], columns: str, repeats: bool, spans: NDArray[np.int64]) -> str:
    """Join the words of a family whose passage gives its columns, and fill in their spans."""
    if not repeats:
        words = list(dict(zip(columns, words, strict=True)).values())
    lengths = list(map(len, words))
    spans[:, 1] = np.cumsum(lengths)
    spans[:, 0] = spans[:, 1] - lengths
    return "".join(words)
