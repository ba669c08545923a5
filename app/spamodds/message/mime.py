"""A raw mail as a flat list of parts. No body is copied or decoded until it is asked for."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from spamodds.message.boundaries import BLANK_LINE, END, LAST_PART, NEXT_PART, OpenMultiparts
from spamodds.message.fields import Fields, read_header
from spamodds.message.headers import parameter, read_parameters
from spamodds.message.limits import MAX_ENCODED_DEPTH, MAX_PARTS, SLICE
from spamodds.message.transfer import undo_transfer

_BEFORE_HEADERS = re.compile(rb"(?:%b)?\s{0,1000}(?:>?From (?! *:).{0,1000}\n)?" % codecs.BOM_UTF8)
_MEDIA_TYPE = re.compile(r'[ \t"]*([\w.+-]{1,40}) ?/ ?([\w.+-]{1,80})', re.ASCII)
_TOKEN = re.compile(r"[\w.:-]{1,40}", re.ASCII)
_COMMENT = re.compile(r"\([^()]*+\)")
_FORWARDED = ("message/rfc822", "message/global")


@dataclass(slots=True)
class Part:
    fields: Fields
    disposition: str
    type: str
    parameters: dict[str, str]
    charset: str
    encoding: str
    is_mail: bool
    """The top of the mail, or of a forwarded one."""
    choice: int
    """Shared by the parts that are alternatives to one another; 0 for none."""
    sequence: int
    """Shared by the parts that are shown one after another; 0 for none."""
    raw: bytes
    start: int
    end: int
    """Where the body ends in `raw`. A part that holds other parts has no body of its own."""

    def content(self) -> Iterable[bytes]:
        if self.end - self.start <= SLICE:
            return undo_transfer([self.raw[self.start : self.end]], self.encoding)
        slices = (self.raw[at : min(at + SLICE, self.end)] for at in range(self.start, self.end, SLICE))
        return undo_transfer(slices, self.encoding)


def split(raw: bytes) -> list[Part]:
    """Every part in reading order. The first is the mail itself."""
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")  # saved by classic Mac OS
    parts: list[Part] = []
    _split_mail(raw, parts, MAX_ENCODED_DEPTH)
    return parts


def _split_mail(raw: bytes, parts: list[Part], depth_left: int) -> None:
    multiparts = OpenMultiparts(raw)
    part = _read_mail_header(raw, 0, multiparts)
    while True:
        parts.append(part)
        if len(parts) >= MAX_PARTS:
            part.type, part.encoding, part.choice, part.end = "text/plain", "", 0, len(raw)
            return
        is_encoded = part.encoding in ("base64", "quoted-printable")
        if part.type in _FORWARDED and not is_encoded:
            part = _read_mail_header(raw, part.start, multiparts)
            continue

        own_key = (
            _open_multipart(part, multiparts, len(parts)) if part.type.startswith("multipart/") else None
        )
        found, end, position, key = multiparts.scan(part.start)
        if found != NEXT_PART or key != own_key:
            part.end = end if found == END else _before_line_break(raw, part.start, end)
        if part.type in _FORWARDED and depth_left:
            _split_mail(b"".join(part.content()), parts, depth_left - 1)
        elif part.type in _FORWARDED:
            part.type = "text/plain"

        while found == LAST_PART:
            multiparts.return_to(key)
            multiparts.close()
            found, end, position, key = multiparts.scan(position)
        if found == END:
            return
        parent = multiparts.return_to(key)
        default_type = "message/rfc822" if parent.type == "multipart/digest" else "text/plain"
        fields, body = _read_header(raw, position, position, multiparts)
        part = _part(raw, fields, body, default_type, is_mail=False)
        part.choice, part.sequence = parent.choice, key if parent.type == "multipart/mixed" else 0


def _open_multipart(part: Part, multiparts: OpenMultiparts, number: int) -> int | None:
    boundary = parameter(part.parameters, "boundary")[0].encode("latin-1").rstrip()
    choice = part.choice or (number if part.type == "multipart/alternative" else 0)
    return multiparts.open(boundary, part.type, choice) if boundary else None


def _before_line_break(raw: bytes, start: int, end: int) -> int:
    """The line break before a boundary line belongs to the boundary."""
    return max(start, end - (2 if raw.endswith(b"\r\n", start, end) else 1))


def _read_mail_header(raw: bytes, start: int, multiparts: OpenMultiparts) -> Part:
    skipped = _BEFORE_HEADERS.match(raw, start)
    fields, body = _read_header(raw, skipped.end() if skipped else start, start, multiparts)
    return _part(raw, fields, body, "text/plain", is_mail=True)


def _read_header(raw: bytes, start: int, text_start: int, multiparts: OpenMultiparts) -> tuple[Fields, int]:
    """The fields at `start`, and where the body begins: at `text_start`, if there is no header."""
    found, end, after, _ = multiparts.scan(start, in_header=True)
    header = read_header(raw, start, end, is_closed=found == BLANK_LINE)
    if header is None:
        return Fields([], [], []), text_start
    fields, fields_end = header
    return fields, after if fields_end == end and found == BLANK_LINE else fields_end


def _part(raw: bytes, fields: Fields, body: int, default_type: str, *, is_mail: bool) -> Part:
    media_type, parameters, charset = _content_type(fields.first("content-type"))
    encoding = token(fields.first("content-transfer-encoding"))
    return Part(
        fields,
        fields.first("content-disposition"),
        media_type or default_type,
        parameters,
        charset,
        encoding,
        is_mail,
        0,
        0,
        raw,
        body,
        body,
    )


@lru_cache(maxsize=128)
def _content_type(value: str) -> tuple[str, dict[str, str], str]:
    media_type = _MEDIA_TYPE.match(_COMMENT.sub("", value.lower()))
    parameters = read_parameters(value)
    charset = token(parameter(parameters, "charset")[0])
    return "/".join(media_type.groups()) if media_type else "", parameters, charset


@lru_cache(maxsize=128)
def token(value: str) -> str:
    """A raw value's first word, in lower case."""
    word = _TOKEN.search(_COMMENT.sub(" ", value))
    return word[0].lower() if word else ""
