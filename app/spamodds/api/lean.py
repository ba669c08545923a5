"""Routes that skip FastAPI's request handling, which costs several times as much as scoring a text."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import orjson
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from spamodds.api.statuses import status_of
from spamodds.errors import AccessError, SpamoddsError, TooLargeError
from spamodds.service import Service

_JSON = (b"content-type", b"application/json")
_NO_QUERY: dict[str, str] = {}


def _parse_query(query: bytes) -> dict[str, str]:
    # Two user names that differ only in bytes that are not UTF-8 must not become one.
    text = query.decode(errors="surrogateescape")
    return dict(parse_qsl(text, keep_blank_values=True, errors="surrogateescape"))


class Call:
    """A request, with header names in lower case."""

    __slots__ = ("body", "headers", "query")

    def __init__(self, scope: Scope) -> None:
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        query = scope["query_string"]
        self.query = _parse_query(query) if query else _NO_QUERY
        self.body = b""


class Reply(NamedTuple):
    body: bytes
    status: int = 200
    headers: tuple[tuple[bytes, bytes], ...] = (_JSON,)


def refusal(error: SpamoddsError) -> Reply:
    challenge = [(b"www-authenticate", b"Bearer")] if isinstance(error, AccessError) else []
    return Reply(orjson.dumps({"detail": str(error)}), status_of(error), (_JSON, *challenge))


Handler = Callable[[Service, Call], Awaitable[Reply]]


class LeanRoute(NamedTuple):
    """A POST route. `documentation` holds the arguments of FastAPI's `add_api_route`."""

    path: str
    handler: Handler
    documentation: dict[str, Any]
    needs_token: bool = False

    async def answer(self, service: Service, scope: Scope, receive: Receive, send: Send) -> int:
        """Send the reply, and return its status."""
        try:
            call = Call(scope)
            if self.needs_token or service.settings.token_for_scoring:
                service.access.require(call.headers)
            call.body = await _read_body(call, receive, service.settings.max_body_bytes)
            body, status, headers = await self.handler(service, call)
        except SpamoddsError as error:
            body, status, headers = refusal(error)
        except ClientDisconnect:
            return 400
        length = (b"content-length", b"%d" % len(body))
        await send({"type": "http.response.start", "status": status, "headers": [length, *headers]})
        await send({"type": "http.response.body", "body": body})
        return status


async def _read_body(call: Call, receive: Receive, limit: int) -> bytes:
    chunks, size = [], 0
    declared = int(call.headers.get(b"content-length", 0))
    while max(size, declared) <= limit:
        event = await receive()
        if event["type"] == "http.disconnect":
            raise ClientDisconnect
        chunks.append(event.get("body", b""))
        size += len(chunks[-1])
        if size <= limit and not event.get("more_body"):
            return b"".join(chunks)
    raise TooLargeError(f"the request body is over {limit:,} bytes; send less, or raise --max-body-bytes")
