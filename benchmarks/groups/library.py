"""`Classifier`, beside the recipe's pipeline for texts and bogofilter in bulk for mail."""

import gc
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import joblib

from benchmarks.inputs import MAIL, SMS
from benchmarks.peers.recipe.scoring import verdicts
from benchmarks.stage import LEAD, Measure, Stage
from benchmarks.table import Row
from benchmarks.timing import seconds
from spamodds import Classifier

Work = Callable[[Any], object]


def _rate(work: Work, messages: Sequence[object]) -> Measure:
    # The first call loads the compiled code, which the start-up rows measure.
    work(messages[:2])
    return lambda: len(messages) / seconds(partial(work, messages))


def _each(call: Work) -> Work:
    return lambda messages: list(map(call, messages))


def _from_files(work: Work) -> Work:
    """bogofilter's time includes reading the files, so ours does too."""
    return lambda paths: work(map(Path.read_bytes, paths))


def rows(stage: Stage) -> Iterator[Row]:
    trained, shipped = Classifier.load(stage.text_model, stage.mail_model), Classifier.load()
    # Otherwise one side pays now and then for a walk over all that this process has imported.
    gc.freeze()
    yield from _texts(stage, trained, shipped)
    yield from _mails(stage, trained, shipped)


def _texts(stage: Stage, trained: Classifier, shipped: Classifier) -> Iterator[Row]:
    pipeline = joblib.load(stage.recipe_model)

    def compare(
        work: str,
        texts: list[str],
        ours: Callable[[Classifier], Work],
        theirs: Work,
        target: float,
        both: bool,
    ) -> Iterator[Row]:
        return stage.compare(
            work,
            "texts/s",
            _rate(ours(trained), texts),
            "recipe",
            _rate(theirs, texts),
            target,
            shipped=_rate(ours(shipped), texts) if both else None,
            repeats=7,
        )

    def one(classifier: Classifier) -> Work:
        return _each(classifier.predict)

    def many(classifier: Classifier) -> Work:
        return classifier.predict_many

    def listed(classifier: Classifier) -> Work:
        return lambda texts: list(classifier.predict_many(texts))

    def explained(classifier: Classifier) -> Work:
        return _each(classifier.explain)

    recipe_one = _each(lambda text: pipeline.predict_proba([text]))
    for name, texts in stage.texts.items():
        usual = name == SMS
        target = 10 if usual else LEAD
        yield from compare(f"`predict`, {name}", texts[:300], one, recipe_one, LEAD, usual)
        yield from compare(f"`predict_many`, {name}", texts, many, pipeline.predict_proba, target, usual)
    sms = stage.texts[SMS]
    work = f"`predict_many` with every verdict made, {SMS}"
    yield from compare(work, sms, listed, partial(verdicts, pipeline), 10, True)
    yield from compare(f"`predict_many`, 10 {SMS}", sms[:10], many, pipeline.predict_proba, LEAD, False)
    work = f"`explain`, {SMS} (the peer gives only a verdict)"
    yield from compare(work, sms[:300], explained, recipe_one, LEAD, False)


def _mails(stage: Stage, trained: Classifier, shipped: Classifier) -> Iterator[Row]:
    def compare(
        work: str, paths: list[Path], ours: Work, with_shipped: Work | None = None, theirs: Work | None = None
    ) -> Iterator[Row]:
        peer = _rate(theirs or stage.bogofilter.scan, paths)
        return stage.compare(
            work,
            "mails/s",
            _rate(_from_files(ours), paths),
            "bogofilter -b",
            peer,
            shipped=_rate(_from_files(with_shipped), paths) if with_shipped else None,
        )

    for name, paths in stage.mails.items():
        with_shipped = shipped.predict_many if name == MAIL else None
        yield from compare(f"`predict_many`, {name}", paths, trained.predict_many, with_shipped)
    usual, predict = stage.mails[MAIL], _each(trained.predict)
    yield from compare(f"`predict`, {MAIL}", usual, predict)
    yield from compare("`predict`, a 25 MB mail", [stage.large_mail] * 2, predict, _each(shipped.predict))
    yield from compare(
        f"`explain`, {MAIL}", usual[:300], _each(trained.explain), None, stage.bogofilter.explain
    )
