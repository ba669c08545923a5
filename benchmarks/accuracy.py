"""Errors and calibration beside the recipe, and ranking beside bogofilter, on the same splits."""

import argparse
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from benchmarks.bench import Bench, start
from benchmarks.corpora import Mail, Text, as_folders, as_table
from benchmarks.peers.bogofilter import Bogofilter
from benchmarks.peers.recipe import training as recipe
from benchmarks.product import train
from benchmarks.table import Row, print_table
from spamodds import Classifier
from spamodds_training.fitting.outcomes import calibration_error

OTHER_TEXTS = ("turkish", "indonesian", "youtube", "mendeley", "korean")

_Message = TypeVar("_Message", Text, Mail)


class Scores(NamedTuple):
    """The held-out messages' labels, and what each side made of them."""

    labels: NDArray[np.bool_]
    ours: NDArray[np.float64]
    theirs: NDArray[np.float64]


def _pooled(parts: Sequence[Scores]) -> Scores:
    return Scores(*map(np.concatenate, zip(*parts, strict=True)))


def _folds(bench: Bench, messages: list[_Message]) -> list[tuple[list[_Message], list[_Message]]]:
    labels = [message.is_spam for message in messages]
    folds = [
        ([messages[place] for place in learned], [messages[place] for place in held])
        for learned, held in StratifiedKFold(5, shuffle=True, random_state=0).split(labels, labels)
    ]
    return folds[:1] if bench.quick else folds


def _score_texts(bench: Bench, learned: list[Text], held: list[Text]) -> Scores:
    texts, labels = zip(*held, strict=True)
    ours = Classifier.load(train(as_table(learned, bench.folder()))).predict_many(texts)
    return Scores(np.array(labels), ours.probabilities, recipe.fit(learned).predict_proba(texts)[:, 1])


def _score_mails(bench: Bench, learned: list[Mail], held: list[Mail]) -> Scores:
    paths, labels = zip(*held, strict=True)
    ours = Classifier.load(train(as_folders(learned, bench.folder()))).predict_many(mail.raw for mail in held)
    bogofilter = Bogofilter(bench.folder())
    bogofilter.learn(learned)
    return Scores(np.array(labels), ours.probabilities, np.array(bogofilter.scan(paths)[0]))


def _errors(name: str, scores: Scores, target: float, strict: bool = False) -> Row:
    ours, theirs = (int(((side >= 0.5) != scores.labels).sum()) for side in scores[1:])
    work = f"{name}: errors at 0.5 in {len(scores.labels):,}"
    return Row(work, "", ours, "recipe", theirs, target, lower_is_better=True, strict=strict)


def _calibration(name: str, scores: Scores, limit: float | None) -> Iterator[Row]:
    ours, theirs = (calibration_error(scores.labels, side) for side in scores[1:])
    yield Row(f"{name}: calibration error", "", ours, "recipe", theirs, lower_is_better=True, limit=limit)
    ours, theirs = (log_loss(scores.labels, side) for side in scores[1:])
    yield Row(f"{name}: log loss", "", ours, "recipe", theirs, 2, lower_is_better=True)


def _ranking(split: str, parts: Sequence[Scores], target: float | None) -> Row:
    areas = [[roc_auc_score(scores.labels, side) for side in scores[1:]] for scores in parts]
    ours, theirs = 100 * (1 - np.mean(areas, axis=0))
    return Row(f"spamassassin, {split}: 1-AUC", "%", ours, "bogofilter", theirs, target, lower_is_better=True)


def text_rows(bench: Bench) -> Iterator[Row]:
    def score(name: str) -> Scores:
        return _pooled([_score_texts(bench, *fold) for fold in _folds(bench, bench.corpora.texts(name))])

    sms = score("sms-uci")
    yield _errors("sms-uci", sms, 3)
    yield from _calibration("sms-uci", sms, limit=0.01)
    others = []
    for name in OTHER_TEXTS:
        others.append(score(name))
        yield _errors(name, others[-1], 1, strict=True)
    yield _errors("those five together", _pooled(others), 2)
    yield from _calibration("those five together", _pooled(others), limit=None)


def mail_rows(bench: Bench) -> Iterator[Row]:
    mails = bench.corpora.mails("spamassassin")
    folds = [_score_mails(bench, *fold) for fold in _folds(bench, mails)]
    yield _ranking("mean of the folds", folds, 2)
    yield _ranking("the folds pooled", [_pooled(folds)], 2)
    for share, target in ((0.8, 2), (0.5, None)):
        cut = int(len(mails) * share)
        later = _score_mails(bench, mails[:cut], mails[cut:])
        split = f"the first {share:.0%} by date trains ({later.labels.sum():,} spam in the rest)"
        yield _ranking(split, [later], target)


def main() -> None:
    groups = {"text": text_rows, "mail": mail_rows}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=groups, default=list(groups))
    with start(parser) as bench:
        title = f"Accuracy, on {'one of ' * bench.quick}five stratified folds"
        print_table(title, (row for name in bench.options.only for row in groups[name](bench)))


if __name__ == "__main__":
    main()
