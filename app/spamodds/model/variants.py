"""The naive Bayes variants. Each is a function from counts to weights.

A message's log odds of being spam are the bias plus the weights of its features.
A word that training never saw has no weight.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from spamodds.model.counts import HAM, SPAM, UNIT, Counts
from spamodds.model.scoring import Floats

Integers = NDArray[np.int64]

_TRACE = 1e-10
"""Stands for no smoothing, under which a word seen in one class only would weigh infinitely much."""


class Rule(Protocol):
    """The choices that turn counts into weights, as a model's card and a training method both hold them."""

    @property
    def variant(self) -> str: ...
    @property
    def alpha(self) -> float: ...
    @property
    def m(self) -> float | None: ...
    @property
    def p(self) -> float | None: ...
    @property
    def prior(self) -> float | None: ...
    @property
    def min_count(self) -> int: ...
    @property
    def band(self) -> tuple[float, float] | None: ...


class Weights(NamedTuple):
    bias: float
    values: NDArray[np.float32]
    """One for each column of the feature matrix."""


def smoothing(rule: Rule, outcomes: int) -> tuple[float, float]:
    """What is added to the count of one of so many outcomes, and what to their total."""
    if rule.m is None:
        added = max(rule.alpha, _TRACE) * UNIT
        return added, added * outcomes
    total = max(rule.m, _TRACE) * UNIT
    return total * (rule.p or 1 / max(outcomes, 1)), total


def _log_ratio(pairs: NDArray[Any], added: float = 0) -> Floats:
    ratio: Floats = np.log((pairs[..., SPAM] + added) / (pairs[..., HAM] + added))
    return ratio


def _multinomial(features: Integers, times: Integers, messages: Integers, rule: Rule) -> tuple[float, Floats]:
    """Each class draws its features from one urn."""
    added, total = smoothing(rule, int(times.sum()))
    return 0.0, _log_ratio(features, added) - _log_ratio(times @ features, max(total, added))


def _bernoulli(features: Integers, times: Integers, messages: Integers, rule: Rule) -> tuple[float, Floats]:
    """Each feature is a coin of its own, so its absence is evidence too. The bias holds every absence."""
    added, total = smoothing(rule, 2)
    present = _log_ratio(features, added)
    absent = _log_ratio(messages - features, total - added)
    return float((times * (absent - _log_ratio(messages, total))).sum()), present - absent


def _categorical(histograms: Sequence[Integers], rule: Rule) -> list[Floats]:
    """Each fact is a die of its own."""
    weights = []
    for histogram in histograms:
        added, total = smoothing(rule, len(histogram))
        weights.append(_log_ratio(histogram, added) - _log_ratio(histogram.sum(axis=0), total))
    return weights


def _moments(histogram: Integers) -> tuple[Floats, Floats]:
    """Each level's squared distance from the mean, and the variance, for each column of a histogram."""
    shares = histogram / np.maximum(histogram.sum(axis=0), 1)
    levels = np.arange(len(histogram))[:, None]
    squares = (levels - (levels * shares).sum(axis=0)) ** 2
    return squares, (squares * shares).sum(axis=0)


def _gaussian(histograms: Sequence[Integers], rule: Rule) -> list[Floats]:
    """Each measure is normal within a class. Smoothing widens it by `alpha` times the largest variance."""
    widest = max(_moments(histogram.sum(axis=1, keepdims=True))[1].item() for histogram in histograms)
    weights = []
    for squares, variances in map(_moments, histograms):
        variances = variances + max(rule.alpha * widest, _TRACE)
        log_densities = -(squares / variances + np.log(variances)) / 2
        weights.append(log_densities[:, SPAM] - log_densities[:, HAM])
    return weights


WORD_VARIANTS: dict[str, Callable[[Integers, Integers, Integers, Rule], tuple[float, Floats]]] = {
    "multinomial": _multinomial,
    "bernoulli": _bernoulli,
    # The complement of one class is the other, so only the prior sets it apart.
    "complement": _multinomial,
}
LEVEL_VARIANTS: dict[str, Callable[[Sequence[Integers], Rule], list[Floats]]] = {
    "gaussian": _gaussian,
    "categorical": _categorical,
}
VARIANTS = (*WORD_VARIANTS, *LEVEL_VARIANTS)


def _prior_log_odds(messages: Integers, rule: Rule) -> float:
    if rule.prior is not None:
        return float(np.log(rule.prior / (1 - rule.prior)))
    return 0.0 if rule.variant == "complement" else float(_log_ratio(messages))


def weigh_words(features: Integers, times: Integers, messages: Integers, rule: Rule) -> tuple[float, Floats]:
    """The bias, and a weight for each row of `features`, which stands for `times` words with those counts."""
    variant = WORD_VARIANTS[rule.variant]
    if rule.min_count > 1:
        kept, values = features.sum(axis=1) >= rule.min_count * UNIT, np.zeros(len(features))
        bias, values[kept] = variant(features[kept], times[kept], messages, rule)
    else:
        bias, values = variant(features, times, messages, rule)
    if rule.band:
        low, high = rule.band
        values = values.clip(-high, high) - values.clip(-low, low)
    return _prior_log_odds(messages, rule) + bias, values


def weigh(counts: Counts, widths: Sequence[int], rule: Rule) -> Weights:
    """`widths` has each family's number of columns. To the variants on words only their sum matters."""
    if rule.variant in LEVEL_VARIANTS:
        table = np.zeros((sum(widths), 2), np.int64)
        table[counts.columns] = counts.features
        levels = LEVEL_VARIANTS[rule.variant](np.split(table, np.cumsum(widths)[:-1]), rule)
        return Weights(_prior_log_odds(counts.messages, rule), np.concatenate(levels).astype(np.float32))
    once, values = np.broadcast_to(1, len(counts.columns)), np.zeros(sum(widths), np.float32)
    bias, values[counts.columns] = weigh_words(counts.features, once, counts.messages, rule)
    return Weights(bias, values)
