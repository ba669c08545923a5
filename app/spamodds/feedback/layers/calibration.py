"""Fits the slopes that turn an owner's evidence into log odds."""

from typing import Any, NamedTuple, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from spamodds.features import Kind
from spamodds.model.counts import HAM, SPAM
from spamodds.model.scoring import Floats

PRIOR_SLOPES: dict[Kind, tuple[float, ...]] = {
    "text": (0.6, 0.6, 0.6),
    "email": (0.6, 0.6, 0.5, 0.25, 0.5, 1.0, 0.5, 0.25),
}
"""What is assumed of each family before there are reports to fit."""

_SLOPE_STIFFNESS: dict[Kind, float] = {"text": 6.0, "email": 1.0}
_INTERCEPT_STIFFNESS = 0.05
_MISLABELLED, _MOST_MISLABELLED = 0.1, 0.15
"""The share of wrong labels that the fit starts from, and the most that it may find."""
_MISLABELLED_STIFFNESS = 50
"""That start weighs as much as this many reports."""
_MARGIN = 1.5
"""The fit allows for more than it finds. Too many cost little; too few flatten the slopes."""
_PLAIN_STEPS, _DOUBTING_STEPS, _STEPS = 4, 8, 25
_ABSURD = 1e6


class Calibration(NamedTuple):
    reports: list[int]
    """How many of ham and of spam there were when it was fitted."""
    believed: list[float]
    """The share of each that seemed to have the right label."""
    coefficients: list[float]
    """The intercept, and then a slope for each family."""

    @classmethod
    def prior(cls, kind: Kind) -> Self:
        return cls([0, 0], [0.0, 0.0], [0.0, *PRIOR_SLOPES[kind]])

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*orjson.loads(text))

    def suits(self, kind: Kind) -> bool:
        """Whether `fit` could have given it for this kind."""
        return (
            len(self.reports) == len(self.believed) == 2
            and len(self.coefficients) == 1 + len(PRIOR_SLOPES[kind])
            and all(0 <= count < 1 << 31 for count in self.reports)
            and all(0 <= share <= 1 for share in self.believed)
            and all(abs(coefficient) < _ABSURD for coefficient in self.coefficients)
        )

    def text(self) -> str:
        return orjson.dumps(tuple(self)).decode()


def sigmoid(log_odds: Any) -> Any:
    return (1 + np.tanh(log_odds / 2)) / 2


def fit(kind: Kind, evidence: Floats, labels: NDArray[np.bool_], reports: list[int]) -> Calibration:
    """Fit a sample of the reports, of which there are `reports` of each label in all."""
    spam = labels.astype(int)
    worth = (np.array(reports) / np.bincount(spam))[spam]
    worth *= len(labels) / worth.sum()
    # With the labels' ratio set apart, the log odds are those of even chances.
    offset = np.log(reports[SPAM] / reports[HAM])
    terms = np.column_stack([np.ones(len(labels)), evidence])
    prior = np.array(Calibration.prior(kind).coefficients)
    stiffness = np.array([_INTERCEPT_STIFFNESS] + [_SLOPE_STIFFNESS[kind]] * evidence.shape[1])
    said = np.where(labels, 1 - _MISLABELLED, _MISLABELLED)
    coefficients, truth = np.zeros_like(prior), said
    for step in range(_STEPS):
        predicted = sigmoid(terms @ coefficients + offset)
        # Once the fit is roughly right, it can say which labels to doubt, and then how many.
        if step >= _DOUBTING_STEPS:
            wrong = _mislabelled(np.abs(truth - labels))
            said = np.where(labels, 1 - wrong, wrong)
        if step >= _PLAIN_STEPS:
            truth = predicted * said / (predicted * said + (1 - predicted) * (1 - said))
        errors, spreads = worth * (predicted - truth), worth * predicted * (1 - predicted)
        gradient = terms.T @ errors + stiffness * (coefficients - prior)
        coefficients = _improve(coefficients, gradient, (terms.T * spreads) @ terms + np.diag(stiffness))
    believed = np.array([1 - truth[~labels].mean(), truth[labels].mean()])
    return Calibration(list(reports), believed.round(5).tolist(), coefficients.round(5).tolist())


def _mislabelled(doubts: Floats) -> float:
    share = _MARGIN * doubts.sum() + _MISLABELLED * _MISLABELLED_STIFFNESS
    return min(float(share) / (len(doubts) + _MISLABELLED_STIFFNESS), _MOST_MISLABELLED)


def _improve(coefficients: Floats, gradient: Floats, curvature: Floats) -> Floats:
    """One Newton step of logistic regression. No slope goes negative: spam words never speak for ham."""
    free = (coefficients > 0) | (gradient < 0)
    free[0] = True
    improved = coefficients.copy()
    improved[free] -= np.linalg.solve(curvature[free][:, free], gradient[free])
    improved[1:] = improved[1:].clip(0)
    return improved
