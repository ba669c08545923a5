"""Bodies at the size limit from many clients at once, and bodies past it."""

import asyncio
import resource
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from time import perf_counter

import uvloop

from benchmarks.bench import Bench
from benchmarks.processes import peak_mib
from benchmarks.product import serving
from benchmarks.table import Row
from benchmarks.trials.client import BROKEN, Answer, Client, at_most, connected
from tests.operations.wire import head

_LIMIT, _PIECE, _CLIENTS, _CAP_MIB = 64 << 20, 256 << 10, 100, 1024
_HELD_MIB = 8


def _bodies() -> Iterator[tuple[str, str, bytes]]:
    def filled(start: bytes, unit: bytes, end: bytes) -> bytes:
        return (start + unit * ((_LIMIT - len(start) - len(end)) // len(unit)) + end).ljust(_LIMIT)

    yield "raw mail", "/predict", filled(b"Subject: notes\n\n", b"see you at lunch\n", b"")
    # One emoji makes Python keep every character of a text in four bytes.
    yield "JSON text", "/predict", filled(b'{"text": "', b"see you at lunch ", '🙂"}'.encode())
    yield "batch", "/batch", filled(b'{"messages": [', f'"{"see you 🙂 " * 5000}",'.encode(), b'""]}')


async def _send(client: Client, body: bytes, chunked: bool, times: int = 1) -> None:
    for piece in [memoryview(body)[at : at + _PIECE] for at in range(0, len(body), _PIECE)] * times:
        client.writer.writelines([b"%x\r\n" % len(piece), piece, b"\r\n"] if chunked else [piece])
        await client.writer.drain()
    client.writer.write(b"0\r\n\r\n" if chunked else b"")


async def _upload(port: int, path: str, body: bytes, chunked: bool) -> str:
    """Like many clients, this sends everything before it reads."""
    with suppress(*BROKEN):
        async with connected(port) as client:
            client.writer.write(head(None if chunked else len(body), path))
            await _send(client, body, chunked)
            answer = await client.answer()
            if answer.status == 200:
                return "served"
            if answer.status == 503 and b"retry-after" in answer.head and b"detail" in answer.body:
                return "refused"
    return "neither"


async def _flood(port: int, path: str, body: bytes) -> Counter[str]:
    return Counter(await asyncio.gather(*(_upload(port, path, body, n % 2 == 1) for n in range(_CLIENTS))))


def rows(bench: Bench) -> Iterator[Row]:
    with serving() as server:
        # The kernel counts all private memory against this, touched or not.
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (_CAP_MIB << 20,) * 2)
        for name, path, body in list(_bodies())[-1 if bench.quick else 0 :]:
            tally = uvloop.run(_flood(server.port, path, body))
            work = f"{_CLIENTS} clients with 64 MiB of {name}, {tally['served']} served"
            yield at_most(f"{work}, {tally['refused']} refused: neither", tally["neither"])
            server.client.post(path, content=body).raise_for_status()
        yield at_most("the same: peak memory", peak_mib(server.process.pid), _CAP_MIB, "MiB")


async def _overflow(port: int, chunked: bool) -> tuple[Answer, float]:
    """Offer 1 GiB, and time the answer."""
    async with connected(port) as client:
        started = perf_counter()
        client.writer.write(head(None if chunked else 16 * _LIMIT))
        sending = asyncio.create_task(_send(client, bytes(_PIECE), chunked, 16 * _LIMIT // _PIECE))
        answer, milliseconds = await client.answer(), 1000 * (perf_counter() - started)
        await sending
        return answer, milliseconds


def past_limit(bench: Bench) -> Iterator[Row]:
    for name, chunked in (("declared", False), ("chunked", True)):
        with serving() as server:
            before = peak_mib(server.process.pid)
            answer, milliseconds = uvloop.run(_overflow(server.port, chunked))
            assert answer.status == 413, answer
            yield Row(f"a {name} body of 1 GiB: time to 413", "ms", milliseconds)
            yield at_most(
                "the same: growth of peak memory", peak_mib(server.process.pid) - before, _HELD_MIB, "MiB"
            )
