"""Counters and histograms that several workers add up.

Each worker writes its numbers to a memory-mapped file of its own, and a scrape sums the files. This takes
the place of prometheus-client's multiprocess mode, whose locks would cost a third of a small request.
Every series is declared at start-up, so no request can add one.
"""

import mmap
import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from spamodds.compiled import kernel

_CELLS = 8192

_Rows = dict[tuple[str, ...], list[float]]


class Series:
    """A run of cells in this worker's file. Only the event loop's thread may write to it."""

    __slots__ = ("bounds", "cells")

    def __init__(self, cells: "memoryview[float]", bounds: Sequence[float]) -> None:
        self.cells = cells
        self.bounds = bounds

    def add(self, amount: float = 1) -> None:
        self.cells[0] += amount

    def observe(self, value: float) -> None:
        self.cells[0] += value
        self.cells[bisect_left(self.bounds, value) + 1] += 1

    def observe_all(self, values: NDArray[np.float64]) -> None:
        count_into(np.asarray(self.cells), np.array(self.bounds, np.float64), values)


@kernel
def count_into(cells: NDArray[np.float64], bounds: NDArray[np.float64], values: NDArray[np.float64]) -> None:
    """`observe` each of the values. A pass for each bound has no branch to mispredict, as a search has."""
    # With `values.sum()`, loading this kernel would import SciPy, which takes 12 MiB.
    total = 0.0
    for value in values:
        total += value
    cells[0] += total
    below = 0
    for bucket in range(len(bounds)):
        at_most = 0
        for place in range(len(values)):
            at_most += values[place] <= bounds[bucket]
        cells[bucket + 1] += at_most - below
        below = at_most
    cells[-1] += len(values) - below


class Board:
    def __init__(self, folder: Path | None) -> None:
        """Workers that are given one folder share their totals. A lone worker needs none."""
        self._folder = folder
        if folder:
            # A later worker with the same process id carries on from a dead one's numbers.
            with (folder / f"{os.getpid()}.metrics").open("a+b") as file:
                file.truncate(_CELLS * 8)
                memory = mmap.mmap(file.fileno(), 0)
        else:
            memory = mmap.mmap(-1, _CELLS * 8)
        self._cells = memoryview(memory).cast("d")
        self._used = 0
        self._declared: list[tuple[str, str, list[str], Sequence[float], dict[tuple[str, ...], slice]]] = []

    def declare(
        self, name: str, meaning: str, bounds: Sequence[float] = (), **labels: Sequence[str]
    ) -> dict[tuple[str, ...], Series]:
        """Declare a counter, or with `bounds` a histogram, for each combination of the labels' values."""
        size = len(bounds) + 2 if bounds else 1
        places = {}
        for values in product(*labels.values()):
            places[values] = slice(self._used, self._used + size)
            self._used += size
        self._declared.append((name, meaning, list(labels), bounds, places))
        return {values: Series(self._cells[place], bounds) for values, place in places.items()}

    def collect(self) -> Iterator[Metric]:
        """The totals over every worker, dead ones included."""
        totals = np.zeros(_CELLS) if self._folder else np.asarray(self._cells)
        for file in self._folder.glob("*.metrics") if self._folder else ():
            cells = np.fromfile(file)
            totals[: len(cells)] += cells
        numbers = totals[: self._used].tolist()
        for name, meaning, labels, bounds, places in self._declared:
            rows = {values: numbers[place] for values, place in places.items()}
            yield (
                _histogram(name, meaning, labels, bounds, rows)
                if bounds
                else _counter(name, meaning, labels, rows)
            )


def _counter(name: str, meaning: str, labels: list[str], rows: _Rows) -> Metric:
    family = CounterMetricFamily(name, meaning, labels=labels)
    for values, (total,) in rows.items():
        family.add_metric(values, total)
    return family


def _histogram(name: str, meaning: str, labels: list[str], bounds: Sequence[float], rows: _Rows) -> Metric:
    family = HistogramMetricFamily(name, meaning, labels=labels)
    edges = list(map(floatToGoString, [*bounds, np.inf]))
    for values, (total, *buckets) in rows.items():
        if any(buckets) or not labels:
            family.add_metric(values, list(zip(edges, accumulate(buckets), strict=True)), total)
    return family
