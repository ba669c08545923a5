"""Ways to make slow imports, and the garbage collector, cost less."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module


def on_first_use(package: str, homes: Mapping[str, str]) -> Callable[[str], object]:
    """A `__getattr__` for `package`, given the module within it that holds each name."""

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    return find


def collect_seldom() -> None:
    """Imports and parsing make many objects and next to no cycles. By default, the search takes a tenth."""
    gc.set_threshold(20_000)


@contextmanager
def lasting_imports() -> Iterator[None]:
    """What a command imports lives for good, so the garbage collector need not walk it, now or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
