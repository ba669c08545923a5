"""Has joblib run waves of calls in processes on this machine."""

import signal
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

from joblib import Parallel, parallel_config

from spamodds.errors import SpamoddsError

Wave = Generator[Any, None, None]
"""The results of calls that have been started."""


def start_wave(calls: list[Any], **backend: Any) -> Wave:
    with parallel_config(**backend):
        wave: Wave = Parallel(return_as="generator", pre_dispatch="all", batch_size=1)(calls)
    return wave


class Processes:
    """A wave is always left to finish, since joblib prints tracebacks when it is cut short."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._are_running = False

    def start(self, calls: list[Any]) -> Wave:
        # The terminal sends Ctrl-C to every process, and new ones inherit that it is ignored.
        with nullcontext() if self._are_running else _on_ctrl_c(signal.SIG_IGN):
            self._are_running = True
            return start_wave(calls, backend="loky", n_jobs=self.size)

    def collect(self, wave: Wave) -> list[Any]:
        try:
            return list(wave)
        except BrokenExecutor:
            raise SpamoddsError(
                "a worker process was killed, perhaps for lack of memory; try --jobs 1"
            ) from None

    def abandon(self, wave: Wave) -> None:
        with suppress(Exception):
            self.collect(wave)

    def undisturbed(self) -> AbstractContextManager[None]:
        return _ctrl_c_put_off()


@contextmanager
def _on_ctrl_c(handler: Any) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    pressed = threading.Event()
    with _on_ctrl_c(lambda *_: pressed.set()):
        yield
    if pressed.is_set():
        signal.raise_signal(signal.SIGINT)
