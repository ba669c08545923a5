"""Rows to a model: score each fold with the others' counts, calibrate on that, then count everything."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.model_selection import StratifiedKFold

from spamodds.errors import DataError
from spamodds.model import Card, Model, scoring
from spamodds.model.scoring import SCORE, Floats
from spamodds.model.variants import weigh
from spamodds_training import figures
from spamodds_training.calibrator import fit_calibrator, log_odds
from spamodds_training.counting import count
from spamodds_training.method import Method
from spamodds_training.rows import Mask, Rows

FOLDS = 5

Track = Callable[[Iterable[int]], Iterable[int]]
"""Wraps the loop over the folds, to show progress."""


def fit(rows: Rows, method: Method, track: Track = iter) -> Model:
    spam, ham = int(rows.labels.sum()), int((~rows.labels).sum())
    if not spam or not ham:
        raise DataError(
            f"training needs both labels, and the data has {spam:,} spam and {ham:,} ham messages"
        )
    if not len(rows.matrix.indices):
        raise DataError("no message has anything to read; check that the right column holds the text")
    card = Card(
        kind=method.kind,
        variant=method.variant,
        features=list(method.features),
        alpha=method.alpha,
        messages={"spam": spam, "ham": ham},
    )
    evidence, biases = np.zeros((spam + ham, rows.matrix.families, 2)), np.zeros(spam + ham)
    if min(spam, ham) > 1:
        folds = _assign_folds(rows.labels)
        for fold in track(range(folds.max() + 1)):
            held = folds == fold
            biases[held], evidence[held] = score_held_out(rows, ~held, held, method)
        probabilities = expit(_held_out_log_odds(rows, folds, evidence, biases, method))
        card = card.model_copy(update={"evaluation": figures.summary(rows.labels, probabilities)})
    if method.calibrated:
        calibration = fit_calibrator(evidence, rows.labels, rows.worth, method.by_length)
        card = card.model_copy(update={"calibration": calibration})
    return Model(card, count(rows, np.ones(spam + ham, np.bool_), method))


def score_held_out(rows: Rows, learned: Mask, held: Mask, method: Method) -> tuple[float, Floats]:
    """The bias of a model of the `learned` rows, and its evidence on the `held` ones."""
    bias, weights = weigh(count(rows, learned, method), [rows.width], method)
    evidence = scoring.product(rows.matrix.indptr, rows.matrix.indices, weights)
    return bias, evidence.reshape(len(held), -1, 2)[held]


def _assign_folds(labels: Mask) -> NDArray[np.int64]:
    folds = np.empty(len(labels), np.int64)
    splitter = StratifiedKFold(min(FOLDS, labels.sum(), (~labels).sum()), shuffle=True, random_state=0)
    for fold, (_, held) in enumerate(splitter.split(labels, labels)):
        folds[held] = fold
    return folds


def _held_out_log_odds(
    rows: Rows, folds: NDArray[np.int64], evidence: Floats, biases: Floats, method: Method
) -> Floats:
    """Each fold is calibrated on the others, so that the figures do not flatter the calibrator."""
    result: Floats = biases + evidence[..., SCORE].sum(axis=1)
    for fold in range(folds.max() + 1) if method.calibrated else ():
        rest = folds != fold
        calibration = fit_calibrator(evidence[rest], rows.labels[rest], rows.worth[rest], method.by_length)
        result[~rest] = log_odds(calibration, evidence[~rest])
    return result
