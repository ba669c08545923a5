"""The little of CSS that decides whether text can be seen.

When in doubt, text is visible: filler taken for text does less harm than text taken for filler.
"""

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.message.markup import (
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
    key,
    keys,
)

SEEN, UNSEEN, GONE = range(3)
"""A token's sight. What is unseen still takes up room; what is gone does not."""

# A look is a row of the facts that an element hands down.
_Look = NDArray[np.int64]
_FACTS = 5
_IS_GONE, _IS_VEILED, _IS_TINY, _INK, _PAPER = range(_FACTS)
_UNSET = -1
# A colour is 0xRRGGBB, _NAMED plus the key of its name, or one of these.
_UNKNOWN, _CLEAR = -2, -3
_BLACK, _WHITE, _NAMED = 0, 0xFFFFFF, 1 << 24

_SAME_SHADE = 24
"""Colours whose red, green and blue differ by at most this much in all look alike."""
_UNREADABLE_PIXELS = 2
_OFF_SCREEN_PIXELS = -500
_FAINTEST_OPACITY = 0.05
_PIXELS_IN_EM = 16
_RULE_SLOTS = 1024
_MOST_PROBES = 16

_SPACE, _COLON, _SEMICOLON, _COMMA, _BANG, _SLASH, _AT, _DOT, _HASH, _MINUS = b" :;,!/@.#-"
_OPEN_BRACE, _CLOSE_BRACE, _OPEN_PAREN, _OPEN_BRACKET, _GREATER, _PLUS, _TILDE = b"{}([>+~"
_ZERO, _NINE, _LOWER_A, _LOWER_F, _UPPER_A, _UPPER_Z = b"09afAZ"

_A, _FONT, _BODY, _ANY_TAG = keys("a font body *")
_HAS_BACKDROP = keys("body table tr td th")
_HIDDEN, _HREF, _SIZE, _TEXT, _BGCOLOR, _CLASS, _ID, _STYLE = keys(
    "hidden href size text bgcolor class id style"
)
_DISPLAY, _VISIBILITY, _OPACITY, _FONT_SIZE, _COLOR = keys("display visibility opacity font-size color")
_BACKGROUND, _BACKGROUND_COLOR, _BACKGROUND_IMAGE = keys("background background-color background-image")
_POSITION, _TEXT_INDENT = keys("position text-indent")
_OVERFLOWS = keys("overflow overflow-x overflow-y")
_EXTENTS = keys("height max-height width max-width")
_OFFSETS = keys("left top")
_NONE, _COLLAPSE, _INHERIT, _TRANSPARENT, _RGB, _RGBA = keys("none collapse inherit transparent rgb rgba")
_NO_COLOR = (0, *keys("none inherit initial unset currentcolor"))
_NAMED_BLACK = key("black")
_NAMED_WHITES = keys("white snow ghostwhite")
_PIXEL_UNITS = (0, *keys("px pt"))
_EM, _PERCENT = keys("em %")


@step
def _find(data: bytes, byte: int, start: int, end: int) -> int:
    while start < end and data[np.uint64(start)] != byte:
        start += 1
    return start


@step
def _lower(byte: int) -> int:
    return byte + (_LOWER_A - _UPPER_A) if _UPPER_A <= byte <= _UPPER_Z else byte + 0


@step
def _key(data: bytes, start: int, end: int, number: int = 0) -> int:
    """As `markup.key`, blind to case and blanks. `number` is the key of what comes before."""
    for index in range(start, end):
        byte = data[np.uint64(index)]
        if byte > _SPACE:
            number = (number * KEY_BASE + _lower(byte)) & KEY_MASK
    return number


@step
def _trim(data: bytes, start: int, end: int) -> tuple[int, int]:
    while start < end and data[start] <= _SPACE:
        start += 1
    while start < end and data[end - 1] <= _SPACE:
        end -= 1
    return start, end


