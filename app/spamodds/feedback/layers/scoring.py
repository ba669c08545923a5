"""The compiled steps of scoring with what was learned. Their plain specification is in the tests."""

import math

import numpy as np
from numpy import float32 as f32
from numpy import int32 as i32
from numpy import uint64 as u64
from numpy.typing import NDArray

from spamodds.compiled import kernel, step, whole_strides
from spamodds.feedback.layers.columns import WORDING
from spamodds.feedback.layers.likeness import compare
from spamodds.feedback.layers.tables import Briefs, Keys, Rows, lengthen
from spamodds.model.counts import HAM, SPAM
from spamodds.model.scoring import Floats

HAM_SCALE, SPAM_SCALE, IS_MAIL, REPLACED, TRUST, PULL, INTERCEPT, SLOPES = range(8)
"""The places in a layer's dials. One slope for each family ends them."""

Weights = NDArray[np.int32]
Own = tuple[int, int]
"""A reported message's own part of the ham and spam counts, which is left out."""
WEIGHT_UNIT = math.log(2) / 2**23
"""A float32's bits, read as a whole number, are its logarithm in this unit, give or take 0.06."""
IN_HAM, IN_SPAM = range(2)
"""The lowest bits of a weight are worth next to nothing, and say where the feature was seen."""
_FLAGS = 0b11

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
KEPT = 0.4
"""The share of the log odds below in their mean with a layer's own. Both read the same words, so their sum
would count those twice."""
_MOST_KEPT, _MOST_BACKED, _MOST_OVERRULED = 3.6, 2, 0.8
"""A base model may be wrong about all of a site's mail. So it adds at most a multiple of the layer's own log
odds where they agree, and little where they do not."""

_WINDOW, _STRIDE = 2048, 32


@step
def _log(count: np.float32, scale: np.float32) -> np.int32:
    return f32(f32(1) + count * scale).view(np.int32)


@step
def _weigh(rows: Briefs, places: Keys, dials: Floats, own: Own, counts: Briefs, weights: Weights) -> None:
    """Few counts are in a cache. One loop only fetches them, and the next weighs several at once."""
    both, fetched = rows.reshape(-1).view(np.uint32), counts.view(np.uint32)
    for entry in range(len(places)):
        fetched[entry] = both[places[entry]]
    ham_scale, spam_scale = f32(dials[HAM_SCALE]), f32(dials[SPAM_SCALE])
    for entry in range(len(places)):
        ham = max(lengthen(counts[2 * entry]) - f32(own[HAM]), f32(0))
        spam = max(lengthen(counts[2 * entry + 1]) - f32(own[SPAM]), f32(0))
        flags = (ham > 0) << IN_HAM | (spam > 0) << IN_SPAM
        weights[entry] = (_log(spam, spam_scale) - _log(ham, ham_scale)) & ~_FLAGS | flags


@kernel
def weigh(rows: Briefs, places: Keys, dials: Floats, own: Own) -> Weights:
    """Return the log ratio of the counts at each place, and a stride of padding."""
    weights = np.empty(len(places) + _STRIDE, np.int32)
    _weigh(rows, places, dials, own, np.empty(2 * len(places), np.uint16), weights)
    return weights


@step
def _add_up(weights: Weights, start: u64, count: u64, dials: Floats) -> tuple[float, float]:
    """The sum of a row's weights, and what one unit of it is worth as evidence."""
    total, known = 0, i32(0)
    for entry in range(whole_strides(count, _STRIDE)):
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
        start, count = u64(indptr[row]), u64(indptr[row + 1] - indptr[row])
        result[0, row], result[1, row] = _add_up(weights, start, count, dials)
    return result


@step
def _flagged(weights: Weights, start: u64, count: u64) -> tuple[np.int32, np.int32]:
    """How many of a row's features have each flag."""
    in_ham = in_spam = i32(0)
    for entry in range(whole_strides(count, _STRIDE)):
        weight = weights[start + entry]
        weight = weight if entry < count else i32(0)
        in_ham = i32(in_ham + (weight >> IN_HAM & 1))
        in_spam = i32(in_spam + (weight >> IN_SPAM & 1))
    return in_ham, in_spam


