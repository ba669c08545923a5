"""A style sheet as a hash table from simple selectors to looks."""

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import step
from spamodds.message.html.css_values import UNKNOWN, UNSET, key_at, trim
from spamodds.message.html.looks import (
    BY_CLASS,
    BY_ID,
    BY_TAG,
    FACTS,
    INK,
    IS_VEILED,
    PAPER,
    Look,
    declare,
    settle,
)
from spamodds.message.html.markup import key, keys
from spamodds.message.spans import find

Rules = NDArray[np.int64]
"""RULE_SLOTS looks, beside as many selectors' keys."""
RULE_SLOTS = 1024
ANY_TAG = key("*")

_MOST_PROBES = 16
_SPACE, _COLON, _SEMICOLON, _COMMA, _AT, _DOT, _HASH = b" :;,@.#"
_OPEN_BRACE, _CLOSE_BRACE, _OPEN_BRACKET, _GREATER, _PLUS, _TILDE = b"{}[>+~"
_EVERY_SCREEN = keys("@mediascreen @mediaonlyscreen @mediaall")


@step
def _slot(selectors: NDArray[np.int64], selector: int) -> int:
    """Where a selector is, or would go; -1 in a crowded table."""
    for probe in range(_MOST_PROBES):
        slot = (selector + (selector >> 17) + probe) % RULE_SLOTS
        if selectors[slot] in (0, selector):
            return slot
    return -1


@step
def _subject(css: bytes, start: int, end: int) -> tuple[int, bool, bool]:
    """The key of a simple selector that matches all that this one does.

    Then whether it matches no more, and whether it names a class or an id.
    """
    start, end = trim(css, start, end)
    first, last, has_name = start, end, False
    for index in range(start, end):
        byte = css[index]
        if byte <= _SPACE or byte in (_GREATER, _PLUS, _TILDE):
            first, last, has_name = index + 1, end, False
        elif last == end and byte in (_DOT, _HASH):
            first, has_name = index if has_name else first, True
        elif last == end and byte in (_COLON, _OPEN_BRACKET):
            last = index
    return key_at(css, first, last), first == start and last == end, has_name


@step
def _clear(look: Look) -> None:
    for fact in range(FACTS):
        look[fact], look[FACTS + fact] = UNSET, 0


@step
def _add_rule(
    selectors: NDArray[np.int64],
    rules: Rules,
    selector: int,
    look: Look,
    rank: int,
    first_fact: int,
    is_sure: bool,
) -> None:
    """A rule with a condition never hides text. It may show it, and casts doubt on the colours it sets."""
    slot = _slot(selectors, selector)
    if slot < 0 or not selector:
        return
    if not selectors[slot]:
        _clear(rules[slot])
    selectors[slot] = selector
    for fact in range(first_fact, FACTS):
        value = look[fact]
        if not is_sure and value != UNSET:
            value = UNKNOWN if fact in (INK, PAPER) else UNSET if value else 0
        settle(rules[slot], fact, value, rank + look[FACTS + fact])


@step
def _rank(css: bytes, start: int, end: int) -> int:
    rank = BY_TAG
    for index in range(start, end):
        rank += BY_ID if css[index] == _HASH else BY_CLASS if css[index] == _DOT else 0
    return min(rank, 3 * BY_ID)


@step
def read_sheet(css: bytes, selectors: NDArray[np.int64], rules: Rules, look: Look) -> None:
    position = start = conditions = 0
    while position < len(css):
        byte = css[position]
        if byte == _OPEN_BRACE and find(css, _AT, start, position) < position:
            conditions += conditions > 0 or key_at(css, start, position) not in _EVERY_SCREEN
        elif byte == _OPEN_BRACE:
            brace, position = position, find(css, _CLOSE_BRACE, position, len(css))
            _clear(look)
            declare(look, css, brace + 1, position, brace)
            while start < brace:
                comma = find(css, _COMMA, start, brace)
                selector, is_exact, has_name = _subject(css, start, comma)
                rank = _rank(css, start, comma) - BY_TAG * (selector == ANY_TAG)
                # Layouts for phones make every cell of some table a block, and mean to reveal nothing.
                first_fact = 0 if is_exact or has_name else IS_VEILED
                _add_rule(selectors, rules, selector, look, rank, first_fact, is_exact and not conditions)
                start = comma + 1
        elif byte == _CLOSE_BRACE:
            conditions = max(conditions - 1, 0)
        position += 1
        if byte in (_OPEN_BRACE, _CLOSE_BRACE, _SEMICOLON):
            start = position


@step
def apply_rule(look: Look, selectors: NDArray[np.int64], rules: Rules, selector: int) -> None:
    slot = _slot(selectors, selector)
    if slot >= 0 and selectors[slot]:
        for fact in range(FACTS):
            settle(look, fact, rules[slot, fact], rules[slot, FACTS + fact])
