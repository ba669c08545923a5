"""Scores a message with its own counts subtracted, in place of training once for every message."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from spamodds.features import Matrix
from spamodds.model import UNIT, Counts, Model, Tally, scoring
from spamodds.model.scoring import Floats
from spamodds.model.variants import WORD_VARIANTS, Integers, Weights, weigh, weigh_words
from spamodds_training.reading.rows import Mask

Without = Callable[[Integers, Integers, Integers], Weights]
"""From one message's places in the counts, what it added there, and what it added to the number of
messages, to the bias and the weights of those places without it."""


def leave_each_out(model: Model, matrix: Matrix, labels: Mask) -> Floats:
    """Each message's probability by a model of the other messages and of all that `model` has learned.

    `model` must not have seen any of them, so its message weights and calibrator owe them nothing.
    """
    tally = Tally(model.extractor.width)
    tally.merge(model.counts)
    tally.add(matrix, labels, np.full(len(labels), UNIT))
    counts = tally.counts()
    without = (_words_without if model.card.variant in WORD_VARIANTS else _levels_without)(model, counts)
    places, probabilities = np.searchsorted(counts.columns, matrix.indices), np.empty(len(labels))
    for number, is_spam in enumerate(labels):
        indptr = matrix.indptr[number * matrix.families : (number + 1) * matrix.families + 1]
        own, entries, repeats = np.unique(
            places[indptr[0] : indptr[-1]], return_inverse=True, return_counts=True
        )
        message = np.array([not is_spam, is_spam]) * UNIT
        bias, weights = without(own, repeats[:, None] * message, message)
        evidence = scoring.product(indptr - indptr[0], entries.astype(np.uint32), weights)
        intercept = model.intercept if model.card.calibration else bias
        probabilities[number] = scoring.calibrate(evidence, indptr, model.slopes, intercept).item()
    return probabilities


def _words_without(model: Model, counts: Counts) -> Without:
    # Most words have the same few counts as many others, and are weighed once for all.
    distinct, kinds, times = np.unique(counts.features, axis=0, return_inverse=True, return_counts=True)

    def without(own: Integers, added: Integers, message: Integers) -> Weights:
        features = np.concatenate([counts.features[own] - added, distinct])
        is_known = features[: len(own)].any(axis=1)
        left: Integers = np.concatenate([is_known, times - np.bincount(kinds[own], minlength=len(times))])
        kept = np.flatnonzero(left)
        bias, values = weigh_words(
            features.take(kept, axis=0), left[kept], counts.messages - message, model.card
        )
        weights: NDArray[np.float32] = np.zeros(len(own), np.float32)
        weights[is_known] = values[: is_known.sum()]
        return Weights(bias, weights)

    return without


def _levels_without(model: Model, counts: Counts) -> Without:
    def without(own: Integers, added: Integers, message: Integers) -> Weights:
        features = counts.features.copy()
        features[own] -= added
        others = Counts(counts.columns, features, counts.messages - message)
        bias, weights = weigh(others, model.extractor.widths, model.card)
        return Weights(bias, weights[counts.columns[own]])

    return without
