"""A server's time from start to ready, once its compiled code is cached, and its memory."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial

from benchmarks.bodies import batch_requests, mail_requests, text_requests
from benchmarks.inputs import MAIL, SMS
from benchmarks.load import load
from benchmarks.processes import peak_mib
from benchmarks.product import serving
from benchmarks.stage import Stage
from benchmarks.table import Row

_WORKER_MIB = 250


def _to_ready(start: Callable[[], AbstractContextManager[object]]) -> float:
    """Both kinds of server are entered once they have answered /health."""
    started = time.perf_counter()
    with start():
        return 1000 * (time.perf_counter() - started)


def _peak_after(pid: int, port: int, *loads: list[bytes]) -> float:
    for requests in loads:
        load(port, requests, seconds=1, connections=4)
    return peak_mib(pid)


def rows(stage: Stage) -> Iterator[Row]:
    trained = partial(serving, "--model", stage.text_model)
    texts = text_requests("/predict", stage.texts[SMS]), batch_requests(stage.texts[SMS], 1000)
    mails = mail_requests("/predict", stage.mails[MAIL])
    # Memory comes first, which leaves every cache warm for the timings.
    with stage.serving_recipe() as recipe:
        theirs = _peak_after(*recipe, *texts)
    for work, start, loads in (
        ("texts", trained, texts),
        ("texts and mail, shipped models", serving, (*texts, mails)),
    ):
        with start() as server:
            ours = _peak_after(server.process.pid, server.port, *loads)
        work = f"a worker's peak memory, after {work}"
        yield Row(work, "MiB", ours, "recipe", theirs, lower_is_better=True, limit=_WORKER_MIB)
    yield from stage.compare(
        "start to ready",
        "ms",
        partial(_to_ready, trained),
        "recipe",
        partial(_to_ready, stage.serving_recipe),
        1,
        shipped=partial(_to_ready, serving),
    )
