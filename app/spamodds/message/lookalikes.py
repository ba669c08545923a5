"""Words that mix Latin letters with look-alikes from another script, put back into one script."""

import re
import unicodedata
from functools import lru_cache

from spamodds.message.characters import LATIN, LATIN_LIKE, kind_of

_WORD = re.compile(r"[^\W_]{2,64}")
# Pairs that no reader can tell apart. The wider table in disarm only leads towards Latin.
_TWINS = (
    dict(zip("aceiopxykABCEHIKMOPTXY", "асеіорхукАВСЕНІКМОРТХУ", strict=True)),
    dict(zip("aiovABEHIKMNOPTXYZ", "αιονΑΒΕΗΙΚΜΝΟΡΤΧΥΖ", strict=True)),
)
_RARE_TWINS = "ӏѕјһԁԛԝЅЈӀ"
"""Far likelier in a disguised Latin word than in the few languages that write them."""


def fold_mixed_words(text: str) -> str:
    return _WORD.sub(lambda word: word[0] if word[0].isascii() else _fold(word[0]), text)


@lru_cache(maxsize=8192)
def _fold(word: str) -> str:
    latin = {letter for letter in word if kind_of(letter) & LATIN}
    foreign = {letter for letter in word if kind_of(letter) & LATIN_LIKE}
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
