"""Chooses where each call is made: here, in worker processes, or on a Dask cluster."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeVar

from spamodds.errors import InputError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

Call = tuple[_Item, tuple[Any, ...]]
"""An item that stays here, and the arguments that may be sent away."""

_SMALL_JOB = 16
"""With no more calls than this, the work is over before a new process could help."""
_MOST_CORES = 5
"""One reader cannot keep more busy, and each worker costs memory."""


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
    def threads(self) -> int:
        allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.jobs or allowed or 1

    def map(
        self, work: Callable[..., _Result], calls: Iterable[Call[_Item]]
    ) -> Iterator[tuple[_Item, _Result]]:
        """Each item, in order, with the result of `work` on its arguments. Few are held at once."""
        # joblib is slow to import, and a small job needs none of it.
        rest = iter(calls)
        if self.scheduler:
            from spamodds_training.workers.cluster import on_cluster

            yield from on_cluster(self.scheduler, work, rest)
            return
        yield from _here(work, islice(rest, _SMALL_JOB))
        if further := next(rest, None):
            yield from self._on_this_machine(work, chain([further], rest))

    def _on_this_machine(
        self, work: Callable[..., _Result], calls: Iterator[Call[_Item]]
    ) -> Iterator[tuple[_Item, _Result]]:
        # A daemon, such as another pool's worker, may start no process.
        if self.threads > 1 and not multiprocessing.current_process().daemon:
            from joblib import cpu_count

            from spamodds_training.workers.processes import in_processes

            # joblib's count heeds a container's quota.
            if others := (self.jobs or min(cpu_count(), _MOST_CORES)) - 1:
                return in_processes(others, work, calls)
        return _here(work, calls)


def _here(work: Callable[..., _Result], calls: Iterator[Call[_Item]]) -> Iterator[tuple[_Item, _Result]]:
    return ((item, work(*given)) for item, given in calls)
