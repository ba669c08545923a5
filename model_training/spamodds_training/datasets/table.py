"""Turns the rows of a table, in any format, into examples."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain, islice

from spamodds.errors import DataError
from spamodds_training.datasets.dates import Dates
from spamodds_training.datasets.example import Columns, Example
from spamodds_training.datasets.labels import Labels
from spamodds_training.datasets.layout import SAMPLE_ROWS, NoTableError, Sample, find_header

Row = tuple[int, list[str]]
"""A row's number in its file, and its cells."""

_CACHED_LABELS = 1000


class Table:
    """A table's layout, and the reading of its label and date cells."""

    def __init__(
        self,
        name: str,
        header: list[str],
        rows: Sequence[list[str]],
        columns: Columns,
        *,
        needs_text: bool = True,
    ) -> None:
        self.layout = Sample(name, header, rows).layout(columns, needs_text=needs_text)
        self.seen_labels: dict[str, bool] = {}
        self._name = name
        self._label_column = header[self.layout.label][:30] or self.layout.label + 1
        self._labels = Labels(columns.spam_label)
        self._dates = Dates([] if self.layout.date is None else [row[self.layout.date] for row in rows])
        self._date_is_guessed = columns.date is None

    def is_spam(self, cell: str, number: int) -> bool:
        is_spam = self._labels.meaning(cell)
        if is_spam is None:
            where = f"{self._name}, row {number}, column {self._label_column!r}"
            if not cell.strip():
                raise DataError(f"{where}: the label is missing; fill it in, or check --label-column")
            raise DataError(
                f"{where}: unknown label {cell[:40]!r}; correct it, "
                "give the labels that mean spam with --spam-label, or check --label-column"
            )
        if len(self.seen_labels) < _CACHED_LABELS:
            self.seen_labels[cell] = is_spam
        return is_spam

    def date(self, cell: str, number: int) -> datetime | None:
        try:
            return self._dates.parse(cell)
        except ValueError as error:
            if self._date_is_guessed:
                return None
            raise DataError(
                f"{self._name}, row {number}: {cell[:40]!r} {error}; "
                "write dates as YYYY-MM-DD, or check --date-column"
            ) from error


def read_rows(rows: Iterator[Row], name: str, columns: Columns, separator: str) -> Iterator[Example]:
    """The examples in a grid of cells. `separator` rejoins a text that spilled over several."""
    head = list(islice((row for row in rows if not _is_blank(row[1])), SAMPLE_ROWS))
    header, start = find_header([cells for _, cells in head], columns)
    sample = [cells for _, cells in head[start:]]
    if not sample:
        raise NoTableError(f"{name}: holds no rows of data; give a table with a label and a text in each row")
    width = _used_width(header) if header else _common_width(sample)
    usual_length = len(header) or max(min(map(len, sample)), width)
    header = _fit(header, width)
    table = Table(name, header, [_fit(cells, width) for cells in sample], columns)

    # This loop runs ten million times, so the usual row meets only local names and no Python call.
    layout, seen_labels, new = table.layout, table.seen_labels, tuple.__new__
    label, text, date, group = layout.label, layout.texts[-1], layout.date, layout.group
    joined = layout.texts if len(layout.texts) > 1 else None
    for number, cells in chain(head[start:], rows):
        if len(cells) != width:
            if len(cells) < width:
                cells = _fit(cells, width)
            elif any(cells[width:]):
                # An unquoted separator pushes the later cells along; in a row of the usual length
                # they are in place, and the rest of the text lies in the unnamed columns.
                extra = max(_used_width(cells) - width, 0)
                spill = text + 1 if len(cells) > usual_length else width
                rest = cells[spill : spill + extra]
                del cells[spill : spill + extra]
                cells[text] = separator.join([cells[text], *rest])
        is_spam = seen_labels.get(cells[label])
        if is_spam is None:
            # Files joined end to end repeat their header.
            if _is_blank(cells) or [cell.lstrip("\ufeff") for cell in cells[:width]] == header:
                continue
            is_spam = table.is_spam(cells[label], number)
        yield new(
            Example,
            (
                "\n".join([cells[column] for column in joined if cells[column]]) if joined else cells[text],
                is_spam,
                f"{name}:{number}",
                None if date is None else table.date(cells[date], number),
                None if group is None else cells[group].strip() or None,
            ),
        )


def _is_blank(cells: list[str]) -> bool:
    # DOS tools end a file with Ctrl-Z.
    return not "".join(cells).strip().strip("\x1a")


def _fit(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _used_width(cells: list[str]) -> int:
    return max((column for column, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _common_width(rows: Sequence[list[str]]) -> int:
    """With no header to say so, the columns are those that nine rows in ten reach; the rest is spill-over."""
    widths = sorted(width for width in map(_used_width, rows) if width > 1)
    return widths[len(widths) // 10] if widths else 1
