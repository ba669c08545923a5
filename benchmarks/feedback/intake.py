"""New mails learned a second over HTTP, each on disk before its reply."""

import asyncio
import time
from collections.abc import Iterator, Sequence

from benchmarks.bench import Bench
from benchmarks.corpora import label
from benchmarks.load import MAIL, request
from benchmarks.peers import rspamd
from benchmarks.processes import HOST
from benchmarks.product import serving
from benchmarks.table import Row

_TOKEN = "benchmark"
_CONNECTIONS = (16, 1)


async def _send(port: int, requests: Iterator[bytes], statuses: list[int]) -> None:
    """wrk would go round again, and a repeat costs neither side what a new mail does."""
    writer = None
    for raw in requests:
        if not writer:
            reader, writer = await asyncio.open_connection(HOST, port)
        writer.write(raw)
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        await reader.readexactly(int(head.partition(b"content-length:")[2].partition(b"\r")[0] or 0))
        statuses.append(int(head.split()[1]))
        if b"connection: close" in head:
            writer.close()
            writer = None
    if writer:
        writer.close()


async def _rate(port: int, requests: Sequence[bytes], connections: int) -> float:
    statuses: list[int] = []
    waiting, started = iter(requests), time.perf_counter()
    await asyncio.gather(*(_send(port, waiting, statuses) for _ in range(connections)))
    # rspamd turns down a few, as repeats or as too short. They count in its favour.
    if statuses.count(200) < 0.85 * len(requests):
        raise RuntimeError(f"port {port} learned only {statuses.count(200)} of {len(requests)} mails")
    return len(requests) / (time.perf_counter() - started)


def rows(bench: Bench) -> Iterator[Row]:
    mails = bench.corpora.mails("spamassassin")[:: 6 if bench.quick else 3]
    # Each way of sending gets mails of its own, and the slower gets fewer.
    shares = [mail for place, mail in enumerate(mails) if place % 4], mails[::4]
    headers = {**MAIL, "Password": _TOKEN, "Connection": "keep-alive"}

    def rates(port: int, route: str) -> list[float]:
        loads = [[request(route + label(mail.is_spam), mail.raw, headers) for mail in one] for one in shares]
        return [asyncio.run(_rate(port, *pair)) for pair in zip(loads, _CONNECTIONS, strict=True)]

    with serving("--token", _TOKEN) as server:
        ours = rates(server.port, "/feedback?label=")
    for durable, peer in ((True, "rspamd, Redis syncing"), (False, "rspamd, Redis not syncing")):
        with rspamd.serving(durable=durable) as running:
            theirs = rates(running.controller_port, "/learn")
        for connections, mine, peers in zip(_CONNECTIONS, ours, theirs, strict=True):
            yield Row(
                f"durable learning, {connections} at a time",
                "mails/s",
                mine,
                peer,
                peers,
                2 if durable else None,
            )
