"""An e-mail as its recipient sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Link(NamedTuple):
    target: str
    shown: str
    """The anchor's visible text; empty for a bare address in plain text, or an image link."""


@dataclass(slots=True)
class Message:
    """What was read from one e-mail. All text is decoded, cleaned and within the reading limits."""

    subject: str = ""
    text: str = ""
    hidden: str = ""
    """Text that the HTML keeps out of sight."""
    links: Sequence[Link] = ()
    attachments: Sequence[str] = ()
    """File names."""
    headers: Sequence[tuple[str, str]] = ()
    """Lower-case names with their values, in order. No subject, filter verdict or mailbox status."""
    structure: str = ""
    """Space-separated facts of form, such as MIME types, charsets and HTML tag names."""
