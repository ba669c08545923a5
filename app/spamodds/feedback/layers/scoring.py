"""The compiled steps of scoring with what was learned."""

import hashlib
import math

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from spamodds.compiled import kernel, look_ahead, step
from spamodds.feedback.layers.tables import Keys, Rows
from spamodds.hashing import MIX
from spamodds.model.counts import HAM, SPAM
from spamodds.model.scoring import Floats

BANDS, _ROWS = 8, 3
"""A signature has a key for each band. Two messages share one with a chance of their overlap, cubed."""

HAM_SCALE, SPAM_SCALE, STANDING, KEEP, TRUST, LEAN, NEAR, INTERCEPT, SLOPES = range(9)
"""The places in a layer's dials. One slope for each family ends them."""

MAX_LOG_ODDS = 36.0
"""Beyond this, a probability rounds to 1."""
_MOST_KEPT = 6.0
"""A base model is rarely as sure as this by right on mail that it never saw."""

_HASHES = np.frombuffer(hashlib.shake_128().digest(4 * _ROWS * BANDS), "<u4") | 1
"""Odd multipliers with no pattern. Each puts the columns in another order."""
_ENOUGH_BANDS = 6
_RATIOS_PER_LOG = 24


@kernel
def signatures(indptr: NDArray[np.int64], indices: Keys, family: int, families: int) -> Keys:
    """Return each message's MinHash signature over one family, end to end."""
    keys = np.empty((len(indptr) - 1) // families * BANDS, np.uint32)
    least = np.empty(_ROWS * BANDS, np.uint32)
    for message in range(len(keys) // BANDS):
        row = message * families + family
        least[:] = 0xFFFFFFFF
        for entry in range(u64(indptr[row]), u64(indptr[row + 1])):
            column = indices[entry]
            for number in range(_ROWS * BANDS):
                least[number] = min(least[number], np.uint32(column * _HASHES[number]))
        for band in range(BANDS):
            key = u64(0)
            for number in range(_ROWS):
                key = (key + least[band * _ROWS + number]) * MIX
            keys[message * BANDS + band] = key >> u64(33)
    return keys


@step
def _evidence(rows: Rows, places: Keys, start: int, end: int, dials: Floats, own: tuple[int, int]) -> float:
    """The sum of the features' log ratios, over the root of their number. `own` counts are left out."""
    score, ham_scale, spam_scale = 0.0, dials[HAM_SCALE], dials[SPAM_SCALE]
    # One logarithm serves many features, but not so many that their product could overflow.
    for first in range(start, end, _RATIOS_PER_LOG):
        above = below = 1.0
        for entry in range(u64(first), u64(min(first + _RATIOS_PER_LOG, end))):
            look_ahead(rows, places, entry)
            place = places[entry]
            # A count is below zero if a newer Python, which knows more letters, took back other features.
            above *= 1 + max(rows[place, SPAM] - own[SPAM], 0) * spam_scale
            below *= 1 + max(rows[place, HAM] - own[HAM], 0) * ham_scale
        score += math.log(above / below)
    return score / math.sqrt(end - start + 1)


@kernel
def evidence(
    indptr: NDArray[np.int64], rows: Rows, places: Keys, dials: Floats, own: tuple[int, int]
) -> Floats:
    """Return the evidence of each row of a matrix whose columns are at `places` in `rows`."""
    result = np.empty(len(indptr) - 1)
    for row in range(len(result)):
        result[row] = _evidence(rows, places, indptr[row], indptr[row + 1], dials, own)
    return result


@step
def _likeness(marks: Rows, places: Keys, first: int) -> tuple[float, int]:
    """How like reported spam (up to 1) or ham (down to -1) a signature is, and how many bands were seen."""
    votes, seen = 0.0, 0
    for band in range(first, first + BANDS):
        ham, spam = marks[places[band], HAM], marks[places[band], SPAM]
        if ham | spam:
            votes += (spam - ham) / (spam + ham)
            seen += 1
    # One band in common is often chance.
    return math.copysign(min(max(abs(votes) - 1, 0.0) / (_ENOUGH_BANDS - 1), 1.0), votes), seen


@kernel
def likeness(marks: Rows, places: Keys) -> float:
    return _likeness(marks, places, 0)[0]


@step
def _familiarity(rows: Rows, places: Keys, start: int, end: int) -> float:
    """The square of the share of features that only spam had (up to 1), or only ham (down to -1)."""
    net = 0
    for entry in range(u64(start), u64(end)):
        net += min(rows[places[entry], SPAM], 1) - min(rows[places[entry], HAM], 1)
    return net * abs(net) / (end - start) ** 2


@step
def _log_odds(indptr: NDArray[np.int64], rows: Rows, places: Keys, first: int, dials: Floats) -> float:
    """The layer's own opinion of the message whose rows start at `first`."""
    log_odds: float = dials[INTERCEPT]
    for family in range(len(dials) - SLOPES):
        if dials[TRUST] and dials[SLOPES + family]:
            start, end = indptr[first + family], indptr[first + family + 1]
            log_odds += dials[SLOPES + family] * _evidence(rows, places, start, end, dials, (0, 0))
    return log_odds


@kernel
def correct(
    probabilities: Floats,
    indptr: NDArray[np.int64],
    rows: Rows,
    places: Keys,
    marks: Rows,
    mark_places: Keys,
    dials: Floats,
    wording: int,
) -> NDArray[np.int64]:
    """Correct the probabilities in place. Return the messages that may be the very ones reported."""
    families = len(dials) - SLOPES
    familiar, count = np.empty(len(probabilities), np.int64), 0
    for message, given in enumerate(probabilities):
        first = message * families
        if indptr[first] == indptr[first + families]:
            continue
        alike, seen = _likeness(marks, mark_places, message * BANDS)
        familiar[count] = message
        count += seen == BANDS
        below = min(max(math.log(given / (1 - given)), -MAX_LOG_ODDS), MAX_LOG_ODDS)
        log_odds = dials[STANDING] * below + dials[KEEP] * min(max(below, -_MOST_KEPT), _MOST_KEPT)
        log_odds += dials[TRUST] * _log_odds(indptr, rows, places, first, dials)
        start, end, lean = indptr[first + wording], indptr[first + wording + 1], 0.0
        # Mails with no words all have one signature, and are not alike for that.
        if start < end:
            log_odds += dials[NEAR] * alike
            lean = dials[LEAN] * _familiarity(rows, places, start, end) if dials[LEAN] else 0.0
        probabilities[message] = (1 - abs(lean)) / (1 + math.exp(-log_odds)) + max(lean, 0.0)
    return familiar[:count]
