"""The mail protocols on one worker, beside the filters that they stand in for. Postfix needs root."""

import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from pathlib import Path

from benchmarks import inputs
from benchmarks.bodies import mail_requests
from benchmarks.load import load
from benchmarks.peers import rspamd, spamassassin
from benchmarks.stage import Stage
from benchmarks.table import Row
from tests.mail_servers.clients import Filter, exchange, filtering, spamd_request
from tests.mail_servers.postfix import postfix
from tests.mail_servers.programs import eventually, submit

_SECONDS = 2
_SPAMD_CLIENTS, _SMTP_CLIENTS = 4, 8
_SPAMD_LESSONS = 400
"""Of each class. SpamAssassin learns slowly, and a smaller store can only make it quicker."""


def _http_rate(port: int, requests: list[bytes], share: float) -> float:
    return load(port, requests, _SECONDS, expect=rspamd.BAYES, share=share).rate


def _spamd_rate(port: int, requests: list[bytes]) -> float:
    """A new connection for each mail, as the protocol demands."""
    started, turns = time.perf_counter(), cycle(requests)

    def ask(_: int) -> list[bool]:
        judged = []
        while time.perf_counter() - started < _SECONDS:
            judged.append(b"BAYES_" in exchange(port, next(turns)))
        return judged

    with ThreadPoolExecutor(_SPAMD_CLIENTS) as clients:
        judged = [one for some in clients.map(ask, range(_SPAMD_CLIENTS)) for one in some]
    if sum(judged) < 0.9 * len(judged):
        raise RuntimeError(f"only {sum(judged)} of {len(judged)} replies on port {port} hold a Bayes verdict")
    return len(judged) / (time.perf_counter() - started)


def _delivery_rate(port: int, folder: Path, mails: Sequence[bytes], tags: bool = True) -> float:
    """From the first SMTP connection until the last mail is in the Maildir. Each has its own connection."""
    box, started = folder / "box" / "new", time.perf_counter()
    with ThreadPoolExecutor(_SMTP_CLIENTS) as clients:
        if (codes := set(clients.map(partial(submit, port), mails))) != {250}:
            raise RuntimeError(f"Postfix answered {codes}")
    eventually(lambda: box.exists() and len(os.listdir(box)) == len(mails))  # noqa: PTH208
    rate, tagged = len(mails) / (time.perf_counter() - started), 0
    for path in box.iterdir():
        tagged += b"\nX-Spam: Yes\n" in path.read_bytes()
        path.unlink()
    if tags and tagged < len(mails) / 10:
        raise RuntimeError(f"the milter tagged only {tagged} of {len(mails)} mails as spam")
    return rate


def _checkv2(stage: Stage, ours: Filter, shipped: Filter) -> Iterator[Row]:
    rate = partial(_http_rate, requests=mail_requests("/checkv2", stage.mails[inputs.MAIL]))
    return stage.compare(
        *("`/checkv2`", "mails/s", partial(rate, ours.http, share=1)),
        *("rspamd", partial(rate, stage.rspamd.port, share=0.5), 4),
        shipped=partial(rate, shipped.http, share=1),
    )


def _spamd(stage: Stage, ours: Filter, shipped: Filter, mails: list[bytes]) -> Iterator[Row]:
    with spamassassin.serving() as peer:
        for is_spam in (True, False):
            lessons = [mail for mail in inputs.learned_mails(stage.bench) if mail.is_spam == is_spam]
            peer.learn(lessons[:_SPAMD_LESSONS])
        for command in ("REPORT", "PROCESS"):
            rate = partial(_spamd_rate, requests=[spamd_request(command, raw) for raw in mails])
            yield from stage.compare(
                *(f"spamd `{command}`", "mails/s", partial(rate, ours.spamd)),
                *("SpamAssassin", partial(rate, peer.port), 20),
                shipped=partial(rate, shipped.spamd),
                repeats=2,
            )


def _milter(stage: Stage, ours: Filter, shipped: Filter, mails: list[bytes]) -> Iterator[Row]:
    def behind(milter_port: int | None, more: str = "") -> partial[float]:
        return partial(_delivery_rate, *stage.servers.enter_context(postfix(milter_port, more)), mails)

    yield from stage.compare(
        *("Postfix with the milter", "mails/s", behind(ours.milter)),
        *("rspamd's milter", behind(stage.rspamd.milter_port), 1),
        shipped=behind(shipped.milter),
    )
    bare = behind(None, "smtpd_milters =\n")
    yield Row("Postfix with no milter", "mails/s", max(bare(tags=False) for _ in range(2)))


def rows(stage: Stage) -> Iterator[Row]:
    mails = [path.read_bytes() for path in stage.mails[inputs.MAIL]]
    with filtering(stage.mail_model) as ours, filtering(None) as shipped:
        yield from _checkv2(stage, ours, shipped)
        yield from _spamd(stage, ours, shipped, mails)
        yield from _milter(stage, ours, shipped, mails[: 200 if stage.bench.quick else 500])
