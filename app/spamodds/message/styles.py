"""The little of CSS that decides whether text can be seen.

When in doubt, text is visible: filler taken for text does less harm than text taken for filler.
"""

import re
from functools import lru_cache
from typing import Any

Look = dict[str, Any]
"""Facts that an element hands down: `gone`, `veiled`, `tiny`, and `color` and `background` (None if unknown)."""

_Color = tuple[int, int, int] | str
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_CLEAR = "transparent"
_NAMED_COLORS: dict[str, _Color] = {"white": _WHITE, "black": _BLACK, "snow": _WHITE, "ghostwhite": _WHITE}
_NO_COLOR = frozenset({"", "inherit", "initial", "unset", "none", "currentcolor"})
_SAME_SHADE = 24
"""Colours whose red, green and blue differ by at most this much in all look alike."""
_UNREADABLE_PIXELS = 2
_OFF_SCREEN_PIXELS = -500
_FAINTEST_OPACITY = 0.05
_PIXELS = {"": 1.0, "px": 1.0, "pt": 4 / 3, "em": 16.0, "rem": 16.0, "%": 0.16}

PAGE: Look = {"gone": False, "veiled": False, "tiny": False, "color": _BLACK, "background": _WHITE}

_COMMENT = re.compile(r"/\*.*?(?:\*/|$)|<!--|-->", re.DOTALL)
_DECLARATION = re.compile(
    r";\s*+(display|visibility|opacity|font(?:-size)?|color|background(?:-color|-image)?|overflow(?:-[xy])?"
    r"|(?:max-)?(?:height|width)|position|left|top|text-indent)\s*+:\s*+([^;!]*)"
)
_LENGTH = re.compile(r"(?<![\w.#-])([-+]?(?:\d{1,9}(?:\.\d{0,9})?|\.\d{1,9}))([a-z%]*)")
_FONT_SIZE = re.compile(r"(?<![\w.])(?:0(?![\d.])|[\d.]{1,9}[a-z%]+)")
_HEX_COLOR = re.compile(r"#?([\da-f]{6})|#([\da-f]{3})")
_RGB_COLOR = re.compile(r"rgba?\( *(\d{1,3})[ ,]+(\d{1,3})[ ,]+(\d{1,3})(?:[ ,/]+([\d.]+))? *\)")
_BLOCK_EDGE = re.compile(r"([^{}]*+)([{}]|$)")
_SIMPLE_SELECTOR = re.compile(r"(?:[a-z\d]*\.|#)?[\w-]+")
_SELECTOR_SUBJECT = re.compile(r"[.#]?[\w-]+")
_DOUBT: Look = {"gone": False, "veiled": False, "tiny": False, "color": None, "background": None}


def hides(look: Look) -> bool:
    if look["gone"] or look["veiled"] or look["tiny"]:
        return True
    color, background = look["color"], look["background"]
    if type(color) is tuple and type(background) is tuple:
        red, green, blue = color
        distance: int = abs(red - background[0]) + abs(green - background[1]) + abs(blue - background[2])
        return distance <= _SAME_SHADE
    return color is not None and color in (_CLEAR, background)


def read_style(style: str) -> Look:
    """What a list of declarations says."""
    return _remembered_style(style) if len(style) <= 1_000 else _read_style(style)


def _read_style(style: str) -> Look:
    if "/*" in style:
        style = _COMMENT.sub("", style)
    values = {name: value.strip() for name, value in _DECLARATION.findall(";" + style.lower())}
    look: Look = {}
    for name, value in values.items():
        if name == "color" and value not in _NO_COLOR:
            look["color"] = _color(value)
        elif name.startswith("background") and value not in _NO_COLOR and _color(value) != _CLEAR:
            # An image covers the colour, whichever is named first.
            look["background"] = _color(value) if look.get("background", True) else None
        elif name == "visibility":
            look["veiled"] = value in ("hidden", "collapse")
        elif name == "font-size":
            look |= _font_size(value)
        elif name == "font" and (size := _FONT_SIZE.search(value)):
            look |= _font_size(size[0])
    if (gone := _is_gone(values)) or "display" in values:
        look["gone"] = gone
    return look


# Mail is made from templates, so the same few styles come again and again.
_remembered_style = lru_cache(maxsize=4096)(_read_style)


def _is_gone(values: dict[str, str]) -> bool:
    if values.get("display") == "none" or _at_most(values, _FAINTEST_OPACITY, "opacity"):
        return True
    clips = "hidden" in (values.get("overflow"), values.get("overflow-x"), values.get("overflow-y"))
    if clips and _at_most(values, _UNREADABLE_PIXELS, "height", "max-height", "width", "max-width"):
        return True
    if "position" in values and _at_most(values, _OFF_SCREEN_PIXELS, "left", "top"):
        return True
    return _at_most(values, _OFF_SCREEN_PIXELS, "text-indent")


def _at_most(values: dict[str, str], pixels: float, *names: str) -> bool:
    return any(name in values and _pixels(values[name]) <= pixels for name in names)


def _pixels(value: str) -> float:
    """Infinite where the value is no length."""
    length = _LENGTH.match(value)
    return float(length[1]) * _PIXELS.get(length[2], 16.0) if length else float("inf")


def _font_size(value: str) -> Look:
    if 0 <= _pixels(value) <= _UNREADABLE_PIXELS:
        return {"tiny": True}
    is_relative = value.endswith(("em", "%")) and not value.endswith("rem")
    return {} if is_relative or value == "inherit" else {"tiny": False}


def _color(value: str) -> _Color | None:
    if digits := _HEX_COLOR.fullmatch(value):
        red, green, blue = bytes.fromhex(digits[1] or "".join(digit * 2 for digit in digits[2]))
        return red, green, blue
    if rgb := _RGB_COLOR.fullmatch(value):
        if rgb[4] and _pixels(rgb[4]) < 1:
            return _CLEAR if _pixels(rgb[4]) <= _FAINTEST_OPACITY else None
        return int(rgb[1]), int(rgb[2]), int(rgb[3])
    return _NAMED_COLORS.get(value, value) if value.isalpha() else None


@lru_cache(maxsize=64)
def read_sheet(css: str) -> dict[str, Look]:
    """A style sheet's rules by selector: `tag`, `.class`, `tag.class` or `#id`.

    A rule with a condition, in its selector or in an at-rule, never hides text. It casts doubt on
    the colours and sizes that it sets.
    """
    rules: dict[str, Look] = {}
    preludes: list[str] = []
    for text, edge in _BLOCK_EDGE.findall(_COMMENT.sub("", css).lower()):
        if edge == "{":
            preludes.append(text.rpartition(";")[2])
        elif preludes:
            selectors, look = preludes.pop(), read_style(text)
            for selector in map(str.strip, selectors.split(",") if look else ()):
                if not preludes and _SIMPLE_SELECTOR.fullmatch(selector):
                    rules[selector] = rules.get(selector, {}) | look
                elif subject := _subject(selector):
                    doubted = {fact: _DOUBT[fact] for fact in look if fact != "gone"}
                    rules[subject] = rules.get(subject, {}) | doubted
    return rules


def _subject(selector: str) -> str:
    """A simple selector that matches at least the elements that this one does."""
    last = selector.replace(">", " ").rpartition(" ")[2]
    subject = _SELECTOR_SUBJECT.match(last, max(last.find("."), 0))
    return subject[0] if subject else ""
