"""Finds the header and the label, text, date and group columns from a table's first rows."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from spamodds.errors import DataError
from spamodds_training.datasets.example import Columns
from spamodds_training.datasets.labels import FLAGS, WORDS, Labels, fold

SAMPLE_ROWS = 1000
_TITLE_ROWS = 50


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_LABEL_NAMES = _names(
    "label labels class category type target spam isspam spamham hamspam spamorham labelnum v1 y emailtype"
)
_TEXT_NAMES = _names(
    "text texts message messages msg body content sms comment v2 email mail tweet "
    "emailtext emailbody messagetext messagebody smstext bodytext"
)
_SUBJECT_NAMES = _names("subject title subjectline emailsubject betreff objet asunto assunto oggetto")
_DATE_NAMES = _names("date datetime timestamp time sent sentat received receivedat created createdat datum")
_OTHER_NAMES = _names("from to sender receiver recipient author name user source language id file filename")
_HAM_NAMES = _names("ham isham notspam legit islegit legitimate islegitimate safe issafe")
_ALL_NAMES = (_LABEL_NAMES | _TEXT_NAMES | _SUBJECT_NAMES | _DATE_NAMES) - WORDS.keys() - FLAGS.keys()
# Numbers, dates, addresses and identifiers: they can be longer than the messages beside them.
_NOT_PROSE = re.compile(r"[\d\W]*|(?=.*[\d@])[!-~]+")


class NoTableError(DataError):
    """The rows hold no labelled messages at all, as on a workbook's sheet of notes."""


@dataclass(frozen=True)
class Layout:
    """Positions within a row, from 0."""

    label: int
    texts: list[int]
    """A subject comes before its body."""
    date: int | None
    group: int | None


def is_prose(cell: str) -> bool:
    return not _NOT_PROSE.fullmatch(cell.strip()[:200])


def find_header(rows: Sequence[list[str]], columns: Columns) -> tuple[list[str], int]:
    """The header, which is empty if there is none, and the index of the first row of data."""
    chosen = [str(name) for name in (columns.label, columns.text, columns.date, columns.group) if name]
    names = _ALL_NAMES | {fold(name) for name in chosen if not name.isdecimal()}
    start = _first_labelled(rows, Labels(columns.spam_label))
    above = [index for index in range(min(start, _TITLE_ROWS)) if _filled(rows[index]) > 1]
    named = {index: sum(fold(cell) in names for cell in rows[index]) for index in above}
    if any(named.values()):
        header = max(reversed(above), key=named.__getitem__)
        return rows[header], header + 1
    # Below, a doubtful row counts as data: its bad label is then reported, where a title would vanish.
    if above:
        header = next(index for index in above if _filled(rows[index]) == _filled(rows[above[-1]]))
        is_sentence = any(len(cell.split()) > 3 for cell in rows[header])
        return ([], header) if is_sentence else (rows[header], header + 1)
    if start == len(rows):
        return [], 0
    # A title stands in the first column.
    indented = (index for index in range(start) if not rows[index][0].strip() and rows[start][0].strip())
    return [], next(indented, start)


def _first_labelled(rows: Sequence[list[str]], labels: Labels) -> int:
    cells = [(index, column, fold(cell)) for index, row in enumerate(rows) for column, cell in enumerate(row)]
    counts = Counter(column for _, column, cell in cells if cell in labels.known)
    if not counts:
        return len(rows)
    best = counts.most_common(1)[0][0]
    values = [(index, cell) for index, column, cell in cells if column == best and cell]
    repeats = Counter(cell for _, cell in values if labels.chosen and cell not in _ALL_NAMES)
    labelled = [(index, cell) for index, cell in values if cell in labels.known or repeats[cell] > 1]
    (first, top), below = labelled[0], {cell for _, cell in labelled[1:]}
    # Some headers look like data: "spam,text", "spam" or "y" above ones and zeros, and pandas' "0,1".
    row = rows[first]
    beside_names = any(fold(cell) in _TEXT_NAMES for cell in row) and all(len(c.split()) < 3 for c in row)
    above_flags = bool(below) and top not in below and below <= FLAGS.keys()
    is_name = top in _LABEL_NAMES | _HAM_NAMES and (beside_names or above_flags)
    is_numbering = all(len(cell) < 2 for cell in row) and top in FLAGS and below & WORDS.keys()
    return first + 1 if is_name or is_numbering else first


def _filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


