"""A feature family: one passage of a message, and one way of making features of it.

A model file names its families. A released family never changes, so that old files keep their answers;
an improvement is a new family.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from spamodds.features.kinds import Kind


@dataclass(frozen=True, slots=True)
class Family:
    kind: Kind
    field: str
    """The part of the message that a clue is said to come from."""
    read: Callable[[Any], str]
    alphabet: int
    method: int
    bits: int
    """The family hashes into `2 ** bits` columns."""
    repeats: bool = False
    words: Callable[[Any], list[str]] | None = None
    """For a family whose passage gives its columns, what each of them stands for."""
    has_levels: bool = False
    """Whether the columns are the levels of one measure or fact, and not hashes."""


def whole_text(text: str) -> str:
    return text
