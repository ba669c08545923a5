"""An HTTP connection that keeps its replies in order, and bounds the headers and the pipeline.

This extends uvicorn's internals, which is why uvicorn's version is bounded.
"""

import asyncio
from itertools import chain
from typing import Any, cast

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from spamodds.api import App
from spamodds.api.lean import Reply, refusal
from spamodds.api.statuses import LongHeadError
from spamodds.errors import FramingError, SpamoddsError

_HEAD_BYTES, _HEADERS = 64 << 10, 2000
_LONG_HEAD = f"the headers are over {_HEAD_BYTES:,} bytes or {_HEADERS:,} lines; send fewer"
_PIPELINED = 128
_NOT_HTTP = f"this is not valid HTTP/1, or over {_PIPELINED} requests are pipelined"


class _Outlet:
    """The transport as one request sees it, with a `close` of our own.

    uvicorn writes a reply's head and its body apart. They leave together, which saves a packet.
    """

    __slots__ = ("_head", "_holds_head", "_write", "close", "is_closing")

    def __init__(self, connection: "FramedConnection", has_body: bool) -> None:
        self._write, self.close = connection.write, connection.hang_up
        self.is_closing = connection.transport.is_closing
        self._head, self._holds_head = b"", has_body

    def write(self, data: bytes) -> None:
        if self._holds_head and not data.startswith(STATUS_LINE[100]):
            self._head, self._holds_head = data, False
        else:
            self._write(self._head, data)
            self._head = b""


def on_the_wire(reply: Reply, last_header: bytes = b"") -> bytes:
    body, status, headers = reply
    lines = b"".join([b"%b: %b\r\n" % header for header in headers])
    return b"%bcontent-length: %d\r\n%b%b\r\n%b" % (STATUS_LINE[status], len(body), lines, last_header, body)


class FramedConnection(HttpToolsProtocol):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.service = cast(App, self.app).service
        self.messages = 0
        """Twice the requests that have come whole, plus one while the next is coming."""
        self.body_bytes = self._head_bytes = 0
        self._in_body = self.hung_up = False
        self._fault: SpamoddsError | None = None
        """The refusal that ends this connection. Nothing more is read once there is one."""

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        # Its requests refer back to it, and the garbage collector may not come for a long time.
        self.hung_up, self.cycle = True, None  # type: ignore[assignment]
        self.pipeline.clear()

    def eof_received(self) -> bool:  # type: ignore[override]
        """A client that has finished sending may still be reading."""
        if self.hung_up or self.messages % 2 or self.is_answered():
            return False
        self.cycle.keep_alive = False
        return True

    def data_received(self, data: bytes) -> None:
        if self.hung_up or self._fault:
            return
        before = self.messages // 2 + self.body_bytes
        while data:
            try:
                self.parser.feed_data(data)
                break
            except HttpParserUpgrade as upgrade:
                data = self._without_upgrade(data[upgrade.args[0] :])
            except HttpParserError:
                self._refuse(FramingError(_NOT_HTTP))
                return
        if before != self.messages // 2 + self.body_bytes:
            self._head_bytes = 0
        else:
            self._head_bytes += len(data)
            if self._head_bytes > _HEAD_BYTES or len(self.headers or ()) > _HEADERS:
                self._refuse(LongHeadError(_LONG_HEAD))

    def on_message_begin(self) -> None:
        if len(self.pipeline) > _PIPELINED:
            raise FramingError
        self.messages += 1
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        if self._has_long_head():
            self._refuse(LongHeadError(_LONG_HEAD))
        elif self.parser.get_method() == b"CONNECT":
            self._refuse(FramingError("this server is not a proxy; send the request to it directly"))
        if not self._is_listening():
            return
        # An HTTP/1.0 client would take "100 Continue" for the reply.
        self.expect_100_continue &= self.parser.get_http_version() != "1.0"
        super().on_headers_complete()
        self._in_body, self._head_bytes = True, 0
        outlet = _Outlet(self, has_body=self.scope["method"] != "HEAD")
        self.cycle.transport = cast(asyncio.Transport, outlet)

    def on_body(self, body: bytes) -> None:
        self.body_bytes += len(body)
        if self._is_listening():
            super().on_body(body)

    def on_message_complete(self) -> None:
        self.messages += 1
        self._in_body = False
        if self._is_listening():
            super().on_message_complete()

    def on_response_complete(self) -> None:
        if not self.hung_up:
            super().on_response_complete()
            self._unset_keepalive_if_required()
            if self._fault:
                self._refuse(self._fault)

    def shutdown(self) -> None:
        if self.messages % 2 and self.is_answered() and not self._is_discarding():
            # The headers of a request are coming, so it is in flight too.
            self.retire(0)
        else:
            super().shutdown()

    def is_answered(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def write(self, *parts: bytes) -> None:
        # uvicorn tells only the newest of the pipelined requests that the client has gone.
        if not self.hung_up and not self.transport.is_closing():
            self.transport.writelines(parts)

    def hang_up(self) -> None:
        if self.messages % 2:
            self._linger()
        else:
            self.transport.close()

    def _is_listening(self) -> bool:
        return not (self.hung_up or self._fault or self.parser.should_upgrade())

    def _without_upgrade(self, rest: bytes) -> bytes:
        """The parser skips the body of a request that offers HTTP/2, so it reads it again with no offer."""
        if self.hung_up or self._fault:
            return b""
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        lines = b"".join([b"%b: %b\r\n" % header for header in self.headers if header[0] != b"upgrade"])
        self.parser = HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)
        return b"%b %b HTTP/%b\r\n%b\r\n%b" % (method, self.url, version, lines, rest)

    def _has_long_head(self) -> bool:
        size = len(self.url) + sum(map(len, chain.from_iterable(self.headers)))
        return size > _HEAD_BYTES or len(self.headers) > _HEADERS

    def _is_discarding(self) -> bool:
        """Whether what still comes belongs to a request that has been refused."""
        return self.hung_up or (self._in_body and self.is_answered())

    def _refuse(self, error: SpamoddsError) -> None:
        self._fault = self._fault or error
        if self.pipeline or not (self._in_body or self.is_answered()):
            # Sent now, it would pass for the reply to an earlier request.
            return
        if not self._is_discarding():
            reply = refusal(self._fault)
            self.service.meters.error(reply.status)
            if self.is_answered() or not self.cycle.response_started:
                self.write(on_the_wire(reply, b"connection: close\r\n"))
        if not self.hung_up:
            self._linger()

    def _linger(self) -> None:
        """Read on for a while: closing on unread bytes resets the connection, and can lose the reply."""
        self.hung_up = True
        if self.pipeline:
            self.transport.abort()
        elif not self.transport.is_closing():
            if not self.is_answered():
                self.cycle.disconnected = True
                self.cycle.message_event.set()
            self.transport.write_eof()
            self.flow.resume_reading()
