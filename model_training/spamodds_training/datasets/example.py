"""What the readers yield, and the choices that steer them."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple


class Example(NamedTuple):
    """One labelled message."""

    content: str | bytes
    """A text, or the bytes of a raw mail."""
    is_spam: bool
    source: str
    """The file, and the row or member within it."""
    date: datetime | None = None
    """From a table's date column. It always has a time zone: UTC where the table gives none."""
    group: str | None = None


@dataclass(frozen=True)
class Columns:
    """The user's choices for tables. A column is a header name or a 1-based number."""

    label: str | int | None = None
    text: str | int | None = None
    """One column, or several with commas between them, which are joined."""
    date: str | int | None = None
    group: str | int | None = None
    spam_label: str | None = None
    """The label that means spam, or several with commas between them."""
