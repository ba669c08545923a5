"""What the log needs of a database."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

WAIT_SECONDS = 10
"""How long a writer waits for its turn."""


class Database(Protocol):
    errors: tuple[type[Exception], ...]
    types: dict[str, str]
    """Its names for the column types `key` and `bytes`."""
    find_table: str
    """A query that gives a row if the named table exists."""

    def transaction(self, write: bool) -> AbstractContextManager[None]:
        """Writers take turns. A reader sees one moment throughout. It connects if need be."""

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """Return the rows of a statement in which `?` stands for each value."""

    def scrub(self, wait: bool) -> bool:
        """Clear deleted text from the files, as far as the database allows. False means: try again later."""

    def close(self) -> None: ...
