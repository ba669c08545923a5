"""Progress bars on standard error."""

from collections.abc import Iterable
from typing import TypeVar

_Item = TypeVar("_Item")


def track(items: Iterable[_Item], description: str) -> Iterable[_Item]:
    """Show a bar while `items` are taken. Without a terminal, one line says what is going on."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_terminal:
        console.print(f"{description}...")
        yield from items
        return
    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=console, transient=True) as bar:
        yield from bar.track(items, description=description)
