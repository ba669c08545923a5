"""A raw mail as a flat list of parts. No body is copied or decoded until it is asked for."""

import codecs
import re
from collections.abc import Iterable

from msgspec import Struct

from spamodds.message.boundaries import BLANK_LINE, END, LAST_PART, NEXT_PART, Multipart, OpenMultiparts
from spamodds.message.fields import Fields, read_header
from spamodds.message.limits import MAX_ENCODED_DEPTH, MAX_PARTS, MAX_REREADS
from spamodds.message.parameters import ContentType, first_word, read_content_type
from spamodds.message.transfer import DECODERS, undo_transfer

_BEFORE_HEADERS = re.compile(rb"(?:%b)?\s{0,1000}(?:>?From (?! *:).{0,1000}\n)?" % codecs.BOM_UTF8)
_FORWARDED = ("message/rfc822", "message/global")
_FRAGMENT = "message/partial"


class Part(Struct, gc=False):
    fields: Fields
    declared: ContentType
    type: str
    """What it is read as."""
    encoding: str
    is_mail: bool
    """The top of the mail, or of a forwarded one."""
    raw: bytes
    start: int
    end: int
    """Where the body ends in `raw`. A part that holds other parts has no body of its own."""
    choice: int = 0
    """Shared by the parts that are alternatives to one another; 0 for none."""
    sequence: int = 0
    """Shared by the parts that are shown one after another; 0 for none."""

    def content(self) -> Iterable[bytes]:
        return undo_transfer(self.raw, self.start, self.end, self.encoding)


def split(raw: bytes) -> list[Part]:
    """Every part in reading order. The first is the mail itself."""
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")  # saved by classic Mac OS
    parts: list[Part] = []
    _split_mail(raw, parts, MAX_ENCODED_DEPTH)
    return parts


def _split_mail(raw: bytes, parts: list[Part], depth_left: int) -> None:
    multiparts = OpenMultiparts(raw)
    part = _read_part(raw, 0, multiparts, None)
    while True:
        parts.append(part)
        if len(parts) >= MAX_PARTS or multiparts.reread > MAX_REREADS * len(raw):
            part.type, part.encoding, part.choice, part.end = "text/plain", "", 0, len(raw)
            return
        # Later fragments of a mail start anywhere, often within an attachment.
        holds_mail = part.type in _FORWARDED or (part.declared.is_first_fragment and part.type == _FRAGMENT)
        if holds_mail and part.encoding not in DECODERS:
            part = _read_part(raw, part.start, multiparts, None)
            continue

        own_key = (
            _open_multipart(part, multiparts, len(parts)) if part.type.startswith("multipart/") else None
        )
        found, end, position, key = multiparts.scan(part.start)
        if found != NEXT_PART or key != own_key:
            part.end = end if found == END else _before_line_break(raw, part.start, end)
        if holds_mail and depth_left:
            _split_mail(b"".join(part.content()), parts, depth_left - 1)
        elif holds_mail:
            part.type = "text/plain"

        while found == LAST_PART:
            multiparts.return_to(key)
            multiparts.close()
            found, end, position, key = multiparts.scan(position)
        if found == END:
            return
        part = _read_part(raw, position, multiparts, multiparts.return_to(key))


def _open_multipart(part: Part, multiparts: OpenMultiparts, number: int) -> int | None:
    boundary = part.declared.boundary
    choice = part.choice or (number if part.type == "multipart/alternative" else 0)
    return multiparts.open(boundary, part.type, choice) if boundary else None


def _before_line_break(raw: bytes, start: int, end: int) -> int:
    """The line break before a boundary line belongs to the boundary."""
    return max(start, end - (2 if raw.endswith(b"\r\n", start, end) else 1))


def _read_part(raw: bytes, start: int, multiparts: OpenMultiparts, parent: Multipart | None) -> Part:
    """The part whose header is at `start`. Without a `parent`, it is the top of a mail."""
    skipped = None if parent else _BEFORE_HEADERS.match(raw, start)
    header = skipped.end() if skipped else start
    found, end, after, _ = multiparts.scan(header, True)
    fields, body = read_header(raw, header, end, found == BLANK_LINE)
    if body < 0:
        body = start
    elif body < end:
        multiparts.reread += end - body
    elif found == BLANK_LINE:
        body = after
    declared, encoding = read_content_type(fields.type), first_word(fields.encoding)
    part = Part(fields, declared, declared.media_type or "text/plain", encoding, not parent, raw, body, body)
    if parent:
        part.choice, part.sequence = parent.choice, parent.key if parent.type == "multipart/mixed" else 0
        if parent.type == "multipart/digest" and not declared.media_type:
            part.type = "message/rfc822"
    return part
