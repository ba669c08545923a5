"""What one owner has taught about one kind of message."""

from collections.abc import Sequence
from operator import mul

import numpy as np

from spamodds.features import Kind, Matrix
from spamodds.feedback.layers import scoring
from spamodds.feedback.layers.calibration import Calibration, sigmoid
from spamodds.feedback.layers.columns import WIDTHS, wording
from spamodds.feedback.layers.likeness import signature
from spamodds.feedback.layers.scoring import INTERCEPT, SLOPES, TRUST, Own, Weights
from spamodds.feedback.layers.tables import ColumnTable, HashTable, Keys
from spamodds.feedback.reports import SITE, Report
from spamodds.model import UNIT
from spamodds.model.counts import HAM, SPAM
from spamodds.model.scoring import Floats

_ALPHA = 2.0
"""Smoothing, in messages."""
_GAIN = 48
"""A hard report gains up to a third of this, as a multiple of an easy one."""
MAX_AMOUNT = UNIT * (1 + _GAIN)
_SOFTNESS = 2.0
"""The log odds by which a report must be right for its gain to fall by a factor of e."""
_SUSPECT = 1.5
"""A report that is wrong by more than these log odds is likelier mislabelled than hard, and gains little."""

_HALF_TRUSTED, _HALF_REPLACING = 15, 40
"""With this many of its rarer label, a layer's log odds count half, and half replace those below it."""
_PULL_AT_FIRST, _PULL_AT_LAST = 0.9, 0.4
"""The share of the way to its label that a copy of a report goes, before the counts are trusted and after."""


class Layer:
    """Naive Bayes counts of the owner's reports, and marks by which their messages are known again."""

    def __init__(self, owner: str, kind: Kind) -> None:
        self.owner, self.kind = owner, kind
        self.counts = ColumnTable(WIDTHS[kind]) if owner == SITE else HashTable()
        self.marks = HashTable()
        self.reports = [0, 0]
        self.amounts = [0, 0]
        self.calibrations: dict[int, Calibration] = {}
        """By the number of the report that carries each. The newest is in force."""
        self.set_dials()

    @property
    def calibration(self) -> Calibration:
        return (
            self.calibrations[max(self.calibrations)] if self.calibrations else Calibration.prior(self.kind)
        )

    @property
    def bytes(self) -> int:
        return self.counts.rows.nbytes + self.marks.rows.nbytes

    def add(self, report: Report, features: Matrix) -> None:
        self._count(report, features, 1)
        if report.calibration:
            self.calibrations[report.seq] = Calibration.parse(report.calibration)
        self.set_dials()

    def subtract(self, report: Report, features: Matrix) -> None:
        self._count(report, features, -1)
        self.calibrations.pop(report.seq, None)
        self.set_dials()

    def _count(self, report: Report, features: Matrix, sign: int) -> None:
        spam, amount = report.spam, sign * report.amount
        self.counts.add(features.indices, spam, amount)
        self.marks.add(np.concatenate([signature(wording(features)), _id_keys([report.id])]), spam, sign)
        self.reports[spam] += sign
        # Mails differ so much in length that a label's weight is better told by its features than its mails.
        self.amounts[spam] += amount * (len(features.indices) if self.kind == "email" else 1)

    def set_dials(self) -> None:
        """Work out, from the totals and the calibration, the numbers that scoring needs."""
        ham, spam = (amount + UNIT for amount in self.amounts)
        # Smoothing is shared out as the amounts are, so that a feature never seen has no weight.
        scales = [(ham + spam) / (2 * _ALPHA * UNIT * amount) for amount in (ham, spam)]
        calibration = self.calibration
        # A user's few reports stand against all that the site has learned, so it takes more of them.
        fewer = min(map(mul, self.reports, calibration.believed)) / (1 if self.owner == SITE else 2)
        trust, replaced = (fewer**2 / (fewer**2 + half**2) for half in (_HALF_TRUSTED, _HALF_REPLACING))
        pull = _PULL_AT_FIRST + trust * (_PULL_AT_LAST - _PULL_AT_FIRST)
        self.dials = np.array(
            [*scales, self.kind == "email", replaced, trust, pull, *calibration.coefficients]
        )
        self.size = fewer
        """The reports of the rarer label that are believed."""

    def weigh(self, features: Matrix, own: Own = (0, 0)) -> Weights:
        rows, places = self.counts.find(features.indices)
        return scoring.weigh(rows, places, self.dials, own)

    def evidence(self, features: Matrix, spam: int = 0, amount: int = 0) -> Floats:
        """Each family's evidence on one message, with its own `amount` left out."""
        weights = self.weigh(features, (0, amount) if spam else (amount, 0))
        evidence: Floats = scoring.add_up(features.indptr, weights, self.dials).prod(axis=0)
        return evidence

    def amount_for(self, features: Matrix, spam: int) -> int:
        """How much a new report is to count: more, the nearer the layer comes to getting it wrong."""
        log_odds = self.dials[INTERCEPT] + self.evidence(features) @ self.dials[SLOPES:]
        margin = log_odds if spam else -log_odds
        doubt = sigmoid(-margin / _SOFTNESS) * sigmoid(margin + _SUSPECT)
        return int(UNIT * (1 + _GAIN * doubt * self.dials.item(TRUST)))

    def correct(
        self, probabilities: Floats, left: float, features: Matrix, ends: tuple[float, float]
    ) -> list[int]:
        """Correct the probabilities in place. Return the messages that `recall` may know.

        `left` is how much of their say they have left, from 1 down to 0.
        """
        (indptr, indices, _), (rows, places) = features, self.counts.find(features.indices)
        suspects: list[int] = scoring.correct(
            probabilities, left, indptr, indices, rows, places, self.marks.rows, self.dials, ends
        ).tolist()
        return suspects

    def recall(self, ids: Sequence[str]) -> list[int | None]:
        """For each id, `SPAM` or `HAM` if it was so reported."""
        found = self.marks.find(_id_keys(ids))[0].tolist()
        return [
            SPAM if one[SPAM] and other[SPAM] else HAM if one[HAM] and other[HAM] else None
            for one, other in zip(found[::2], found[1::2], strict=True)
        ]


def _id_keys(ids: Sequence[str]) -> Keys:
    """Two keys for each id, since one alone could be another's by chance."""
    return np.array([int(id[start : start + 8], 16) >> 1 for id in ids for start in (0, 8)], np.uint32)


Layers = dict[Kind, Layer]
