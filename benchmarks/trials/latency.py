"""Small requests on one worker, beside a stream of 25 MB mails, one of batches of 10,000, and reloads."""

import asyncio
from collections.abc import Iterator
from time import perf_counter

import numpy as np
import uvloop

from benchmarks.bench import Bench
from benchmarks.bodies import batch_requests, mail_requests, text_requests
from benchmarks.inputs import large_mail
from benchmarks.load import Load, load
from benchmarks.product import Server, serving
from benchmarks.table import Row
from benchmarks.trials.client import at_most, connected, reload_every
from tests.operations.wire import metrics

_CONNECTIONS, _EACH_SECONDS, _RELOAD_SECONDS = 10, 0.02, 2


async def _pace(port: int, requests: list[bytes], start: float, seconds: int) -> list[float]:
    """Each wait counts from when the request was due, so that a stall counts for all that it held up."""
    waits = []
    async with connected(port) as client:
        for number, due in enumerate(np.arange(start, start + seconds, _EACH_SECONDS)):
            await asyncio.sleep(due - perf_counter())
            answer = await client.ask(requests[number % len(requests)])
            assert answer.status == 200, answer
            waits.append(1000 * (perf_counter() - due))
    return waits


async def _run(
    server: Server, small: list[bytes], streams: list[list[bytes]], seconds: int
) -> tuple[list[float], list[Load]]:
    heavy = asyncio.gather(
        *(asyncio.to_thread(load, server.port, one, seconds + 1, 1, "spam") for one in streams)
    )
    starts = perf_counter() + 1 + np.arange(_CONNECTIONS) * _EACH_SECONDS / _CONNECTIONS
    paced = asyncio.gather(
        *(_pace(server.port, small[n::_CONNECTIONS], at, seconds) for n, at in enumerate(starts))
    )
    await reload_every(_RELOAD_SECONDS, seconds // _RELOAD_SECONDS, server)
    return [wait for waits in await paced for wait in waits], await heavy


def rows(bench: Bench) -> Iterator[Row]:
    texts, seconds = [row.text for row in bench.corpora.texts("sms-uci")], 6 if bench.quick else 20
    # With a query, a request takes the longer way through the server.
    small = text_requests("/predict", texts[:500]) + text_requests("/predict?threshold=0.5", texts[:500])
    streams = [mail_requests("/predict", [large_mail(bench)]), batch_requests(texts, 10_000)]
    with serving() as server:
        waits, (mails, batches) = uvloop.run(_run(server, small, streams, seconds))
        reloads = metrics(server)["spamodds_reloads_total", "ok"]
    work = (
        f"{len(waits):,} small requests in {seconds} s, beside {mails.answered} mails of 25 MB, "
        f"{batches.answered} batches of 10,000 and {reloads:.0f} reloads"
    )
    yield at_most(f"{work}: p99", np.percentile(waits, 99), 50, "ms")
    yield Row("the same: the slowest", "ms", max(waits))
