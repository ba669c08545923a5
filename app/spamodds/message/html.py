"""HTML to its visible text, hidden text, links and tag names."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from turbohtml import Document, Element, IncrementalParser, Node, Text, parse

from spamodds.message.limits import MAX_ATTRIBUTE_TEXT, MAX_STYLE_SHEET, MAX_TAGS, MAX_TEXT
from spamodds.message.padding import shorten
from spamodds.message.styles import PAGE, Look, hides, read_sheet, read_style

_UNRENDERED = frozenset({"script", "style", "title", "template", "iframe", "noembed", "noframes"})
# Any other tag, an invented one too, leaves a word whole.
_BREAKS_WORDS = frozenset(
    "address article aside blockquote body br button caption center dd details dir div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr img input legend li listing main marquee menu "
    "nav ol option p plaintext pre section select summary table td text textarea th tr ul xmp".split(" ")
)
_LINK_ATTRIBUTES = {"a": "href", "area": "href", "form": "action"}
_BACKDROP = (("bgcolor", "background-color:{}"), ("background", "background-image:url()"))
# Attributes from before CSS, and the declarations that they stand for.
_OLD_STYLES = {
    "a": (("href", "color:linktext"),),
    "font": (("color", "color:{}"), ("size", "font-size:medium")),
    "body": (("text", "color:{}"), *_BACKDROP),
    **dict.fromkeys(("table", "tr", "td", "th"), _BACKDROP),
}
_TAG = re.compile(r"<[^<>]*+>?")


class Page(NamedTuple):
    text: list[str]
    hidden: list[str]
    links: list[tuple[str, str]]
    """Targets and their shown text, as written."""
    tags: dict[str, None]


class HtmlReader:
    """Reads the HTML parts of one mail, which share its limits."""

    def __init__(self) -> None:
        self._tags_left = MAX_TAGS
        self._attribute_text_left = MAX_ATTRIBUTE_TEXT

    def read(self, slices: Iterable[str]) -> Page:
        page = Page([], [], [], {})
        slices = iter(slices)
        if self._tags_left > 0:
            self._walk(self._parse_to_limit(slices), page)
        if self._tags_left <= 0:
            self._walk(_parse_without_tags(slices), page)
        return page

    def _parse_to_limit(self, slices: Iterator[str]) -> Document:
        parser = IncrementalParser(positions=False)
        for html in slices:
            parser.feed(html)
            self._tags_left -= html.count("<")
            if self._tags_left <= 0:
                break
        return parser.close()

    def _walk(self, document: Document, page: Page) -> None:
        css = "".join([style.text for style in document.iter_elements("style")])
        rules = read_sheet(css[:MAX_STYLE_SHEET])
        text: list[str] = []
        hidden: list[str] = []
        look, out = PAGE, text
        target, shown_from = None, 0
        children: Iterator[Node] = iter(document)
        ancestors: list[tuple[Iterator[Node], Look, list[str], str]] = []
        while True:
            for node in children:
                if type(node) is Text:
                    out.append(node.data)
                    continue
                if type(node) is not Element:
                    continue
                tag = node.tag
                page.tags[tag] = None
                if tag in _UNRENDERED:
                    continue
                ancestors.append((children, look, out, tag))
                children = iter(node)
                if self._attribute_text_left > 0 and not look["gone"]:
                    if own := self._own_look(node, tag, rules):
                        look = look | own
                        out = hidden if hides(look) else text
                    if tag in _LINK_ATTRIBUTES and (link := node.attr(_LINK_ATTRIBUTES[tag])):
                        self._attribute_text_left -= len(link)
                        if target:
                            page.links.append((target, ""))
                        target, shown_from = None if look["gone"] else link, len(text)
                if tag in _BREAKS_WORDS:
                    (hidden if look["gone"] else text).append(" ")
                break
            else:
                if not ancestors:
                    break
                was_gone, was_out = look["gone"], out
                children, look, out, tag = ancestors.pop()
                if tag in _BREAKS_WORDS and not was_gone:
                    text.append(" ")
                if was_out is hidden and (out is text or tag in _BREAKS_WORDS):
                    hidden.append(" ")
                if target and tag in _LINK_ATTRIBUTES:
                    page.links.append((target, "".join(text[shown_from:]) if tag == "a" else ""))
                    target = None
        page.text.append("".join(text))
        page.hidden.append("".join(hidden))

    def _own_look(self, element: Element, tag: str, rules: dict[str, Look]) -> Look:
        """What an element's attributes and the style sheet say, the weaker overridden by the stronger."""
        look: Look = {} if element.attr("hidden") is None else {"gone": True}
        spent = 0
        for name, declaration in _OLD_STYLES.get(tag, ()):
            if value := element.attr(name):
                spent += len(value)
                look |= read_style(declaration.format(value))
        if rules:
            if tag in rules:
                look |= rules[tag]
            if classes := element.attr("class"):
                spent += 8 * len(classes)
                for name in classes.lower().split():
                    look |= rules.get(f".{name}") or ()
                    look |= rules.get(f"{tag}.{name}") or ()
            if name_of_one := element.attr("id"):
                spent += len(name_of_one)
                look |= rules.get(f"#{name_of_one.lower()}") or ()
        if style := element.attr("style"):
            spent += len(style)
            look |= read_style(style)
        # The parser copies an unclosed <b> or <font> into each later paragraph, attributes and all.
        self._attribute_text_left -= spent
        return look


def _parse_without_tags(slices: Iterable[str]) -> Document:
    """Past the limit on tags only the text counts. The parser still has its entities to resolve."""
    return parse(shorten((_TAG.sub(" ", html) for html in slices), MAX_TEXT), positions=False)
