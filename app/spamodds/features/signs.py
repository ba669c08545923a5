"""Signs that a scam cannot copy from the notice it imitates: whether its sender, links and signature agree.

Each sign is one term. A missing header gives none, since mail also comes without headers, as JSON.
"""

import re
import string
from collections.abc import Iterator, Sequence

from spamodds.features.hosts import Host, read_host
from spamodds.message import Link, Message

_HOST = re.compile(r"[\w.-]{1,253}\w")
_LINK = re.compile(r"(?:(https?)://|(?!\w++:))(?:[^/?#@]*+(@))*+([\w-]++\.[\w.-]{1,253})", re.IGNORECASE)
_SHOWN_HOST = re.compile(r"(?:https?://|www\.)([\w.-]{1,253}\w)", re.IGNORECASE)
_SIGNER = re.compile(r"; ?d=([\w.-]{1,253})")
_NAME_WORD = re.compile(r"[a-z]{3,}")
_LOWER_CASE = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_LINKS_AT_EACH_END = 10


def read_signs(message: Message) -> str:
    headers = dict(reversed(message.headers))
    shown, mailbox, sender = _read_address(headers.get("from", ""))
    signs = [*_link_signs(sender, message), *_form_signs(headers, message)]
    if sender:
        signs += (
            ["sender-at-free-mail"] if sender.is_free_mail else _sender_signs(shown, mailbox, sender, message)
        )
        signs += _header_signs(mailbox, sender, headers, message)
    return " ".join(signs)


def read_link_hosts(message: Message) -> str:
    return " ".join([found[3] for link in _outer_links(message) if (found := _LINK.match(link.target))])


def _read_address(value: str) -> tuple[str, str, Host | None]:
    """The shown name, mailbox and host of a header's last address, in lower case."""
    before, at, after = value.lower().rpartition("@")
    shown, _, mailbox = before.rpartition("<" if "<" in before else " ")
    return shown, mailbox, read_host(host[0]) if at and (host := _HOST.match(after)) else None


def _outer_links(message: Message) -> Sequence[Link]:
    links, most = message.links, _LINKS_AT_EACH_END
    return links if len(links) <= 2 * most else [*links[:most], *links[-most:]]


def _sender_signs(shown: str, mailbox: str, sender: Host, message: Message) -> Iterator[str]:
    yield f"sender-at-{sender.sort}"
    for oddity in sender.oddities:
        yield f"sender-{oddity}"
    if words := _NAME_WORD.findall(shown):
        if sender.name in shown.replace(" ", "") or any(map(sender.name.__contains__, words)):
            yield f"sender-named-as-domain-at-{sender.sort}"
        elif any(map(mailbox.__contains__, words)):
            yield "sender-named-as-mailbox"
        else:
            yield "sender-named-unlike-address"
    # A firm names itself at the top or in the footer.
    ends = f"{message.subject}{message.text[:300]}{message.text[-700:]}".encode()
    if len(sender.name) > 2 and sender.name.encode() in ends.translate(_LOWER_CASE, b" "):
        yield f"text-names-sender-at-{sender.sort}"


def _header_signs(mailbox: str, sender: Host, headers: dict[str, str], message: Message) -> Iterator[str]:
    if "reply-to" in headers:
        _, reply_mailbox, replies_to = _read_address(headers["reply-to"])
        if replies_to and replies_to.is_free_mail and reply_mailbox != mailbox:
            yield "replies-go-to-other-free-mail"
    if "dkim-signature" in headers:
        signers = [_SIGNER.search(f";{value}") for name, value in message.headers if name == "dkim-signature"]
        if not any(signer and read_host(signer[1].lower()).name == sender.name for signer in signers):
            yield "signed-by-another-domain"


def _link_signs(sender: Host | None, message: Message) -> Iterator[str]:
    names, schemes = set(), set()
    for link in _outer_links(message):
        if not (found := _LINK.match(link.target)):
            continue
        scheme, user, name = found.groups()
        host = read_host(name.lower())
        schemes.add(scheme and scheme.lower())
        if host.name not in names:
            names.add(host.name)
            yield f"link-to-{host.sort}"
        if user:
            yield "link-hides-behind-user-name"
        claim = "." in link.shown and _SHOWN_HOST.match(link.shown)
        if claim and read_host(claim[1].lower()).name != host.name:
            yield "link-shows-another-host"
    if names and sender and not sender.is_free_mail:
        yield f"links-match-sender-at-{sender.sort}" if sender.name in names else "links-leave-sender"
    if "http" in schemes and "https" not in schemes:
        yield "links-all-unencrypted"
    if len(message.links) >= _LINKS_AT_EACH_END:
        yield "many-links"


def _form_signs(headers: dict[str, str], message: Message) -> Iterator[str]:
    if "in-reply-to" in headers:
        yield "answers-a-mail"
    if "undisclosed" in headers.get("to", "").lower():
        yield "recipients-undisclosed"
    if message.links and len(message.text) < 100:
        yield "links-with-hardly-any-text"
    if len(message.hidden) > 1000 + len(message.text):
        yield "mostly-hidden-text"
    elif 0 < len(message.hidden) < 300:
        yield "hidden-preview-line"
    if "list-unsubscribe-post" in headers:
        yield "one-click-unsubscribe"
    if "auto-submitted" in headers or "multipart/report" in message.structure:
        yield "automatic-report"
    if len(message.subject) > 10 and message.subject.isascii() and message.subject.isupper():
        yield "subject-in-capitals"
