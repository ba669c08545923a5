"""A raw mail with the subject, text, links, file names and headers that were kept of a reported one."""

import hashlib
from html import escape
from urllib.parse import quote

from spamodds.message import Message


def rebuild(message: Message) -> str:
    kept = [("subject", message.subject), *message.headers]
    head = "".join(f"{name}: {value}\n" for name, value in kept if not name.startswith("content-"))
    body = _body(message)
    if not message.attachments:
        return head + body
    files = [
        f"Content-Type: application/octet-stream; name*=utf-8''{quote(name)}\n\n"
        for name in message.attachments
    ]
    # No body can hold its own digest.
    boundary = hashlib.sha256(body.encode()).hexdigest()
    parts = "".join(f"--{boundary}\n{part}\n" for part in [body, *files])
    return f"{head}Content-Type: multipart/mixed; boundary={boundary}\n\n{parts}--{boundary}--\n"


def _body(message: Message) -> str:
    if "text/html" not in message.structure:
        return f"Content-Type: text/plain; charset=utf-8\n\n{message.text}\n"
    links = "".join(f'<a href="{escape(link.target)}"></a>' for link in message.links)
    hidden = f"<div hidden>{escape(message.hidden)}</div>" if message.hidden else ""
    return f"Content-Type: text/html; charset=utf-8\n\n<p>{escape(message.text)}</p>{hidden}{links}\n"
