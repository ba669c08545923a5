"""Evaluations as plain text."""

import textwrap
from collections.abc import Sequence

from spamodds_training.measuring.results import Evaluation
from spamodds_training.report import tables
from spamodds_training.report.tables import Table

_LONGEST_CELL = 70


def in_outline(evaluation: Evaluation) -> str:
    figures = evaluation.outline
    shown = [tables.headline(figures), tables.confusion(figures)] if figures["tested"] else []
    return _page([evaluation], shown)


def in_full(evaluations: Sequence[Evaluation]) -> str:
    """Several are set side by side."""
    if len(evaluations) > 1:
        return _page(evaluations, [tables.comparison(evaluations)])
    makers = (tables.headline, tables.classes, tables.confusion, tables.caret)
    first = evaluations[0]
    return _page(evaluations, [*(make(first.figures) for make in makers), *tables.dependence(first)])


def _page(evaluations: Sequence[Evaluation], figures: Sequence[Table]) -> str:
    first = evaluations[0]
    shown = [tables.data(first.outline), tables.conflicts(first.outline), *figures]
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
