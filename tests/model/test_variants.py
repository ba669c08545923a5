"""scikit-learn is the oracle for each variant's uncalibrated probabilities."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import logit
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB

from spamodds import Classifier
from spamodds.features import Extractor, read_as
from spamodds.model import UNIT, VARIANTS, Card, Model, Tally
from spamodds_training import Options, train
from spamodds_training.datasets import Example
from tests.samples import HAM, SPAM, labelled_texts, mail
from tests.training.examples import contents, examples

FEATURES = ["words", "pairs", "trigrams"]
ORACLES = {"multinomial": MultinomialNB, "bernoulli": BernoulliNB, "complement": ComplementNB}


def as_scipy(matrix, width):
    return csr_array((np.ones(len(matrix.indices)), matrix.indices, matrix.bounds), (matrix.messages, width))


def probabilities(model, messages):
    return Classifier([model]).predict_many(messages).probabilities


def check_words(variant, oracle, min_count=1, **rule):
    """`oracle` makes scikit-learn's estimator, given the number of words."""
    labels, texts = map(np.array, zip(*labelled_texts(), strict=True))
    amounts = np.random.default_rng(0).integers(1, 4 * UNIT, len(labels))
    extractor = Extractor(FEATURES)
    tally, matrix = Tally(extractor.width), extractor.extract(texts.tolist())
    tally.add(matrix, labels, amounts)
    counts = tally.counts()
    model = Model(Card(kind="text", variant=variant, features=FEATURES, min_count=min_count, **rule), counts)

    new = [f"{text} unheard of" for _, text in labelled_texts(50, seed=1)]
    kept = counts.columns[counts.features.sum(axis=1) >= (min_count > 1) * min_count * UNIT]
    fitted = oracle(len(kept)).fit(as_scipy(matrix, extractor.width)[:, kept], labels, amounts / UNIT)
    expected = fitted.predict_proba(as_scipy(extractor.extract(new), extractor.width)[:, kept])[:, 1]
    assert probabilities(model, new) == pytest.approx(expected, rel=1e-4, abs=1e-300)


@pytest.mark.parametrize(("alpha", "min_count"), [(0.05, 1), (1.0, 1), (1.0, 5)])
@pytest.mark.parametrize("variant", ORACLES)
def test_words_equal_scikit_learns(variant, alpha, min_count):
    check_words(variant, lambda _: ORACLES[variant](alpha=alpha), min_count, alpha=alpha)


@pytest.mark.parametrize("variant", ["multinomial", "bernoulli"])
def test_a_set_prior_equals_scikit_learns(variant):
    check_words(variant, lambda _: ORACLES[variant](class_prior=[0.1, 0.9]), alpha=1, prior=0.9)


def test_a_uniform_m_estimate_is_additive_smoothing():
    check_words("multinomial", lambda words: MultinomialNB(alpha=300 / words), alpha=1, m=300)
    check_words("bernoulli", lambda _: BernoulliNB(alpha=1.5), alpha=1, m=3)


@pytest.mark.parametrize("kind", ["text", "email"])
@pytest.mark.parametrize("variant", ["gaussian", "categorical"])
def test_levels_equal_scikit_learns(variant, kind):
    rows, new = examples(kind=kind), contents(examples(50, seed=1, kind=kind))
    model = train(rows, Options(variant=variant, alpha=0.02, calibrated=False)).model
    widths = model.extractor.widths

    def levels(messages):
        families = model.extractor.families
        return [[ord(family.read(one)) for family in families] for one in read_as(kind, messages)]

    oracle = (
        GaussianNB(var_smoothing=0.02)
        if variant == "gaussian"
        else CategoricalNB(alpha=0.02, min_categories=widths)
    )
    oracle.fit(levels(contents(rows)), [row.is_spam for row in rows])
    assert probabilities(model, new) == pytest.approx(oracle.predict_proba(levels(new))[:, 1], rel=1e-4)


