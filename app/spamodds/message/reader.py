"""A raw mail, or the pieces of one, to a Message."""

from collections.abc import Iterable, Iterator
from itertools import islice

from spamodds.message.bodies import Body
from spamodds.message.headers import read_headers, read_subject, read_value
from spamodds.message.limits import MAX_ATTACHMENTS, MAX_FACTS, MAX_LABEL, MAX_TEXT, MAX_VALUE
from spamodds.message.links import collect_links
from spamodds.message.mime import Part, split
from spamodds.message.parameters import RawName, read_file_name
from spamodds.message.parts import Message
from spamodds.message.unicode import clean_all, clean_within
from spamodds.message.verdicts import without_tags

# A mail takes far more room while it is read than before or after, and most if it has many parts.
_BYTES_AT_ONCE, _PARTS_AT_ONCE = 1 << 20, 1_000


def parse(raw: bytes) -> Message:
    """Read a raw e-mail. Any bytes give a Message."""
    return _message(Body(split(raw)))


def parse_all(raws: Iterable[bytes]) -> list[Message]:
    """Each stage runs over many mails in turn, which keeps its code in the processor's caches."""
    messages: list[Message] = []
    for mails in _split_in_groups(raws):
        messages += map(_message, list(map(Body, mails)))
        mails.clear()
    return messages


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
        b"--b\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>\n"
        b"--b\nContent-Transfer-Encoding: uuencode\n\n`"
    )
    clean_all(["e\N{COMBINING ACUTE ACCENT}", " " * (MAX_TEXT + 1)])


def _split_in_groups(raws: Iterable[bytes]) -> Iterator[list[list[Part]]]:
    mails, size, parts = [], 0, 0
    for raw in raws:
        mails.append(split(raw))
        size, parts = size + len(raw), parts + len(mails[-1])
        if size > _BYTES_AT_ONCE or parts > _PARTS_AT_ONCE:
            yield mails
            mails, size, parts = [], 0, 0
    yield mails


def _message(body: Body) -> Message:
    parts, label = body.parts, body.header_label
    return Message(
        read_subject(parts[0].fields, label),
        body.text,
        body.hidden,
        collect_links(body.links, body.text),
        _file_names(parts, label),
        read_headers(parts[0].fields, label),
        _structure(parts, body.tags),
    )


def _file_names(parts: list[Part], label: str) -> list[str]:
    names: dict[RawName, None] = {}
    for part in parts:
        if "=" in part.fields.disposition and (name := read_file_name(part.fields.disposition))[0]:
            names[name] = None
        elif part.declared.name[0]:
            names[part.declared.name] = None
    if not names:
        return []
    return [read_value(name, own or label, MAX_LABEL) for name, own in islice(names, MAX_ATTACHMENTS)]


def _structure(parts: list[Part], tags: list[str]) -> str:
    facts: dict[str, None] = {"": None}
    for part in parts:
        facts[part.type] = facts[part.declared.charset] = facts[part.encoding] = None
    del facts[""]
    words = [*facts, *filter(str.isascii, dict.fromkeys(tags))] if tags else list(facts)
    return " ".join(words[:MAX_FACTS])
