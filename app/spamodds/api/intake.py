"""Takes a request's body in, within the limit on its size."""

import asyncio
from contextlib import suppress
from io import SEEK_END, BytesIO, FileIO
from tempfile import TemporaryFile

from starlette.requests import ClientDisconnect
from starlette.types import Receive

from spamodds.access import Headers
from spamodds.api.room import Seat
from spamodds.errors import TooLargeError

_UNDECLARED_BYTES = 1 << 20
"""A body of undeclared length may yet prove too large, so only this much of it waits in memory."""


class _Spool:
    """Bytes in a file that has no name, and so ends with its process; then any that it could not take."""

    __slots__ = ("_file", "_memory", "_spills")

    def __init__(self, spills: bool) -> None:
        # This grows in place and hands its bytes over, where joining chunks would take twice the memory.
        self._memory = BytesIO()
        self._file: FileIO | None = None
        self._spills = spills

    def write(self, chunk: bytes) -> None:
        if self._memory.tell():
            self._memory.write(chunk)
        else:
            # This shares the chunk's bytes until more are written. Most bodies are one chunk.
            self._memory = BytesIO(chunk)
            self._memory.seek(0, SEEK_END)
        if self._spills and (self._file or self._memory.tell() > _UNDECLARED_BYTES):
            self._spill()

    async def read(self) -> bytes:
        if not self._file:
            return self._memory.getvalue()
        self._file.seek(0)
        return await asyncio.to_thread(self._file.readall) + self._memory.getvalue()

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _spill(self) -> None:
        waiting, written = self._memory.getvalue(), 0
        # A full or read-only disk is no reason to refuse a request that the room has admitted.
        with suppress(OSError):
            self._file = self._file or TemporaryFile(buffering=0)  # noqa: SIM115
            written = self._file.write(waiting)
        self._memory, self._spills = BytesIO(), written == len(waiting)
        self._memory.write(waiting[written:])


async def read_body(headers: Headers, receive: Receive, limit: int, seat: Seat) -> bytes:
    size, declared = 0, int(headers.get(b"content-length", 0))
    spool = _Spool(spills=not declared)
    try:
        while max(size, declared) <= limit:
            seat.check(declared)
            event = await receive()
            if event["type"] == "http.disconnect":
                raise ClientDisconnect
            chunk: bytes = event.get("body", b"")
            if (size := size + len(chunk)) <= limit:
                seat.hold(size)
                spool.write(chunk)
                if not event.get("more_body"):
                    return await spool.read()
    finally:
        spool.close()
    raise TooLargeError(f"the request body is over {limit:,} bytes; send less, or raise --max-body-bytes")
