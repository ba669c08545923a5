"""The compiled steps of scoring with what was learned. Their plain specification is in the tests."""

import math

import numpy as np
from numpy import float32 as f32
from numpy import int32 as i32
from numpy import uint64 as u64
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.feedback.layers.columns import WORDING
from spamodds.feedback.layers.likeness import BANDS, compare
from spamodds.feedback.layers.tables import Keys, Rows
from spamodds.model.counts import HAM, SPAM
from spamodds.model.scoring import Floats

HAM_SCALE, SPAM_SCALE, FREQUENT, IS_MAIL, STANDING, REPLACED, TRUST, LIFT, PULL, INTERCEPT, SLOPES = range(11)
"""The places in a layer's dials. One slope for each family ends them."""

Weights = NDArray[np.int32]
WEIGHT_UNIT = math.log(2) / 2**23
"""A float32's bits, read as a whole number, are its logarithm in this unit, give or take 0.06."""
IN_HAM, IN_SPAM, MOSTLY_SPAM = range(3)
"""The lowest bits of a weight are worth next to nothing, and say where the feature was seen."""
_FLAGS = 0b111

REPORTED = 0.999
"""A message that was reported has its label with at least this probability."""
SURE = math.log(REPORTED / (1 - REPORTED))
PRIOR = math.log(1 / 2)
"""One spam to two ham is assumed, as what people report says little of how common spam is."""
SHARED = 0.75
"""A near copy has at least this share of its word pairs in reports of that label. That spares most messages
a signature."""
_MAX_LOG_ODDS = 36.0
"""Beyond this, a probability rounds to 1."""
KEPT = 0.6
"""The share of the log odds below that stays when they are replaced."""
_MOST_KEPT, _MOST_BACKED, _MOST_OVERRULED = 3.6, 2, 0.8
"""A base model may be wrong about all of a site's mail. So it adds at most a multiple of the layer's own log
odds where they agree, and little where they do not."""

_WINDOW, _STRIDE = 1024, 32


@step
def _log(count: np.int32, scale: np.float32) -> np.int32:
    # A count is below zero if a newer Python, which knows more letters, took back other features.
    return f32(f32(1) + f32(max(count, i32(0))) * scale).view(np.int32)


@kernel
def weigh(rows: Rows, places: Keys, dials: Floats, own_ham: int, own_spam: int) -> Weights:
    """Return the log ratio of the counts at each place, less a message's own, and a stride of padding.

    Few counts are in a cache. They are fetched a window at a time, and then weighed several at once.
    """
    weights, window = np.empty(len(places) + _STRIDE, np.int32), np.empty(2 * _WINDOW, np.int32)
    ham_scale, spam_scale, frequent = f32(dials[HAM_SCALE]), f32(dials[SPAM_SCALE]), i32(dials[FREQUENT])
    for first in range(0, len(places), _WINDOW):
        wanted, found = places[first : first + _WINDOW], weights[first:]
        for entry in range(len(wanted)):
            window[2 * entry], window[2 * entry + 1] = rows[wanted[entry], HAM], rows[wanted[entry], SPAM]
        for entry in range(len(wanted)):
            ham, spam = i32(window[2 * entry] - own_ham), i32(window[2 * entry + 1] - own_spam)
            flags = (ham > 0) << IN_HAM | (spam > 0) << IN_SPAM | (i32(spam - ham) >= frequent) << MOSTLY_SPAM
            found[entry] = (_log(spam, spam_scale) - _log(ham, ham_scale)) & ~_FLAGS | flags
    return weights


@step
def _whole_strides(count: u64) -> u64:
    """A loop over whole strides has no remainder to mispredict."""
    return (count + u64(_STRIDE - 1)) // u64(_STRIDE) * u64(_STRIDE)


