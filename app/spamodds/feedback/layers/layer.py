"""What one owner has taught about one kind of message."""

from collections.abc import Sequence
from operator import mul

import numpy as np

from spamodds.features import Kind, Matrix
from spamodds.feedback.layers import scoring
from spamodds.feedback.layers.calibration import Calibration, sigmoid
from spamodds.feedback.layers.columns import WIDTHS, WORDING
from spamodds.feedback.layers.scoring import INTERCEPT, SLOPES
from spamodds.feedback.layers.tables import HashTable, Keys, Table
from spamodds.feedback.reports import SITE, Report
from spamodds.model import UNIT
from spamodds.model.counts import HAM, SPAM
from spamodds.model.scoring import Floats

REPORTED = 0.999
"""A message that was reported has its label with at least this probability."""

ALPHA = 1.0
"""Smoothing, in messages."""
GAIN = 16
"""The most that a hard report gains, as a multiple of an easy one."""
MAX_AMOUNT = UNIT * (1 + GAIN)
SOFTNESS = 3.0
"""The log odds by which a report must be right for its gain to fall by a factor of e."""
SUSPECT = 2.5
"""A report that is wrong by more than these log odds is likelier mislabelled than hard, and gains little."""

HALF_TRUSTED, HALF_REPLACING = 20, 30
"""With this many of its rarer label, a layer's log odds count half, and half replace those below it."""
KEPT = 0.4
"""The share of the log odds below that stays when they are replaced."""
HALF_FADED = 1500
"""That share fades too, since the calibration does not know of it."""
NEAR_AT_FIRST, NEAR_AT_LAST = 10.0, 3.0
"""The log odds that a copy of a report gains, before the counts are trusted and after."""
LEAN = 0.09
"""Until then, familiar wording alone takes a probability at most this share of the way to its label.

Counts of one label cannot do more: they do not know which features the other label has too.
"""


class Layer:
    """Naive Bayes counts of the owner's reports, and marks by which their messages are known again."""

    def __init__(self, owner: str, kind: Kind) -> None:
        self.owner, self.kind = owner, kind
        self.counts = Table(np.zeros((WIDTHS[kind], 2), np.int32)) if owner == SITE else HashTable()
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
        self.marks.add(np.concatenate([self._signatures(features), _id_keys([report.id])]), spam, sign)
        self.reports[spam] += sign
        # Mails differ so much in length that a label's weight is better told by its features than its mails.
        self.amounts[spam] += amount * (len(features.indices) if self.kind == "email" else 1)

    def set_dials(self) -> None:
        """Work out, from the totals and the calibration, the numbers that scoring needs."""
        ham, spam = (amount + UNIT for amount in self.amounts)
        # Smoothing is shared out as the amounts are, so that a feature never seen has no weight.
        scales = [(ham + spam) / (2 * ALPHA * UNIT * amount) for amount in (ham, spam)]
        calibration = self.calibration
        # A user's few reports stand against all that the site has learned, so it takes more of them.
        fewer = min(map(mul, self.reports, calibration.believed)) / (1 if self.owner == SITE else 2)
        halves = HALF_TRUSTED, HALF_REPLACING, HALF_FADED
        trust, replaced, faded = (fewer**2 / (fewer**2 + half**2) for half in halves)
        near = NEAR_AT_FIRST + trust * (NEAR_AT_LAST - NEAR_AT_FIRST)
        shares = [1 - replaced, replaced * KEPT * (1 - faded), trust, LEAN * max(1 - 2 * trust, 0), near]
        self.dials = np.array([*scales, *shares, *calibration.coefficients])

    def evidence(self, features: Matrix, spam: int = 0, amount: int = 0) -> Floats:
        """Each family's evidence on one message, with its own `amount` left out."""
        own = (0, amount) if spam else (amount, 0)
        return scoring.evidence(features.indptr, *self.counts.find(features.indices), self.dials, own)

    def amount_for(self, features: Matrix, spam: int) -> int:
        """How much a new report is to count: more, the nearer the layer comes to getting it wrong."""
        log_odds = self.dials[INTERCEPT] + self.evidence(features) @ self.dials[SLOPES:]
        margin = log_odds if spam else -log_odds
        doubt = sigmoid(-margin / SOFTNESS) * sigmoid(margin + SUSPECT)
        return int(UNIT * (1 + GAIN * doubt * self.dials.item(scoring.TRUST)))

    def correct(self, probabilities: Floats, features: Matrix) -> list[int]:
        """Correct the probabilities in place. Return the messages that `recall` may know."""
        counts, marks = self.counts.find(features.indices), self.marks.find(self._signatures(features))
        familiar: list[int] = scoring.correct(
            probabilities, features.indptr, *counts, *marks, self.dials, WORDING
        ).tolist()
        return familiar

    def likeness(self, features: Matrix) -> float:
        """How like reported spam (up to 1) or ham (down to -1) one message is."""
        return scoring.likeness(*self.marks.find(self._signatures(features)))

    def recall(self, ids: Sequence[str]) -> list[int | None]:
        """For each id, `SPAM` or `HAM` if it was so reported."""
        rows, places = self.marks.find(_id_keys(ids))
        found = rows[places].tolist()
        return [
            SPAM if one[SPAM] and other[SPAM] else HAM if one[HAM] and other[HAM] else None
            for one, other in zip(found[::2], found[1::2], strict=True)
        ]

    def _signatures(self, features: Matrix) -> Keys:
        return scoring.signatures(features.indptr, features.indices, WORDING, features.families)


def _id_keys(ids: Sequence[str]) -> Keys:
    """Two keys for each id, since one alone could be another's by chance."""
    return np.array([int(id[start : start + 8], 16) >> 1 for id in ids for start in (0, 8)], np.uint32)


Layers = dict[Kind, Layer]
