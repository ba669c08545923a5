"""Spreads chunks of work over this machine's cores or a Dask cluster, through joblib."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeVar

from joblib import cpu_count, delayed

from spamodds.errors import InputError
from spamodds.features import FAMILIES, Kind
from spamodds_training.workers.cluster import Cluster, cluster_at
from spamodds_training.workers.pools import Processes, Wave

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

SMALL_JOB = 20
"""Fewer chunks than this are done before new processes could pay for their start."""

_CHUNKS_PER_WORKER = 4
_MOST_PROCESSES = 4
"""One reader cannot keep more than a few busy, and each costs memory."""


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

    def for_work(self, kind: Kind, feature_sets: Iterable[Iterable[str]]) -> "Workers":
        """The kernel reads a text faster than it could be sent to another process."""
        is_light = kind == "text" and not any(FAMILIES[name].words for name in chain(*feature_sets))
        return Workers(1) if is_light and self == Workers() else self

    def map(
        self,
        work: Callable[..., _Result],
        items: Iterable[_Item],
        arguments: Callable[[_Item], tuple[Any, ...]],
    ) -> Iterator[tuple[_Item, _Result]]:
        """Each item, in order, with the result of `work` on its arguments. Few are held at once."""
        if self.scheduler:
            with cluster_at(self.scheduler) as cluster:
                yield from _in_waves(cluster, work, iter(items), arguments)
            return
        processes = self.jobs or min(self.cores, _MOST_PROCESSES)
        rest = iter(items)
        first = list(islice(rest, SMALL_JOB if processes > 1 else 0))
        is_small, rest = len(first) < SMALL_JOB, chain(iter(first), rest)
        del first
        if is_small:
            yield from ((item, work(*arguments(item))) for item in rest)
        else:
            yield from _in_waves(Processes(processes), work, rest, arguments)


def _in_waves(
    pool: Processes | Cluster,
    work: Callable[..., _Result],
    items: Iterator[_Item],
    arguments: Callable[[_Item], tuple[Any, ...]],
) -> Iterator[tuple[_Item, _Result]]:
    """Start each wave before collecting the last, so that reading overlaps the work.

    Given the whole stream, joblib would read it on another thread and let results pile up.
    """
    started: deque[tuple[list[_Item], Wave]] = deque()
    try:
        while (batch := list(islice(items, pool.size * _CHUNKS_PER_WORKER))) or started:
            with pool.undisturbed():
                if batch:
                    started.append((batch, pool.start([delayed(work)(*arguments(item)) for item in batch])))
                if batch and len(started) == 1:
                    continue
                done, wave = started.popleft()
                results = pool.collect(wave)
            yield from zip(done, results, strict=True)
    finally:
        with pool.undisturbed():
            for _, wave in started:
                pool.abandon(wave)
