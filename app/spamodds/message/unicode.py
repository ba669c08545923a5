"""Unicode clean-up: text as it looks, whichever characters were used to make it look so."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from turbohtml.detect import normalize  # seven times as fast as unicodedata's on Hindi

from spamodds.compiled import kernel, step
from spamodds.message.characters import (
    INVISIBLE,
    KINDS,
    KNOWN,
    LATIN,
    LATIN_LIKE,
    LETTER,
    LONGEST_SPELLING,
    MARK,
    RESPELLED,
    SPELLINGS,
    Codes,
    codes_of,
    enter,
    text_of,
)
from spamodds.message.limits import MAX_TEXT
from spamodds.message.lookalikes import fold_mixed_words
from spamodds.message.padding import shorten

_SHORT = 1_000
"""Texts up to this length share one pass, and cannot grow past the limit on text."""
_MOST_MARKS = 8
"""On one letter. No language needs more, and normalising a pile of them takes quadratic time."""
_MIXED = LATIN | LATIN_LIKE
_PENDING = RESPELLED | MARK
_UNKNOWN_CHARACTER = -1


def clean(text: str) -> str:
    """Drop invisible characters, spell styled ones plainly, and fold look-alikes in mixed-script words."""
    if text.isascii():
        return text
    texts = [text]
    _clean_in_place(texts, [0])
    return texts[0]


def clean_all(texts: Sequence[str]) -> list[str]:
    """Clean each text and hold it to the limit on text."""
    cleaned = list(texts)
    pending = [index for index, text in enumerate(cleaned) if not text.isascii() or len(text) > MAX_TEXT]
    short = []
    for index in pending:
        if len(cleaned[index]) <= _SHORT:
            short.append(index)
        else:
            cleaned[index] = clean_within(cleaned[index], MAX_TEXT)
    if short:
        _clean_in_place(cleaned, short)
    return cleaned


def clean_within(text: str, limit: int) -> str:
    """Clean a text and hold it to `limit` characters. Spelling it plainly can make it longer."""
    text = clean(text if len(text) <= limit else shorten([text], limit))
    return text if len(text) <= limit else shorten([text], limit)


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def _clean_in_place(texts: list[str], indexes: list[int]) -> None:
    chosen = [texts[index] for index in indexes]
    codes = codes_of("".join(chosen))
    lengths = np.fromiter(map(len, chosen), np.int64, len(chosen))
    out = np.empty(len(codes) * LONGEST_SPELLING, np.uint32)
    changes = np.empty((len(chosen), 3), np.int64)
    while (count := _respell_all(codes, lengths, KINDS, SPELLINGS, out, changes)) == _UNKNOWN_CHARACTER:
        enter(codes)
    if not count:
        return
    rows = changes[:count].tolist()
    respelled = text_of(out[: rows[-1][1]])
    start = 0
    for number, end, found in rows:
        text = respelled[start:end]
        if found & _MIXED == _MIXED:
            text = fold_mixed_words(text)
        texts[indexes[number]] = normalize("NFC", text) if found & MARK else text
        start = end


@step
def _survey(text: Codes, kinds: NDArray[np.uint8]) -> int:
    """Every kind of character in the text, with KNOWN only if all are."""
    some, every = 0, KNOWN
    for index in range(len(text)):
        kind = kinds[text[index]]
        some |= kind
        every &= kind
    return (some & ~KNOWN) | every


@step
def _has_mixed_word(text: Codes, kinds: NDArray[np.uint8]) -> bool:
    word = 0
    for index in range(len(text)):
        kind = kinds[text[index]]
        word = (word | kind) if kind & (LETTER | INVISIBLE) else 0
        if word & _MIXED == _MIXED:
            return True
    return False


@step
def _respell(text: Codes, kinds: NDArray[np.uint8], spellings: Codes, out: Codes) -> int:
    size = marks = 0
    for index in range(len(text)):
        code = text[index]
        kind = kinds[code]
        if kind & INVISIBLE:
            continue
        marks = marks + 1 if kind & MARK else 0
        if marks > _MOST_MARKS:
            continue
        if kind & RESPELLED:
            for place in range(LONGEST_SPELLING):
                out[size] = spellings[code, place]
                size += spellings[code, place] != 0
        else:
            out[size] = code
            size += 1
    return size


@kernel
def _respell_all(
    codes: Codes,
    lengths: NDArray[np.int64],
    kinds: NDArray[np.uint8],
    spellings: Codes,
    out: Codes,
    changes: NDArray[np.int64],
) -> int:
    """Write out the texts that may change, and count them.

    Each gets a row in `changes`: its number, where it ends in `out`, and the work left for Python.
    """
    start = size = count = 0
    for number in range(len(lengths)):
        text = codes[start : start + lengths[number]]
        start += lengths[number]
        found = _survey(text, kinds)
        if not found & KNOWN:
            return _UNKNOWN_CHARACTER
        if found & _MIXED != _MIXED or not _has_mixed_word(text, kinds):
            found &= _PENDING
        if found:
            size += _respell(text, kinds, spellings, out[size:])
            changes[count, 0], changes[count, 1], changes[count, 2] = number, size, found
            count += 1
    return count
