"""Evaluations as plain text."""

import textwrap
from collections.abc import Sequence

from spamodds_training import tables
from spamodds_training.results import Evaluation
from spamodds_training.tables import Table

_LONGEST_CELL = 70


def as_text(evaluations: Sequence[Evaluation], in_full: bool) -> str:
    """Several are set side by side."""
    first, figures = evaluations[0], evaluations[0].figures
    shown = [tables.data(figures), tables.conflicts(figures)]
    if len(evaluations) > 1:
        shown.append(tables.comparison(evaluations))
    elif figures["tested"]:
        shown += [tables.headline(figures), tables.classes(figures), tables.confusion(figures)]
        shown += [tables.caret(figures), *tables.dependence(first)] if in_full else []
    heading = f"Measured: {', '.join(one.name for one in evaluations)}\nSplit: {first.split}"
    return "\n\n".join([heading, *(_render(table) for table in shown if table.rows)])


def _cell(text: str) -> str:
    """Messages must not reach the terminal as control characters."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= _LONGEST_CELL else f"{text[:40]}...{text[43 - _LONGEST_CELL :]}"


def _render(table: Table) -> str:
    rows = [list(map(_cell, row)) for row in (table.header, *table.rows) if row]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.ljust(widths[number]) if number in table.prose else cell.rjust(widths[number])
            for number, cell in enumerate(row)
        ).rstrip()
        for row in rows
    ]
    return f"{table.title}\n" + textwrap.indent("\n".join(lines), "  ")
