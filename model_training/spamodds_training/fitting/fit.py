"""Rows to a model: score each fold with the others' counts, calibrate on that, then count everything."""

import math
from typing import NamedTuple

import numpy as np

from spamodds.errors import DataError
from spamodds.model import UNIT, Calibration, Counts, Model
from spamodds.model.scoring import SCORE, Floats
from spamodds_training.fitting import outcomes
from spamodds_training.fitting.calibrator import are_enough, fit_calibrator, log_odds
from spamodds_training.fitting.folds import Folds, Track, count_and_score
from spamodds_training.fitting.logistic import expit
from spamodds_training.method import Method
from spamodds_training.reading.rows import Mask, Rows

_FOLDS = 5


class Fitted(NamedTuple):
    model: Model
    held_out: Floats | None
    """Each row's probability from a model that had not seen it, if there were rows enough."""
    folds: int


def fit(
    rows: Rows,
    method: Method,
    *,
    rest: Counts | None = None,
    measured: bool = True,
    threads: int = 1,
    track: Track = iter,
) -> Fitted:
    """`rest` holds the counts of further messages, which every fold learns from.

    The matrix is renumbered in place meanwhile, so no other thread may use it.
    """
    ham, spam = (np.bincount(rows.labels, minlength=2) + (rest.messages // UNIT if rest else 0)).tolist()
    if not spam or not ham:
        raise DataError(
            f"training needs both labels, and the data has {spam:,} spam and {ham:,} ham messages"
        )
    if not len(rows.labels):
        raise DataError("no message fits in the sample; raise --sample-mib")
    if not len(rows.matrix.indices):
        raise DataError("no message has anything to read; check that the right column holds the text")
    fold_count = min(_FOLDS, *np.bincount(rows.labels, minlength=2).tolist())
    if fold_count < 2 or not (measured or method.calibrated):
        fold_count = 0
    counts, folds = count_and_score(rows, rest, method, fold_count, threads, track)
    everything = np.ones(len(rows.labels), np.bool_)
    calibration = _calibrate(rows, folds.evidence, everything, method) if method.calibrated else None
    held_out = _held_out_probabilities(rows, folds, method, calibration) if measured and fold_count else None
    if method.min_count > 1 and int(counts.features.sum(axis=1).max()) < method.min_count * UNIT:
        raise DataError(f"no word stands {method.min_count:,} times in the data; lower --min-count")
    learned = {
        "messages": {"spam": spam, "ham": ham},
        "calibration": calibration,
        "evaluation": {} if held_out is None else outcomes.for_card(rows.labels, held_out),
    }
    return Fitted(Model(method.card().model_copy(update=learned), counts), held_out, fold_count)


def _logit(share: float) -> float:
    return math.log(share / (1 - share))


def _calibrate(
    rows: Rows, evidence: Floats, chosen: Mask, method: Method, start: Calibration | None = None
) -> Calibration:
    labels, worth = rows.labels[chosen], rows.worth[chosen]
    calibration = fit_calibrator(evidence[chosen], labels, worth, method.by_length, start)
    if method.prior is None:
        return calibration
    # By Bayes' rule, a new prior moves every log odds by the same amount.
    shift = _logit(method.prior) - (_logit(np.average(labels, weights=worth)) if are_enough(labels) else 0)
    return calibration.model_copy(update={"intercept": round(float(calibration.intercept + shift), 5)})


def _held_out_probabilities(rows: Rows, folds: Folds, method: Method, guess: Calibration | None) -> Floats:
    """Each fold is calibrated on the other folds' scores, lest the figures flatter the calibrator."""
    result = folds.biases + folds.evidence[..., SCORE].sum(axis=1)
    for fold in range(folds.numbers.max() + 1) if method.calibrated else ():
        held = folds.numbers == fold
        calibration = _calibrate(rows, folds.evidence, ~held, method, guess)
        result[held] = log_odds(calibration, folds.evidence[held])
    return np.where(np.diff(rows.matrix.bounds), expit(result), 0)
