"""Unicode clean-up: text as it looks, whichever characters were used to make it look so."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.message.characters import (
    INVISIBLE,
    KINDS,
    KNOWN,
    LONGEST_SPELLING,
    MARK,
    RESPELLED,
    SPELLINGS,
    Codes,
    codes_of,
    enter,
    packed,
    text_of,
)
from spamodds.message.limits import MAX_TEXT
from spamodds.message.lookalikes import MIXED, find_mixed_word, fold_mixed_words
from spamodds.message.padding import shorten

_SHORT = 1_000
"""Texts up to this length share one pass, and cannot grow past the limit on text."""
_MOST_MARKS = 8
"""On one letter. No language needs more, and normalising a pile of them takes quadratic time."""
_UNKNOWN_CHARACTER = -1


def clean(text: str) -> str:
    """Drop invisible characters, spell styled ones plainly, and fold look-alikes in mixed-script words."""
    if text.isascii():
        return text
    respelled, found = _respell_one(packed(text), KINDS, SPELLINGS)
    if found == _UNKNOWN_CHARACTER:
        enter(text)
        return clean(text)
    return _finish(text_of(respelled), found) if found else text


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
    if len(text) <= limit and text.isascii():
        return text
    text = clean(text if len(text) <= limit else shorten([text], limit))
    return text if len(text) <= limit else shorten([text], limit)


def clean_line(text: str, limit: int) -> str:
    """Clean a single-spaced text, and keep it so: cleaning turns wide blanks into spaces."""
    cleaned = clean_within(text, limit)
    return (cleaned if cleaned is text else single_spaced(cleaned)).strip()


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def _clean_in_place(texts: list[str], indexes: list[int]) -> None:
    chosen = [texts[index] for index in indexes]
    joined = "".join(chosen)
    codes, lengths = codes_of(joined), np.fromiter(map(len, chosen), np.int64, len(chosen))
    out = np.empty(len(codes) * LONGEST_SPELLING, np.uint32)
    changes = np.empty((len(chosen), 3), np.int64)
    while (count := _respell_all(codes, lengths, KINDS, SPELLINGS, out, changes)) == _UNKNOWN_CHARACTER:
        enter(joined)
    if not count:
        return
    rows = changes[:count].tolist()
    respelled = text_of(out[: rows[-1][1]].tobytes())
    start = 0
    for number, end, found in rows:
        texts[indexes[number]] = _finish(respelled[start:end], found)
        start = end


def _finish(respelled: str, found: int) -> str:
    """The work that a kernel leaves for Python."""
    text = fold_mixed_words(respelled) if found & MIXED == MIXED else respelled
    return _composer()(text) if found & MARK else text


@cache
def _composer() -> Callable[[str], str]:
    from turbohtml.detect import normalize  # slow to import, but seven times as fast as unicodedata on Hindi

    return partial(normalize, "NFC")


@step
def _survey(text: Codes, kinds: NDArray[np.uint8]) -> int:
    """The kinds of character that call for a change, which is 0 if the text is clean."""
    some, every = 0, KNOWN
    for index in range(len(text)):
        kind = kinds[text[np.uint64(index)]]
        some |= kind
        every &= kind
    if not every:
        return _UNKNOWN_CHARACTER
    is_mixed = some & MIXED == MIXED and find_mixed_word(text, 0, kinds) < len(text)
    return some & (RESPELLED | MARK) | MIXED * is_mixed


@step
def _respell(text: Codes, kinds: NDArray[np.uint8], spellings: Codes, out: Codes) -> int:
    size = marks = 0
    for index in range(len(text)):
        code = text[np.uint64(index)]
        out[np.uint64(size)] = code
        kind = kinds[code]
        if not kind & (RESPELLED | MARK):
            size, marks = size + 1, 0
            continue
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
            size += 1
    return size


@kernel
def _respell_one(data: bytes, kinds: NDArray[np.uint8], spellings: Codes) -> tuple[bytes, int]:
    """The text as it is to be spelled, if it may change, and what its survey found."""
    text = np.frombuffer(data, np.uint32)
    found = _survey(text, kinds)
    out = np.empty(len(text) * LONGEST_SPELLING * (found > 0), np.uint32)
    size = _respell(text, kinds, spellings, out) if found > 0 else 0
    return out[:size].tobytes(), found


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
        if found == _UNKNOWN_CHARACTER:
            return found
        if found:
            size += _respell(text, kinds, spellings, out[size:])
            changes[count, 0], changes[count, 1], changes[count, 2] = number, size, found
            count += 1
    return count
