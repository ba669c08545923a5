"""Routes that skip FastAPI's request handling, which costs several times as much as scoring a text."""

from collections.abc import Callable, Coroutine, Iterable
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qsl

from msgspec import json
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from spamodds.api.intake import read_body
from spamodds.api.room import FREE_BYTES, Room, Seat
from spamodds.api.sites import GUARDS, require_own_site
from spamodds.api.statuses import STATUS_HEADERS, status_of
from spamodds.errors import SpamoddsError
from spamodds.feedback.reports import checked_user
from spamodds.service import Service

_JSON = (b"content-type", b"application/json")
_NO_QUERY: dict[str, str] = {}
_NO_REPLY = 0
"""The client has gone, or its connection has refused the request and counted that itself."""


def _parse_query(query: bytes) -> dict[str, str]:
    # Two user names that differ only in bytes that are not UTF-8 must not become one.
    text = query.decode(errors="surrogateescape")
    return dict(parse_qsl(text, keep_blank_values=True, errors="surrogateescape"))


class Call:
    """A request, with header names in lower case."""

    __slots__ = ("body", "headers", "query")

    def __init__(self, headers: Iterable[tuple[bytes, bytes]], query: bytes = b"", body: bytes = b"") -> None:
        self.headers = dict(headers)
        self.query = _parse_query(query) if query else _NO_QUERY
        self.body = body


def named_user(service: Service, call: Call) -> str | None:
    """Whom `?user=` names. That needs the token, since the answer shows what the user has taught."""
    if "user" not in call.query:
        return None
    service.access.require(call.headers)
    return checked_user(call.query["user"])


class Reply(NamedTuple):
    body: bytes
    status: int = 200
    headers: tuple[tuple[bytes, bytes], ...] = (_JSON,)


def shown(body: bytes, media_type: bytes = b"application/json") -> Reply:
    """The reply to a GET, which a page could try to frame or to run."""
    return Reply(body, 200, ((b"content-type", media_type), *GUARDS.items()))


def refusal(error: SpamoddsError) -> Reply:
    status = status_of(error)
    return Reply(json.encode({"detail": str(error)}), status, (_JSON, *STATUS_HEADERS.get(status, ())))


Handler = Callable[[Service, Call], Coroutine[Any, Any, Reply]]


def always(_: Call) -> bool:
    return True


class LeanRoute(NamedTuple):
    """`documentation` holds the arguments of FastAPI's `add_api_route`."""

    path: str
    handler: Handler
    documentation: dict[str, Any]
    needs_token: bool = False
    method: Literal["GET", "POST"] = "POST"
    is_quick: Callable[[Call], bool] | None = None
    """Whether the handler will run straight through, given a small body and no query."""

    async def answer(self, service: Service, room: Room, scope: Scope, receive: Receive, send: Send) -> int:
        """Send the reply, and return its status."""
        seat = None
        try:
            call = Call(scope["headers"], scope["query_string"])
            self._admit(service, call)
            # A full server must still be able to say how it is.
            if self.method == "GET":
                return await deliver(await self.handler(service, call), send)
            seat = Seat(room)
            call.body = await read_body(call.headers, receive, service.settings.max_body_bytes, seat)
            reply = await self.handler(service, call)
            seat.hold(len(reply.body))
            return await deliver(reply, send)
        except SpamoddsError as error:
            return await deliver(refusal(error), send)
        except ClientDisconnect:
            return _NO_REPLY
        finally:
            if seat:
                seat.leave()

    def answer_at_once(self, service: Service, call: Call) -> Reply | None:
        """Run the handler without the cost of a task, unless it may have to wait."""
        if not (self.is_quick and self.is_quick(call)):
            return None
        self._admit(service, call)
        try:
            self.handler(service, call).send(None)
        except StopIteration as end:
            reply: Reply = end.value
            return reply
        raise RuntimeError("the handler waited")

    def _admit(self, service: Service, call: Call) -> None:
        require_own_site(self.method, self.path, call.headers, service.settings.allowed_host)
        if self.needs_token or (service.settings.token_for_scoring and self.method == "POST"):
            service.access.require(call.headers)


async def deliver(reply: Reply, send: Send) -> int:
    body, status, headers = reply
    length = (b"content-length", b"%d" % len(body))
    await send({"type": "http.response.start", "status": status, "headers": [length, *headers]})
    if len(body) > FREE_BYTES:
        # The last `send` then waits for the client to read, and the request keeps its seat until it has.
        await send({"type": "http.response.body", "body": body, "more_body": True})
        body = b""
    await send({"type": "http.response.body", "body": body})
    return status
