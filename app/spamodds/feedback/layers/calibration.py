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
    "email": (0.25, 0.25, 0.2, 0.1, 0.2, 0.4, 0.2, 0.1),
}
"""What is assumed of each family before there are reports to fit."""

_SLOPE_STIFFNESS = 15.0
_INTERCEPT_STIFFNESS = 1.0
_MISLABELLED = 0.1
"""The share of wrong labels that the fit allows for. Too high costs little; too low flattens the slopes."""
_STEPS, _PLAIN_STEPS = 25, 4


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
        return len(self.reports) == len(self.believed) == 2 and len(self.coefficients) == 1 + len(
            PRIOR_SLOPES[kind]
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
    # With the labels' ratio set apart, the log odds are those of even chances. What people report says
    # little of how common spam is.
    offset = np.log(reports[SPAM] / reports[HAM])
    terms = np.column_stack([np.ones(len(labels)), evidence])
    said = np.where(labels, 1 - _MISLABELLED, _MISLABELLED)
    prior = np.array(Calibration.prior(kind).coefficients)
    coefficients, truth = np.zeros_like(prior), said
    for step in range(_STEPS):
        predicted = sigmoid(terms @ coefficients + offset)
        # Once the fit is roughly right, it can say which labels to doubt.
        if step >= _PLAIN_STEPS:
            truth = predicted * said / (predicted * said + (1 - predicted) * (1 - said))
        errors, spreads = worth * (predicted - truth), worth * predicted * (1 - predicted)
        coefficients = _improve(coefficients, prior, terms, errors, spreads)
    believed = np.array([1 - truth[~labels].mean(), truth[labels].mean()])
    return Calibration(list(reports), believed.round(5).tolist(), coefficients.round(5).tolist())


def _improve(coefficients: Floats, prior: Floats, terms: Floats, errors: Floats, spreads: Floats) -> Floats:
    """One Newton step of logistic regression. No slope goes negative: spam words never speak for ham."""
    stiffness = np.array([_INTERCEPT_STIFFNESS] + [_SLOPE_STIFFNESS] * (len(prior) - 1))
    gradient = terms.T @ errors + stiffness * (coefficients - prior)
    curvature = (terms.T * spreads) @ terms + np.diag(stiffness)
    free = (coefficients > 0) | (gradient < 0)
    free[0] = True
    improved = coefficients.copy()
    improved[free] -= np.linalg.solve(curvature[free][:, free], gradient[free])
    improved[1:] = improved[1:].clip(0)
    return improved
