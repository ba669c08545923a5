"""Shares calls between this process and workers on this machine, which are those of joblib's loky."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing, suppress
from importlib import import_module
from typing import Any, TypeVar

from joblib.externals.loky import ProcessPoolExecutor

from spamodds.errors import SpamoddsError
from spamodds.heap import reuse_heap
from spamodds.lazy import collect_seldom, lasting_imports
from spamodds_training.interrupts import ctrl_c_put_off, on_ctrl_c

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_CALLS_PER_WORKER, _LEAST_QUEUED = 4, 20
"""Enough that no worker runs dry while this process makes a call itself, or trims the sample."""
_IDLE_SECONDS = 300
"""A worker whose parent was killed ends after this long."""
_PIPE_BYTES = 1 << 20


def in_processes(
    size: int, work: Callable[..., _Result], calls: Iterator[tuple[_Item, tuple[Any, ...]]]
) -> Iterator[tuple[_Item, _Result]]:
    """While the workers are starting or have enough to do, a call is made here, which spares sending it."""
    pending: deque[tuple[_Item, Future[_Result]]] = deque()
    queued = max(size * _CALLS_PER_WORKER, _LEAST_QUEUED)
    try:
        with closing(_Pool(size, work.__module__)) as pool:
            for item, given in calls:
                is_busy = sum(not result.done() for _, result in pending) >= queued
                start = pool.submit if pool.is_ready() and not is_busy else _call_here
                pending.append((item, start(work, *given)))
                while pending and (pending[0][1].done() or len(pending) > 3 * queued):
                    first, result = pending.popleft()
                    yield first, result.result()
            yield from ((item, result.result()) for item, result in pending)
    except BrokenExecutor:
        raise SpamoddsError("a worker process was killed, perhaps for lack of memory; try --jobs 1") from None


def _call_here(work: Callable[..., _Result], *given: Any) -> Future[_Result]:
    result: Future[_Result] = Future()
    result.set_result(work(*given))
    return result


class _Pool:
    """Inside loky, Ctrl-C could leave a lock held, or a call that is never answered."""

    def __init__(self, size: int, module: str) -> None:
        # The terminal sends Ctrl-C to every process, and new ones inherit that it is ignored.
        with on_ctrl_c(signal.SIG_IGN):
            self._executor = ProcessPoolExecutor(
                size, timeout=_IDLE_SECONDS, initializer=_prepare, initargs=(module,)
            )
            _widen_pipes(self._executor)
            self.started: Future[int] = self._executor.submit(os.getpid)

    def is_ready(self) -> bool:
        return self.started.done()

    def submit(self, work: Callable[..., _Result], *given: Any) -> Future[_Result]:
        with ctrl_c_put_off():
            result: Future[_Result] = self._executor.submit(work, *given)
        return result

    def close(self) -> None:
        """The workers finish what they have and end, while this process goes on."""
        with ctrl_c_put_off():
            self._executor.shutdown(wait=False)


def _prepare(module: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    reuse_heap()
    with lasting_imports():
        import_module(module)
    collect_seldom()


def _widen_pipes(executor: Any) -> None:
    """Through a narrow pipe, a worker waits for each piece of a chunk while this process is busy.

    That costs a tenth of a long run. Only Linux can widen one. loky has no public way to reach them, so a
    test watches for a change in it.
    """
    with suppress(ImportError, AttributeError, OSError):
        import fcntl

        for queue in (executor._call_queue, executor._result_queue):
            fcntl.fcntl(queue._writer.fileno(), fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