@step
def _number(data: bytes, start: int, end: int) -> tuple[float, int]:
    """The number at `start`, or NaN, and where it ends."""
    is_negative = start < end and data[start] == _MINUS
    first = position = start + is_negative
    value, scale, in_fraction = 0.0, 1.0, False
    while position < end and (_ZERO <= data[position] <= _NINE or data[position] == _DOT):
        if data[position] == _DOT:
            in_fraction = True
        else:
            value = value * 10 + (data[position] - _ZERO)
            scale *= 10 if in_fraction else 1
        position += 1
    return np.nan if position == first else (-value if is_negative else value) / scale, position


@step
def _length(data: bytes, start: int, end: int) -> tuple[float, int]:
    """A length in pixels, roughly, and the key of its unit."""
    value, position = _number(data, start, end)
    unit = _key(data, position, end)
    if unit in _PIXEL_UNITS:
        return value, unit
    return value * _PIXELS_IN_EM / (100 if unit == _PERCENT else 1), unit


@step
def _hex_color(data: bytes, start: int, end: int) -> int:
    if end - start not in (3, 6):
        return _UNKNOWN
    color = 0
    for index in range(start, end):
        byte = _lower(data[index])
        if not (_ZERO <= byte <= _NINE or _LOWER_A <= byte <= _LOWER_F):
            return _UNKNOWN
        digit = byte - _ZERO if byte <= _NINE else byte - _LOWER_A + 10
        color = color * 16 + digit if end - start == 6 else color * 256 + digit * 17
    return color


@step
def _rgb_color(data: bytes, start: int, end: int) -> int:
    color = 0
    for channel in range(4):
        while start < end and data[start] in (_SPACE, _COMMA, _SLASH):
            start += 1
        value, start = _number(data, start, end)
        if channel == 3:
            return _CLEAR if value <= _FAINTEST_OPACITY else _UNKNOWN if value < 1 else color
        if not 0 <= value <= 255:
            break
        color = color * 256 + int(value)
    return _UNKNOWN


@step
def _color(data: bytes, start: int, end: int) -> int:
    start, end = _trim(data, start, end)
    color = _hex_color(data, start + (start < end and data[start] == _HASH), end)
    if color != _UNKNOWN:
        return color
    paren = _find(data, _OPEN_PAREN, start, end)
    name = _key(data, start, paren)
    if name in (_RGB, _RGBA):
        return _rgb_color(data, paren + 1, end)
    if paren < end or _find(data, _SPACE, start, end) < end:
        return _UNKNOWN
    if name in _NO_COLOR:
        return _UNSET
    if name == _TRANSPARENT:
        return _CLEAR
    return _WHITE if name in _NAMED_WHITES else _BLACK if name == _NAMED_BLACK else _NAMED + name


@step
def _paint(look: _Look, fact: int, data: bytes, start: int, end: int) -> None:
    color = _color(data, start, end)
    if color != _UNSET and (color != _CLEAR or fact == _INK):
        look[fact] = color


