"""The words of the two tutorials' recipes."""

import re
import string
from functools import cache

from spamodds.features.kinds import Kind
from spamodds.features.listed import word_family

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_COUNT_VECTORIZER_TOKEN = re.compile(r"\b\w\w+\b")
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"\w+(?:'\w+)*")
_SHORTEST = 3


@cache
def stop_words() -> frozenset[str]:
    """Snowball's English list. Its package is pinned, since a changed list would change old models."""
    import stopwords

    return frozenset(filter(None, stopwords.get_stopwords("english")))


def _counted_words(text: str) -> list[str]:
    stop = stop_words()
    kept = [word for word in text.translate(_NO_PUNCTUATION).lower().split() if word not in stop]
    return _COUNT_VECTORIZER_TOKEN.findall(" ".join(kept))


def _present_words(text: str) -> list[str]:
    stop = stop_words()
    text = _WORD.sub(lambda word: "" if word[0] in stop else word[0], _NUMBER.sub("", text.lower()))
    return [word for word in text.translate(_NO_PUNCTUATION).split() if len(word) >= _SHORTEST]


_KINDS: tuple[Kind, ...] = ("text", "email")

RECIPE_FAMILIES = {
    **{f"{kind}-word-counts": word_family(kind, _counted_words, repeats=True) for kind in _KINDS},
    **{f"{kind}-word-presence": word_family(kind, _present_words, repeats=False) for kind in _KINDS},
}
