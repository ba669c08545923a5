"""Measures and facts of a whole message, for the Gaussian and categorical variants."""

import math
import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from spamodds.features.family import Family
from spamodds.features.kinds import Kind, as_text
from spamodds.features.listed import level_family
from spamodds.message import Message

_OPENING = 2000
"""The characters that are looked at. Shares settle long before a long mail ends."""

_MEASURE_BITS = 10
_TOP = 1000
_STEPS_PER_DOUBLING = 64

_DIGITS = re.compile(r"\d+")
_SYMBOL = re.compile(r"[^\w\s]")
_MONEY = re.compile(r"[$£€¥₹₽₺₩₱]")
_LINK = re.compile(r"(?:https?://|www\.)\S+", re.IGNORECASE)
_SCRIPTS = ["LATIN", "CYRILLIC", "GREEK", "ARABIC", "HEBREW", "DEVANAGARI", "BENGALI", "TAMIL", "THAI"]
_SCRIPTS += ["HANGUL", "CJK", "HIRAGANA", "KATAKANA", "OTHER", "NONE"]
_SCRIPT_LETTERS = 64

Quantity = Callable[[Any], int]


def _opening(message: Any) -> str:
    return as_text(message)[:_OPENING]


def _length(message: Any) -> int:
    return len(as_text(message))


def _digits(message: Any) -> int:
    return sum(map(str.isdecimal, _opening(message)))


def _capitals(message: Any) -> int:
    return sum(map(str.isupper, _opening(message)))


def _spaces(message: Any) -> int:
    return sum(map(str.isspace, _opening(message)))


def _matches(pattern: re.Pattern[str]) -> Quantity:
    return lambda message: len(pattern.findall(_opening(message)))


def _longest_number(message: Any) -> int:
    return max(map(len, _DIGITS.findall(_opening(message))), default=0)


def _links(message: Any) -> int:
    return len(message.links if isinstance(message, Message) else _LINK.findall(message))


def _script(message: Any) -> int:
    letters = [character for character in _opening(message)[: 4 * _SCRIPT_LETTERS] if character.isalpha()]
    names = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in letters[:_SCRIPT_LETTERS])
    name = names.most_common(1)[0][0] if names else "NONE"
    return _SCRIPTS.index(name if name in _SCRIPTS else "OTHER")


def _amount(kind: Kind, name: str, quantity: Quantity) -> Family:
    """On a logarithmic scale, where amounts are nearer to normal."""
    return level_family(
        kind,
        _MEASURE_BITS,
        lambda message: round(_STEPS_PER_DOUBLING * math.log2(1 + quantity(message))),
        lambda level: f"{name}: about {2 ** (level / _STEPS_PER_DOUBLING) - 1:,.0f}",
    )


def _share(kind: Kind, name: str, quantity: Quantity) -> Family:
    """On a square-root scale, for the same reason."""
    return level_family(
        kind,
        _MEASURE_BITS,
        lambda message: round(_TOP * math.sqrt(quantity(message) / len(_opening(message)))),
        lambda level: f"{name}: {(level / _TOP) ** 2:.0%} of the text",
    )


def _bands(kind: Kind, name: str, quantity: Quantity, starts: Sequence[int]) -> Family:
    """Each of `starts` begins a band. There are 2, 4 or 8, so that every column is a band."""

    def say(level: int) -> str:
        if level == len(starts) - 1:
            return f"{name}: {starts[level]} or more"
        first, last = starts[level], starts[level + 1] - 1
        return f"{name}: {first}" if first == last else f"{name}: {first} to {last}"

    bits = (len(starts) - 1).bit_length()
    return level_family(kind, bits, lambda message: bisect_right(starts, quantity(message)) - 1, say)


def _measures(kind: Kind) -> dict[str, Family]:
    return {
        f"{kind}-length": _amount(kind, "characters", _length),
        f"{kind}-longest-number": _amount(kind, "digits in the longest number", _longest_number),
        f"{kind}-digit-share": _share(kind, "digits", _digits),
        f"{kind}-capital-share": _share(kind, "capitals", _capitals),
        f"{kind}-symbol-share": _share(kind, "symbols", _matches(_SYMBOL)),
        f"{kind}-space-share": _share(kind, "spaces", _spaces),
    }


def _facts(kind: Kind) -> dict[str, Family]:
    lengths = (0, 25, 50, 75, 100, 130, 165, 320) if kind == "text" else (0, *(125 << n for n in range(7)))
    return {
        f"{kind}-script": level_family(kind, 4, _script, lambda level: f"script: {_SCRIPTS[level]}"),
        f"{kind}-length-band": _bands(kind, "characters", _length, lengths),
        f"{kind}-link-count": _bands(kind, "links", _links, (0, 1, 2, 5)),
        f"{kind}-number-band": _bands(
            kind, "digits in the longest number", _longest_number, (0, 1, 2, 3, 4, 5, 7, 10)
        ),
        f"{kind}-capital-band": _bands(kind, "capitals", _capitals, (0, 1, 3, 6, 12, 25, 50, 150)),
        f"{kind}-money-signs": _bands(kind, "money signs", _matches(_MONEY), (0, 1, 2, 4)),
        f"{kind}-exclamations": _bands(kind, "exclamation marks", _matches(re.compile("!")), (0, 1, 2, 4)),
    }


MEASURES: dict[Kind, dict[str, Family]] = {"text": _measures("text"), "email": _measures("email")}
FACTS: dict[Kind, dict[str, Family]] = {"text": _facts("text"), "email": _facts("email")}
FACTS["email"] |= {
    "email-attachment-count": _bands("email", "attachments", lambda mail: len(mail.attachments), (0, 1)),
    "email-html-parts": _bands("email", "HTML parts", lambda mail: mail.structure.count("text/html"), (0, 1)),
}

LEVEL_FAMILIES = {**MEASURES["text"], **MEASURES["email"], **FACTS["text"], **FACTS["email"]}
