"""Runs the spamd and milter listeners in one worker."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module

from spamodds.mail_servers.connections import Connection, Pool
from spamodds.service import Service

Converse = Callable[[Service, Connection], Awaitable[None]]

_BACKLOG = 2048


@asynccontextmanager
async def listening(service: Service, sockets: Mapping[str, socket.socket]) -> AsyncIterator[None]:
    """Answer on each bound socket, in the protocol that is its key. Workers share the sockets."""
    pool, servers = Pool(service.settings), []
    for protocol, bound in sockets.items():
        # A protocol that is off is never imported.
        converse: Converse = import_module(f"{__package__}.{protocol}").converse
        welcome = partial(_welcome, converse, service, pool)
        servers.append(await asyncio.start_server(welcome, sock=bound, backlog=_BACKLOG))
    try:
        yield
    finally:
        for server in servers:
            server.close()
        await pool.drain()


async def _welcome(
    converse: Converse,
    service: Service,
    pool: Pool,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
) -> None:
    try:
        with pool.admit(reader, writer) as connection:
            await converse(service, connection)
    finally:
        writer.close()
