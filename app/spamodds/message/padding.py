"""Cutting long text to a limit, so that padding goes before anything a reader would notice."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.hashing import MIX
from spamodds.message.characters import BLANK, INVISIBLE, KINDS, Codes, codes_of, text_of
from spamodds.message.limits import SLICE

_LONGEST_WORD = 64
"""A longer run without blanks counts as several words."""
_SEEN_BITS = 16
_SPACE = ord(" ")


def shorten(pieces: Iterable[str], limit: int) -> str:
    """Join the pieces. If that is over the limit, drop padding; if it still is, drop the middle."""
    kept = ""
    too_long = False
    for piece in pieces:
        start = 0
        # Cuts fall at fixed lengths, so the result does not depend on how the text came in pieces.
        while (end := start + limit + SLICE - len(kept)) <= len(piece):
            kept, too_long, start = _cut(kept + piece[start:end], limit), True, end
        kept += piece[start:]
    return _cut(kept, limit) if too_long or len(kept) > limit else kept


def _cut(text: str, limit: int) -> str:
    text = text_of(_squeeze(codes_of(text), KINDS).tobytes())
    if len(text) <= limit:
        return text
    half = (limit - 1) // 2
    return f"{text[:half]} {text[-half:]}"


@step
def _is_invisible(code: int, kinds: NDArray[np.uint8]) -> bool:
    return bool(kinds[code] & INVISIBLE) or (code < _SPACE and not kinds[code] & BLANK)


@step
def _met_before(pair: np.uint64, seen: NDArray[np.uint64]) -> bool:
    slot = pair >> np.uint64(64 - _SEEN_BITS)
    met: bool = seen[slot] == pair
    seen[slot] = pair
    return met


@kernel
def _squeeze(codes: Codes, kinds: NDArray[np.uint8]) -> Codes:
    """Drop invisible characters, runs of blanks, and words that followed the same word before.

    The last word always stays, as the next slice may hold the rest of it.
    """
    out = np.empty(len(codes), np.uint32)
    seen = np.zeros(1 << _SEEN_BITS, np.uint64)
    size = word_start = 0
    word = previous = np.uint64(0)
    for code in codes:
        if _is_invisible(code, kinds):
            continue
        blank = kinds[code] & BLANK
        if size - word_start == _LONGEST_WORD or (blank and size > word_start):
            if _met_before((previous * MIX + word) * MIX, seen):
                size = word_start
            word_start, previous, word = size, word, np.uint64(0)
        if not blank:
            out[size] = code
            size += 1
            word = (word + np.uint64(code)) * MIX
            word ^= word >> np.uint64(32)
        elif size and out[size - 1] != _SPACE:
            out[size] = _SPACE
            size = word_start = size + 1
    return out[:size]
