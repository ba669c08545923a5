"""The two kinds of model, and how each reads the other's messages."""

from collections.abc import Sequence
from typing import Literal, cast

from spamodds.errors import InputError
from spamodds.message import Message, clean_all, compose, parse, parse_all

Kind = Literal["text", "email"]

Raw = bytes | bytearray | memoryview
Content = str | Raw | Message
"""A text, a raw e-mail, or an e-mail that has been read."""
_MAILS = Raw | Message


def kind_of(content: Content) -> Kind:
    if isinstance(content, str):
        return "text"
    if isinstance(content, _MAILS):
        return "email"
    raise InputError(f"a message is a str (a text) or bytes (a raw e-mail), not {type(content).__name__}")


def only_texts(contents: Sequence[Content]) -> bool:
    # Nothing starts past the end, so this only checks each item's type, several times faster than a loop.
    try:
        "".startswith(tuple(cast(Sequence[str], contents)), 1)
    except TypeError:
        return False
    return True


def as_message(content: Content) -> Message:
    if isinstance(content, Raw):
        return parse(bytes(content))
    return compose(content) if isinstance(content, str) else content


def as_text(content: Content) -> str:
    if isinstance(content, str):
        return content
    message = as_message(content)
    return f"{message.subject}\n{message.text}".strip()


def read_as(kind: Kind, contents: Sequence[Content]) -> Sequence[str] | Sequence[Message]:
    """A text model reads a mail's subject and text, and an e-mail model reads a text as a body."""
    if kind == "email":
        if len(contents) > 1 and set(map(type, contents)) == {bytes}:
            return parse_all(cast(Sequence[bytes], contents))
        return list(map(as_message, contents))
    return clean_all(cast(Sequence[str], contents) if only_texts(contents) else list(map(as_text, contents)))
