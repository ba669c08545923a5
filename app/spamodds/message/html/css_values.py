"""CSS words, lengths and colours, read from a span of bytes."""

import numpy as np

from spamodds.compiled import step
from spamodds.message.html.markup import KEY_BASE, KEY_MASK, keys
from spamodds.message.spans import at, find, hex_digit, lower

# A colour is 0xRRGGBB, NAMED plus the key of a rare name, or one of these.
UNSET, UNKNOWN, CLEAR = -1, -2, -3
BLACK, WHITE, NAMED = 0, 0xFFFFFF, 1 << 24
FAINTEST_OPACITY = 0.05
EM, PERCENT = keys("em %")

_PIXEL_UNITS = (0, *keys("px pt"))
_PIXELS_IN_EM = 16
_SPACE, _COMMA, _SLASH, _DOT, _HASH, _MINUS, _OPEN_PAREN, _PERCENT_SIGN = b" ,/.#-(%"
_ZERO, _NINE = b"09"
_RGB, _HSL = keys("rgb rgba"), keys("hsl hsla")
_NO_COLOR = (0, *keys("none inherit initial unset currentcolor"))
_NAMES = keys("transparent black white snow ghostwhite ivory azure red blue yellow")
_COLORS = (CLEAR, BLACK, WHITE, 0xFFFAFA, 0xF8F8FF, 0xFFFFF0, 0xF0FFFF, 0xFF0000, 0x0000FF, 0xFFFF00)


@step
def key_at(data: bytes, start: int, end: int, number: int = 0) -> int:
    """As `markup.key`, blind to case and blanks. `number` is the key of what comes before."""
    for index in range(start, end):
        byte = at(data, index)
        if byte > _SPACE:
            number = number * KEY_BASE + lower(byte)
    return number & KEY_MASK


@step
def trim(data: bytes, start: int, end: int) -> tuple[int, int]:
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
def read_length(data: bytes, start: int, end: int) -> tuple[float, int]:
    """A length in pixels, roughly, and the key of its unit."""
    value, position = _number(data, start, end)
    unit = key_at(data, position, end)
    if unit in _PIXEL_UNITS:
        return value, unit
    return value * _PIXELS_IN_EM / (100 if unit == PERCENT else 1), unit


@step
def _with_opacity(color: int, opacity: float) -> int:
    return CLEAR if opacity <= FAINTEST_OPACITY else UNKNOWN if opacity < 1 else color


@step
def _hex_color(data: bytes, start: int, end: int) -> int:
    if end - start not in (3, 4, 6, 8):
        return UNKNOWN
    color = 0
    for index in range(start, end):
        digit = hex_digit(at(data, index))
        if digit < 0:
            return UNKNOWN
        color = color * 16 + digit if end - start >= 6 else color * 256 + digit * 17
    return color if end - start in (3, 6) else _with_opacity(color >> 8, (color & 0xFF) / 255)


@step
def _channel(data: bytes, start: int, end: int, full: int) -> tuple[float, int]:
    """The next argument of a colour function, and where it ends. 100% is `full`."""
    while start < end and data[start] in (_SPACE, _COMMA, _SLASH):
        start += 1
    value, start = _number(data, start, end)
    return (value * full / 100, start + 1) if start < end and data[start] == _PERCENT_SIGN else (value, start)


@step
def _function_color(data: bytes, start: int, end: int, is_hsl: bool) -> int:
    color = 0
    for _ in range(3):
        value, start = _channel(data, start, end, 255)
        if not 0 <= value <= (360 if is_hsl else 255):
            return UNKNOWN
        color = color * 256 + int(value)
    if is_hsl:  # only at the ends of its scale does the lightness settle the colour
        color = WHITE if value > 250 else BLACK if value < 5 else UNKNOWN
    return _with_opacity(color, _channel(data, start, end, 1)[0])


@step
def read_color(data: bytes, start: int, end: int) -> int:
    start, end = trim(data, start, end)
    color = _hex_color(data, start + (start < end and data[start] == _HASH), end)
    if color != UNKNOWN:
        return color
    paren = find(data, _OPEN_PAREN, start, end)
    name = key_at(data, start, paren)
    if name in _RGB or name in _HSL:
        return _function_color(data, paren + 1, end, name in _HSL)
    if paren < end or find(data, _SPACE, start, end) < end:
        return UNKNOWN
    for index in range(len(_NAMES)):
        if name == _NAMES[index]:
            return _COLORS[index]
    return UNSET if name in _NO_COLOR else NAMED + name
