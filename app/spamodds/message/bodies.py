"""The text parts of a mail, read as its recipient is shown them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from spamodds.message.charsets import decode, decode_slices
from spamodds.message.limits import SLICE
from spamodds.message.mime import Part

_META_CHARSET = re.compile(rb"""<meta[^<>]{0,200}?charset\s*=[\s"']*([\w-]{1,40})""", re.IGNORECASE)
_META_WITHIN = 2_048
_CARRIAGE_RETURNS = re.compile(r"\r\r*+\n?")
# RFC 3676: a line that ends in a space goes on, unless it starts a signature. DelSp deletes that space.
_SOFT_BREAK = re.compile(r"\n(?<= \n)(?<!^-- \n)>* ?", re.MULTILINE)
_SOFT_BREAK_AND_SPACE = re.compile(f" {_SOFT_BREAK.pattern}", re.MULTILINE)


def plain_text(part: Part) -> Iterator[str]:
    declared = part.declared
    for text in _decoded(part, part.content(), declared.charset):
        if "\r" in text:
            text = _CARRIAGE_RETURNS.sub("\n", text.rstrip("\r"))  # the next slice may start with the LF
        if declared.is_flowed:
            text = (_SOFT_BREAK_AND_SPACE if declared.deletes_space else _SOFT_BREAK).sub("", text)
        yield text.replace("\0", "")


def html_source(part: Part) -> Iterable[str]:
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
