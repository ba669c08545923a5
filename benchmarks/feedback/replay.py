"""The SpamAssassin corpus in date order: score 20 mails, then learn those 20.

The learner's constants were compared on other corpora: Enron-Spam, CCERT, the foff mailbox, a mix of phishing
and list mail, and four sets of texts. This replay was run between rounds of that, so it is not a blind test.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.bench import Bench
from benchmarks.corpora import Mail, label
from benchmarks.peers.bogofilter import Bogofilter
from benchmarks.table import Row
from spamodds import Classifier, Learner
from spamodds_training.fitting.outcomes import calibration_error
from spamodds_training.shipped.__main__ import RECIPES
from spamodds_training.shipped.build import build
from spamodds_training.shipped.sources import Folders

# Enron-Spam took part of its spam from the replayed corpus.
_UNSEEN = ("spamassassin", "enron-spam")
_MODEL_WRITTEN = Path(__file__).parents[2] / "model_training" / "model_written"
_STEP = 20
_SPAM_REPORTS = 500
_WRONG = 0.05
_NO_OPINION = 0.52
"""bogofilter's score for a mail of unknown words. With no word list at all, it gives none."""


def _base(bench: Bench) -> Classifier:
    """The shipped e-mail model, built again without the replayed corpus."""
    recipe = next(recipe for recipe in RECIPES if recipe.card.kind == "email")
    sources = [source for source in recipe.sources if not source.name.startswith(_UNSEEN)]
    return Classifier([build(recipe._replace(sources=sources), Folders(bench.corpora.root, _MODEL_WRITTEN))])


def _steps(reports: Sequence[Mail]) -> Iterator[Sequence[Mail]]:
    return (reports[first : first + _STEP] for first in range(0, len(reports), _STEP))


def _ours(base: Classifier, reports: Sequence[Mail]) -> np.ndarray:
    scores = []
    with Learner(base) as learner:
        for step in _steps(reports):
            scores.append(learner.predict_many([mail.raw for mail in step]).probabilities)
            learner.learn_many((mail.raw, label(mail.is_spam)) for mail in step)
    return np.concatenate(scores)


def _theirs(bench: Bench, reports: Sequence[Mail]) -> np.ndarray:
    peer, scores = Bogofilter(bench.folder()), []
    for step in _steps(reports):
        scores += peer.scan([mail.path for mail in step])[0] if scores else [_NO_OPINION] * len(step)
        peer.learn(step)
    return np.array(scores)


def _error(labels: np.ndarray, scores: np.ndarray) -> float:
    return 100 * (1 - roc_auc_score(labels, scores))


def _share_called_spam(classifier: Classifier, mails: Sequence[Mail]) -> float:
    return 100 * np.mean([verdict.is_spam for verdict in classifier.predict_many(mail.raw for mail in mails)])


def _spam_reports_alone(base: Classifier, mails: Sequence[Mail]) -> Iterator[Row]:
    """The reports are drawn from the whole corpus, so they share their delivery headers with its ham."""
    ham, spam = ([mail for mail in mails if mail.is_spam == wanted] for wanted in (False, True))
    random.Random(0).shuffle(spam)
    reported, others = spam[:_SPAM_REPORTS], spam[_SPAM_REPORTS:]
    with Learner(base) as learner:
        learner.learn_many((mail.raw, "spam") for mail in reported)
        work = f"{len(reported)} spam reports and no ham"
        after, before = (_share_called_spam(one, ham) for one in (learner, base))
        yield Row(f"{work}: ham called spam", "%", after, "base alone", before, lower_is_better=True, limit=1)
        after, before = (_share_called_spam(one, others) for one in (learner, base))
        yield Row(f"{work}: other spam caught", "%", after, "base alone", before)


def rows(bench: Bench) -> Iterator[Row]:
    base, mails = _base(bench), bench.corpora.mails("spamassassin")[:: 3 if bench.quick else 1]
    labels = np.array([mail.is_spam for mail in mails])

    ours, theirs = _ours(base, mails), _theirs(bench, mails)
    yield Row("replay, 1-AUC", "%", _error(labels, ours), "bogofilter", _error(labels, theirs), 2, True)
    # The corpus opens with some 650 spam and next to no ham.
    late = slice(np.flatnonzero(~labels)[_STEP], None)
    ours_late, theirs_late = (_error(labels[late], scores[late]) for scores in (ours, theirs))
    yield Row(
        f"replay after the first {_STEP} ham, 1-AUC", "%", ours_late, "bogofilter", theirs_late, None, True
    )
    for number, part in enumerate(np.array_split(np.arange(len(mails)), 4), 1):
        mine, peers = (100 * calibration_error(labels[part], scores[part]) for scores in (ours, theirs))
        yield Row(
            f"replay, calibration error in quarter {number}", "%", mine, "bogofilter", peers, None, True
        )

    yield from _spam_reports_alone(base, mails)

    draw = random.Random(0)
    noisy = [Mail(mail.path, mail.is_spam != (draw.random() < _WRONG)) for mail in mails]
    mine, peers = _error(labels, _ours(base, noisy)), _error(labels, _theirs(bench, noisy))
    yield Row(
        f"replay with {_WRONG:.0%} wrong labels, 1-AUC", "%", mine, "bogofilter", peers, 1, True, strict=True
    )
