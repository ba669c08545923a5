import hashlib
import string

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from spamodds.features import Extractor
from spamodds.features.recipes import stop_words
from spamodds_training import Options, Split, compare, evaluate, train
from tests.training.examples import contents, examples

TEXT = "WIN £1,000 now, don't wait: it's a win-win 4u. The prize, the PRIZE! 0906 0907"


@pytest.mark.parametrize(
    ("family", "words"),
    [
        ("text-word-counts", "win 1000 now dont wait winwin 4u prize prize 0906 0907"),
        ("text-word-presence", "win now wait winwin prize"),
    ],
)
def test_words(family, words):
    extractor = Extractor([family])
    described = list(extractor.describe(TEXT))
    assert sorted(feature.words for feature in described) == sorted(words.split())
    assert sorted(feature.column for feature in described) == sorted(extractor.extract([TEXT]).indices)


def test_the_stop_words_never_change():
    assert hashlib.sha256(" ".join(sorted(stop_words())).encode()).hexdigest()[:16] == "760af36a43a49c49"


def test_word_counts_equals_the_tutorials_pipeline():
    def without_punctuation_and_stop_words(text):
        words = "".join(one for one in text if one not in string.punctuation).split()
        return " ".join(word for word in words if word.lower() not in stop_words())

    rows, new = examples(), contents(examples(50, seed=1))
    pipeline = make_pipeline(CountVectorizer(), MultinomialNB())
    pipeline.fit(map(without_punctuation_and_stop_words, contents(rows)), [row.is_spam for row in rows])
    expected = pipeline.predict_proba(map(without_punctuation_and_stop_words, new))[:, 1]
    classifier = train(rows, Options(recipe="word-counts")).classifier()
    assert classifier.predict_many(new).probabilities == pytest.approx(expected, rel=1e-4)


def test_word_counts_reproduces_its_tutorial(corpora):
    split = Split("holdout", 0.2, seed=50)
    figures = evaluate(corpora / "as-published/spam.csv", Options(recipe="word-counts"), split).figures
    assert figures["checks"]["duplicates_dropped"] == 403
    assert figures["accuracy"] == pytest.approx(0.9865, abs=0.004)


def test_word_presence_reproduces_its_tutorial(corpora):
    data, options = corpora / "as-published/sms_spam.csv", Options(recipe="word-presence")
    runs = [evaluate(data, options, Split("holdout", 0.3, seed=seed)).figures for seed in range(5)]
    assert runs[0]["checks"]["duplicates_dropped"] == 0
    assert np.mean([run["accuracy"] for run in runs]) == pytest.approx(0.9767, abs=0.006)


def test_every_variant_tells_the_sms_collection_apart(corpora):
    for evaluation in compare(corpora / "as-published/SMSSpamCollection"):
        assert evaluation.figures["roc_auc"] > 0.95, evaluation.name


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("SMSSpamCollection", 5574),
        ("sms_spam.csv", 5574),
        ("spam.csv", 5572),
        ("spam.xlsx", 5572),
        ("spam-2.xlsx", 5572),
    ],
)
def test_rows_read(corpora, name, rows):
    evaluation = evaluate(corpora / "as-published" / name, Options(calibrated=False), Split("holdout"))
    assert evaluation.figures["rows_read"] == rows
