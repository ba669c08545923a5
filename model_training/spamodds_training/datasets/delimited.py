"""Reads CSV and TSV, with any common separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee
from typing import TextIO

from spamodds_training.datasets.example import Columns, Example
from spamodds_training.datasets.labels import Labels, fold
from spamodds_training.datasets.table import Row, read_rows

_SEPARATORS = "\t,;|"
_SAMPLE_CHARACTERS = 1 << 20
_SAMPLE_ROWS = 200
_LONGEST_CELL = 1 << 24


def read_delimited(stream: TextIO, name: str, columns: Columns) -> Iterator[Example]:
    head = stream.readlines(_SAMPLE_CHARACTERS)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    labels = Labels(columns.spam_label)
    dialect = max((_Dialect(separator, head, labels) for separator in _SEPARATORS), key=_Dialect.fit)
    lines = chain(head, stream)
    rows = dialect.plain_rows(lines) if dialect.quotes_are_text() else dialect.quoted_rows(lines)
    return read_rows(rows, name, columns, dialect.separator)


class _Dialect:
    """One way to cut a file into cells. The right one is the one that lays the labels bare."""

    def __init__(self, separator: str, head: list[str], labels: Labels) -> None:
        self.separator = separator
        self._head = head
        self._labels = labels
        self._padded = all(line.partition(separator)[2][:1] in " " for line in head[:_SAMPLE_ROWS])
        mark = re.escape(separator)
        self._loose_cell = re.compile(rf'(?:^|{mark})(?:"(.*?)"(?={mark}(?! )|$)|([^{mark}]*))')
        self._stray_quotes = 0

    def fit(self) -> tuple[int, int]:
        """The labels in the best column, then the rows of the commonest width."""
        rows = [cells for _, cells in islice(self.quoted_rows(self._head), _SAMPLE_ROWS) if len(cells) > 1]
        labelled = Counter(column for cells in rows for column in self._label_columns(cells))
        return max(labelled.values(), default=0), max(Counter(map(len, rows)).values(), default=0)

    def quotes_are_text(self) -> bool:
        """Whether this is TSV from a program that knows no quoting, like the UCI collection."""
        if self.separator != "\t":
            return False
        self._stray_quotes = 0
        rows = [cells for _, cells in self.quoted_rows(self._head)]
        has_long_cells = len(rows) < len(self._head)
        quotes_everything = all(line.startswith('"') for line in self._head if "\t" in line)
        return self._stray_quotes > 0 and not has_long_cells and not quotes_everything

    def plain_rows(self, lines: Iterable[str]) -> Iterator[Row]:
        return enumerate((line.rstrip("\r\n").split(self.separator) for line in lines), 1)

    def quoted_rows(self, lines: Iterable[str]) -> Iterator[Row]:
        """Rows by CSV's rules. A row that breaks them is one line, so a stray quote swallows no others."""
        number = 1
        behind = iter(lines)
        while True:
            ahead, behind = tee(behind)
            reader = csv.reader(ahead, delimiter=self.separator, skipinitialspace=self._padded, strict=True)
            first = number
            try:
                for cells in reader:
                    line = next(behind)
                    if (end := first + reader.line_num) > number + 1:
                        ahead, behind = tee(behind)
                        if self._are_rows([line, *islice(ahead, end - number - 1)]):
                            break
                        behind = ahead
                    yield number, cells
                    number = end
                else:
                    return
            except csv.Error:
                line = next(behind)
            self._stray_quotes += 1
            loose_cells = self._loose_cell.findall(line.rstrip("\r\n"))
            yield number, [quoted.replace('""', '"') or bare for quoted, bare in loose_cells]
            number += 1

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether two stray quotes in TSV happen to pair up around lines that each have a label."""
        filled = (line for line in lines if line.strip())
        return self.separator == "\t" and all(
            "\t" in line and self._label_columns(line.split("\t")) for line in filled
        )

    def _label_columns(self, cells: list[str]) -> list[int]:
        return [column for column, cell in enumerate(cells) if fold(cell) in self._labels.known]
