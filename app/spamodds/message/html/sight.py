"""Which of a document's tokens can be seen.

When in doubt, text is visible: filler taken for text does less harm than text taken for filler.
"""

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.message.html.css_values import BLACK, CLEAR, NAMED, UNKNOWN, WHITE, key_at
from spamodds.message.html.looks import (
    BY_ATTRIBUTE,
    FACTS,
    INK,
    INLINE,
    IS_BLOCK,
    IS_GONE,
    IS_TINY,
    IS_VEILED,
    PAPER,
    Look,
    declare,
    paint,
)
from spamodds.message.html.markup import (
    ATTRIBUTE,
    CLOSE,
    END,
    KEY,
    KEY_BASE,
    KEY_MASK,
    KIND,
    OPEN,
    START,
    Tokens,
    keys,
)
from spamodds.message.html.rules import ANY_TAG, RULE_SLOTS, Rules, apply_rule, read_sheet
from spamodds.message.spans import find

SEEN, UNSEEN, GONE, SEEN_AS_BLOCK = range(4)
"""A token's sight. What is unseen still takes up room; what is gone does not."""

_SAME_SHADE = 24
"""Colours whose red, green and blue differ by at most this much in all look alike."""
_SPACE, _DOT, _HASH = b" .#"
_A, _FONT, _BODY = keys("a font body")
_HAS_BACKDROP = keys("body table tr td th")
_HIDDEN, _HREF, _SIZE, _TEXT, _CLASS, _ID, _STYLE = keys("hidden href size text class id style")
_COLOR, _BGCOLOR, _BACKGROUND = keys("color bgcolor background")


@step
def _apply_old_attribute(look: Look, tag: int, name: int, markup: bytes, start: int, end: int) -> None:
    """The attributes that styled a page before CSS."""
    is_ink = (tag == _FONT and name == _COLOR) or (tag == _BODY and name == _TEXT)
    if is_ink or (name == _BGCOLOR and tag in _HAS_BACKDROP):
        paint(look, INK if is_ink else PAPER, markup, start, end, BY_ATTRIBUTE)
    elif name == _HIDDEN:
        look[IS_GONE] = True
    elif name == _HREF and tag == _A:
        look[INK] = UNKNOWN
    elif name == _SIZE and tag == _FONT:
        look[IS_TINY] = False


@step
def _apply_element(
    look: Look, markup: bytes, tokens: Tokens, index: int, selectors: NDArray[np.int64], rules: Rules
) -> None:
    """Apply what styles an element."""
    tag = tokens[index, KEY]
    classes = identifier = style = (0, 0)
    has_image = False
    index += 1
    while index < len(tokens) and tokens[index, KIND] == ATTRIBUTE:
        name, span = tokens[index, KEY], (tokens[index, START], tokens[index, END])
        classes = span if name == _CLASS else classes
        identifier = span if name == _ID else identifier
        style = span if name == _STYLE else style
        _apply_old_attribute(look, tag, name, markup, span[0], span[1])
        has_image |= name == _BACKGROUND and span[0] < span[1]
        index += 1
    for selector in (ANY_TAG, tag):
        apply_rule(look, selectors, rules, selector)
    for (start, stop), mark in ((classes, _DOT), (identifier, _HASH)):
        while start < stop:
            end = find(markup, _SPACE, start, stop)
            for prefix in (mark, (tag * KEY_BASE + mark) & KEY_MASK):
                apply_rule(look, selectors, rules, key_at(markup, start, end, prefix))
            start = end + 1
    declare(look, markup, style[0], style[1], INLINE)
    if has_image:
        look[PAPER] = UNKNOWN


@step
def _sight(look: Look) -> int:
    if look[IS_GONE]:
        return GONE
    ink, paper = look[INK], look[PAPER]
    if look[IS_VEILED] or look[IS_TINY] or ink == CLEAR or ink == paper != UNKNOWN:
        return UNSEEN
    seen = SEEN_AS_BLOCK if look[IS_BLOCK] else SEEN
    if not (0 <= ink < NAMED and 0 <= paper < NAMED):
        return seen
    distance = 0
    for shift in (0, 8, 16):
        distance += abs((ink >> shift & 0xFF) - (paper >> shift & 0xFF))
    return UNSEEN if distance <= _SAME_SHADE else seen


@kernel
def judge_sight(markup: bytes, tokens: Tokens, css: bytes) -> NDArray[np.uint8]:
    """Each token's sight, given the document's style sheets without their comments."""
    selectors = np.zeros(RULE_SLOTS, np.int64)
    rules = np.empty((RULE_SLOTS, 2 * FACTS), np.int64)
    read_sheet(css, selectors, rules, np.empty(2 * FACTS, np.int64))

    sights = np.empty(len(tokens), np.uint8)
    looks = np.empty((len(tokens) + 1, 2 * FACTS), np.int64)
    for fact in range(FACTS):
        looks[0, fact] = BLACK if fact == INK else WHITE if fact == PAPER else 0
    outer_sights = np.empty(len(tokens) + 1, np.uint8)
    depth, sight = 0, SEEN
    for index in range(len(tokens)):
        kind = tokens[index, KIND]
        if kind == OPEN:
            outer_sights[depth] = sight
            depth += 1
            for fact in range(FACTS):
                looks[depth, fact] = looks[depth - 1, fact] if fact != IS_BLOCK else 0
                looks[depth, FACTS + fact] = 0
            is_styled = len(css) > 0 or (index + 1 < len(tokens) and tokens[index + 1, KIND] == ATTRIBUTE)
            if sight != GONE and is_styled:
                _apply_element(looks[depth], markup, tokens, index, selectors, rules)
                sight = _sight(looks[depth])
            elif sight == SEEN_AS_BLOCK:
                sight = SEEN
        sights[index] = sight
        if kind == CLOSE and depth:
            depth -= 1
            sight = outer_sights[depth] + 0
    return sights