@step
def _declare(look: _Look, data: bytes, position: int, stop: int) -> None:
    """Apply a list of declarations."""
    is_faint = clips = is_narrow = is_placed = is_far = is_pushed_out = has_image = False
    while position < stop:
        end = _find(data, _SEMICOLON, position, stop)
        colon = _find(data, _COLON, position, end)
        name = _key(data, position, colon)
        position = end + 1
        if colon == end:
            continue
        start, end = _trim(data, colon + 1, _find(data, _BANG, colon, end))
        if name in (_COLOR, _BACKGROUND, _BACKGROUND_COLOR):
            _paint(look, _INK if name == _COLOR else _PAPER, data, start, end)
            has_image |= name == _BACKGROUND and look[_PAPER] == _UNKNOWN
        elif name in (_DISPLAY, _VISIBILITY, _BACKGROUND_IMAGE) or name in _OVERFLOWS:
            word = _key(data, start, end)
            if name == _DISPLAY:
                look[_IS_GONE] = word == _NONE
            elif name == _VISIBILITY:
                look[_IS_VEILED] = word in (_HIDDEN, _COLLAPSE)
            has_image |= name == _BACKGROUND_IMAGE and word != _NONE
            clips |= name in _OVERFLOWS and word == _HIDDEN
        elif name in (_FONT_SIZE, _FONT, _OPACITY, _TEXT_INDENT) or name in _EXTENTS or name in _OFFSETS:
            pixels, unit = _length(data, start, _find(data, _SLASH, start, end))
            if name in (_FONT_SIZE, _FONT) and 0 <= pixels <= _UNREADABLE_PIXELS:
                look[_IS_TINY] = True
            elif name in (_FONT_SIZE, _FONT) and unit not in (_EM, _PERCENT, _INHERIT):
                look[_IS_TINY] = False
            is_faint |= name == _OPACITY and pixels <= _FAINTEST_OPACITY
            is_narrow |= name in _EXTENTS and pixels <= _UNREADABLE_PIXELS
            is_far |= name in _OFFSETS and pixels <= _OFF_SCREEN_PIXELS
            is_pushed_out |= name == _TEXT_INDENT and pixels <= _OFF_SCREEN_PIXELS
        is_placed |= name == _POSITION
    if is_faint or is_pushed_out or (clips and is_narrow) or (is_placed and is_far):
        look[_IS_GONE] = True
    if has_image:
        look[_PAPER] = _UNKNOWN


@step
def _slot(selectors: NDArray[np.int64], selector: int) -> int:
    """Where a selector is, or would go; -1 in a crowded table."""
    for probe in range(_MOST_PROBES):
        slot = (selector + (selector >> 17) + probe) % _RULE_SLOTS
        if selectors[slot] in (0, selector):
            return slot
    return -1


@step
def _subject(css: bytes, start: int, end: int) -> tuple[int, bool]:
    """The key of a simple selector that matches all that this one does, and whether it matches no more."""
    start, end = _trim(css, start, end)
    first, last, has_name = start, end, False
    for index in range(start, end):
        byte = css[index]
        if byte <= _SPACE or byte in (_GREATER, _PLUS, _TILDE):
            first, last, has_name = index + 1, end, False
        elif last == end and byte in (_DOT, _HASH):
            first, has_name = index if has_name else first, True
        elif last == end and byte in (_COLON, _OPEN_BRACKET):
            last = index
    return _key(css, first, last), first == start and last == end


@step
def _add_rule(selectors: NDArray[np.int64], rules: _Look, selector: int, look: _Look, is_sure: bool) -> None:
    """A rule with a condition never hides text. It casts doubt on the colours and sizes that it sets."""
    slot = _slot(selectors, selector)
    if slot < 0 or not selector:
        return
    for fact in range(_FACTS):
        if not selectors[slot]:
            rules[slot, fact] = _UNSET
        if look[fact] != _UNSET and is_sure:
            rules[slot, fact] = look[fact]
        elif look[fact] != _UNSET and fact != _IS_GONE:
            rules[slot, fact] = _UNKNOWN if fact in (_INK, _PAPER) else 0
    selectors[slot] = selector


@step
def _read_sheet(css: bytes, selectors: NDArray[np.int64], rules: _Look, look: _Look) -> None:
    position = start = conditions = 0
    while position < len(css):
        byte = css[position]
        if byte == _OPEN_BRACE and _find(css, _AT, start, position) < position:
            conditions += 1
        elif byte == _OPEN_BRACE:
            brace, position = position, _find(css, _CLOSE_BRACE, position, len(css))
            for fact in range(_FACTS):
                look[fact] = _UNSET
            _declare(look, css, brace + 1, position)
            while start < brace:
                comma = _find(css, _COMMA, start, brace)
                selector, is_exact = _subject(css, start, comma)
                _add_rule(selectors, rules, selector, look, is_exact and not conditions)
                start = comma + 1
        elif byte == _CLOSE_BRACE:
            conditions = max(conditions - 1, 0)
        position += 1
        if byte in (_OPEN_BRACE, _CLOSE_BRACE, _SEMICOLON):
            start = position


