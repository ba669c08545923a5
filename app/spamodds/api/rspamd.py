"""rspamd's HTTP protocol."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from fastapi.responses import PlainTextResponse
from msgspec import json

from spamodds.api import openapi
from spamodds.api.lean import Call, Handler, LeanRoute, Reply, always, named_user, shown
from spamodds.api.statuses import UnsupportedBodyError
from spamodds.errors import InputError
from spamodds.mail_servers import tagging
from spamodds.mail_servers.packed import unpacked
from spamodds.mail_servers.rating import REQUIRED, rate
from spamodds.service import Service

_TAGS = {"tags": ["rspamd"]}
_UNSUPPORTED = frozenset([b"file", b"path", b"shm", b"key", b"dictionary"])
"""With any of these headers, the body is not the mail."""
_ALREADY_LEARNED = 208


async def ping(service: Service, call: Call) -> Reply:
    """Answers `pong`, as rspamd does."""
    return shown(b"pong\r\n", b"text/plain; charset=utf-8")


async def checkv2(service: Service, call: Call) -> Reply:
    """Scan a raw mail, as rspamd does. The action is `add header` for spam, and else `no action`."""
    return await _with_mail(service, call, _scan)


async def learnspam(service: Service, call: Call) -> Reply:
    """Learn that a raw mail is spam, as rspamd does. A repeat gets 208."""
    return await _with_mail(service, call, partial(_learn, "spam"))


async def learnham(service: Service, call: Call) -> Reply:
    """Learn that a raw mail is ham, as rspamd does. A repeat gets 208."""
    return await _with_mail(service, call, partial(_learn, "ham"))


async def _with_mail(
    service: Service, call: Call, work: Callable[[Service, bytes, str | None], Awaitable[Reply]]
) -> Reply:
    headers = _headers_of(call)
    if not _UNSUPPORTED.isdisjoint(headers):
        raise UnsupportedBodyError("File, Path, Shm, Key and Dictionary are not taken; send the mail itself")
    if not call.body:
        raise InputError("the request body is empty; send the raw mail")
    recipient = headers.get(b"deliver-to", b"").decode(errors="surrogateescape").strip("<> ")
    user = named_user(service, call) or recipient or None
    packing = (headers.get(b"compression") or headers.get(b"content-encoding", b"identity")).lower()
    if packing == b"identity":
        return await work(service, call.body, user)
    if packing != b"zstd":
        raise UnsupportedBodyError("only zstd compression is taken; use it, or none")
    async with unpacked(service, call.body, "zstd") as raw:
        return await work(service, raw, user)


def _headers_of(call: Call) -> dict[bytes, bytes]:
    """rspamd takes each argument in the address for a header."""
    arguments = {
        name.lower().encode(errors="surrogateescape"): value.encode(errors="surrogateescape")
        for name, value in call.query.items()
    }
    return arguments | call.headers


async def _scan(service: Service, raw: bytes, user: str | None) -> Reply:
    verdict = await service.score(raw, user)
    rating = rate(verdict, service.settings.spam_cutoff)
    forged = await service.run(len(raw), tagging.forged_names, raw, verdict.label)
    # Postal adds up the symbols that have a description, so this one carries the whole score.
    symbol = {
        "name": rating.symbol,
        "score": rating.score,
        "metric_score": rating.score,
        "description": rating.description,
        "options": [f"{verdict.spam_probability:.2%}"],
    }
    answer = {
        "is_skipped": False,
        "score": rating.score,
        "required_score": REQUIRED,
        "action": rating.action,
        "thresholds": {"add header": REQUIRED},
        "symbols": {rating.symbol: symbol},
        "messages": {},
        # OpenSMTPD's filter adds only plain strings. The 0 stands for every header of that name.
        "milter": {"add_headers": tagging.headers_for(rating), "remove_headers": dict.fromkeys(forged, 0)},
        "verdict": verdict,
    }
    return Reply(json.encode(answer))


async def _learn(label: str, service: Service, raw: bytes, user: str | None) -> Reply:
    receipt = await service.learn(raw, label, user)
    if receipt.status == "unchanged":
        repeat = {"error": f"<{receipt.id}> has been already learned as {label}, ignore it"}
        return Reply(json.encode(repeat), _ALREADY_LEARNED)
    return Reply(json.encode({"success": True, "id": receipt.id, "status": receipt.status}))


_DELIVER_TO = {
    "name": "Deliver-To",
    "in": "header",
    "description": "Selects that user's own learning, on top of the site's.",
    "schema": {"type": "string"},
}
_RAW_MAIL = {"message/rfc822": openapi.MESSAGE["message/rfc822"]}


def _route(handler: Handler, needs_token: bool = False) -> LeanRoute:
    documentation = openapi.describe(_RAW_MAIL, dict[str, Any], needs_token=needs_token)
    documentation["openapi_extra"]["parameters"].append(_DELIVER_TO)
    return LeanRoute(f"/{handler.__name__}", handler, documentation | _TAGS, needs_token)


ROUTES = [
    _route(checkv2),
    _route(learnspam, needs_token=True),
    _route(learnham, needs_token=True),
    LeanRoute("/ping", ping, {"response_class": PlainTextResponse, **_TAGS}, method="GET", is_quick=always),
]
