"""Fits the logistic calibrator that turns each family's score into one probability."""

import numpy as np
from numpy.typing import NDArray

from spamodds.model import Calibration, scoring
from spamodds.model.scoring import LENGTH, SCALED, Floats
from spamodds_training.fitting.logistic import fit_logistic

MIN_MESSAGES = 10
"""With fewer of either label, held-out scores are noise, and fixed, cautious slopes serve better."""

_CAUTIOUS_SLOPE = 0.25


def are_enough(labels: NDArray[np.bool_]) -> bool:
    return bool(min(labels.sum(), (~labels).sum()) >= MIN_MESSAGES)


def fit_calibrator(
    evidence: Floats,
    labels: NDArray[np.bool_],
    worth: Floats,
    by_length: bool,
    start: Calibration | None = None,
) -> Calibration:
    """`evidence[message, family]` must come from counts that did not include the message.

    `start` is a guess, which spares the solver most of its steps.
    """
    families = evidence.shape[1]
    slopes = np.zeros((families, 3))
    slopes[:, SCALED] = _CAUTIOUS_SLOPE
    if not are_enough(labels):
        return _cautious(slopes, evidence, labels)

    terms = scoring.terms(evidence.reshape(-1, 2)).reshape(-1, families, 3)
    used = np.zeros((families, 3), np.bool_)
    used[:, SCALED], used[:, LENGTH] = True, by_length
    intercept = 0.0
    if start:
        intercept, slopes[used] = start.intercept, np.array(start.slopes)[used]
    while used.any():
        guess = np.append(slopes[used], intercept)
        *slopes[used], intercept = fit_logistic(terms.transpose(1, 2, 0)[used], labels, worth, guess).tolist()
        # Families overlap, so one can come out negative. Then a spam word would speak for ham: leave it out.
        backwards = slopes[:, SCALED] < 0
        if not backwards.any():
            # Rounding hides the last bits, which differ between BLAS builds.
            return Calibration(intercept=round(intercept, 5), slopes=slopes.round(5).tolist())
        used[backwards, SCALED], slopes[backwards, SCALED] = False, 0
    prior = worth[labels].sum() / worth[~labels].sum()
    return Calibration(intercept=round(np.log(prior), 5), slopes=slopes.tolist())


def _cautious(slopes: Floats, evidence: Floats, labels: NDArray[np.bool_]) -> Calibration:
    """Beside much spam and little ham, every new message leans to spam.

    So even odds move up to midway between the labels. Moving them down would put real messages at risk.
    """
    scores = log_odds(Calibration(intercept=0, slopes=slopes.tolist()), evidence)
    middle = (scores[labels].mean() + scores[~labels].mean()) / 2 if labels.any() and not labels.all() else 0
    return Calibration(intercept=round(min(0, -middle), 5), slopes=slopes.tolist())


def log_odds(calibration: Calibration, evidence: Floats) -> Floats:
    terms = scoring.terms(evidence.reshape(-1, 2)).reshape(len(evidence), -1)
    result: Floats = terms @ np.ravel(calibration.slopes) + calibration.intercept
    return result
