"""What each character is to the tokeniser, as tables that the kernel indexes by code point."""

import string
import unicodedata

import numpy as np
from numpy.typing import NDArray

from spamodds.hashing import MIX

PROSE, TERMS = range(2)
"""Prose has words and single symbols. Terms are addresses, host names and the like, with no symbols."""

LAST = 0x20000
"""Every later code point shares this one's entry: nearly all of them are rare ideographs."""

# A trait's lowest bits say what its character leaves open. Shifted left by that much, the next trait has
# as its sign bit whether its character joins the token.
OPEN_WORD, OPEN_SINGLE, BLANK = 0, 1, 2
OPENINGS, LOWER_CASE_SHIFT = 31, 5
_JOINS_WORD, _JOINS_SINGLE = 1 << 31 - OPEN_WORD, 1 << 31 - OPEN_SINGLE

_LETTER = _JOINS_WORD | OPEN_WORD
_MARK = _JOINS_WORD | _JOINS_SINGLE | OPEN_WORD
_SINGLE = OPEN_SINGLE

# Thai and Lao, Myanmar, Khmer, kana, and the ideographs put no space between words. Each of their
# characters is a token, so that token pairs become character bigrams.
_UNSPACED = [
    (0x0E00, 0x0F00),
    (0x1000, 0x10A0),
    (0x1780, 0x1800),
    (0x3040, 0x3100),
    (0x3400, 0xA000),
    (0xF900, 0xFB00),
    (LAST, LAST + 1),
]


def _scrambled(codes: NDArray[np.uint32]) -> NDArray[np.uint64]:
    """SplitMix64's output for each code point."""
    value = (codes.astype(np.uint64) + 1) * MIX
    value = (value ^ value >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> 27) * np.uint64(0x94D049BB133111EB)
    return (value ^ value >> 31).astype(np.uint64)


def _tables() -> tuple[NDArray[np.uint32], NDArray[np.uint64]]:
    lower = np.arange(LAST + 1, dtype=np.uint32)
    characters = lower.copy().view("U1")
    letters = np.strings.isalnum(characters)
    blanks = np.strings.isspace(characters) | (lower < ord(" "))

    prose = np.where(letters, _LETTER, _SINGLE).astype(np.uint32)
    for symbol in filter(str.isprintable, characters[~letters & ~blanks].tolist()):
        if unicodedata.category(symbol)[0] == "M":
            prose[ord(symbol)] = _MARK
    for start, end in _UNSPACED:
        prose[start:end] = np.where(prose[start:end] == _MARK, _MARK | OPEN_SINGLE, _SINGLE)
    prose[blanks] = BLANK
    terms = prose.copy()
    for symbol in string.punctuation:
        terms[ord(symbol)] = _LETTER if symbol in ".-_" else BLANK

    for code in np.flatnonzero(np.strings.isupper(characters)).tolist():
        lower[code] = ord(chr(code).lower()[0])
    lower[blanks] = ord(" ")
    # A number's shape recurs where its value does not.
    spelling = np.where(np.strings.isdecimal(characters), np.uint32(ord("0")), lower)
    traits = np.stack([prose, terms]) | lower << LOWER_CASE_SHIFT
    return traits.astype(np.uint32), _scrambled(spelling)


TRAITS, SPELLINGS = _tables()
"""For each alphabet, a character's bits and lower-case form; and what it adds to a token's hash."""
