"""A document's tokens, written out as visible text, hidden text, links and tag names."""

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.message.html.markup import (
    ATTRIBUTE,
    CLOSE,
    END,
    KEY,
    KIND,
    OPEN,
    SLOTS,
    START,
    TEXT,
    Tokens,
    key_set,
    keys,
    slot_of,
)
from spamodds.message.html.sight import GONE, SEEN, SEEN_AS_BLOCK
from spamodds.message.spans import at

_Bytes = NDArray[np.uint8]

_UNRENDERED = key_set("script style title template iframe noembed noframes")
# Any other tag, an invented one too, leaves a word whole.
_BREAKS_WORDS = key_set(
    "td tr table div p br img body li h1 h2 h3 h4 h5 h6 th center address article aside blockquote button "
    "caption dd details dir dl dt fieldset figcaption figure footer form header hr input legend listing main "
    "marquee menu nav ol option plaintext pre section select summary text textarea ul xmp"
)
_A, _AREA, _FORM, _HREF, _ACTION = keys("a area form href action")
_LONGEST_TAG = 40
_NO_BREAK = tuple("\N{NO-BREAK SPACE}".encode())

_SPACE, _AMPERSAND, _SEMICOLON, _LESS, _GREATER, _QUOTE, _LF, _A_OF_AMP, _L_OF_LT, _G_OF_GT, _Q_OF_QUOT = (
    b' &;<>"\nalgq'
)


@step
def _ends_in_word(out: _Bytes, size: int) -> bool:
    return size > 0 and out[np.uint64(size - 1)] > _SPACE


@step
def _blank(out: _Bytes, size: int) -> int:
    out[np.uint64(size)] = _SPACE
    return size + _ends_in_word(out, size)


@step
def _unescaped(initial: int) -> int:
    """The serialiser writes four named escapes, and numbers for blanks."""
    if initial == _A_OF_AMP:
        return _AMPERSAND
    if initial == _L_OF_LT:
        return _LESS
    if initial == _G_OF_GT:
        return _GREATER
    return _QUOTE if initial == _Q_OF_QUOT else _SPACE


@step
def _write(markup: bytes, position: int, end: int, out: _Bytes, size: int) -> int:
    """Append text, with each run of blanks as one space."""
    after_word = _ends_in_word(out, size)
    while position < end:
        byte = at(markup, position)
        if byte == _AMPERSAND and position + 1 < end:
            byte = _unescaped(markup[position + 1])
            while position + 1 < end and markup[position] != _SEMICOLON:
                position += 1
        elif byte == _NO_BREAK[0] and position + 1 < end and markup[position + 1] == _NO_BREAK[1]:
            byte, position = _SPACE, position + 1  # most pages are then ASCII, and need no cleaning
        # A branch on blanks would be mispredicted at every word.
        in_word = byte > _SPACE
        out[np.uint64(size)] = max(byte, _SPACE)
        size, after_word = size + (in_word | after_word), in_word
        position += 1
    return size


@step
def _write_line(text: _Bytes, start: int, end: int, links: _Bytes, size: int) -> int:
    for index in range(start, end):
        links[size] = text[index]
        size += 1
    links[size] = _LF
    return size + 1


@kernel
def render(markup: bytes, tokens: Tokens, sights: _Bytes) -> tuple[bytes, bytes, bytes, bytes]:
    """Four UTF-8 strings. Links take two lines each: the target, then the shown text."""
    text, hidden = np.empty(len(markup) + 1, np.uint8), np.empty(len(markup) + 1, np.uint8)
    links, tags = np.empty(len(markup) + 2, np.uint8), np.empty(len(markup) + 1, np.uint8)
    tags_met = np.zeros(SLOTS, np.int64)
    text_size = hidden_size = links_size = tags_size = unrendered = tag = 0
    shown_from = -1  # where the open link's text begins
    for index in range(len(tokens)):
        kind, name = tokens[index, KIND], tokens[index, KEY]
        start, end, sight = tokens[index, START], tokens[index, END], sights[index]
        if kind == TEXT:
            if not unrendered and sight in (SEEN, SEEN_AS_BLOCK):
                text_size = _write(markup, start, end, text, text_size)
                hidden_size = _blank(hidden, hidden_size)
            elif not unrendered:
                hidden_size = _write(markup, start, end, hidden, hidden_size)
            continue

        is_link = kind == ATTRIBUTE and (
            name == _ACTION if tag == _FORM else name == _HREF and tag in (_A, _AREA)
        )
        if shown_from >= 0 and (is_link or (kind == CLOSE and name == _A)):
            links_size, shown_from = _write_line(text, shown_from, text_size, links, links_size), -1
        if is_link and sight != GONE and not unrendered:
            links_size = _write_line(text, 0, 0, links, _write(markup, start, end, links, links_size))
            if tag == _A:
                shown_from = text_size
            else:
                links_size = _write_line(text, 0, 0, links, links_size)
        if kind == ATTRIBUTE:
            continue

        slot = slot_of(name)
        if kind == OPEN:
            tag = name
            if tags_met[slot] != name and end - start <= _LONGEST_TAG:
                tags_met[slot] = name
                tags_size = _blank(tags, _write(markup, start, end, tags, tags_size))
        if name == _UNRENDERED[slot]:
            unrendered += 1 if kind == OPEN else -1
        elif sight == SEEN_AS_BLOCK or name == _BREAKS_WORDS[slot]:
            hidden_size = _blank(hidden, hidden_size)
            text_size = text_size if sight == GONE else _blank(text, text_size)
    if shown_from >= 0:
        links_size = _write_line(text, shown_from, text_size, links, links_size)
    return (
        text[:text_size].tobytes(),
        hidden[:hidden_size].tobytes(),
        links[:links_size].tobytes(),
        tags[:tags_size].tobytes(),
    )
