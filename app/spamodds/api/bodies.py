"""Request bodies to messages."""

import base64
import binascii
import codecs
import re
from typing import Annotated, Any, TypeVar

import numpy as np
from msgspec import DecodeError, Meta, Struct, ValidationError
from msgspec.json import Decoder
from numpy.typing import NDArray

from spamodds.api.lean import Call
from spamodds.api.statuses import UnsupportedBodyError
from spamodds.compiled import kernel
from spamodds.errors import InputError, TooLargeError
from spamodds.features import Content
from spamodds.message import compose

_Shape = TypeVar("_Shape")


class JsonMessage(Struct, gc=False):
    """Give one of `text`, `email` and `email_base64`."""

    text: Annotated[
        str | None, Meta(description="A text. With `subject` or `sender` it is scored as an e-mail.")
    ] = None
    subject: str | None = None
    sender: str | None = None
    email: Annotated[str | None, Meta(description="The raw source of an e-mail that is ASCII or UTF-8.")] = (
        None
    )
    email_base64: Annotated[str | None, Meta(description="The raw source of any e-mail, in base64.")] = None


class LabelledMessage(JsonMessage):
    label: str | None = None


class Batch(Struct):
    messages: list[str | JsonMessage]


_MESSAGE, _LABELLED, _BATCH = Decoder(JsonMessage), Decoder(LabelledMessage), Decoder(Batch)
_MESSAGE_HINT = 'send {"text": "..."}, {"email": "..."}, or a raw e-mail as message/rfc822'
_BATCH_HINT = 'send {"messages": ["a text", {"email": "..."}]}'
_LOOKS_LIKE_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{|\[\s*["\[\]{])').match
_ENDS_IN_HALF_PAIR = re.compile(rb"(?i)\\ud[89ab]..[^\\]{1,5}$").search

_VALUES_PER_MESSAGE = 50
_QUOTE, _BACKSLASH, _COMMA, _BRACKET, _BRACE = b'"\\,[{'


def read_message(call: Call, max_batch: int) -> Content:
    if _is_json(call):
        return _content(_decode(_MESSAGE, call.body, max_batch, _MESSAGE_HINT))
    return call.body


def read_labelled(call: Call, max_batch: int) -> tuple[Content, str | None]:
    """A message, and the label that its JSON may carry."""
    if _is_json(call):
        message = _decode(_LABELLED, call.body, max_batch, _MESSAGE_HINT)
        return _content(message), message.label
    return call.body, None


def read_batch(call: Call, max_batch: int) -> list[Content]:
    _media_type(call, _BATCH_HINT)
    items: list[Any] = _decode(_BATCH, call.body, max_batch, _BATCH_HINT).messages
    if len(items) > max_batch:
        raise _too_many(max_batch)
    if may_hold_objects(call.body):
        for index, item in enumerate(items):
            try:
                items[index] = item if isinstance(item, str) else _content(item)
            except InputError as error:
                raise InputError(f"messages[{index}]: {error}") from None
    return items


def may_hold_objects(batch: bytes) -> bool:
    """A search for one byte is far quicker than a look at every item."""
    return batch.find(b"{", 1) > 0


def _is_json(call: Call) -> bool:
    media_type = _media_type(call, _MESSAGE_HINT)
    # curl calls whatever it sends a form, so only these two labels are believed.
    if media_type == b"application/json":
        return True
    return media_type != b"message/rfc822" and bool(_LOOKS_LIKE_JSON(call.body))


def _media_type(call: Call, hint: str) -> bytes:
    media_type = call.headers.get(b"content-type", b"").partition(b";")[0].rstrip().lower()
    if not call.body:
        raise InputError(f"the request body is empty; {hint}")
    if media_type == b"multipart/form-data":
        raise UnsupportedBodyError(f"form uploads are not taken; {hint} (with curl: --data-binary @FILE)")
    if call.headers.get(b"content-encoding", b"identity").lower() != b"identity":
        raise UnsupportedBodyError("compressed bodies are not taken; send it without a Content-Encoding")
    return media_type


def _content(message: JsonMessage) -> Content:
    text, email, encoded = message.text, message.email, message.email_base64
    subject, sender = message.subject, message.sender
    if (text is None) + (email is None) + (encoded is None) != 2:
        raise InputError('a message needs exactly one of "text", "email" and "email_base64"')
    if text is not None:
        return compose(text, subject or "", sender or "") if subject or sender else text
    if subject or sender:
        raise InputError('"subject" and "sender" go with "text"; a raw e-mail has its own')
    if email is not None:
        return email.encode()
    try:
        return base64.b64decode((encoded or "").encode().translate(None, b" \t\r\n"), validate=True)
    except binascii.Error as error:
        raise InputError(
            f'"email_base64" is not base64 ({error}); use the standard alphabet, with padding'
        ) from None


def _decode(shape: Decoder[_Shape], body: bytes, max_batch: int, hint: str) -> _Shape:
    # Parsed, a body of millions of tiny values would take thirty times its size in memory.
    most = max(max_batch, 10_000) * _VALUES_PER_MESSAGE
    if len(body) > most and count_values(np.frombuffer(body, np.uint8)) > most:
        raise _too_many(max_batch)
    try:
        return shape.decode(body.removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        raise InputError(f"{place.rstrip('`') or 'the body'}: {cause}; {hint}") from None
    except (DecodeError, UnicodeDecodeError, RecursionError) as error:
        # msgspec takes a body that ends soon after half a surrogate pair for a truncated one.
        cause = "a lone surrogate escape" if _ENDS_IN_HALF_PAIR(body[-12:]) else str(error)
        raise InputError(f"the body is not valid JSON in UTF-8 ({cause}); {hint}") from None


def _too_many(max_batch: int) -> TooLargeError:
    return TooLargeError(
        f"the body holds more than {max_batch:,} messages or values; split it, or raise --max-batch"
    )


@kernel
def count_values(body: NDArray[np.uint8]) -> int:
    """Count the commas and opening brackets outside strings."""
    count, in_string, escaped = 0, False, False
    for byte in body:
        in_string ^= (byte == _QUOTE) & (not escaped)
        escaped = (byte == _BACKSLASH) & (not escaped)
        count += ((byte == _COMMA) | (byte == _BRACKET) | (byte == _BRACE)) & (not in_string)
    return count
