"""Keeps Ctrl-C away from steps that must not be left half done."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def on_ctrl_c(handler: Any) -> Iterator[None]:
    # Only the main thread may set a handler, and one that is not Python's, as at exit, cannot be put back.
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def ctrl_c_put_off() -> Iterator[None]:
    pressed = threading.Event()
    with on_ctrl_c(lambda *_: pressed.set()):
        yield
    if pressed.is_set():
        signal.raise_signal(signal.SIGINT)