class Sample:
    """A table's header and first rows of data, all of one width."""

    def __init__(self, name: str, header: list[str], rows: Sequence[list[str]]) -> None:
        self._name = name
        self._header = header
        self._names = [fold(cell) for cell in header]
        self._cells = [[row[column] for row in rows] for column in range(len(header))]
        self._folded = [Counter(map(fold, filter(str.strip, cells))) for cells in self._cells]

    def layout(self, columns: Columns, *, needs_text: bool = True) -> Layout:
        labels = Labels(columns.spam_label)
        label = self._chosen(columns.label, "--label-column")
        if label is None:
            label = self._find_label(labels)
        if self._names[label] in _HAM_NAMES and not labels.chosen and self._share(label, FLAGS):
            raise DataError(
                f"{self._name}: column {self._list([label])} seems to mark ham, not spam; "
                "give the value that means spam with --spam-label"
            )
        date = self._chosen(columns.date, "--date-column")
        group = self._chosen(columns.group, "--group-column")
        if date is None:
            date = next(iter(self._named({"date"}) or self._named(_DATE_NAMES)), None)
        if columns.text is None:
            texts = self._find_texts({label, date, group}, needs_text)
        else:
            choice = str(columns.text)
            choices = [choice] if choice in self._header else choice.split(",")
            texts = [self._position(choice, "--text-column") for choice in choices]
        return Layout(label, texts, date, group)

    def _chosen(self, choice: str | int | None, option: str) -> int | None:
        return None if choice is None else self._position(str(choice), option)

    def _position(self, choice: str, option: str) -> int:
        everything = range(len(self._header))
        if choice.isdecimal() and int(choice) - 1 in everything:
            return int(choice) - 1
        found = [column for column in everything if self._header[column] == choice]
        found = found or self._named({fold(choice)})
        if len(found) == 1:
            return found[0]
        error, cause = (DataError, "several columns are") if found else (NoTableError, "no column is")
        raise error(
            f"{self._name}: {cause} called {choice!r}; "
            f"give {option} the name or number of one of {self._list(everything)}"
        )

    def _find_label(self, labels: Labels) -> int:
        everything = range(len(self._header))
        named = self._named(_LABEL_NAMES)
        fitting = [column for column in everything if self._share(column, labels.known) > 0.5]
        chosen = [column for column in everything if self._share(column, labels.chosen)]
        worded = [column for column in fitting if self._share(column, WORDS) > 0.5]
        # A row number starts with 0 and 1 too, but does not go on that way.
        pure = [column for column in fitting if self._share(column, labels.known) == 1]
        likely = [column for column in named if column in fitting or column in chosen]
        found = likely or worded or chosen or named or pure or fitting
        if not found:
            raise NoTableError(
                f"{self._name}: no column of {self._list(everything)} holds labels such as spam/ham or 1/0; "
                "name it with --label-column, and its value for spam with --spam-label"
            )
        if len({tuple(map(labels.meaning, self._cells[column])) for column in found}) > 1:
            raise DataError(
                f"{self._name}: columns {self._list(found)} could each be the label; "
                "choose one with --label-column"
            )
        return found[0]

    def _find_texts(self, taken: set[int | None], needed: bool) -> list[int]:
        subjects = [column for column in self._named(_SUBJECT_NAMES) if column not in taken][:1]
        free = [column for column in range(len(self._header)) if column not in {*taken, *subjects}]
        prose = {column: sum(map(len, filter(is_prose, self._cells[column]))) for column in free}
        named = [column for column in self._named(_TEXT_NAMES) if column in free]
        # A column called "email" often holds addresses.
        named = [column for column in named if prose[column] or "mail" not in self._names[column]]
        if not named and not needed:
            return []
        found = named or [
            column for column in free if prose[column] and self._names[column] not in _OTHER_NAMES
        ]
        if not found and subjects:
            return subjects
        if not found:
            raise NoTableError(f"{self._name}: no column holds message text; name it with --text-column")
        longest = max(found, key=prose.__getitem__)
        rivals = [
            column for column in found if prose[column] * 2 > prose[longest] or self._has_phrases(column)
        ]
        if len({tuple(self._cells[column]) for column in rivals}) > 1:
            raise DataError(
                f"{self._name}: columns {self._list(rivals)} could each be the text; "
                "choose one, or several with commas, with --text-column"
            )
        return [*subjects, longest]

    def _has_phrases(self, column: int) -> bool:
        """Whether most cells are several words, and differ: a subject under a name that we do not know."""
        cells = self._cells[column]
        return len({cell for cell in cells if " " in cell.strip() and is_prose(cell)}) * 2 > len(cells)

    def _named(self, names: Collection[str]) -> list[int]:
        return [column for column, name in enumerate(self._names) if name in names]

    def _share(self, column: int, values: Collection[str]) -> float:
        cells = self._folded[column]
        return sum(cells[value] for value in values) / max(cells.total(), 1)

    def _list(self, columns: Sequence[int]) -> str:
        shown = [repr(self._header[c][:30]) if self._names[c] else str(c + 1) for c in columns[:12]]
        return ", ".join(shown) + (", ..." if len(columns) > len(shown) else "")
