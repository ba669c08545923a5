"""Spreads chunks of work over this machine's cores or a Dask cluster, through joblib."""

import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config

from spamodds.errors import InputError, SpamoddsError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

SMALL_JOB = 20
"""Fewer chunks than this are done before new processes could pay for their start."""

_CHUNKS_PER_WORKER = 4
_MOST_PROCESSES = 4
"""One reader cannot keep more than a few busy, and each costs memory."""
_WAIT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """How many cores to use. By default, all."""
    scheduler: str | None = None
    """The address of a Dask scheduler."""

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"--jobs must be 1 or more, not {self.jobs}")

    @property
    def cores(self) -> int:
        return self.jobs or int(cpu_count())

    def map(
        self,
        work: Callable[..., _Result],
        items: Iterable[_Item],
        arguments: Callable[[_Item], tuple[Any, ...]],
    ) -> Iterator[tuple[_Item, _Result]]:
        """Each item, in order, with the result of `work` on its arguments. Few are held at once."""
        if self.scheduler:
            with _cluster(self.scheduler) as client:
                threads = sum(client.nthreads().values()) or 1
                yield from _in_waves(
                    work, iter(items), arguments, threads, backend="dask", n_jobs=-1, client=client
                )
            return
        processes = self.jobs or min(self.cores, _MOST_PROCESSES)
        rest = iter(items)
        first = list(islice(rest, SMALL_JOB if processes > 1 else 0))
        is_small, rest = len(first) < SMALL_JOB, chain(iter(first), rest)
        del first
        if is_small:
            yield from ((item, work(*arguments(item))) for item in rest)
        else:
            yield from _in_waves(work, rest, arguments, processes, backend="loky", n_jobs=processes)


def _in_waves(
    work: Callable[..., _Result],
    items: Iterator[_Item],
    arguments: Callable[[_Item], tuple[Any, ...]],
    workers: int,
    **backend: Any,
) -> Iterator[tuple[_Item, _Result]]:
    """Start each wave before collecting the last, so that reading overlaps the work.

    Given the whole stream, joblib would read it on another thread and let results pile up.
    """
    waves: list[tuple[list[_Item], Any]] = []
    try:
        while wave := list(islice(items, workers * _CHUNKS_PER_WORKER)):
            with parallel_config(**backend), ExitStack() as stack:
                if not waves:
                    stack.enter_context(_children_ignore_ctrl_c())
                parallel = Parallel(return_as="generator", pre_dispatch="all", batch_size=1)
                waves.append((wave, parallel([delayed(work)(*arguments(item)) for item in wave])))
            if len(waves) > 1:
                yield from zip(*waves[0], strict=True)
                del waves[0]
        for last in waves:
            yield from zip(*last, strict=True)
    except BrokenExecutor:
        raise SpamoddsError("a worker process was killed, perhaps for lack of memory; try --jobs 1") from None
    finally:
        with warnings.catch_warnings(action="ignore"):
            for _, results in waves:
                results.close()


@contextmanager
def _children_ignore_ctrl_c() -> Iterator[None]:
    """New processes inherit this. The terminal signals them too, and each would print a traceback."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask; install spamodds[dask]") from None
    try:
        client = Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {address}; check --scheduler") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no workers; start some") from None
        try:
            yield client
        except KilledWorker:
            raise SpamoddsError("one chunk kept killing Dask workers; give them more memory") from None
