"""Counts the training messages, giving more weight to those that are hard to tell.

Plain naive Bayes spends its counts on the many easy messages. Here each message is scored with its own
counts left out, and one that comes out wrong or nearly wrong is counted again, in part or several times.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from spamodds.compiled import kernel
from spamodds.model import UNIT, Counts, Tally
from spamodds.model.counts import HAM, SPAM
from spamodds.model.scoring import KNOWN, SCORE, Floats
from spamodds.model.variants import WORD_VARIANTS, smoothing
from spamodds_training.calibrator import MIN_MESSAGES, fit_calibrator, log_odds
from spamodds_training.method import Method
from spamodds_training.rows import Mask, Rows

GAIN = 8
"""The most that one round adds to a message, as a multiple of its worth."""
SOFTNESS = 2.5
"""The log odds by which a message must be right for its gain to fall by a factor of e."""

_RATIOS_PER_LOG = 8


def count(rows: Rows, chosen: Mask, method: Method, rest: Counts | None = None) -> Counts:
    """Count the chosen rows, on top of `rest`. Nothing is learned from the others."""
    tally = Tally(rows.width)
    if rest:
        tally.merge(rest)
    base = rows.worth * chosen * UNIT
    amounts = np.ceil(base).astype(np.int64)
    tally.add(rows.matrix, rows.labels, amounts)
    labels, places = rows.labels[chosen], np.flatnonzero(chosen)
    enough = min(labels.sum(), (~labels).sum()) >= MIN_MESSAGES
    added, _ = smoothing(method, 2 if method.m is None else len(tally.counts().columns))
    for _ in range(method.rounds if method.calibrated and method.variant in WORD_VARIANTS and enough else 0):
        matrix = rows.matrix
        evidence = _left_out_evidence(
            tally.table, matrix.indptr, matrix.indices, rows.labels, amounts, places, added
        )
        calibration = fit_calibrator(evidence, labels, rows.worth[chosen], method.by_length)
        margins = log_odds(calibration, evidence) * np.where(labels, 1, -1)
        extra = np.zeros_like(amounts)
        extra[chosen] = np.rint(base[chosen] * GAIN * expit(-margins / SOFTNESS))
        tally.add(matrix, rows.labels, extra)
        amounts += extra
    return tally.counts()


@kernel
def _left_out_evidence(
    table: NDArray[np.int64],
    indptr: NDArray[np.int64],
    indices: NDArray[np.uint32],
    labels: Mask,
    amounts: NDArray[np.int64],
    places: NDArray[np.int64],
    added: float,
) -> Floats:
    """The multinomial evidence of the messages at `places`, each with its own amount left out."""
    ham_total = spam_total = seen = 0
    for column in range(len(table)):
        ham_total += table[column, HAM]
        spam_total += table[column, SPAM]
        seen += (table[column, HAM] | table[column, SPAM]) != 0
    shift = math.log((ham_total + seen * added) / (spam_total + seen * added))

    families = (len(indptr) - 1) // len(labels)
    evidence = np.zeros((len(places), families, 2))
    for number, message in enumerate(places):
        own_spam = amounts[message] * labels[message]
        own_ham = amounts[message] - own_spam
        for family in range(families):
            start, end = indptr[message * families + family], indptr[message * families + family + 1]
            score, known = 0.0, 0
            # One logarithm serves several features, but not so many that their product could overflow.
            for first in range(start, end, _RATIOS_PER_LOG):
                above = below = 1.0
                for column in indices[first : min(first + _RATIOS_PER_LOG, end)]:
                    spam, ham = table[column, SPAM] - own_spam, table[column, HAM] - own_ham
                    above *= spam + added
                    below *= ham + added
                    known += (spam | ham) != 0
                score += math.log(above / below)
            evidence[number, family, SCORE], evidence[number, family, KNOWN] = score + known * shift, known
    return evidence
