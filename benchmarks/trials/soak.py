"""256 connections to two workers, while the text model is swapped every 5 s and feedback arrives.

Each answer must equal the library's, for the model that it names. The site's feedback is mail and the
users' is text, so none of it may move the answers on texts that name no user.
"""

import asyncio
import random
import shutil
from collections import Counter
from collections.abc import Iterator
from itertools import count, cycle
from pathlib import Path

import orjson
import uvloop
from msgspec.structs import asdict

from benchmarks.bench import Bench
from benchmarks.corpora import as_table, label
from benchmarks.load import JSON, request
from benchmarks.product import Server, serving, train
from benchmarks.table import Row
from benchmarks.trials.client import BROKEN, at_most, connected, reload_every
from spamodds import Classifier
from spamodds.model import SHIPPED
from tests.operations.wire import AUTHORISED, TOKEN, metrics, until
from tests.samples import mail

_CONNECTIONS, _WORKERS, _RELOAD_SECONDS, _BATCH = 256, 2, 5, 10


class _Soak:
    def __init__(self, bench: Bench) -> None:
        self.rows = bench.corpora.texts("sms-uci")
        self.texts = [row.text for row in self.rows]
        self.models = [SHIPPED["text"], train(as_table(self.rows[::2], bench.folder()))]
        verdicts = [list(map(asdict, Classifier.load(path).predict_many(self.texts))) for path in self.models]
        self.right = {each[0]["model"]: each for each in verdicts}
        self.tally: Counter[str] = Counter()
        self.running = True

    async def run(self, server: Server, live: Path, reloads: int) -> None:
        paths = cycle(reversed(self.models))
        clients = [self._score(server.port, random.Random(seed)) for seed in range(_CONNECTIONS)]
        everyone = asyncio.gather(*clients, self._teach(server.port), return_exceptions=True)
        await reload_every(_RELOAD_SECONDS, reloads, server, lambda: shutil.copy(next(paths), live))
        self.running = False
        for error in filter(None, await everyone):
            if not isinstance(error, BROKEN):
                raise error
            self.tally["dropped"] += 1

    async def _score(self, port: int, draw: random.Random) -> None:
        async with connected(port) as client:
            while self.running:
                first, is_batch = draw.randrange(len(self.texts) - _BATCH), draw.random() < 0.2
                texts = self.texts[first : first + (_BATCH if is_batch else 1)]
                path, body = ("/batch", {"messages": texts}) if is_batch else ("/predict", {"text": texts[0]})
                answer = await client.ask(request(path, orjson.dumps(body)))
                self.tally["requests"] += 1
                if answer.status != 200:
                    self.tally["failed"] += 1
                    continue
                got = orjson.loads(answer.body)
                verdicts = got["results"] if is_batch else [got]
                model = verdicts[0]["model"]
                self.tally[model] += 1
                self.tally["wrong"] += verdicts != self.right[model][first : first + len(texts)]

    async def _teach(self, port: int) -> None:
        async with connected(port) as client:
            for number, row in zip(count(), cycle(self.rows)):
                if not self.running:
                    return
                text, path = f"{row.text} {number}", f"/feedback?label={label(row.is_spam)}"
                user, body = (
                    (f"&user=u{number % 20}", orjson.dumps({"text": text}))
                    if number % 2
                    else ("", mail(text))
                )
                answer = await client.ask(request(path + user, body, AUTHORISED | (JSON if user else {})))
                self.tally["reports" if answer.status == 200 else "failed"] += 1
                await asyncio.sleep(0.02)


def rows(bench: Bench) -> Iterator[Row]:
    soak, reloads = _Soak(bench), 2 if bench.quick else 60
    live = Path(shutil.copy(soak.models[0], bench.folder()))
    with serving(
        "--model", live, "--model", SHIPPED["email"], "--workers", _WORKERS, "--token", TOKEN
    ) as server:
        until(lambda: metrics(server)["spamodds_worker_starts_total",] == _WORKERS)
        uvloop.run(soak.run(server, live, reloads))
        done = metrics(server)["spamodds_reloads_total", "ok"]
    tally = soak.tally
    assert all(tally[model] for model in soak.right) and tally["reports"], tally
    work = f"{_CONNECTIONS} connections for {reloads * _RELOAD_SECONDS} s"
    yield Row(f"{work}, with {tally['reports']:,} reports: requests", "", tally["requests"])
    yield Row(f"{work}: reloads, over {_WORKERS} workers", "", done, limit=reloads * _WORKERS)
    for outcome in ("failed", "dropped", "wrong"):
        yield at_most(f"{work}: {outcome}", tally[outcome])
