"""A raw mail, or the pieces of one, to a Message."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import compress, islice

from spamodds.message.bodies import html_source, plain_text
from spamodds.message.fields import Fields
from spamodds.message.headers import parameter, read_parameters, read_value
from spamodds.message.html import LEGIBLE, HtmlReader
from spamodds.message.limits import MAX_ATTACHMENTS, MAX_FACTS, MAX_LABEL, MAX_TEXT, MAX_VALUE
from spamodds.message.links import collect_links
from spamodds.message.mime import Part, split, token
from spamodds.message.padding import shorten
from spamodds.message.parts import Message
from spamodds.message.unicode import clean_all, clean_within, single_spaced
from spamodds.message.verdicts import is_added_header, without_tags

# Text for programs, or for readers other than a mail client.
_NOT_SHOWN = frozenset(
    f"text/{name}"
    for name in ("calendar", "vcard", "x-vcard", "rfc822-headers", "x-amp-html", "watch-html", "css")
)


def parse(raw: bytes) -> Message:
    """Read a raw e-mail. Any bytes give a Message."""
    parts = split(raw)
    mail = parts[0]
    # Raw bytes in headers have no label of their own; mailers use the body's charset.
    label = mail.declared.charset or _first_charset(parts)
    body = _Body(parts, label)
    text = clean_within(shorten(body.visible_text(), MAX_TEXT), MAX_TEXT).strip()
    return Message(
        subject=_subject(mail.fields, label),
        text=text,
        hidden=_one_line(" ".join(body.hidden)) if body.hidden else "",
        links=collect_links(body.links, text),
        attachments=_file_names(parts, label),
        headers=_headers(mail.fields, label),
        structure=_structure(parts, body.tags),
    )


def compose(text: str, subject: str = "", sender: str = "") -> Message:
    """The Message of a plain-text mail with this body, subject and sender."""
    text = clean_within(text, MAX_TEXT)
    return Message(
        subject=without_tags(clean_within(subject, MAX_VALUE)),
        text=text,
        links=collect_links([], text),
        headers=[("from", clean_within(sender, MAX_VALUE))] if sender else [],
    )


def warm_up() -> None:
    """Compile or load every kernel of the reader, so that no message has to wait for it."""
    parse(
        b"Subject: =?utf-8?b?YdCw?=\nContent-Type: multipart/mixed; boundary=b\n\n"
        b"--b\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>"
    )
    clean_all(["\N{NO-BREAK SPACE}", " " * (MAX_TEXT + 1)])


class _Body:
    """What the text parts hold. The HTML is read first, as it decides which plain parts are shown."""

    def __init__(self, parts: list[Part], label: str) -> None:
        self._parts = parts
        self._label = label
        self._html_text: dict[int, str] = {}
        self._settled_choices: set[int] = set()
        self._shown_sequences: set[int] = set()
        self.hidden: list[str] = []
        self.links: list[tuple[str, str]] = []
        self.tags: dict[str, None] = {}
        reader = HtmlReader()
        for number, part in enumerate(parts):
            if part.type == "text/html" and _is_shown(part):
                page = reader.read(html_source(part))
                text = self._html_text[number] = _one_line(page.text)
                if part.choice and LEGIBLE.search(text):
                    self._settled_choices.add(part.choice)
                    self._shown_sequences.add(part.sequence)
                if page.alt:
                    self._html_text[number] = _one_line(f"{text} {page.alt}")
                self.hidden.append(page.hidden)
                self.links += page.links
                self.tags |= dict.fromkeys(page.tags)

    def visible_text(self) -> Iterator[str]:
        forwarded = 0
        for number, part in enumerate(self._parts):
            if number and part.is_mail and (forwarded := forwarded + 1) <= MAX_ATTACHMENTS:
                yield _subject(part.fields, self._label) + "\n"
            if number in self._html_text:
                yield self._html_text[number] + "\n"
            elif _is_shown(part) and not self._is_passed_over(part):
                yield from plain_text(part)
                yield "\n"

    def _is_passed_over(self, part: Part) -> bool:
        """Apple Mail writes one alternative as a sequence of HTML, pictures and plain text."""
        is_beside_html = part.sequence and part.sequence in self._shown_sequences
        return part.choice in self._settled_choices and not is_beside_html


def _is_shown(part: Part) -> bool:
    """A multipart has a body when its boundary never came, and clients show that as text."""
    if part.end == part.start or part.type in _NOT_SHOWN or not part.type.startswith(("text/", "multipart/")):
        return False
    return part.is_mail or token(part.fields.disposition) != "attachment"


def _one_line(text: str) -> str:
    """Rendered text is single-spaced, until cleaning turns wide blanks into spaces."""
    cleaned = clean_within(text, MAX_TEXT)
    return (cleaned if cleaned is text else single_spaced(cleaned)).strip()


def _first_charset(parts: list[Part]) -> str:
    for part in parts:
        if part.declared.charset:
            return part.declared.charset
    return ""


def _subject(fields: Fields, label: str) -> str:
    if fields.subject < 0:
        return ""
    value = fields.lines[2 * fields.subject + 1]
    return without_tags(read_value(value, label) if fields.encoded[fields.subject] else single_spaced(value))


def _headers(fields: Fields, label: str) -> list[tuple[str, str]]:
    names, values = fields.lines[::2], fields.lines[1::2]
    number = -1
    while (number := fields.encoded.find(1, number + 1)) >= 0:
        if _is_kept(names[number]):
            values[number] = read_value(values[number], label)
    return list(compress(zip(names, values), map(_is_kept, names)))  # noqa: B905


@lru_cache(maxsize=4096)
def _is_kept(name: str) -> bool:
    return name != "subject" and not is_added_header(name)


def _file_names(parts: list[Part], label: str) -> list[str]:
    names: dict[tuple[str, str], None] = {}
    for part in parts:
        name = part.declared.name
        if "=" in part.fields.disposition:
            given = parameter(read_parameters(part.fields.disposition), "filename")
            name = given if given[0] else name
        if name[0]:
            names[name] = None
    if not names:
        return []
    return [read_value(name, own or label, MAX_LABEL) for name, own in islice(names, MAX_ATTACHMENTS)]


def _structure(parts: list[Part], tags: dict[str, None]) -> str:
    facts: dict[str, None] = {}
    for part in parts:
        facts[part.type] = facts[part.declared.charset] = facts[part.encoding] = None
    facts.pop("", None)
    return " ".join([*facts, *filter(str.isascii, tags)][:MAX_FACTS])
