"""An HTTP connection that bounds what a client can make the server wait for, or keep.

uvicorn's own waits for ever for headers and bodies, and takes headers of any size. This extends its
internals, which is why uvicorn's version is bounded.
"""

import asyncio
from collections.abc import Callable
from itertools import chain
from time import monotonic
from typing import Any, NamedTuple, cast

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from spamodds.api import App
from spamodds.api.lean import Reply, refusal
from spamodds.api.statuses import LongHeadError
from spamodds.errors import SpamoddsError
from spamodds.mail_servers.faults import BusyError, FramingError, IdleError

_HEAD_BYTES, _HEADERS = 64 << 10, 2000
_LONG_HEAD = f"the headers are over {_HEAD_BYTES:,} bytes or {_HEADERS:,} lines; send fewer"
_STRIDE_BYTES = 64 << 10
"""A client has made progress once it has sent or read this much more."""
_PIPELINED = 128
_LOOKS_PER_TIMEOUT = 8
_SILENT_SECONDS = 1


class _Outlet(NamedTuple):
    """The transport as a request sees it, with a `close` of our own."""

    write: Callable[[bytes], None]
    is_closing: Callable[[], bool]
    close: Callable[[], None]


def on_the_wire(reply: Reply, last_header: bytes = b"") -> bytes:
    body, status, headers = reply
    lines = b"".join([b"%b: %b\r\n" % header for header in headers])
    return b"%bcontent-length: %d\r\n%b%b\r\n%b" % (STATUS_LINE[status], len(body), lines, last_header, body)


class BoundedConnection(HttpToolsProtocol):
    """A timer looks at it now and then, so no request has to set one."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.service = cast(App, self.app).service
        self.messages = 0
        """Twice the requests that have come whole, plus one while the next is coming."""
        self.body_bytes = self._head_bytes = 0
        self._in_body = self.hung_up = False
        self._progress = (0, 0, 0)
        self._moved_at = monotonic()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._look_later()
        if len(self.connections) > self.service.settings.max_connections:
            self._make_room()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self.hung_up:
            return
        before = self.messages // 2 + self.body_bytes
        super().data_received(data)
        if before != self.messages // 2 + self.body_bytes:
            self._head_bytes = 0
        else:
            self._head_bytes += len(data)
            if self._has_long_head():
                self._refuse(LongHeadError(_LONG_HEAD))

    def on_message_begin(self) -> None:
        if len(self.pipeline) > _PIPELINED:
            raise FramingError
        self.messages += 1
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = len(self.url) + sum(map(len, chain.from_iterable(self.headers)))
        if self._has_long_head():
            self._refuse(LongHeadError(_LONG_HEAD))
        if self.hung_up:
            return
        self._in_body, self._head_bytes = True, 0
        super().on_headers_complete()
        outlet = _Outlet(self._write, self.transport.is_closing, self._hang_up)
        self.cycle.transport = cast(asyncio.Transport, outlet)

    def on_body(self, body: bytes) -> None:
        self.body_bytes += len(body)
        if not self.hung_up:
            super().on_body(body)

    def on_message_complete(self) -> None:
        self.messages += 1
        self._in_body = False
        if not self.hung_up:
            super().on_message_complete()

    def on_response_complete(self) -> None:
        if not self.hung_up:
            super().on_response_complete()
            self._unset_keepalive_if_required()

    def send_400_response(self, msg: str) -> None:
        self._refuse(FramingError(f"this is not valid HTTP/1, or over {_PIPELINED} requests are pipelined"))

    def shutdown(self) -> None:
        if self.messages % 2 and self.is_answered() and not self._is_discarding():
            # The headers of a request are coming, so it is in flight too.
            self.retire(0)
        else:
            super().shutdown()

    def is_answered(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _has_long_head(self) -> bool:
        return self._head_bytes > _HEAD_BYTES or len(self.headers or ()) > _HEADERS

    def _write(self, data: bytes) -> None:
        # uvicorn tells only the newest of the pipelined requests that the client has gone.
        if not self.hung_up and not self.transport.is_closing():
            self.transport.write(data)

    def _is_discarding(self) -> bool:
        """Whether what still comes belongs to a request that has been refused."""
        return self.hung_up or (self._in_body and self.is_answered())

    def _waits_for_client(self) -> bool:
        if self.hung_up or self.is_answered() or self.transport.get_write_buffer_size():
            return True
        return self.cycle.more_body and not self.pipeline

    def _look_later(self) -> None:
        settings = self.service.settings
        seconds = min(settings.client_timeout, settings.idle_timeout) / _LOOKS_PER_TIMEOUT
        self._timer = self.loop.call_later(seconds, self._look)

    def _measure(self) -> tuple[int, int, int]:
        # The body of a refused request is no progress, or it could go on for ever.
        strides = self._progress[1] if self.is_answered() else self.body_bytes // _STRIDE_BYTES
        return self.messages, strides, self.transport.get_write_buffer_size() // _STRIDE_BYTES

    def _look(self) -> None:
        self._look_later()
        settings, unsent = self.service.settings, self.transport.get_write_buffer_size()
        if (progress := self._measure()) != self._progress or not self._waits_for_client():
            self._progress, self._moved_at = progress, monotonic()
            return
        in_request = self.messages % 2
        resting = self.messages and not (in_request or unsent or self.hung_up)
        if monotonic() - self._moved_at < (settings.idle_timeout if resting else settings.client_timeout):
            return
        if in_request and not unsent and not self._is_discarding():
            self._refuse(IdleError("the request came too slowly; send it faster, or raise --client-timeout"))
        else:
            self.transport.abort()

    def _make_room(self) -> None:
        """The client that has been silent longest gives way, so that silent ones shut nobody out."""
        full = BusyError("too many connections are open; try again shortly, or raise --max-connections")
        silent = [one for one in cast(set[BoundedConnection], self.connections) if one._gives_way()]
        if not silent:
            self._refuse(full)
            return
        quietest = min(silent, key=lambda one: one._moved_at)
        self.connections.discard(quietest)
        if quietest.transport.get_write_buffer_size():
            quietest.transport.abort()
        elif quietest.messages % 2:
            quietest._refuse(full)
        quietest.transport.close()

    def _gives_way(self) -> bool:
        still = self._measure() == self._progress and monotonic() - self._moved_at > _SILENT_SECONDS
        return self.hung_up or (still and self._waits_for_client())

    def _refuse(self, error: SpamoddsError) -> None:
        if not self._is_discarding():
            reply = refusal(error)
            self.service.meters.error(reply.status)
            if self.is_answered() or not (self.cycle.response_started or self.pipeline):
                self._write(on_the_wire(reply, b"connection: close\r\n"))
        if not self.hung_up:
            self._linger()

    def _hang_up(self) -> None:
        if self.messages % 2:
            self._linger()
        else:
            self.transport.close()

    def _linger(self) -> None:
        """Read on for a while: closing on unread bytes resets the connection, and can lose the reply."""
        self.hung_up, self._moved_at = True, monotonic()
        if self.pipeline:
            self.transport.abort()
        elif not self.transport.is_closing():
            if not self.is_answered():
                self.cycle.disconnected = True
                self.cycle.message_event.set()
            self.transport.write_eof()
            self.flow.resume_reading()
