"""The feature families of e-mail."""

from operator import attrgetter

from spamodds.features.alphabets import PROSE, TERMS
from spamodds.features.family import Family
from spamodds.features.kernel import PAIRS, TOKENS, TRIGRAMS
from spamodds.features.signs import read_link_hosts, read_signs
from spamodds.message import Message

_OPENING = 1000
_LINK_START = 100
"""What comes later in a link is nearly always a token made for one recipient."""


def _opening(message: Message) -> str:
    return message.text[:_OPENING]


def _content(message: Message) -> str:
    return "\n".join([message.subject, *message.attachments, message.text])


def _sender(message: Message) -> str:
    for name, value in message.headers:
        if name == "from":
            return value
    return ""


def _headers(message: Message) -> str:
    """Dates are left out: they tell when the training mail was gathered, and nothing of the mail to come."""
    return "\n".join(
        [
            f"{name}: {value.rpartition(';')[0] or value}" if name == "received" else f"{name}: {value}"
            for name, value in message.headers
            if "date" not in name or not name.endswith("date")  # the first test is the quicker
        ]
    )


def _links(message: Message) -> str:
    return "\n".join([link.target[:_LINK_START] for link in message.links])


def _attachments(message: Message) -> str:
    return "\n".join(message.attachments)


def _structure(message: Message) -> str:
    """Even empty input has a default type, which must not make it look like a mail."""
    return message.structure if message.headers or message.text else ""


_subject, _text, _hidden = map(attrgetter, ("subject", "text", "hidden"))

MAIL_FAMILIES = {
    "subject-trigrams": Family("email", "subject", _subject, PROSE, TRIGRAMS, 17),
    "body-words": Family("email", "text", _text, PROSE, TOKENS, 18),
    "body-pairs": Family("email", "text", _text, PROSE, PAIRS, 20),
    "opening-trigrams": Family("email", "text", _opening, PROSE, TRIGRAMS, 18),
    "hidden-words": Family("email", "hidden", _hidden, PROSE, TOKENS, 16),
    "header-pairs": Family("email", "headers", _headers, TERMS, PAIRS, 19),
    "link-terms": Family("email", "links", _links, TERMS, TOKENS, 17),
    "attachment-words": Family("email", "attachments", _attachments, PROSE, TOKENS, 14),
    "structure-terms": Family("email", "structure", _structure, TERMS, TOKENS, 14),
    # These hold from one mailbox to the next, so the shipped model uses them.
    "content-words": Family("email", "text", _content, PROSE, TOKENS, 19),
    "content-pairs": Family("email", "text", _content, PROSE, PAIRS, 21),
    "sender-words": Family("email", "headers", _sender, PROSE, TOKENS, 17),
    "link-host-words": Family("email", "links", read_link_hosts, PROSE, TOKENS, 17),
    "signs": Family("email", "signs", read_signs, TERMS, TOKENS, 16),
}
