"""The text parts of a mail, read as its recipient is shown them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from spamodds.message.charsets import decode, decode_slices
from spamodds.message.headers import read_subject
from spamodds.message.limits import MAX_ATTACHMENTS, MAX_TEXT, SLICE
from spamodds.message.mime import Part
from spamodds.message.padding import shorten
from spamodds.message.parameters import first_word
from spamodds.message.unicode import clean_line, clean_within

# Text for programs, or for readers other than a mail client.
_NOT_SHOWN = frozenset(
    f"text/{name}"
    for name in ("calendar", "vcard", "x-vcard", "rfc822-headers", "x-amp-html", "watch-html", "css")
)
_META_CHARSET = re.compile(rb"""<meta[^<>]{0,200}?charset\s*=[\s"']*([\w-]{1,40})""", re.IGNORECASE)
_META_WITHIN = 2_048
_CARRIAGE_RETURNS = re.compile(r"\r\r*+\n?")
# RFC 3676: a line that ends in a space goes on, unless it starts a signature. DelSp deletes that space.
_SOFT_BREAK = re.compile(r"\n(?<= \n)(?<!^-- \n)>* ?", re.MULTILINE)
_SOFT_BREAK_AND_SPACE = re.compile(f" {_SOFT_BREAK.pattern}", re.MULTILINE)


class Body:
    """What the text parts hold. The HTML is read first, as it decides which plain parts are shown."""

    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts
        self.header_label = ""
        """Raw bytes in headers have no charset label of their own; mailers use the body's."""
        self._html_text: dict[int, str] = {}
        self._settled_choices: set[int] = set()
        self._shown_sequences: set[int] = set()
        self.hidden = ""
        self.links: list[tuple[str, str]] = []
        self.tags: list[str] = []
        has_html = False
        for part in parts:
            self.header_label = self.header_label or part.declared.charset
            has_html |= part.type == "text/html"
        if has_html:
            self._read_html()
        self.text = clean_within(shorten(self._visible_text(), MAX_TEXT), MAX_TEXT).strip()

    def _read_html(self) -> None:
        import spamodds.message.html as html  # slow to import, and texts do without it

        reader, hidden = html.HtmlReader(), []
        for number, part in enumerate(self.parts):
            if part.type == "text/html" and _is_shown(part):
                page = reader.read(_html_source(part))
                text = self._html_text[number] = clean_line(page.text, MAX_TEXT)
                if part.choice and html.LEGIBLE.search(text):
                    self._settled_choices.add(part.choice)
                    self._shown_sequences.add(part.sequence)
                if page.alt:
                    self._html_text[number] = clean_line(f"{text} {page.alt}", MAX_TEXT)
                hidden.append(page.hidden)
                self.links += page.links
                self.tags += page.tags
        self.hidden = clean_line(" ".join(hidden), MAX_TEXT)

    def _visible_text(self) -> Iterator[str]:
        forwarded = 0
        for number, part in enumerate(self.parts):
            if number and part.is_mail and (forwarded := forwarded + 1) <= MAX_ATTACHMENTS:
                yield read_subject(part.fields, self.header_label) + "\n"
            if number in self._html_text:
                yield self._html_text[number] + "\n"
            elif _is_shown(part) and not (part.choice and self._is_passed_over(part)):
                for text in _decoded(part, part.content(), part.declared.charset):
                    yield _as_shown(text, part)
                yield "\n"

    def _is_passed_over(self, part: Part) -> bool:
        """Apple Mail writes one alternative as a sequence of HTML, pictures and plain text."""
        is_beside_html = part.sequence and part.sequence in self._shown_sequences
        return part.choice in self._settled_choices and not is_beside_html


def _is_shown(part: Part) -> bool:
    """A multipart has a body when its boundary never came, and clients show that as text."""
    if part.end == part.start or part.type in _NOT_SHOWN or not part.type.startswith(("text/", "multipart/")):
        return False
    return part.is_mail or first_word(part.fields.disposition) != "attachment"


def _as_shown(text: str, part: Part) -> str:
    """A slice of a plain text."""
    if "\r" in text:
        text = _CARRIAGE_RETURNS.sub("\n", text.rstrip("\r"))  # the next slice may start with the LF
    if part.declared.is_flowed:
        text = (_SOFT_BREAK_AND_SPACE if part.declared.deletes_space else _SOFT_BREAK).sub("", text)
    return text.replace("\0", "") if "\0" in text else text  # finding is ten times as fast as replacing


def _html_source(part: Part) -> Iterable[str]:
    content, label = part.content(), part.declared.charset
    if not label:
        content = filter(None, content)
        head = next(content, b"")
        content = chain([head], content)
        if meta := _META_CHARSET.search(head, 0, _META_WITHIN):
            # A page that is legible as ASCII is not in UTF-16, whatever it says.
            label = meta[1].decode().lower().replace("utf-16", "utf-8").replace("unicode", "utf-8")
    return _decoded(part, content, label)


def _decoded(part: Part, content: Iterable[bytes], label: str) -> Iterable[str]:
    if part.end - part.start <= SLICE:
        return [decode(b"".join(content), label)]
    return decode_slices(content, label)