@step
def _add_up(indptr: NDArray[np.int64], weights: Weights, row: int, dials: Floats) -> tuple[float, float]:
    """The sum of a row's weights, and what one unit of it is worth as evidence."""
    start, count, total, known = u64(indptr[row]), u64(indptr[row + 1] - indptr[row]), 0, i32(0)
    for entry in range(_whole_strides(count)):
        weight = weights[start + entry]
        weight = weight if entry < count else i32(0)
        total += int(weight)
        known = i32(known + (weight != 0))
    # Features of one message are far from independent, and the many of a mail even less so.
    root = math.sqrt(known + 1)
    return total, WEIGHT_UNIT / (root * math.sqrt(root) if dials[IS_MAIL] else root)


@kernel
def add_up(indptr: NDArray[np.int64], weights: Weights, dials: Floats) -> Floats:
    """Return the sum of each row, and then the worth of each."""
    result = np.empty((2, len(indptr) - 1))
    for row in range(len(indptr) - 1):
        result[0, row], result[1, row] = _add_up(indptr, weights, row, dials)
    return result


@step
def _flagged(weights: Weights, start: u64, count: u64, flag: int) -> np.int32:
    total = i32(0)
    for entry in range(_whole_strides(count)):
        total = i32(total + (weights[start + entry] >> flag & (entry < count)))
    return total


@step
def _blend(given: float, indptr: NDArray[np.int64], weights: Weights, first: int, dials: Floats) -> float:
    """The log odds of the message whose rows start at `first`: the layer's own, and what stays of `given`."""
    own = dials[INTERCEPT] + PRIOR
    for family in range(len(dials) - SLOPES):
        total, worth = _add_up(indptr, weights, first + family, dials)
        own += dials[SLOPES + family] * total * worth
    log_odds: float = dials[TRUST] * own
    if dials[STANDING]:
        below = min(max(math.log(given / (1 - given)), -_MAX_LOG_ODDS), _MAX_LOG_ODDS)
        least = max(_MOST_BACKED * min(own, 0) - _MOST_OVERRULED, -_MOST_KEPT)
        most = min(_MOST_BACKED * max(own, 0) + _MOST_OVERRULED, _MOST_KEPT)
        log_odds += dials[STANDING] * below + dials[REPLACED] * min(max(KEPT * below, least), most)
    return log_odds


@step
def _sigmoid(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


@step
def _lift(probability: float, log_odds: float) -> float:
    """Raise a probability by `log_odds` while it is small, and by ever less as it nears a half."""
    gain = math.exp(log_odds)
    return probability * gain / (1 + 2 * probability * (gain - 1)) if probability < 1 / 2 else probability


@kernel
def correct(
    probabilities: Floats,
    indptr: NDArray[np.int64],
    indices: Keys,
    weights: Weights,
    marks: Rows,
    dials: Floats,
    lowest: float,
    highest: float,
) -> NDArray[np.int64]:
    """Correct the probabilities in place, and return the messages that may be the very ones reported.

    Reported ham is to end at `lowest` and spam at `highest`, so what is there already is not looked up.
    """
    families = len(dials) - SLOPES
    suspects, found = np.empty(len(probabilities), np.int64), 0
    for message, given in enumerate(probabilities):
        first = message * families
        if indptr[first] == indptr[first + families]:
            continue
        log_odds = _blend(given, indptr, weights, first, dials)
        probability = _sigmoid(log_odds)
        start = u64(indptr[first + WORDING])
        pairs = u64(indptr[first + WORDING + 1]) - start
        may_fall = (probability > lowest) | (dials[LIFT] > 0)
        to_ham = may_fall & (_flagged(weights, start, pairs, IN_HAM) >= SHARED * pairs)
        to_spam = (probability < highest) & (_flagged(weights, start, pairs, IN_SPAM) >= SHARED * pairs)
        if to_ham | to_spam:
            alike, bands = compare(marks, indices[start : start + pairs])
            suspects[found] = message
            found += bands == BANDS
            way = to_spam * max(SURE - log_odds, 0) if alike > 0 else to_ham * max(SURE + log_odds, 0)
            probability = _sigmoid(log_odds + dials[PULL] * alike * way)
        if dials[LIFT] and pairs:
            familiar = _flagged(weights, start, pairs, MOSTLY_SPAM) / pairs
            probability = _lift(probability, dials[LIFT] * familiar)
        probabilities[message] = probability
    return suspects[:found]
