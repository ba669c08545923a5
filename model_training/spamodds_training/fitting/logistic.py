"""Logistic regression on a dozen terms, by Newton's method.

Importing scikit-learn's would take longer than all the rest of a small training run. A test holds this to it.
"""

import numpy as np
from numpy.typing import NDArray

from spamodds.model.scoring import Floats

_MOST_STEPS, _MOST_HALVINGS = 100, 60
_NEAR_ENOUGH = 1e-7
"""A step that promises to lower the loss by less than this share is the last."""
_LARGEST_EXPONENT = 700


def expit(log_odds: Floats) -> Floats:
    probabilities: Floats = 1 / (1 + np.exp(np.minimum(-log_odds, _LARGEST_EXPONENT)))
    return probabilities


def fit_logistic(terms: Floats, labels: NDArray[np.bool_], worth: Floats, guess: Floats) -> Floats:
    """A slope for each row of `terms[term, message]`, and then the intercept, in the order of `guess`.

    They minimise the weighted log loss plus half the squares of the slopes.
    """
    # With each ham's terms negated, a message's log odds are its margin.
    signed = np.vstack([terms, np.ones(len(labels))]) * np.where(labels, 1.0, -1.0)
    penalty = np.append(np.ones(len(terms)), 0)

    def measure(point: Floats) -> tuple[float, Floats]:
        margins = point @ signed
        losses = np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)
        return float(worth @ losses + penalty @ point**2 / 2), margins

    # Far from the answer the loss has no curvature to steer by.
    point = min(guess, np.zeros_like(guess), key=lambda point: measure(point)[0])
    loss, margins = measure(point)
    for _ in range(_MOST_STEPS):
        wrong = expit(-margins)
        gradient = penalty * point - signed @ (worth * wrong)
        step = _solve((signed * (worth * wrong * (1 - wrong))) @ signed.T + np.diag(penalty), -gradient)
        if -gradient @ step <= _NEAR_ENOUGH * loss:
            return point + step
        for _ in range(_MOST_HALVINGS):
            if (tried := measure(point + step))[0] < loss:
                break
            step /= 2
        else:
            break
        point, (loss, margins) = point + step, tried
    return point


def _solve(curvature: Floats, target: Floats) -> Floats:
    """Without smoothing, terms differ by many orders of magnitude and may repeat each other."""
    scale = np.sqrt(np.diag(curvature)) + 1e-6
    solution: Floats = np.linalg.lstsq(curvature / np.outer(scale, scale), target / scale)[0] / scale
    return solution
