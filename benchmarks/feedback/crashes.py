"""Rounds of `kill -9` on a server's workers while reports arrive."""

from collections.abc import Iterator

from benchmarks.bench import Bench
from benchmarks.table import Row
from tests.feedback.crashing import crash_while_learning


def rows(bench: Bench) -> Iterator[Row]:
    rounds = 5 if bench.quick else 50
    outcome = crash_while_learning(bench.folder(), rounds)
    work = f"{rounds} rounds of kill -9, {outcome.acknowledged:,} reports acknowledged"
    yield Row(f"{work}: lost", "", outcome.lost, lower_is_better=True, limit=0)
    yield Row(f"{work}: miscounted", "", outcome.miscounted, lower_is_better=True, limit=0)
