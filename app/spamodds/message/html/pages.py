"""HTML to its visible text, hidden text, links and tag names."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace
from turbohtml import Document, Html, IncrementalParser, parse

from spamodds.message.html.markup import count_tags, tokenize
from spamodds.message.html.rendering import render
from spamodds.message.html.sheets import as_class_rules, complex_hiding_rules, gather_sheets
from spamodds.message.html.sight import judge_sight
from spamodds.message.limits import MAX_HTML, MAX_LINKS, MAX_MATCHING, MAX_TAGS, MAX_TEXT, SLICE
from spamodds.message.padding import shorten
from spamodds.message.unicode import single_spaced

LEGIBLE = re.compile(r"[^\W_]")

_AS_XML = Html(xml=True)
# The parser keeps other threads waiting, for up to 3 µs a tag where they nest deeply.
_TAGS_AT_ONCE = 5_000
_FEED = _TAGS_AT_ONCE * len("<b>")
_MOST_GROWTH = 12
"""Escapes and implied tags make a document longer. Only one built to do so grows more than this."""
_TAG = re.compile(r"<[a-zA-Z/!][^<>]*+>?")
_HREF = re.compile(r"""=(?<=(?i:href)=)["']?([^\s"'<>]+)""")


class Page(Struct, gc=False):
    text: str
    hidden: str
    links: list[tuple[str, str]]
    """Targets and their shown text, as written."""
    tags: list[str]
    alt: str = ""
    """What a page that is all pictures shows until they load."""


class HtmlReader:
    """Reads the HTML parts of one mail, which share its limits."""

    def __init__(self) -> None:
        self._tags_left = MAX_TAGS
        self._length_left = MAX_HTML
        self._matching_left = MAX_MATCHING

    def read(self, slices: Iterable[str]) -> Page:
        slices = iter(slices)
        if self._is_spent():
            return _skim(slices)
        tags_before = self._tags_left
        source = self._take_to_limit(slices)
        page = self._read_document(source, tags_before - self._tags_left)
        if not self._is_spent():
            return page
        rest = _skim(slices)
        return replace(page, text=f"{page.text} {rest.text}", links=page.links + rest.links)

    def _read_document(self, source: str, tags: int) -> Page:
        document = _parse(source, tags)
        css = gather_sheets(document)
        room = _MOST_GROWTH * len(source) + SLICE
        markup = _serialize(document, room)
        if markup and (rules := complex_hiding_rules(css)):
            # At worst, a selector makes each element read all the attributes of its ancestors.
            cost = tags * len(markup)
            rules = rules[: self._matching_left // cost]
            self._matching_left -= cost * len(rules)
            if class_rules := as_class_rules(document, rules):
                css, markup = css + class_rules, _serialize(document, 2 * room)
        if markup is None:
            return Page(" ".join(document.remove("script, style").strings), "", [], [])
        return _read_markup(document, markup, css)

    def _is_spent(self) -> bool:
        return self._tags_left <= 0 or self._length_left <= 0

    def _take_to_limit(self, slices: Iterator[str]) -> str:
        taken: list[str] = []
        for html in slices:
            taken.append(html)
            self._length_left -= len(html)
            self._tags_left -= count_tags(html.encode("latin-1", "replace"))
            if self._is_spent():
                break
        return "".join(taken)


def _parse(source: str, tags: int) -> Document:
    if tags <= _TAGS_AT_ONCE:
        return parse(source, positions=False)  # a third faster than feeding it
    parser = IncrementalParser(positions=False)
    for start in range(0, len(source), _FEED):
        parser.feed(source[start : start + _FEED])
    return parser.close()


def _read_markup(document: Document, markup: bytes, css: str) -> Page:
    tokens = tokenize(markup)
    sights = judge_sight(markup, tokens, css.encode(errors="replace"))
    raw_text, hidden, links, tags = render(markup, tokens, sights)
    text, alt = raw_text.decode(errors="replace"), ""
    if not LEGIBLE.search(text):
        alt = single_spaced(" ".join([image.attr("alt") or "" for image in document.iter_elements("img")]))
    lines = iter(links.decode(errors="replace").split("\n"))
    pairs = list(zip(lines, lines, strict=False))
    return Page(text, hidden.decode(errors="replace"), pairs, tags.decode(errors="replace").split(), alt)


def _serialize(document: Document, room: int) -> bytes | None:
    """None if it does not fit: the parser copies an unclosed <b>, however long, into each later paragraph."""
    chunks = []
    for chunk in document.serialize_iter(_AS_XML):
        room -= len(chunk)
        if room < 0:
            return None
        chunks.append(chunk.encode(errors="replace"))
    return b"".join(chunks)


def _skim(slices: Iterable[str]) -> Page:
    """Past the limits no tree is built, so all text counts as visible."""
    targets: list[str] = []

    def texts() -> Iterator[str]:
        for html in slices:
            targets.extend(_HREF.findall(html))
            del targets[:-MAX_LINKS]
            yield _TAG.sub(" ", html).replace("&nbsp;", " ")

    text = parse(shorten(texts(), MAX_TEXT).replace("<", "&lt;")).text
    return Page(text, "", [(target.replace("&amp;", "&"), "") for target in targets], [])
