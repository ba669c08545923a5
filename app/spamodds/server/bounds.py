"""An HTTP connection that bounds how long a client can make the server wait. uvicorn's waits for ever."""

import asyncio
from time import monotonic
from typing import Any, cast

from spamodds.errors import BusyError, IdleError
from spamodds.server.framing import FramedConnection

_STRIDE_BYTES = 64 << 10
"""A client has made progress once it has sent or read this much more."""
_LOOKS_PER_TIMEOUT = 8
_SILENT_SECONDS = 1


class BoundedConnection(FramedConnection):
    """A timer looks at it now and then, so no request has to set one."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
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

    def _linger(self) -> None:
        self._moved_at = monotonic()
        super()._linger()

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
