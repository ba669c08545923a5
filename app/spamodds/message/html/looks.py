"""The little of an element's style that decides whether its text can be seen."""

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import step
from spamodds.message.html import css_values as css
from spamodds.message.html.css_values import CLEAR, UNKNOWN, UNSET, key_at
from spamodds.message.html.markup import keys
from spamodds.message.spans import find

Look = NDArray[np.int64]
"""A value for each fact, then the rank in the cascade of whatever set it."""
FACTS = 6
IS_BLOCK, IS_GONE, IS_VEILED, IS_TINY, INK, PAPER = range(FACTS)

# A rule's rank is its selector's, plus its position in the sheet.
BY_ATTRIBUTE, BY_TAG, BY_CLASS, BY_ID, INLINE, _IMPORTANT = 0, *(1 << bit for bit in range(32, 42, 2))

_UNREADABLE_PIXELS = 2
_OFF_SCREEN_PIXELS = -500

_COLON, _SEMICOLON, _BANG, _SLASH = b":;!/"
_DISPLAY, _VISIBILITY, _OPACITY, _POSITION, _COLOR = keys("display visibility opacity position color")
_BACKGROUND, _BACKGROUND_COLOR, _BACKGROUND_IMAGE = keys("background background-color background-image")
_FONT_SIZES = keys("font font-size")
_OVERFLOWS = keys("overflow overflow-x overflow-y")
_EXTENTS = keys("height max-height width max-width")
_OFFSETS = keys("left top")
_INDENTS = keys("text-indent margin-left margin-top")
_MEASURES = (_OPACITY, *_FONT_SIZES, *_EXTENTS, *_OFFSETS, *_INDENTS)
_SHRINKERS = keys("transform clip clip-path")
_OUTLINES = keys("text-shadow background-clip -webkit-background-clip -webkit-text-stroke")
_NONE, _HIDDEN, _COLLAPSE, _INHERIT, _INITIAL = keys("none hidden collapse inherit initial")
_BLOCKS = keys("block flex grid list-item table table-row table-cell")
_TO_NOTHING = keys(
    "scale(0) scale(0,0) rect(0,0,0,0) rect(0000) rect(1px,1px,1px,1px) inset(50%) inset(100%)"
)


@step
def settle(look: Look, fact: int, value: int, rank: int) -> None:
    if value != UNSET and rank >= look[FACTS + fact]:
        look[fact], look[FACTS + fact] = value, rank


@step
def paint(look: Look, fact: int, data: bytes, start: int, end: int, rank: int) -> None:
    color = css.read_color(data, start, end)
    if color != CLEAR or fact == INK:
        settle(look, fact, color, rank)


@step
def declare(look: Look, data: bytes, position: int, stop: int, base_rank: int) -> None:
    """Apply a list of declarations."""
    is_gone = clips = is_narrow = is_placed = is_far = has_image = has_outline = False
    while position < stop:
        end = find(data, _SEMICOLON, position, stop)
        colon = find(data, _COLON, position, end)
        name = key_at(data, position, colon)
        position = end + 1
        if colon == end:
            continue
        bang = find(data, _BANG, colon, end)
        rank = base_rank + _IMPORTANT * (bang < end)
        start, end = css.trim(data, colon + 1, bang)
        word = key_at(data, start, end)
        if name == _COLOR and word == _INITIAL:
            settle(look, INK, css.BLACK, rank)
        elif name in (_COLOR, _BACKGROUND, _BACKGROUND_COLOR):
            paint(look, INK if name == _COLOR else PAPER, data, start, end, rank)
            has_image |= name == _BACKGROUND and look[PAPER] == UNKNOWN
        elif name == _DISPLAY:
            settle(look, IS_GONE, int(word == _NONE), rank)
            settle(look, IS_BLOCK, int(word in _BLOCKS), rank)
        elif name == _VISIBILITY:
            settle(look, IS_VEILED, int(word in (_HIDDEN, _COLLAPSE)), rank)
        elif name in _MEASURES:
            pixels, unit = css.read_length(data, start, find(data, _SLASH, start, end))
            is_tiny = 0 <= pixels <= _UNREADABLE_PIXELS
            if name in _FONT_SIZES and (is_tiny or unit not in (css.EM, css.PERCENT, _INHERIT)):
                settle(look, IS_TINY, int(is_tiny), rank)
            is_gone |= name == _OPACITY and pixels <= css.FAINTEST_OPACITY
            is_gone |= name in _INDENTS and pixels <= _OFF_SCREEN_PIXELS
            is_narrow |= name in _EXTENTS and is_tiny
            is_far |= name in _OFFSETS and pixels <= _OFF_SCREEN_PIXELS
        is_gone |= name in _SHRINKERS and word in _TO_NOTHING
        clips |= name in _OVERFLOWS and word == _HIDDEN
        is_placed |= name == _POSITION
        has_image |= name == _BACKGROUND_IMAGE and word != _NONE
        has_outline |= name in _OUTLINES and word != _NONE
    if is_gone or (clips and is_narrow) or (is_placed and is_far):
        settle(look, IS_GONE, 1, max(base_rank, look[FACTS + IS_GONE]))
    if has_image:
        settle(look, PAPER, UNKNOWN, max(base_rank, look[FACTS + PAPER]))
    if has_outline:
        settle(look, INK, UNKNOWN, max(base_rank, look[FACTS + INK]))
