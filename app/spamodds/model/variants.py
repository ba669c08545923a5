"""The naive Bayes variants. Each is a function from counts to weights.

A message's log odds of being spam are the bias plus the weights of its features.
A feature that training never saw has no weight.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.model.counts import HAM, SPAM, UNIT, Counts


class Weights(NamedTuple):
    bias: float
    values: NDArray[np.float32]
    """One for each column of the feature matrix."""


def _log_ratio(pairs: NDArray[Any]) -> NDArray[np.float64]:
    ratio: NDArray[np.float64] = np.log(pairs[..., SPAM] / pairs[..., HAM])
    return ratio


def _spread(counts: Counts, width: int, values: NDArray[np.float64]) -> NDArray[np.float32]:
    spread = np.zeros(width, np.float32)
    spread[counts.columns] = values
    return spread


def multinomial(counts: Counts, width: int, alpha: float) -> Weights:
    """Each class draws its features from one urn."""
    smoothed = counts.features + alpha * UNIT
    values = _log_ratio(smoothed) - _log_ratio(np.einsum("ij->j", smoothed))
    return Weights(float(_log_ratio(counts.messages)), _spread(counts, width, values))


def bernoulli(counts: Counts, width: int, alpha: float) -> Weights:
    """Each feature is a coin of its own, so its absence is evidence too. The bias holds every absence."""
    present = _log_ratio(counts.features + alpha * UNIT)
    absent = _log_ratio(counts.messages - counts.features + alpha * UNIT)
    total = _log_ratio(counts.messages + 2 * alpha * UNIT)
    bias = _log_ratio(counts.messages) + (absent - total).sum()
    return Weights(float(bias), _spread(counts, width, present - absent))


VARIANTS: dict[str, Callable[[Counts, int, float], Weights]] = {
    "multinomial": multinomial,
    "bernoulli": bernoulli,
}
