"""Raw mail to a Message."""

import email
import email.header
import re

import turbohtml
import webencodings

from spamodds.message.parts import Link, Message
from spamodds.message.unicode import clean

_BARE = re.compile(r"(?:https?://|www\.)[^\s<>\"\]]+")
_DROPPED = re.compile(r"subject|status|x-(?:.*spam|foff|keywords|uid|status|gmail-labels|mozilla|bogosity)")


def compose(text: str, subject: str = "", sender: str = "") -> Message:
    text = clean(text[:64_000])
    links = [Link(target, "") for target in dict.fromkeys(_BARE.findall(text))]
    return Message(clean(subject), text, links=links, headers=[("from", clean(sender))] if sender else [])


def parse(raw: bytes) -> Message:
    mail = email.message_from_bytes(raw)
    texts, links, names, structure = [], [], [], []
    for part in mail.walk():
        structure.append(part.get_content_type())
        body = part.get_payload(decode=True)
        if part.get_content_maintype() != "text" or not isinstance(body, bytes):
            names.append(clean(part.get_filename("")))
            continue
        text = webencodings.decode(body, webencodings.lookup(part.get_content_charset("")) or "utf-8")[0]
        if part.get_content_subtype() != "html":
            texts.append(text)
            continue
        for token in turbohtml.tokenize(text):
            if token.type == 0:
                texts.append(token.data)
            elif token.type == 1:
                structure.append(token.tag or "")
                if target := token.attr("href"):
                    links.append(Link(target, ""))
    message = compose(" ".join(texts), str(mail.get("subject", "")))
    message.links = [*links, *message.links]
    message.attachments = [name for name in names if name]
    message.structure = " ".join(dict.fromkeys(structure))
    message.headers = [(k.lower(), clean(str(v))) for k, v in mail.items() if not _DROPPED.match(k.lower())]
    return message
