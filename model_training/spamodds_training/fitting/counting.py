"""Counts the training messages, giving more weight to those that are hard to tell.

Plain naive Bayes spends its counts on the many easy messages. Here each message is scored with its own
counts left out, and one that comes out wrong or nearly wrong is counted again, in part or several times.
"""

import copy

import numpy as np
from numpy.typing import NDArray

from spamodds.model import UNIT, Counts, Tally
from spamodds.model.variants import WORD_VARIANTS, smoothing
from spamodds_training.fitting.calibrator import are_enough, fit_calibrator, log_odds
from spamodds_training.fitting.left_out import left_out_evidence
from spamodds_training.fitting.logistic import expit
from spamodds_training.method import Method
from spamodds_training.reading.rows import Mask, Rows

GAIN = 16
"""The most that is added to a message, as a multiple of its worth."""
SOFTNESS = 2.5
"""The log odds by which a message must be right for its gain to fall by a factor of e."""


class Counter:
    """Counts the rows once, on top of `rest`. Each fold then takes its own rows back out."""

    def __init__(self, rows: Rows, method: Method, rest: Counts | None) -> None:
        self._rows, self._method = rows, method
        self._reweighs = method.calibrated and method.variant in WORD_VARIANTS
        self._amounts = np.ceil(rows.worth * UNIT).astype(np.int64)
        self._all = Tally(rows.width)
        self._all.add(rows.matrix, rows.labels, self._amounts)
        most_added = self._all.table.max() * GAIN * self._reweighs
        if rest:
            self._all.merge(rest)
        # Counting waits on memory, so a table of half the size is nearly twice as fast.
        is_narrow = self._all.table.max() + most_added <= np.iinfo(np.int32).max
        self._all.table = self._all.table.astype(np.int32 if is_narrow else np.int64, copy=False)

    def count(self, chosen: Mask) -> Counts:
        """Nothing is learned from the rows that are not chosen."""
        matrix, labels, *_ = self._rows
        tally = copy.deepcopy(self._all)
        tally.add(matrix, labels, -self._amounts * ~chosen)
        if self._reweighs and are_enough(labels[chosen]):
            tally.add(matrix, labels, self._gains(tally, chosen))
        return tally.counts()

    def _gains(self, tally: Tally, chosen: Mask) -> NDArray[np.int64]:
        """How much more each row is to count."""
        (matrix, every_label, every_worth, _), method = self._rows, self._method
        labels, worth, places = every_label[chosen], every_worth[chosen], np.flatnonzero(chosen)
        added, _ = smoothing(method, 2 if method.m is None else len(tally.counts().columns))
        evidence = left_out_evidence(
            tally.table, matrix.indptr, matrix.indices, every_label, self._amounts, places, added
        )
        calibration = fit_calibrator(evidence, labels, worth, method.by_length)
        margins = log_odds(calibration, evidence) * np.where(labels, 1, -1)
        gains = np.zeros_like(self._amounts)
        gains[chosen] = np.rint(worth * UNIT * GAIN * expit(-margins / SOFTNESS))
        return gains
