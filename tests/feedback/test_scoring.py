"""The plain specification of the compiled scoring steps, and the calibration's fit."""

import numpy as np
import pytest
from scipy.special import expit, logit

from spamodds import Learner
from spamodds.feedback.layers import calibration, columns
from spamodds.feedback.layers import scoring as dial
from spamodds.feedback.layers.likeness import signature
from spamodds.feedback.layers.tables import lengthen
from spamodds.feedback.reports import read
from tests.feedback.messages import site_mail, site_texts


def log(values):
    """Exact at the powers of two, and straight between them."""
    fractions, exponents = np.frexp(values)
    return (exponents + 2 * fractions - 2) * np.log(2)


def likeness(layer, pairs):
    rows, places = layer.marks.find(signature(pairs))
    votes = sum((spam - ham) / (spam + ham) for ham, spam in rows[places].tolist() if ham + spam)
    return np.sign(votes) * np.clip((abs(votes) - 1) / 5, 0, 1)


def corrected(layer, given, base_size, message):
    features, dials = columns.extract(layer.kind, [read(message)]), layer.dials
    rows, places = layer.counts.find(features.indices)
    families = np.split(np.vectorize(lengthen.py_func)(rows[places].astype(int)), features.indptr[1:-1])

    own = dials[dial.INTERCEPT] + np.log(1 / 2)
    for counts, slope in zip(families, dials[dial.SLOPES :], strict=True):
        ham, spam = log(1 + counts * dials[[dial.HAM_SCALE, dial.SPAM_SCALE]]).T
        known = counts.any(axis=1).sum()
        own += slope * (spam - ham).sum() / (known + 1) ** (0.75 if layer.kind == "email" else 0.5)
    kept = np.clip(0.4 * logit(given), 2 * min(own, 0) - 0.8, 2 * max(own, 0) + 0.8).clip(-3.6, 3.6)
    left, replaced = max(1 - (layer.size / (4 * base_size)) ** 2, 0), dials[dial.REPLACED]
    log_odds = dials[dial.TRUST] * (1 - 0.4 * left * replaced) * own
    log_odds += left * ((1 - replaced) * logit(given) + replaced * kept)

    pairs, alike = families[columns.WORDING], likeness(layer, columns.wording(features))
    if np.mean(pairs[:, int(alike > 0)] > 0) >= 0.75:
        log_odds += dials[dial.PULL] * alike * max(logit(0.999) - np.sign(alike) * log_odds, 0)

    return expit(log_odds)


@pytest.mark.parametrize("form", [str, site_mail])
@pytest.mark.parametrize("ham, spam", [(0, 200), (200, 0), (8, 60), (150, 150)])
@pytest.mark.parametrize("user", [None, "ana"])
def test_the_kernels_do_as_specified(base, form, ham, spam, user):
    rows, learner = site_texts(400), Learner(base)
    learner.learn_many(
        ((form(text), label) for text, label in rows[::2][:ham] + rows[1::2][:spam]), user=user
    )
    (layer,) = learner._ledger.layers(user or "").values()
    near, unseen = [f"{text} now" for text, _ in rows[:20]], [text for text, _ in site_texts(40, seed=1)]
    messages = list(map(form, [*near, *unseen, " ".join(unseen)]))
    given = base.predict_many(messages).probabilities
    size = min(base.models[0].card.messages.values())
    expected = [corrected(layer, one, size, message) for one, message in zip(given, messages, strict=True)]
    assert learner.for_user(user).predict_many(messages).probabilities == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("wrong", [0, 0.05, 0.1])
def test_the_fit_sees_through_wrong_labels(wrong):
    chance = np.random.default_rng(0)
    evidence = chance.normal(0, 3, (4000, 3))
    labels = (chance.random(4000) < expit(evidence @ [1.5, 1, 0])) ^ (chance.random(4000) < wrong)
    fitted = calibration.fit("text", evidence, labels, np.bincount(labels).tolist())
    assert fitted.coefficients == pytest.approx([0, 1.5, 1, 0], rel=0.3, abs=0.2)
    assert fitted.believed == pytest.approx([1 - wrong] * 2, abs=0.04)


@pytest.mark.parametrize("scale", [0, 1, 100])
@pytest.mark.parametrize("parted", [-1, 0, 1])
@pytest.mark.parametrize("reports", [[5, 5], [5, 100_000], [400, 400]])
def test_the_fit_stays_sane_on_any_evidence(scale, parted, reports):
    labels = np.repeat([False, True], np.minimum(reports, 400))
    evidence = scale * (np.random.default_rng(0).normal(size=(len(labels), 8)) + 3 * parted * labels[:, None])
    fitted = calibration.fit("email", evidence, labels, reports)
    assert fitted.suits("email") and abs(fitted.coefficients[0]) < 100