@pytest.mark.parametrize("kind", ["text", "email"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_is_saved_loaded_and_explained(variant, kind, tmp_path):
    trained = train(examples(kind=kind), Options(variant=variant))
    trained.save(tmp_path / "model")
    classifier = Classifier.load(tmp_path / "model")
    spam, ham = (text if kind == "text" else mail(text) for text in (SPAM, HAM))
    assert classifier.predict(spam) == trained.classifier().predict(spam)
    assert classifier.predict(spam).spam_probability > 0.5 > classifier.predict(ham).spam_probability
    assert classifier.explain(spam).clues[0].weight > 0
    assert classifier.predict("").spam_probability == classifier.predict(b"").spam_probability == 0


@pytest.mark.parametrize(
    ("variant", "clues"),
    [
        ("gaussian", {"characters: about 56", "digits: 20% of the text"}),
        ("categorical", {"script: latin", "links: 0", "digits in the longest number: 10 or more"}),
    ],
)
def test_levels_are_explained_in_words_that_add_up_to_the_verdict(variant, clues):
    trained = train(examples(), Options(variant=variant, calibrated=False))
    explanation = trained.classifier().explain(SPAM)
    assert clues <= {clue.feature for clue in explanation.clues}
    log_odds = trained.model.intercept + sum(clue.weight for clue in explanation.clues)
    assert log_odds == pytest.approx(logit(explanation.spam_probability), rel=1e-4)


def test_a_set_prior_moves_calibrated_log_odds_by_bayes_rule():
    rows, new = examples(300), ["call me today", "the offer is late"]
    plain, moved = (probabilities(train(rows, Options(prior=prior)).model, new) for prior in (None, 0.8))
    assert logit(moved) - logit(plain) == pytest.approx(logit(0.8) - logit(1 / 3), abs=1e-4)


def ten_rows(second="beta", **smoothing):
    """The textbook's table, with "alpha" for x1 and "beta" for x2. Every row also has the word "row"."""
    table = {True: ["11", "10", "11", "10", "01", "00"], False: ["11", "00", "01", "00"]}
    rows = [
        Example(f"row {'alpha' * int(x1)} {second * int(x2)}", is_spam, "")
        for is_spam, cells in table.items()
        for x1, x2 in cells
    ]
    plain = {"variant": "bernoulli", "features": ["words"], "calibrated": False, "keep_duplicates": True}
    return train(rows, Options(**plain, **smoothing)).model


def test_the_ten_rows_unsmoothed():
    assert probabilities(ten_rows(second="", alpha=0), ["row alpha"]) == pytest.approx(4 / 5)
    model = ten_rows(alpha=0)
    assert 1 - probabilities(model, ["row beta"]) == pytest.approx(0.6)

    columns, features, messages = model.counts
    x1, x2 = (
        features[np.searchsorted(columns, model.extract([word]).indices[0])] for word in ("alpha", "beta")
    )
    assert messages / messages.sum() * (1 - x1 / messages) * (x2 / messages) == pytest.approx([0.15, 0.10])


def test_the_ten_rows_by_the_m_estimate():
    def estimate(count, total):
        return (count + 3 * 0.2) / (total + 3)

    positive, negative = 0.6 * estimate(6, 6) * estimate(4, 6), 0.4 * estimate(4, 4) * estimate(1, 4)
    model = ten_rows(second="", m=3, p=0.2)
    assert probabilities(model, ["row alpha"]) == pytest.approx(positive / (positive + negative))


def test_a_trained_mail_model_keeps_the_band_of_each_weight_and_a_plain_one_all_of_it():
    rows = examples(kind="email")
    assert train(rows, Options(calibrated=False)).model.card.band is None
    model = train(rows, Options(alpha=0.05)).model
    low, high = model.card.band
    whole = Model(model.card.model_copy(update={"band": None}), model.counts).weights
    weak, strong = abs(whole) <= low, abs(whole) >= high
    between = ~weak & ~strong
    assert whole[weak].any() and not model.weights[weak].any()
    assert strong.any() and model.weights[strong] == pytest.approx(np.sign(whole[strong]) * (high - low))
    assert model.weights[between] == pytest.approx(whole[between] - np.sign(whole[between]) * low, abs=1e-6)
