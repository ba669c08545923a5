"""Knows near copies of reported messages, by MinHash signatures of their word pairs."""

import hashlib
import math

import numpy as np
from numpy import uint32 as u32
from numpy import uint64 as u64

from spamodds.compiled import kernel, step
from spamodds.feedback.layers.tables import Keys, Rows, probe
from spamodds.hashing import MIX
from spamodds.model.counts import HAM, SPAM

BANDS = 8
"""A signature has a key for each band. Two messages share one with a chance of their overlap, cubed."""
_ENOUGH_BANDS = 6
_HASHES = np.frombuffer(hashlib.shake_128().digest(4 * 3 * BANDS), "<u4").reshape(BANDS, 3) | 1
"""Odd multipliers with no pattern. Each puts the columns in another order."""


@step
def _key(columns: Keys, band: int) -> np.uint32:
    first = second = third = u32(0xFFFFFFFF)
    for entry in range(len(columns)):
        first = min(first, u32(columns[entry] * _HASHES[band, 0]))
        second = min(second, u32(columns[entry] * _HASHES[band, 1]))
        third = min(third, u32(columns[entry] * _HASHES[band, 2]))
    return u32(((u64(first) * MIX + second) * MIX + third) * MIX >> u64(33))


@kernel
def signature(columns: Keys) -> Keys:
    keys = np.empty(BANDS, np.uint32)
    for band in range(BANDS):
        keys[band] = _key(columns, band)
    return keys


@step
def compare(marks: Rows, columns: Keys) -> tuple[float, bool]:
    """How like reported spam (up to 1) or ham (down to -1) a wording is, and whether every band was seen."""
    votes, seen = 0.0, 0
    for band in range(BANDS):
        place = probe(marks, _key(columns, band))
        ham, spam = marks[place, HAM], marks[place, SPAM]
        if ham | spam:
            votes += (spam - ham) / (spam + ham)
            seen += 1
    # One band in common is often chance. Mails with no words all have one signature, and are not alike.
    strength = min(max(abs(votes) - 1, 0.0) / (_ENOUGH_BANDS - 1), 1.0) if len(columns) else 0.0
    return math.copysign(strength, votes), seen == BANDS


@kernel
def likeness(marks: Rows, columns: Keys) -> float:
    return compare(marks, columns)[0]
