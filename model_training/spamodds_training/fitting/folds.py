"""Counts all the rows, and scores each fold with the counts of the others."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.features import Extractor
from spamodds.model import Counts, scoring
from spamodds.model.scoring import Floats
from spamodds.model.variants import WORD_VARIANTS, weigh
from spamodds_training.fitting.compact import compacted
from spamodds_training.fitting.counting import Counter
from spamodds_training.interrupts import ctrl_c_put_off
from spamodds_training.method import Method
from spamodds_training.reading.rows import Mask, Rows, take

_MOST_THREADS = 3
"""Each has tables of its own, and three finish the six counts in two turns."""

Track = Callable[[Iterable[int]], Iterable[int]]
"""Wraps the loop over the folds, to show progress."""


class Folds(NamedTuple):
    """For each row: its fold, and the evidence and the bias of a model that has not seen that fold."""

    numbers: NDArray[np.int64]
    evidence: Floats
    biases: Floats


def count_and_score(
    rows: Rows, rest: Counts | None, method: Method, fold_count: int, threads: int, track: Track
) -> tuple[Counts, Folds]:
    if method.variant not in WORD_VARIANTS or not fold_count:
        return _on_threads(rows, rest, method, fold_count, threads, track)
    with compacted(rows, rest) as compact:
        counts, folds = _on_threads(compact.rows, compact.rest, method, fold_count, threads, track)
    return compact.restore(counts), folds


def assign_folds(labels: Mask, fold_count: int) -> NDArray[np.int64]:
    """Deal out the fold numbers evenly, and shuffle them within each label."""
    folds, chance = np.zeros(len(labels), np.int64), np.random.RandomState(0)
    dealt, first = np.arange(len(labels)) % max(fold_count, 1), labels == labels[0]
    for own, numbers in zip((first, ~first), np.split(dealt, [first.sum()]), strict=True):
        folds[own] = chance.permutation(np.sort(numbers))
    return folds


def _on_threads(
    rows: Rows, rest: Counts | None, method: Method, fold_count: int, threads: int, track: Track
) -> tuple[Counts, Folds]:
    size = len(rows.labels)
    folds = Folds(
        assign_folds(rows.labels, fold_count), np.zeros((size, rows.matrix.families, 2)), np.zeros(size)
    )
    counter = Counter(rows, method, rest)
    pool = ThreadPoolExecutor(min(threads, _MOST_THREADS))
    try:
        masks = [folds.numbers == fold for fold in range(fold_count)]
        scored = [pool.submit(_score_held_out, counter, rows, held, method) for held in masks]
        # Last, so that its result does not take room while the folds are at work.
        counted = pool.submit(counter.count, np.ones(size, np.bool_))
        for fold in track(range(fold_count)):
            folds.biases[masks[fold]], folds.evidence[masks[fold]] = scored[fold].result()
        return counted.result(), folds
    finally:
        # No kernel may still be reading the matrix when its columns are changed back.
        with ctrl_c_put_off():
            pool.shutdown(cancel_futures=True)


def _score_held_out(counter: Counter, rows: Rows, held: Mask, method: Method) -> tuple[float, Floats]:
    """The bias of a model of the other rows, and its evidence on the `held` ones."""
    widths = [rows.width] if method.variant in WORD_VARIANTS else Extractor(method.features).widths
    bias, weights = weigh(counter.count(~held), widths, method)
    matrix = take(rows.matrix, np.flatnonzero(held))
    return bias, scoring.product(matrix.indptr, matrix.indices, weights).reshape(-1, matrix.families, 2)
