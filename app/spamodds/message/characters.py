"""A table of what each code point is and how it is spelled once cleaned, for kernels to read.

Classifying all of Unicode takes seconds, so a character is entered when it is first met.
"""

import codecs
import re
import sys
import unicodedata

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]

# Bits of KINDS.
KNOWN = 1
LETTER = 2
LATIN = 4
LATIN_LIKE = 8
"""Of a script whose letters can pass for Latin ones."""
RESPELLED = 16
INVISIBLE = 32
BLANK = 64
MARK = 128
"""May compose with, or be reordered among, the characters before it."""

LONGEST_SPELLING = 4
KINDS = np.zeros(sys.maxunicode + 1, np.uint8)
SPELLINGS = np.zeros((sys.maxunicode + 1, LONGEST_SPELLING), np.uint32)

_INVISIBLE_RANGES = (
    (0x80, 0x84),  # C1 controls, but for the line break U+0085
    (0x86, 0x9F),
    (0x305, 0x305),  # lines drawn over, under and through letters
    (0x332, 0x337),
    (0x640, 0x640),  # the stroke that stretches Arabic words
    (0xFFF9, 0xFFFC),  # annotation and object anchors
    # The rest are Unicode's default ignorable code points.
    (0xAD, 0xAD),
    (0x34F, 0x34F),
    (0x61C, 0x61C),
    (0x115F, 0x1160),
    (0x17B4, 0x17B5),
    (0x180B, 0x180F),
    (0x200B, 0x200F),
    (0x202A, 0x202E),
    (0x2060, 0x206F),
    (0xFE00, 0xFE0F),
    (0xFEFF, 0xFEFF),
    (0xFFF0, 0xFFF8),
    (0x1BCA0, 0x1BCA3),
    (0x1D173, 0x1D17A),
    (0xE0000, 0xE0FFF),
)
_WIDE_SPACES = (0x85, 0xA0, 0x1680, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)
_SHOWN_AS_SPACES = (0x2800, 0x3164, 0xFFA0)  # blank Braille and two Hangul fillers

_LATIN_LIKE_SCRIPTS = ("CYRILLIC", "GREEK", "ARMENIAN", "CHEROKEE", "COPTIC", "LISU", "CANADIAN")
_UNIT_SIGNS = "μΩ"
_STYLED_NAME = re.compile(
    r"(?:LATIN LETTER SMALL CAPITAL|LATIN SMALL LETTER SCRIPT"
    r"|NEGATIVE (?:CIRCLED|SQUARED) LATIN CAPITAL LETTER) ([A-Z])"
)
_COMPOSING_JAMO = ("HANGUL JUNGSEONG", "HANGUL JONGSEONG")
# Looking the codec up by name takes longer than converting a short text.
_encode, _decode = codecs.getencoder("utf-32-le"), codecs.getdecoder("utf-32-le")


def packed(text: str) -> bytes:
    """Four bytes for each code point. A kernel can view them as `Codes` at no cost."""
    return _encode(text, "surrogatepass")[0]


def codes_of(text: str) -> Codes:
    # NumPy holds strings as code points, and copies a long one three times as fast as the codec does.
    return np.frombuffer(np.array(text), np.uint32, len(text))


def text_of(codes: bytes) -> str:
    return _decode(codes, "surrogatepass")[0]


def enter(text: str) -> None:
    """Add to the table whichever of these characters it lacks, and those that they are spelled with."""
    codes = codes_of(text)
    for code in set(codes[KINDS[codes] == 0].tolist()):
        spelling = _spelling(chr(code))
        kind = KNOWN
        for character in spelling:
            kind |= _kind_of(character)
        if spelling != chr(code):
            kind |= RESPELLED
            enter(spelling)
            SPELLINGS[code, : len(spelling)] = codes_of(spelling)
        KINDS[code] = kind  # last, as another thread's kernel may be reading


def _spelling(character: str) -> str:
    if unicodedata.category(character) == "Cs":
        return "\N{REPLACEMENT CHARACTER}"
    name = unicodedata.name(character, "")
    if styled := _STYLED_NAME.fullmatch(name):
        return styled[1].lower() if "SMALL" in name else styled[1]
    plain = unicodedata.normalize("NFKC", character)
    # NFKC would split "don´t", glue "TM" to a brand, and fuse Korean chat's lone letters into syllables.
    if plain[0] == " " or character in "™℠" or name.startswith("HANGUL LETTER"):
        return character
    return plain if len(plain) <= LONGEST_SPELLING else character


def _kind_of(character: str) -> int:
    """The bits for a character that is already spelled plainly."""
    name = unicodedata.name(character, "")
    category = unicodedata.category(character)
    if unicodedata.combining(character) or category == "Mc" or name.startswith(_COMPOSING_JAMO):
        return LETTER | MARK
    if category[0] not in "LMN":
        return 0
    if name.startswith("LATIN"):
        return LETTER | LATIN
    if name.startswith(_LATIN_LIKE_SCRIPTS) and character not in _UNIT_SIGNS:
        return LETTER | LATIN_LIKE
    return LETTER


def _enter_fixed_kinds() -> None:
    """Padding is cut before a text's characters are entered, so these must be known from the start."""
    KINDS[:0x80] = [KNOWN | (BLANK if chr(code).isspace() else _kind_of(chr(code))) for code in range(0x80)]
    for first, last in _INVISIBLE_RANGES:
        KINDS[first : last + 1] = KNOWN | RESPELLED | INVISIBLE
    for code in (*_WIDE_SPACES, *_SHOWN_AS_SPACES):
        KINDS[code] = KNOWN | RESPELLED | BLANK
        SPELLINGS[code, 0] = ord(" ")


_enter_fixed_kinds()
