"""Scoring and start-up with 100,000 corrections stored, half of them the site's and half 1,000 users'."""

import random
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.bench import Bench
from benchmarks.bodies import batch_requests, mail_requests, text_requests
from benchmarks.corpora import label
from benchmarks.load import load
from benchmarks.processes import peak_mib
from benchmarks.product import serving
from benchmarks.table import Row
from benchmarks.timing import best_of
from spamodds import Classifier, Learner
from spamodds.message import parse

_REPORTS, _USERS = 100_000, 1000
_SPEED_KEPT, _START_UP = 0.9, 1 / 3


def _fill(bench: Bench, reports: int, users: int) -> Path:
    """Texts and mails in equal numbers. Each is a corpus's message with a line of drawn words added."""
    draw, folder = random.Random(0), bench.folder()
    texts = inputs.learned_texts(bench)
    mails = [(parse(mail.raw), mail.is_spam) for mail in inputs.learned_mails(bench)]
    words = sorted({word for text, _ in texts for word in text.split()})

    def made(count: int) -> Iterator[tuple[object, str]]:
        for _ in range(count // 2):
            (text, is_spam), extra = draw.choice(texts), " ".join(draw.sample(words, 8))
            yield f"{text} {extra}", label(is_spam)
            mail, is_spam = draw.choice(mails)
            yield replace(mail, text=f"{mail.text}\n{extra}"), label(is_spam)

    with Learner(Classifier.load(), folder) as learner:
        # The site's reports come last, since those after the snapshot are what a start has to read.
        for user in range(users):
            learner.learn_many(made(reports // 2 // users), user=f"user-{user}")
        learner.learn_many(made(reports // 2))
    return folder


def _to_ready(folder: Path) -> float:
    started = time.perf_counter()
    with serving("--state-dir", folder):
        return 1000 * (time.perf_counter() - started)


def _rate(port: int, requests: list[bytes]) -> float:
    return load(port, requests, seconds=1).rate


def rows(bench: Bench) -> Iterator[Row]:
    reports, users = (_REPORTS // 10, _USERS // 10) if bench.quick else (_REPORTS, _USERS)
    full, empty, repeats = _fill(bench, reports, users), bench.folder(), 1 if bench.quick else 3
    stored = f"with {reports:,} reports"
    texts = [row.text for row in bench.corpora.texts("sms-uci")[1::2]]
    mails = [mail.path for mail in bench.corpora.mails("spamassassin")[1::2]]
    random.Random(0).shuffle(mails)
    loads = {
        "/predict of texts": text_requests("/predict", texts),
        "/predict of mail": mail_requests("/predict", mails),
        "/batch of 1,000 texts": batch_requests(texts, 1000),
    }
    with serving("--state-dir", full) as taught, serving("--state-dir", empty) as untaught:
        servers = taught, untaught
        for work, requests in loads.items():
            ours, plain = best_of(repeats, *(partial(_rate, one.port, requests) for one in servers), best=max)
            yield Row(f"{work} {stored}", "requests/s", ours, "with none", plain, _SPEED_KEPT)
        ours, plain = (peak_mib(one.process.pid) for one in servers)
        yield Row(f"peak memory {stored}", "MiB", ours, "with none", plain, lower_is_better=True)
    ours, plain = best_of(repeats, partial(_to_ready, full), partial(_to_ready, empty))
    yield Row(f"start to ready {stored}", "ms", ours, "with none", plain, _START_UP, lower_is_better=True)
