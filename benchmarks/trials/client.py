"""An HTTP client that is light enough to load a server, and that never tries again."""

import asyncio
import re
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from typing import NamedTuple

from benchmarks.processes import HOST
from benchmarks.product import Server
from benchmarks.table import Row

BROKEN = (OSError, asyncio.IncompleteReadError)
"""What a dropped request raises."""


class Answer(NamedTuple):
    status: int
    head: bytes
    body: bytes


class Client(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def ask(self, request: bytes) -> Answer:
        self.writer.write(request)
        return await self.answer()

    async def answer(self) -> Answer:
        async with asyncio.timeout(120):
            head = (await self.reader.readuntil(b"\r\n\r\n")).lower()
            length = int(re.findall(rb"content-length: (\d+)", head)[0])
            return Answer(int(head[9:12]), head, await self.reader.readexactly(length))


@asynccontextmanager
async def connected(port: int) -> AsyncIterator[Client]:
    reader, writer = await asyncio.open_connection(HOST, port)
    with closing(writer):
        yield Client(reader, writer)


async def reload_every(
    seconds: float, times: int, server: Server, change: Callable[[], object] = int
) -> None:
    for _ in range(times):
        await asyncio.sleep(seconds / 2)
        change()
        server.process.send_signal(signal.SIGHUP)
        await asyncio.sleep(seconds / 2)


def at_most(work: str, figure: float, limit: float = 0, unit: str = "") -> Row:
    return Row(work, unit, figure, lower_is_better=True, limit=limit)
