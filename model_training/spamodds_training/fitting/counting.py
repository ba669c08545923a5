"""Counts the training messages, giving more weight to those that are hard to tell.

Plain naive Bayes spends its counts on the many easy messages. Here each message is scored with its own
counts left out, and one that comes out wrong or nearly wrong is counted again, in part or several times.
"""

import copy
import math

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, look_ahead, step
from spamodds.model import UNIT, Counts, Tally
from spamodds.model.counts import HAM, SPAM
from spamodds.model.scoring import KNOWN, SCORE, Floats
from spamodds.model.variants import WORD_VARIANTS, smoothing
from spamodds_training.fitting.calibrator import are_enough, fit_calibrator, log_odds
from spamodds_training.fitting.logistic import expit
from spamodds_training.method import Method
from spamodds_training.reading.rows import Mask, Rows

GAIN = 8
"""The most that one round adds to a message, as a multiple of its worth."""
SOFTNESS = 2.5
"""The log odds by which a message must be right for its gain to fall by a factor of e."""

_FACTORS_PER_LOG = 16

Table = NDArray[np.signedinteger]


class Counter:
    """Counts the rows once, on top of `rest`. Each fold then takes its own rows back out."""

    def __init__(self, rows: Rows, method: Method, rest: Counts | None) -> None:
        self._rows, self._method = rows, method
        self._rounds = method.rounds if method.calibrated and method.variant in WORD_VARIANTS else 0
        self._amounts = np.ceil(rows.worth * UNIT).astype(np.int64)
        self._all = Tally(rows.width)
        self._all.add(rows.matrix, rows.labels, self._amounts)
        most_added = self._all.table.max() * GAIN * self._rounds
        if rest:
            self._all.merge(rest)
        # Counting waits on memory, so a table of half the size is nearly twice as fast.
        is_narrow = self._all.table.max() + most_added <= np.iinfo(np.int32).max
        self._all.table = self._all.table.astype(np.int32 if is_narrow else np.int64, copy=False)

    def count(self, chosen: Mask) -> Counts:
        """Nothing is learned from the rows that are not chosen."""
        (matrix, every_label, every_worth, _), method = self._rows, self._method
        tally, amounts = copy.deepcopy(self._all), self._amounts * chosen
        tally.add(matrix, every_label, amounts - self._amounts)
        labels, worth, places = every_label[chosen], every_worth[chosen], np.flatnonzero(chosen)
        added, _ = smoothing(method, 2 if method.m is None else len(tally.counts().columns))
        calibration = None
        for _ in range(self._rounds if are_enough(labels) else 0):
            evidence = _left_out_evidence(
                tally.table, matrix.indptr, matrix.indices, every_label, amounts, places, added
            )
            calibration = fit_calibrator(evidence, labels, worth, method.by_length, start=calibration)
            margins = log_odds(calibration, evidence) * np.where(labels, 1, -1)
            extra = np.zeros_like(amounts)
            extra[chosen] = np.rint(worth * UNIT * GAIN * expit(-margins / SOFTNESS))
            tally.add(matrix, every_label, extra)
            amounts += extra
        return tally.counts()


@kernel
def _left_out_evidence(
    table: Table,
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
    bounds = indptr[::families]
    fetched = np.empty(((bounds[1:] - bounds[:-1]).max(), 2), table.dtype)
    for number, message in enumerate(places):
        _fetch(table, indices, bounds[message], bounds[message + 1], fetched)
        own_spam = amounts[message] * labels[message]
        for family in range(families):
            row = message * families + family
            start, end = indptr[row] - bounds[message], indptr[row + 1] - bounds[message]
            score, known = _score(fetched, start, end, amounts[message] - own_spam, own_spam, added)
            evidence[number, family, SCORE], evidence[number, family, KNOWN] = score + known * shift, known
    return evidence


@step
def _fetch(table: Table, indices: NDArray[np.uint32], start: int, end: int, fetched: Table) -> None:
    """In a loop that does nothing else, the processor waits for many counts at once."""
    for place in range(np.uint64(end - start)):
        look_ahead(table, indices, start + int(place))
        column = indices[np.uint64(start) + place]
        fetched[place, HAM], fetched[place, SPAM] = table[column, HAM], table[column, SPAM]


@step
def _score(
    fetched: Table, start: int, end: int, own_ham: int, own_spam: int, added: float
) -> tuple[float, int]:
    score, known, above, below = 0.0, 0, 1.0, 1.0
    for place in range(np.uint64(start), np.uint64(end)):
        spam, ham = fetched[place, SPAM] - own_spam, fetched[place, HAM] - own_ham
        above, below = above * (spam + added), below * (ham + added)
        known += (spam | ham) != 0
        # One logarithm serves several features, but not so many that their product could overflow.
        if place % np.uint64(_FACTORS_PER_LOG) == 0:
            score, above, below = score + (math.log(above) - math.log(below)), 1.0, 1.0
    return score + (math.log(above) - math.log(below)), known
