"""Times the two sides of a comparison."""

import time
from collections.abc import Callable


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def best_of(
    repeats: int, *sides: Callable[[], float], best: Callable[[tuple[float, ...]], float] = min
) -> list[float]:
    """Each side's best figure. They take turns, so that a busy spell of the machine falls on all of them."""
    rounds = [[side() for side in sides] for _ in range(repeats)]
    return [best(figures) for figures in zip(*rounds, strict=True)]
