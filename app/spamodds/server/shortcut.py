"""Answers a small request in the very call that read it.

ASGI's task, events and messages cost as much as scoring a text does. Whatever is out of the ordinary,
every error included, is handed to the usual way.
"""

import math
from time import perf_counter
from typing import Any, cast

from spamodds.api import App
from spamodds.api.lean import Call, LeanRoute, Reply, refusal
from spamodds.api.room import FREE_BYTES, Seat
from spamodds.errors import BusyError
from spamodds.server.bounds import BoundedConnection
from spamodds.server.framing import on_the_wire


class Connection(BoundedConnection):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        app = cast(App, self.app)
        self._shortcuts, self._room = app.shortcuts, app.room
        self._most = min(FREE_BYTES, self.service.settings.max_body_bytes)
        self._route: LeanRoute | None = None
        """Set while a request is held back from uvicorn."""
        self._body = b""
        self._seat: Seat | None = None
        """Set while a large reply waits for the client to read it."""

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._leave_seat()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._leave_seat()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._route:
            self._hand_over()

    def on_headers_complete(self) -> None:
        route = self._shortcuts.get((self.parser.get_method(), self.url))
        if route and self._is_ordinary() and self._is_free():
            self._route, self._body = route, b""
        else:
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        if self._route and not self._body and len(body) <= self._most:
            self._body = body
            self.body_bytes += len(body)
            return
        if self._route:
            self._hand_over()
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self._route and self._answer(self._route):
            self._route, self._body = None, b""
            self.messages += 1
            return
        if self._route:
            self._hand_over()
        super().on_message_complete()

    def _is_ordinary(self) -> bool:
        parser = self.parser
        return parser.get_http_version() == "1.1" and not (parser.should_upgrade() or self._has_long_head())

    def _is_free(self) -> bool:
        """The server is not stopping, and no earlier reply is still to be made or read."""
        stopping = self.deadline < math.inf or self.hung_up
        return not stopping and self.is_answered() and not self.flow.write_paused

    def _answer(self, route: LeanRoute) -> bool:
        started = perf_counter()
        try:
            reply = route.answer_at_once(self.service, Call(self.headers, b"", self._body))
        except Exception:
            return False
        if reply is None:
            return False
        if len(reply.body) > FREE_BYTES:
            reply = self._seated(reply)
        if self.parser.should_keep_alive():
            self.transport.write(on_the_wire(reply))
        else:
            self.transport.write(on_the_wire(reply, b"connection: close\r\n"))
            self.transport.close()
        if self._seat and not self.flow.write_paused:
            self._leave_seat()
        self.service.meters.request(route.path, reply.status, perf_counter() - started)
        return True

    def _seated(self, reply: Reply) -> Reply:
        try:
            self._seat = Seat(self._room)
            self._seat.hold(len(reply.body))
        except BusyError as error:
            return refusal(error)
        return reply

    def _leave_seat(self) -> None:
        if self._seat:
            self._seat.leave()
            self._seat = None

    def _hand_over(self) -> None:
        body, self._route, self._body = self._body, None, b""
        if not self.hung_up:
            super().on_headers_complete()
            if body:
                super().on_body(body)
