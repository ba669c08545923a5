"""Signs that a scam cannot copy from the notice it imitates: whether its sender, links and signature agree.

Each sign is one term. A missing header gives none, since mail also comes without headers, as JSON.
"""

import re
from collections.abc import Iterator, Sequence

from spamodds.features.hosts import Host, read_host
from spamodds.message import Link, Message

_ADDRESS = re.compile(r"([^\s<>\"@]{0,64})@([\w.-]{1,253}\w)[^@]*$")
_LINK = re.compile(r"(?:(https?)://|(?!\w+:))(?:[^/?#]*(@))?([\w-]+\.[\w.-]{1,253})", re.IGNORECASE)
_SHOWN_HOST = re.compile(r"(?:https?://|www\.)([\w.-]{1,253}\w)", re.IGNORECASE)
_SIGNER = re.compile(r"(?:^|;)\s*d=([\w.-]{1,253})")
_NAME_WORD = re.compile(r"[a-z]{3,}")
_CONSONANTS = re.compile(r"[b-df-hj-np-tv-xz]{5}")
_DIGIT = re.compile(r"\d")
_LINKS_AT_EACH_END = 10


def read_signs(message: Message) -> str:
    headers = dict(reversed(message.headers))
    sender, found = None, []
    if address := _ADDRESS.search(value := headers.get("from", "").lower()[-400:]):
        sender = read_host(address[2])
        found += _sender_signs(sender, address[1], address[2], value[: address.start()])
        found += _header_signs(sender, headers, message)
    return " ".join([*found, *_link_signs(sender, message), *_form_signs(headers, message)])


def read_link_hosts(message: Message) -> str:
    return " ".join([link[3] for target, _ in _outer_links(message) if (link := _LINK.match(target))])


def _outer_links(message: Message) -> Sequence[Link]:
    links, most = message.links, _LINKS_AT_EACH_END
    return links if len(links) <= 2 * most else [*links[:most], *links[-most:]]


def _sender_signs(sender: Host, mailbox: str, host: str, shown: str) -> Iterator[str]:
    if sender.is_free_mail:
        yield "sender-at-free-mail"
        return
    yield f"sender-at-{sender.sort}"
    if words := _NAME_WORD.findall(shown):
        if sender.name in shown.replace(" ", "") or any(word in sender.name for word in words):
            yield f"sender-named-as-domain-at-{sender.sort}"
        elif any(word in mailbox for word in words):
            yield "sender-named-as-mailbox"
        else:
            yield "sender-named-unlike-address"
    if _CONSONANTS.search(host):
        yield "sender-host-unpronounceable"
    if _DIGIT.search(sender.name):
        yield "sender-domain-has-digits"
    if "-" in sender.name:
        yield "sender-domain-has-hyphen"
    if host.count(".") > sender.domain.count("."):
        yield "sender-at-subdomain"


def _header_signs(sender: Host, headers: dict[str, str], message: Message) -> Iterator[str]:
    if reply := _ADDRESS.search(headers.get("reply-to", "").lower()[-400:]):
        replies_to = read_host(reply[2])
        if replies_to.is_free_mail and reply[1] not in headers["from"].lower():
            yield "replies-go-to-other-free-mail"
    if not sender.is_free_mail and len(sender.name) > 2 and sender.name in _squeezed_ends(message):
        yield f"text-names-sender-at-{sender.sort}"
    if "dkim-signature" in headers:
        signers = (_SIGNER.search(value) for name, value in message.headers if name == "dkim-signature")
        if not any(signer and read_host(signer[1].lower()).name == sender.name for signer in signers):
            yield "signed-by-another-domain"


def _squeezed_ends(message: Message) -> str:
    return f"{message.subject}{message.text[:500]}{message.text[-1000:]}".lower().replace(" ", "")


def _link_signs(sender: Host | None, message: Message) -> Iterator[str]:
    names, schemes = set(), set()
    for target, shown in _outer_links(message):
        if not (link := _LINK.match(target)):
            continue
        host = read_host(link[3].lower())
        names.add(host.name)
        schemes.add(link[1])
        yield f"link-to-{host.sort}"
        if link[2]:
            yield "link-hides-behind-user-name"
        if (
            "." in shown
            and (claim := _SHOWN_HOST.match(shown))
            and read_host(claim[1].lower()).name != host.name
        ):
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
    if len(message.subject) > 10 and message.subject.isupper():
        yield "subject-in-capitals"
