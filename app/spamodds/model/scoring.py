"""The compiled scoring steps: matrix times weights, then calibration."""

import math

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from spamodds.compiled import kernel, prefetch, step, summing_step, whole_strides

Floats = NDArray[np.float64]

SCORE, KNOWN = range(2)
"""The evidence of one family: the sum of its features' weights, and how many had a weight."""

RAW, SCALED, LENGTH = range(3)
"""The calibrator's terms for one family."""

_WINDOW, _STRIDE = u64(2048), u64(32)
_LOGS = np.array([math.log(known + 1) for known in range(256)])


@kernel
def product(indptr: NDArray[np.int64], indices: NDArray[np.uint32], weights: NDArray[np.float32]) -> Floats:
    """Return the evidence of each row of a matrix.

    Weights are gathered a window at a time, in a loop that no row's end interrupts. Few are in a cache, so
    the next window's are asked for while this one is added up.
    """
    evidence = np.empty((len(indptr) - 1, 2))
    size, entries = _WINDOW, u64(indptr[-1])
    for row in range(len(evidence)):
        size = max(size, u64(indptr[row + 1] - indptr[row]))
    window = np.empty(np.int64(size + _STRIDE), np.float32)
    start = end = asked = u64(0)
    for row in range(len(evidence)):
        first, last = u64(indptr[row]), u64(indptr[row + 1])
        if last > end:
            start, end = first, min(first + size, entries)
            asked = max(asked, end)
            for place in range(end - start):
                window[place] = weights[indices[start + place]]
        while asked + _STRIDE <= min(last + size, entries):
            for place in range(_STRIDE):
                prefetch(weights, u64(indices[asked + place]))
            asked += _STRIDE
        evidence[row, SCORE], evidence[row, KNOWN] = _add_up(window, first - start, last - first)
    return evidence


@summing_step
def _add_up(window: NDArray[np.float32], first: u64, count: u64) -> tuple[float, int]:
    score, known = 0.0, 0
    for place in range(whole_strides(count, _STRIDE)):
        weight = float(window[first + place])
        weight = weight if place < count else 0.0
        score += weight
        known += weight != 0
    return score, known


@step
def _terms(score: float, known: float) -> tuple[float, float, float]:
    # Features of one message are far from independent, so their sum is worth about its square root.
    length = _LOGS[u64(known)] if known < len(_LOGS) else math.log(known + 1)
    return score, score / math.sqrt(known + 1), length


@kernel
def terms(evidence: Floats) -> Floats:
    """Return the calibrator's terms for each row of evidence."""
    result = np.empty((len(evidence), 3))
    for row in range(len(evidence)):
        found = _terms(evidence[row, SCORE], evidence[row, KNOWN])
        result[row, RAW], result[row, SCALED], result[row, LENGTH] = found
    return result


@kernel
def calibrate(evidence: Floats, indptr: NDArray[np.int64], slopes: Floats, intercept: float) -> Floats:
    """Return each message's probability of being spam, given `slopes[family, term]`. It is 0 if empty."""
    families = len(slopes)
    probabilities = np.empty(len(evidence) // families)
    for message in range(len(probabilities)):
        first, log_odds = message * families, intercept
        for family in range(families):
            raw, scaled, length = _terms(evidence[first + family, SCORE], evidence[first + family, KNOWN])
            log_odds += (
                slopes[family, RAW] * raw + slopes[family, SCALED] * scaled + slopes[family, LENGTH] * length
            )
        empty = indptr[first] == indptr[first + families]
        probabilities[message] = 0.0 if empty else 1 / (1 + math.exp(-log_odds))
    return probabilities
