"""The compiled scoring steps: matrix times weights, then calibration."""

import math

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, look_ahead, step

Floats = NDArray[np.float64]

SCORE, KNOWN = range(2)
"""The evidence of one family: the sum of its features' weights, and how many had a weight."""

RAW, SCALED, LENGTH = range(3)
"""The calibrator's terms for one family."""


@kernel
def product(indptr: NDArray[np.int64], indices: NDArray[np.uint32], weights: NDArray[np.float32]) -> Floats:
    """Return the evidence of each row of a matrix."""
    evidence = np.empty((len(indptr) - 1, 2))
    for row in range(len(evidence)):
        score, known = 0.0, 0
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            look_ahead(weights, indices, entry)
            weight = weights[indices[entry]]
            score += weight
            known += weight != 0
        evidence[row, SCORE], evidence[row, KNOWN] = score, known
    return evidence


@step
def _terms(score: float, known: float) -> tuple[float, float, float]:
    # Features of one message are far from independent, so their sum is worth about its square root.
    return score, score / math.sqrt(known + 1), math.log(known + 1)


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
