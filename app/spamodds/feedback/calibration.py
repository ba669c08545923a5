"""Fits the slopes that turn an owner's evidence into log odds."""

from typing import Any, NamedTuple, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from spamodds.features import Kind
from spamodds.model.scoring import Floats

PRIOR_SLOPES: dict[Kind, tuple[float, ...]] = {
    "text": (0.6, 0.6, 0.6),
    "email": (0.25, 0.25, 0.2, 0.1, 0.2, 0.4, 0.2, 0.1),
}
"""What is assumed of each family before there are reports to fit."""

_SLOPE_STIFFNESS = 30.0
_INTERCEPT_STIFFNESS = 1.0
_MISLABELLED = 0.03
"""The share of reports that is taken to have the wrong label, so that those few do not flatten the slopes."""
_STEPS, _PLAIN_STEPS = 25, 4


class Calibration(NamedTuple):
    reports: list[int]
    """How many of ham and of spam there were when it was fitted."""
    coefficients: list[float]
    """The intercept, and then a slope for each family."""

    @classmethod
    def prior(cls, kind: Kind) -> Self:
        return cls([0, 0], [0.0, *PRIOR_SLOPES[kind]])

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*orjson.loads(text))

    def suits(self, kind: Kind) -> bool:
        return len(self.reports) == 2 and len(self.coefficients) == 1 + len(PRIOR_SLOPES[kind])

    def text(self) -> str:
        return orjson.dumps(tuple(self)).decode()


def sigmoid(log_odds: Any) -> Any:
    return (1 + np.tanh(log_odds / 2)) / 2


def fit(kind: Kind, evidence: Floats, labels: NDArray[np.bool_]) -> list[float]:
    """Logistic regression, drawn towards the prior. No slope is negative: spam words never speak for ham.

    Both labels weigh the same, since what people report says little of how common each is.
    """
    terms = np.column_stack([np.ones(len(labels)), evidence])
    worth = 0.5 / np.where(labels, labels.mean(), 1 - labels.mean())
    prior = np.array(Calibration.prior(kind).coefficients)
    stiffness = np.array([_INTERCEPT_STIFFNESS] + [_SLOPE_STIFFNESS] * evidence.shape[1])
    coefficients = np.zeros_like(prior)
    said = np.where(labels, 1 - _MISLABELLED, _MISLABELLED)
    for step in range(_STEPS):
        predicted = sigmoid(terms @ coefficients)
        # Once the fit is roughly right, it can say which labels to doubt.
        belief = 0.5 if step < _PLAIN_STEPS else predicted
        truth = belief * said / (belief * said + (1 - belief) * (1 - said))
        gradient = terms.T @ (worth * (predicted - truth)) + stiffness * (coefficients - prior)
        curvature = (terms.T * worth * predicted * (1 - predicted)) @ terms + np.diag(stiffness)
        free = (coefficients > 0) | (gradient < 0)
        free[0] = True
        coefficients[free] -= np.linalg.solve(curvature[free][:, free], gradient[free])
        coefficients[1:] = coefficients[1:].clip(0)
    return list(coefficients.round(5).tolist())
