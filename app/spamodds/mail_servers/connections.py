"""Bounds on the listeners' clients: how many, how many bytes, and how long in silence."""

import asyncio
import socket
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import TypeVar

from spamodds.errors import BusyError, IdleError
from spamodds.settings import Settings

_Result = TypeVar("_Result")

_READ_BYTES = 256 << 10
_SPARE_BYTES = 32 << 20
"""Room for everyday mail beside one of the largest size."""
_LINGER_SECONDS = 2
_GRACE_SECONDS = 5
_BUSY = "the server is full or stopping; try again later"


class Connection:
    def __init__(self, pool: "Pool", reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._pool, self._reader, self._writer = pool, reader, writer
        self._timer = asyncio.timeout(None)
        self._dropped = False
        self.pending = bytearray()
        """What has come and has not been taken."""
        self.held = 0
        self.silent_since: float | None = None
        """Set only while the server waits for the client."""
        self.resting = False
        """Whether it is between mails, where it may stay silent for long."""
        # `send` then returns only when nothing is left in memory.
        writer.transport.set_write_buffer_limits(0)

    async def fill(self, seconds: float | None = None) -> bool:
        """Add to `pending`. False once the client has sent all that it will."""
        data = await self._wait(self._reader.read(_READ_BYTES), seconds)
        self.pending += data
        self._hold(self.held + len(data))
        return bool(data)

    def take(self, size: int) -> bytes:
        """The bytes still count as held, until `release`."""
        with memoryview(self.pending) as view:
            data = bytes(view[:size])
        del self.pending[:size]
        return data

    def release(self) -> None:
        self._hold(len(self.pending))

    async def send(self, *parts: bytes | memoryview) -> None:
        size = sum(map(len, parts))
        # A reply as large as the mail takes the mail's place in memory.
        self._hold(max(self.held, size))
        self._writer.writelines(parts)
        try:
            await self._wait(self._writer.drain(), None)
        except (IdleError, BusyError):
            # A plain close would keep the reply for as long as the client does not read it.
            self._writer.transport.abort()
            raise

    def acknowledge(self) -> None:
        """Without a reply to carry it, the kernel's ACK comes 40 ms late, and the client waits for it."""
        if hasattr(socket, "TCP_QUICKACK") and not self._writer.is_closing():
            self._writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)

    async def hang_up(self, last_words: bytes = b"") -> None:
        """Read on for a moment: closing on unread bytes resets the connection, and can lose the reply."""
        self.pending.clear()
        self.release()
        if self._writer.is_closing():
            return
        self._writer.write(last_words)
        if not self._reader.at_eof():
            deadline = monotonic() + _LINGER_SECONDS
            with suppress(OSError, IdleError, BusyError):
                self._writer.write_eof()
                while not self._reader.at_eof() and (left := deadline - monotonic()) > 0:
                    await self._wait(self._reader.read(_READ_BYTES), left)

    def drop(self) -> None:
        """Make the wait that it is in, or else its next one, end in `BusyError`."""
        self._dropped = True
        if self.silent_since is not None and not self._timer.expired():
            self._timer.reschedule(0)
        self.silent_since = None
        self._hold(0)

    def _hold(self, size: int) -> None:
        growth, self.held = size - self.held, size
        self._pool.count(growth)

    async def _wait(self, client: Awaitable[_Result], seconds: float | None) -> _Result:
        seconds = seconds or self._pool.settings.mail_timeout
        self.silent_since = monotonic()
        try:
            async with asyncio.timeout(0 if self._dropped else seconds) as self._timer:
                return await client
        except TimeoutError:
            raise BusyError(_BUSY) if self._dropped else IdleError(f"silent for {seconds:g} s") from None
        finally:
            self.silent_since = None


class Pool:
    """One worker's connections. When it is full, silent clients give way, so that they shut nobody out."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._connections: set[Connection] = set()
        self._held = 0

    @contextmanager
    def admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Iterator[Connection]:
        connection = Connection(self, reader, writer)
        if len(self._connections) >= self.settings.mail_connections:
            silences = self._silences()
            max(silences, key=silences.__getitem__, default=connection).drop()
        self._connections.add(connection)
        try:
            yield connection
        finally:
            connection.drop()
            self._connections.remove(connection)

    def count(self, growth: int) -> None:
        self._held += growth
        while growth > 0 and self._held > self.settings.max_body_bytes + _SPARE_BYTES:
            costs = {other: other.held * seconds for other, seconds in self._silences().items() if other.held}
            if not costs:
                raise BusyError(_BUSY)
            max(costs, key=costs.__getitem__).drop()

    async def drain(self) -> None:
        """Let the mails under way finish, for a few seconds."""
        deadline = monotonic() + _GRACE_SECONDS
        while self._connections:
            for connection in self._connections:
                if connection.resting or monotonic() > deadline:
                    connection.drop()
            await asyncio.sleep(0.02)

    def _silences(self) -> dict[Connection, float]:
        now = monotonic()
        return {one: now - one.silent_since for one in self._connections if one.silent_since is not None}