@step
def shares(left: float, dials: Floats) -> tuple[float, float, float]:
    """What the log odds from below count for as they stand and in the mean, and what the layer's own do."""
    kept = left * dials[REPLACED] * KEPT
    return left * (1 - dials[REPLACED]), kept, dials[TRUST] * (1 - kept)


@step
def _blend(
    given: float, left: float, bounds: NDArray[np.int64], weights: Weights, offset: int, dials: Floats
) -> float:
    """One message's log odds: the layer's own, and what stays of the probability `given` from below."""
    own = dials[INTERCEPT] + PRIOR
    for family in range(len(bounds) - 1):
        start, count = u64(bounds[family] - offset), u64(bounds[family + 1] - bounds[family])
        total, worth = _add_up(weights, start, count, dials)
        own += dials[SLOPES + family] * total * worth
    standing, kept, trusted = shares(left, dials)
    log_odds: float = trusted * own
    if left:
        below = min(max(math.log(given / (1 - given)), -_MAX_LOG_ODDS), _MAX_LOG_ODDS)
        least = max(_MOST_BACKED * min(own, 0) - _MOST_OVERRULED, -_MOST_KEPT)
        most = min(_MOST_BACKED * max(own, 0) + _MOST_OVERRULED, _MOST_KEPT)
        log_odds += standing * below + kept * min(max(below, least / KEPT), most / KEPT)
    return log_odds


@step
def _sigmoid(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


@step
def _correct(
    given: float,
    left: float,
    bounds: NDArray[np.int64],
    indices: Keys,
    weights: Weights,
    offset: int,
    marks: Rows,
    dials: Floats,
    ends: tuple[float, float],
) -> tuple[float, bool]:
    """One message's probability, and whether it may be the very one reported. `weights` start at `offset`."""
    log_odds = _blend(given, left, bounds, weights, offset, dials)
    probability, suspect = _sigmoid(log_odds), False
    pairs = indices[bounds[WORDING] : bounds[WORDING + 1]]
    in_ham, in_spam = _flagged(weights, u64(bounds[WORDING] - offset), u64(len(pairs)))
    to_ham = (probability > ends[HAM]) & (in_ham >= SHARED * len(pairs))
    to_spam = (probability < ends[SPAM]) & (in_spam >= SHARED * len(pairs))
    if to_ham | to_spam:
        alike, suspect = compare(marks, pairs)
        way = to_spam * max(SURE - log_odds, 0) if alike > 0 else to_ham * max(SURE + log_odds, 0)
        probability = _sigmoid(log_odds + dials[PULL] * alike * way)
    return probability, suspect


@kernel
def correct(
    probabilities: Floats,
    left: float,
    indptr: NDArray[np.int64],
    indices: Keys,
    rows: Briefs,
    places: Keys,
    marks: Rows,
    dials: Floats,
    ends: tuple[float, float],
) -> NDArray[np.int64]:
    """Correct the probabilities in place, and return the messages that may be the very ones reported.

    Reported ham and spam are to get the probabilities `ends`, so what is there already is not looked up.
    """
    families, size = len(dials) - SLOPES, _WINDOW
    for first in range(0, len(indptr) - 1, families):
        size = max(size, indptr[first + families] - indptr[first])
    # A window of weights stays in the nearest cache, where a whole batch's would push out the counts.
    counts, weights = np.empty(2 * size, np.uint16), np.empty(size + _STRIDE, np.int32)
    suspects, found, offset, end = np.empty(len(probabilities), np.int64), 0, 0, 0
    for message in range(len(probabilities)):
        bounds = indptr[message * families : (message + 1) * families + 1]
        if bounds[-1] > end:
            offset, end = bounds[0], bounds[0] + size
            _weigh(rows, places[offset:end], dials, (0, 0), counts, weights)
        if bounds[0] < bounds[-1]:
            given, suspects[found] = probabilities[message], message
            probabilities[message], suspect = _correct(
                given, left, bounds, indices, weights, offset, marks, dials, ends
            )
            found += suspect
    return suspects[:found]
