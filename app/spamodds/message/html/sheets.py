"""A document's style sheets, as one sheet that the kernels can follow."""

import re
from contextlib import suppress

from turbohtml import Document, SelectorSyntaxError

from spamodds.message.limits import MAX_SELECTORS

_COMMENT = re.compile(r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?")
_EVERY_SCREEN = ("", "all", "screen", "only screen")
_CONDITIONAL = re.compile(r"@(?!media (?:all|screen) ?\{)[^{};]*+(?:\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}?)?")
_HIDES = re.compile(
    r":(?:(?<=display:) ?none|(?<=visibility:) ?hidden"
    r"|(?:(?<=font-size:)|(?<=opacity:)|(?<=max-height:)) ?[01](?![.\d]))"
)
_SIMPLE = re.compile(r"[\w*-]*+(?:[.#][\w-]++)?")
# Matching takes longer with each step, and pseudo-classes depend on the reader.
_AFFORDABLE = re.compile(r"[^\s>+~:]{1,40}+(?:[\s>+]{1,3}+[^\s>+~:]{1,40}+){0,3}")


def gather_sheets(document: Document) -> str:
    sheets = []
    for style in document.iter_elements("style"):
        sheet = _COMMENT.sub("", style.text.lstrip().removeprefix("<!--"))
        is_sure = (style.attr("media") or "").lower() in _EVERY_SCREEN
        sheets.append(sheet if is_sure else f"@media other {{{sheet}}}")
    return "".join(sheets)


def complex_hiding_rules(css: str) -> list[tuple[str, str]]:
    """The selectors that may hide text and are beyond the kernels, each with its declarations."""
    if not _HIDES.search(css):
        return []
    rules = [block.split("{")[-2:] for block in _CONDITIONAL.sub("", css).split("}") if "{" in block]
    return [
        (selector, body)
        for selectors, body in rules
        if _HIDES.search(body)
        for selector in map(str.strip, selectors.split(","))
        if not _SIMPLE.fullmatch(selector) and _AFFORDABLE.fullmatch(selector)
    ][:MAX_SELECTORS]


def as_class_rules(document: Document, rules: list[tuple[str, str]]) -> str:
    """Give each rule's elements a class of their own. Returns the rules for the classes that were used."""
    css = ""
    for number, (selector, body) in enumerate(rules):
        with suppress(SelectorSyntaxError):
            elements = document.select(selector)
            for element in elements:
                element.add_class(f"--{number}")
            css += f".--{number}{{{body}}}" if elements else ""
    return css
