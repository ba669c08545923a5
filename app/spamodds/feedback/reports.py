"""One correction: what is kept of its message, and what makes two messages the same."""

import hashlib
import re
import time
from dataclasses import dataclass
from typing import Literal, NamedTuple

import orjson

from spamodds import defaults
from spamodds.errors import InputError
from spamodds.features import Content, Kind, kind_of, read_as
from spamodds.message import Link, Message

SITE = ""
"""The owner of the reports that name no user."""
MAX_USER_LENGTH = 320

Status = Literal["learned", "relabelled", "unchanged", "skipped"]
"""Only learning in bulk skips a message, when it is empty."""
Read = str | Message

is_id = re.compile("[0-9a-f]{32}").fullmatch

# Only the sender writes these. Servers and filters add the others on the way.
_OWN_HEADERS = ("from", "date", "message-id")


@dataclass(slots=True)
class Receipt:
    id: str
    status: Status


class Limits(NamedTuple):
    reports: int = defaults.MAX_REPORTS
    bytes: int = defaults.MAX_STORE_BYTES
    user_reports: int = defaults.MAX_USER_REPORTS


class Report(NamedTuple):
    """A row of the log."""

    seq: int
    id: str
    owner: str
    kind: Kind
    spam: int
    amount: int
    """How much it counts. It is 0 until the report is learned."""
    calibration: str | None
    """Some reports carry their owner's calibration, so that forgetting them brings back the one before."""
    created: int
    content: bytes


def is_user(name: object) -> bool:
    return isinstance(name, str) and 0 < len(name) <= MAX_USER_LENGTH and name.isprintable()


def checked_user(name: str) -> str:
    if not is_user(name):
        raise InputError(f"a user's name is 1 to {MAX_USER_LENGTH} printable characters; give such a name")
    return name


def owner_of(user: str | None) -> str:
    return SITE if user is None else checked_user(user)


def read(content: Content) -> Read:
    return read_as(kind_of(content), [content])[0]


def identify(message: Read, owner: str) -> str:
    """The id of an owner's report on a message. Line endings, and headers added on the way, do not matter."""
    if isinstance(message, str):
        essence = orjson.dumps(message.split())
    else:
        first = dict(reversed(message.headers))
        shown = [message.subject, message.text.replace("\n", "").replace(" ", ""), message.hidden]
        links = [link.target for link in message.links]
        essence = orjson.dumps([shown, links, message.attachments, list(map(first.get, _OWN_HEADERS))])
    return hashlib.sha256(orjson.dumps(owner) + essence).hexdigest()[:32]


def draft(message: Read, label: str, user: str | None) -> Report:
    if label not in ("spam", "ham"):
        raise InputError('the label must be "spam" or "ham"')
    owner, content = owner_of(user), orjson.dumps(message, default=tuple)
    spam, now = int(label == "spam"), int(time.time())
    return Report(0, identify(message, owner), owner, kind_of(message), spam, 0, None, now, content)


def decode(content: bytes) -> Read:
    fields = orjson.loads(content)
    if isinstance(fields, str):
        return fields
    return Message(**{**fields, "links": [Link(*link) for link in fields["links"]]})
