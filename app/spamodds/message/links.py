"""Links: those that HTML names, and bare addresses that a mail client would make clickable."""

import re
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import TypeVar

import numpy as np

from spamodds.compiled import kernel, step
from spamodds.message.limits import MAX_LABEL, MAX_LINKS, MAX_VALUE
from spamodds.message.parts import Link
from spamodds.message.spans import at, find, lower
from spamodds.message.unicode import clean_within, single_spaced

_Item = TypeVar("_Item")
# A third of the cost of calling the class, and a newsletter has dozens of links.
_new_link = partial(tuple.__new__, Link)
_target = itemgetter(0)

_REST = r"""[^\s<>"\]\[{}|^`，。、]"""
# Both patterns start at a rare character and look back from it, which is many times faster than trying
# every position of the text.
_FROM_SLASH = re.compile(
    rf"/(?:/(?i:(?<=(https:)//)|(?<=(http:)//)|(?<=(ftp:)//))(?:[\w\[][\w.:@-]*+(?<=[\da-f])\](?=[:/])|\w)"
    rf"|(?:(?<=\w\.[a-z]{{2}}/)|(?<=\w\.[a-z]{{3}}/)|(?<=\w\.[a-z]{{4}}/))(?=\w)){_REST}*+"
)
_FROM_WWW = re.compile(rf"\.(?<=(?<![\w/.@=-])[wW]{{3}}\.)\w{_REST}*+")
_HOST_BACKWARDS = re.compile(r"[a-zA-Z\d.-]*+(?![\w/@])")
_LONGEST_HOST = 100
_CLOSING_PUNCTUATION = ".,;:!?'*"
_SPACE, _LF, _SLASH, _DOT, _W = b" \n/.w"


def collect_links(named: list[tuple[str, str]], text: str) -> list[Link]:
    """Named links, then the bare ones in the clean text. Past the limit, the middle ones go."""
    bare = _bare_addresses(text)
    if not named:
        return [_new_link((target, "")) for target in _ends(bare)] if bare else []
    pairs = {
        (
            (target if len(target) <= MAX_VALUE and target.isascii() else _tidy(target, MAX_VALUE)).replace(
                " ", ""
            ),
            shown.strip() if len(shown) <= MAX_LABEL and shown.isascii() else _tidy(shown, MAX_LABEL),
        ): None
        for target, shown in (named if len(named) <= MAX_LINKS else _ends(list(dict.fromkeys(named))))
    }
    if bare:
        covered = set(chain.from_iterable(pairs))
        pairs |= {(target, ""): None for target in bare if target not in covered}
    return _ends(list(map(_new_link, filter(_target, pairs))))


def _ends(items: list[_Item]) -> list[_Item]:
    return items if len(items) <= MAX_LINKS else items[: MAX_LINKS // 2] + items[-MAX_LINKS // 2 :]


def _tidy(value: str, limit: int) -> str:
    return single_spaced(clean_within(value, limit))


def _bare_addresses(text: str) -> list[str]:
    if not (words := _likely_words(text.encode())):
        return []
    text = words.decode()
    found: list[tuple[int, int]] = []
    for rest in _FROM_SLASH.finditer(text):
        slash, end = rest.span()
        start = rest.start(rest.lastindex) if rest.lastindex else _host_start(text, slash)
        if start < slash:
            found.append((start, end))
    for rest in _FROM_WWW.finditer(text):
        found.append((rest.start() - len("www"), rest.end()))
    found.sort()
    return list({_without_punctuation(text[start:end][:MAX_VALUE]): None for start, end in found})


def _host_start(text: str, end: int) -> int:
    host = _HOST_BACKWARDS.match(text[max(end - _LONGEST_HOST, 0) : end][::-1])
    return end - len(host[0].rstrip(".-")) if host else end


def _without_punctuation(address: str) -> str:
    address = address.rstrip(_CLOSING_PUNCTUATION)
    if address.endswith(")") and address.count(")") > address.count("("):
        return address[:-1].rstrip(_CLOSING_PUNCTUATION)
    return address


@step
def _is_blank(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _LF)


@kernel
def _likely_words(text: bytes) -> bytes:
    """The words that hold a slash or "ww.", which spares the patterns nearly all of the text."""
    out = np.empty(len(text) + 1, np.uint8)
    size = position = 0
    slash = dot = -1
    while True:
        slash = slash if slash >= position else find(text, _SLASH, position, len(text))
        dot = dot if dot >= position else find(text, _DOT, position, len(text))
        while dot < slash and not (dot > 1 and lower(text[dot - 1]) == lower(text[dot - 2]) == _W):
            dot = find(text, _DOT, dot + 1, len(text))
        position = min(slash, dot)
        if position == len(text):
            return out[:size].tobytes()
        while position and not _is_blank(at(text, position - 1)):
            position -= 1
        while position < len(text) and not _is_blank(at(text, position)):
            out[np.uint64(size)] = at(text, position)
            position += 1
            size += 1
        out[size] = _SPACE
        size += 1
