"""Runs the spamd and milter listeners in one worker."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module

from spamodds.mail_servers.connections import Connection, Pool
from spamodds.service import Service
from spamodds.settings import Settings

Converse = Callable[[Service, Connection], Awaitable[None]]

_BACKLOG = 2048


@asynccontextmanager
async def listening(service: Service, sockets: Mapping[str, socket.socket]) -> AsyncIterator[None]:
    """Answer on each bound socket, in the protocol that is its key. Workers share the sockets."""
    _mention_mail_host(service.settings)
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


def _mention_mail_host(settings: Settings) -> None:
    """Whoever sets --host expects every port to follow it, and would see only refused connections."""
    elsewhere = settings.host not in (settings.mail_host, "localhost")
    if settings.mail_ports and elsewhere and "mail_host" not in settings.chosen:
        logging.getLogger("spamodds").warning(
            "spamd and the milter have no password, so they stay on %s whatever --host says; "
            "to let other machines or containers reach them, set --mail-host",
            settings.mail_host,
        )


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
