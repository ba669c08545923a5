"""Words that mix Latin letters with look-alikes from another script, put back into one script."""

import re
import unicodedata
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.message.characters import INVISIBLE, KINDS, LATIN, LATIN_LIKE, LETTER, Codes, codes_of

MIXED = LATIN | LATIN_LIKE

_WORD = re.compile(r"[^\W_]{2,64}")
# Pairs that no reader can tell apart. The wider table in disarm only leads towards Latin.
_TWINS = (
    dict(zip("aceiopxykABCEHIKMOPTXY", "асеіорхукАВСЕНІКМОРТХУ", strict=True)),
    dict(zip("aiovABEHIKMNOPTXYZ", "αιονΑΒΕΗΙΚΜΝΟΡΤΧΥΖ", strict=True)),
)
_RARE_TWINS = "ӏѕјһԁԛԝЅЈӀ"
"""Far likelier in a disguised Latin word than in the few languages that write them."""


def fold_mixed_words(text: str) -> str:
    """Every character of the text must be in the table."""
    pieces: list[str] = []
    codes, position = codes_of(text), 0
    while position < len(text):
        start, end = _next_mixed_word(codes, position, KINDS)
        pieces += text[position:start], _WORD.sub(lambda word: _fold(word[0]), text[start:end])
        position = end
    return "".join(pieces)


@step
def find_mixed_word(text: Codes, position: int, kinds: NDArray[np.uint8]) -> int:
    """Where a run of letters first holds both kinds, or else the length of the text."""
    word = 0
    for index in range(position, len(text)):
        kind = kinds[text[np.uint64(index)]]
        word = (word | kind) * (kind & (LETTER | INVISIBLE) != 0)
        if word & MIXED == MIXED:
            return index
    return len(text)


@kernel
def _next_mixed_word(text: Codes, position: int, kinds: NDArray[np.uint8]) -> tuple[int, int]:
    end = find_mixed_word(text, position, kinds)
    start = end
    while end < len(text) and kinds[text[end]] & LETTER:
        end += 1
    while position < start < len(text) and kinds[text[start - 1]] & LETTER:
        start -= 1
    return start, end


@lru_cache(maxsize=8192)
def _fold(word: str) -> str:
    latin = {letter for letter in word if KINDS.item(ord(letter)) & LATIN}
    foreign = {letter for letter in word if KINDS.item(ord(letter)) & LATIN_LIKE}
    if not latin or not foreign:
        return word
    for twins in _TWINS:
        at_home = set(map(_script, foreign)) == {_script(twins["o"])}
        # A letter with no Latin twin shows that the word belongs to its script.
        if at_home and latin <= twins.keys() and foreign.difference(twins.values(), _RARE_TWINS):
            return word.translate(str.maketrans(twins))

    import disarm  # slow to import, and few processes meet such a word

    folded = {letter: disarm.normalize_confusables(letter) for letter in foreign}
    if all(twin.isascii() and twin.isalpha() for twin in folded.values()):
        return word.translate(str.maketrans(folded))
    return word


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]
