"""A worker's memory over millions of requests. Each round brings new texts."""

import random
from collections.abc import Iterator

import psutil

from benchmarks.bench import Bench
from benchmarks.bodies import text_requests
from benchmarks.load import MAIL, load, request
from benchmarks.product import serving
from benchmarks.table import Row
from benchmarks.trials.client import at_most
from tests.samples import mail

_ROUND, _ROUND_SECONDS = 100_000, 3


def _varied(texts: list[str], draw: random.Random) -> list[bytes]:
    """Real texts in several scripts, each with a word and a link that were never sent before."""
    fresh = [
        f"{text} {draw.randbytes(4).hex()} {draw.randbytes(4).hex()}.example"
        for text in draw.choices(texts, k=_ROUND)
    ]
    requests = [
        *[request("/predict", mail(text, sender=f"a@{text[-16:]}"), MAIL) for text in fresh[:1000]],
        *text_requests("/explain", fresh[1000:1200]),
        *text_requests("/predict?threshold=0.5", fresh[1200:10_000]),
        *text_requests("/predict", fresh[10_000:]),
    ]
    draw.shuffle(requests)
    return requests


def rows(bench: Bench) -> Iterator[Row]:
    texts = [row.text for name in ("sms-uci", "korean", "transactional") for row in bench.corpora.texts(name)]
    draw, answered, sizes = random.Random(0), 0, []
    with serving() as server:
        # The first round is the warm-up.
        while answered < (200_000 if bench.quick else 5_000_000) or len(sizes) < 2:
            answered += load(server.port, _varied(texts, draw), _ROUND_SECONDS, 64, "spam").answered
            sizes.append(psutil.Process(server.process.pid).memory_info().rss / 2**20)
    work = f"{answered:,} requests of varied text: memory's growth from {sizes[0]:.0f} MiB"
    yield at_most(work, 100 * (max(sizes) / sizes[0] - 1), 5, "%")