@step
def _apply_rule(look: _Look, selectors: NDArray[np.int64], rules: _Look, selector: int) -> None:
    slot = _slot(selectors, selector)
    if slot >= 0 and selectors[slot]:
        for fact in range(_FACTS):
            if rules[slot, fact] != _UNSET:
                look[fact] = rules[slot, fact]


@step
def _apply_old_attribute(look: _Look, tag: int, name: int, markup: bytes, start: int, end: int) -> None:
    """The attributes that styled a page before CSS."""
    is_ink = (tag == _FONT and name == _COLOR) or (tag == _BODY and name == _TEXT)
    if is_ink or (name == _BGCOLOR and tag in _HAS_BACKDROP):
        _paint(look, _INK if is_ink else _PAPER, markup, start, end)
    elif name == _HIDDEN:
        look[_IS_GONE] = True
    elif name == _HREF and tag == _A:
        look[_INK] = _UNKNOWN
    elif name == _SIZE and tag == _FONT:
        look[_IS_TINY] = False


@step
def _apply_element(
    look: _Look, markup: bytes, tokens: Tokens, index: int, selectors: NDArray[np.int64], rules: _Look
) -> None:
    """Apply what styles an element, from the weakest to the strongest."""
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
    for selector in (_ANY_TAG, tag):
        _apply_rule(look, selectors, rules, selector)
    for (start, stop), mark in ((classes, _DOT), (identifier, _HASH)):
        while start < stop:
            end = _find(markup, _SPACE, start, stop)
            for prefix in (mark, (tag * KEY_BASE + mark) & KEY_MASK):
                _apply_rule(look, selectors, rules, _key(markup, start, end, prefix))
            start = end + 1
    _declare(look, markup, style[0], style[1])
    if has_image:
        look[_PAPER] = _UNKNOWN


@step
def _sight(look: _Look) -> int:
    if look[_IS_GONE]:
        return GONE
    ink, paper = look[_INK], look[_PAPER]
    if look[_IS_VEILED] or look[_IS_TINY] or ink == _CLEAR or ink == paper != _UNKNOWN:
        return UNSEEN
    if not (0 <= ink < _NAMED and 0 <= paper < _NAMED):
        return SEEN
    distance = 0
    for shift in (0, 8, 16):
        distance += abs((ink >> shift & 0xFF) - (paper >> shift & 0xFF))
    return UNSEEN if distance <= _SAME_SHADE else SEEN


@kernel
def judge_sight(markup: bytes, tokens: Tokens, css: bytes) -> NDArray[np.uint8]:
    """Each token's sight, given the document's style sheets without their comments."""
    selectors = np.zeros(_RULE_SLOTS, np.int64)
    rules = np.empty((_RULE_SLOTS, _FACTS), np.int64)
    _read_sheet(css, selectors, rules, np.empty(_FACTS, np.int64))

    sights = np.empty(len(tokens), np.uint8)
    looks = np.empty((len(tokens) + 1, _FACTS), np.int64)
    for fact in range(_FACTS):
        looks[0, fact] = _BLACK if fact == _INK else _WHITE if fact == _PAPER else 0
    depth, sight = 0, SEEN
    for index in range(len(tokens)):
        if tokens[index, KIND] == OPEN:
            depth += 1
            for fact in range(_FACTS):
                looks[depth, fact] = looks[depth - 1, fact]
            if sight != GONE:
                _apply_element(looks[depth], markup, tokens, index, selectors, rules)
                sight = _sight(looks[depth])
        sights[index] = sight
        if tokens[index, KIND] == CLOSE and depth:
            depth -= 1
            sight = _sight(looks[depth])
    return sights
