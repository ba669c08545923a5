"""Kills a server's workers while they write, and checks the store against what they had acknowledged."""

import json
import random
import re
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil

from spamodds import Learner
from spamodds.model import SHIPPED
from tests.running import serving
from tests.samples import labelled_texts, run

_WORKERS, _CLIENTS = 3, 4
_HEADERS = {"authorization": "Bearer crash", "connection": "close"}
_PROBES = [text for _, text in labelled_texts(100, seed=1)]
# SQLite's writer locks byte 120 of the shared-memory file.
_WAL_WRITER = re.compile(r"POSIX +ADVISORY +WRITE +(\d+) \S+ 120 120")


class Outcome(NamedTuple):
    acknowledged: int
    lost: int
    """Acknowledged reports that are missing or have another label, and forgotten ones that are there."""
    miscounted: int
    """Reports too many, and answers that differ from those of the stored reports counted once afresh."""


def _insist(client, method, path, **options):
    """Send it until it is answered, as a client does that cannot know whether its request arrived."""
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if (reply := client.request(method, path, **options)).status_code != 503:
                return reply
    raise TimeoutError("the server did not come back")


def _report(client, numbers, told, stop):
    """Some reports are relabelled and some forgotten, which is where counting twice would show."""
    texts = labelled_texts()
    while not stop.is_set():
        number = next(numbers)
        is_spam, text = texts[number % len(texts)]
        for spam in (not is_spam, is_spam) if number % 5 == 0 else (is_spam,):
            message = {"text": f"{text} {number}", "label": "spam" if spam else "ham"}
            id = _insist(client, "POST", "/feedback", json=message).json()["id"]
        if number % 7 == 0:
            assert _insist(client, "DELETE", f"/feedback/{id}").status_code in (200, 404)
        told[id] = None if number % 7 == 0 else message["label"]


def _kill_a_writer(server):
    """Kill the next worker that is seen to hold the writers' lock, and so is inside a transaction."""
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        for holder in map(int, _WAL_WRITER.findall(Path("/proc/locks").read_text())):
            with suppress(psutil.NoSuchProcess):
                if (worker := psutil.Process(holder)).ppid() == server.process.pid:
                    worker.kill()
                    return
        time.sleep(0.001)
    raise TimeoutError("no worker writes")


def _miscounted_answers(client, folder, export):
    """Compare the workers, which followed the log as it grew, with a new store of the same reports."""
    assert run("import", "-", "--state-dir", folder / "afresh", stdin=export.encode()).returncode == 0
    with Learner.load(folder / "base.model", store=folder / "afresh") as learner:
        expected = learner.predict_many(_PROBES).probabilities.tolist()
    replies = [_insist(client, "POST", "/batch", json={"messages": _PROBES}) for _ in range(10 * _WORKERS)]
    return sum([one["spam_probability"] for one in reply.json()["results"]] != expected for reply in replies)


def crash_while_learning(folder, rounds):
    told, stop, numbers, draw = {}, threading.Event(), count(), random.Random(0)
    options = "--state-dir", folder / "state", "--model", shutil.copy(SHIPPED["text"], folder / "base.model")
    with (
        serving(*options, "--workers", _WORKERS, "--token", "crash") as server,
        httpx.Client(
            base_url=server.client.base_url, headers=_HEADERS, timeout=60, trust_env=False
        ) as client,
        ThreadPoolExecutor(_CLIENTS) as threads,
    ):
        clients = [threads.submit(_report, client, numbers, told, stop) for _ in range(_CLIENTS)]
        try:
            for _ in range(rounds):
                time.sleep(draw.uniform(0.1, 0.5))
                _kill_a_writer(server)
        finally:
            stop.set()
        for finished in clients:
            finished.result()
        export = run("export", "--state-dir", folder / "state").stdout
        miscounted = _miscounted_answers(client, folder, export)
    rows = list(map(json.loads, export.splitlines()))
    stored = {row["report"]["id"]: row["label"] for row in rows}
    lost = sum(stored.get(id) != label for id, label in told.items())
    return Outcome(len(told), lost, miscounted + len(rows) - len(stored.keys() & told.keys()))
