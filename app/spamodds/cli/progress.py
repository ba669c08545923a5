"""Progress on standard error."""

import sys
import time
from collections.abc import Iterable
from typing import TypeVar

_Item = TypeVar("_Item")

_SECONDS_A_LINE = 10


def track(items: Iterable[_Item], description: str) -> Iterable[_Item]:
    """Show a bar while `items` are taken. Without a terminal, long work prints a line now and then."""
    return (_with_bar if sys.stderr.isatty() else _with_lines)(items, description)


def _with_lines(items: Iterable[_Item], description: str) -> Iterable[_Item]:
    due = time.monotonic() + _SECONDS_A_LINE
    for done, item in enumerate(items, 1):
        yield item
        if (now := time.monotonic()) > due:
            print(f"{description}: {done:,} done", file=sys.stderr)
            due = now + _SECONDS_A_LINE


def _with_bar(items: Iterable[_Item], description: str) -> Iterable[_Item]:
    from rich import progress
    from rich.console import Console

    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        yield from bar.track(items, description=description)
