"""Each HTTP route on one worker, beside the recipe for texts, rspamd for mail, and else the floor."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.bodies import batch_requests, mail_requests, text_requests
from benchmarks.inputs import MAIL, SMS
from benchmarks.load import load, request
from benchmarks.peers import floor, rspamd
from benchmarks.peers.asgi import serving_app
from benchmarks.product import serving
from benchmarks.stage import LEAD, Measure, Stage
from benchmarks.table import Row

VERDICT = "spam"
"""Part of every scoring route's answer."""


def _rate(
    port: int,
    requests: list[bytes],
    *,
    size: int = 1,
    seconds: int = 1,
    connections: int = 16,
    expect: str = VERDICT,
    share: float = 1,
) -> Measure:
    """Messages a second, with `size` in each request. Slow requests need more seconds and fewer
    connections, as those in flight at the end are not counted."""
    return lambda: size * load(port, requests, seconds, connections, expect, share).rate


def rows(stage: Stage) -> Iterator[Row]:
    with serving("--model", stage.text_model, "--model", stage.mail_model) as trained, serving() as shipped:
        with stage.serving_recipe() as recipe:
            yield from _texts(stage, trained.port, shipped.port, recipe.port)
        yield from _mails(stage, trained.port, shipped.port)
        with serving_app(floor.APP) as constant:
            yield from _without_peer(stage, trained.port, constant.port)


def _texts(stage: Stage, trained: int, shipped: int, recipe: int) -> Iterator[Row]:
    def compare(work: str, requests: list[bytes], headline: bool = False, **shape: int) -> Iterator[Row]:
        rate = partial(_rate, requests=requests, **shape)
        if headline:
            return stage.compare(
                work, "texts/s", rate(trained), "recipe", rate(recipe), 10, shipped=rate(shipped)
            )
        return stage.compare(work, "texts/s", rate(trained), "recipe", rate(recipe), repeats=2)

    sms = stage.texts[SMS]
    for name, texts in stage.texts.items():
        yield from compare(f"`/predict`, {name}", text_requests("/predict", texts), name == SMS)
    ours, theirs = (
        _rate(trained, text_requests("/predict_proba", sms)),
        _rate(recipe, text_requests("/predict", sms)),
    )
    yield from stage.compare(f"`/predict_proba`, {SMS}", "texts/s", ours, "recipe", theirs, repeats=2)
    yield from compare(f"`/batch` of 10, {SMS}", batch_requests(sms, 10), size=10)
    for name in (SMS, "Korean texts"):
        requests = batch_requests(stage.texts[name], 1000)
        yield from compare(f"`/batch` of 1,000, {name}", requests, name == SMS, size=1000, connections=2)
    largest = batch_requests(sms, 10_000)
    yield from compare(f"`/batch` of 10,000, {SMS}", largest, size=10_000, seconds=2, connections=2)


def _mails(stage: Stage, trained: int, shipped: int) -> Iterator[Row]:
    usual = stage.mails[MAIL]

    def theirs(paths: list[Path], **shape: int) -> Measure:
        requests = mail_requests("/checkv2", paths)
        # rspamd gives no verdict where it is in doubt, as on the large mail, and most in a new language.
        share = 0.8 if paths is usual else 0 if paths == [stage.large_mail] else 0.1
        return _rate(stage.rspamd.port, requests, expect=rspamd.BAYES, share=share, **shape)

    def compare(name: str, paths: list[Path], headline: bool = False, **shape: int) -> Iterator[Row]:
        ours = partial(_rate, requests=mail_requests("/predict", paths), **shape)
        return stage.compare(
            f"`/predict`, {name}",
            "mails/s",
            ours(trained),
            "rspamd",
            theirs(paths, **shape),
            4 if headline else LEAD,
            shipped=ours(shipped) if headline else None,
            repeats=3 if headline else 2,
        )

    yield from compare(MAIL, usual, headline=True, seconds=2)
    for name, paths in stage.mails.items():
        if name != MAIL:
            yield from compare(name, paths, connections=4)
    yield from compare("a 25 MB mail", [stage.large_mail], seconds=2, connections=1)
    ours = _rate(trained, batch_requests(usual, 100), size=100, connections=2)
    yield from stage.compare(f"`/batch` of 100, {MAIL}", "mails/s", ours, "rspamd", theirs(usual), repeats=2)


def _without_peer(stage: Stage, trained: int, constant: int) -> Iterator[Row]:
    routes = {
        f"`/explain`, {SMS}": (text_requests("/explain", stage.texts[SMS]), "clues"),
        f"`/explain`, {MAIL}": (mail_requests("/explain", stage.mails[MAIL]), "clues"),
        **{
            f"`{route}`": ([request(route, method="GET")], "model")
            for route in ("/health", "/model", "/metrics")
        },
    }
    for work, (requests, expect) in routes.items():
        ours, theirs = _rate(trained, requests, expect=expect), _rate(constant, requests)
        yield from stage.compare(work, "requests/s", ours, "floor", theirs, None, repeats=2)
