"""How long work tells of its progress."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

_Item = TypeVar("_Item")


class Progress(Protocol):
    def __call__(self, items: Iterable[_Item], description: str, /) -> Iterable[_Item]: ...


def silent(items: Iterable[_Item], description: str, /) -> Iterable[_Item]:
    return items
