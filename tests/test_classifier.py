import math
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamodds import Classifier, InputError, compose
from tests.samples import HAM, SPAM, labelled_texts, mail


@pytest.fixture(scope="module")
def classifier(text_model, email_model):
    return Classifier.load(text_model, email_model)


def test_each_message_goes_to_the_model_of_its_kind(classifier):
    verdicts = classifier.predict_many([SPAM, mail(SPAM, SPAM), HAM, mail(HAM, HAM), compose(SPAM, SPAM)])
    assert [verdict.label for verdict in verdicts] == ["spam", "spam", "ham", "ham", "spam"]
    assert [verdict.model.partition("-")[0] for verdict in verdicts] == [
        "text",
        "email",
        "text",
        "email",
        "email",
    ]


def test_a_lone_model_takes_every_message(text_model, email_model):
    texts, mails = Classifier.load(text_model), Classifier.load(str(email_model))
    assert texts.predict(mail("free cash", subject="Claim")) == texts.predict("Claim\nfree cash")
    assert mails.predict(SPAM) == mails.predict(compose(SPAM))


@given(st.lists(st.text() | st.binary() | st.sampled_from([SPAM, HAM, mail(SPAM), "\ud800"]), max_size=8))
def test_a_batch_equals_its_messages_one_by_one(classifier, messages):
    verdicts = classifier.predict_many(messages)
    assert verdicts == [classifier.predict(message) for message in messages]
    assert [verdicts[index] for index in range(len(messages))] == list(verdicts)
    assert all(0 <= verdict.spam_probability <= 1 for verdict in verdicts)
    assert all(verdict.is_spam is (verdict.label == "spam") for verdict in verdicts)


def test_a_long_mixed_batch_keeps_its_order(classifier):
    messages = [
        mail(text) if n > 1100 and n % 3 else text for n, (_, text) in enumerate(labelled_texts(2500))
    ]
    verdicts = classifier.predict_many(iter(messages))
    assert verdicts == [classifier.predict(message) for message in messages]
    assert verdicts[-2:] == [verdicts[2498], verdicts[2499]]


@pytest.mark.parametrize("empty", ["", " \n\t", "\u200b", b""])
def test_an_empty_message_is_never_spam(classifier, empty):
    assert classifier.predict(empty, threshold=1e-9).label == "ham"


def test_cutoffs_and_threshold(text_model):
    probability = Classifier.load(text_model).predict("free lunch").spam_probability
    below, above = math.nextafter(probability, 0), math.nextafter(probability, 1)

    def label(spam, ham, threshold=None):
        classifier = Classifier.load(text_model, spam_cutoff=spam, ham_cutoff=ham)
        return classifier.predict("free lunch", threshold=threshold).label

    assert [label(probability, below), label(above, below), label(above, probability)] == [
        "spam",
        "unsure",
        "ham",
    ]
    assert [label(1, 0, threshold=probability), label(1, 0, threshold=above)] == ["spam", "ham"]


def test_wrong_use_is_named(classifier, text_model):
    with pytest.raises(InputError, match="not NoneType"):
        classifier.predict_many(["a", None])
    with pytest.raises(InputError, match="call predict"):
        classifier.predict_many("one text")
    with pytest.raises(InputError, match="threshold"):
        classifier.predict("a", threshold=50)
    with pytest.raises(InputError, match="one of kind text and one of kind email"):
        Classifier.load(text_model, text_model)


def test_clues_are_words_with_the_strongest_first(classifier):
    explanation = classifier.explain("Your prize, after dinner")
    weights = {clue.feature: clue.weight for clue in explanation.clues}
    assert weights["prize"] > 0 > weights["dinner"]
    assert list(weights.values()) == sorted(weights.values(), key=abs, reverse=True)
    assert explanation.spam_probability == classifier.predict("Your prize, after dinner").spam_probability


def test_a_mails_clues_add_up_to_its_log_odds(classifier):
    explanation = classifier.explain(mail("free lunch today", subject="Sorry"), clues=1000)
    log_odds = math.log(explanation.spam_probability / (1 - explanation.spam_probability))
    intercept = classifier.models[1].card.calibration.intercept
    assert intercept + sum(clue.weight for clue in explanation.clues) == pytest.approx(log_odds)
    assert (explanation.read.subject, explanation.read.text) == ("Sorry", "free lunch today")


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import spamodds.cli", {"numpy", "numba"}),
        ("import spamodds.server", {"sklearn", "matplotlib", "spamodds_training"}),
    ],
)
def test_heavy_libraries_stay_unloaded(code, absent):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}, sys; print(*sys.modules)"], text=True)
    assert not absent & set(loaded.split())


@pytest.mark.parametrize("buffer", [bytearray, memoryview])
def test_any_buffer_of_bytes_is_a_raw_mail(classifier, buffer):
    raw = b"Subject: Lunch\n\nSee you at noon"
    assert classifier.predict(buffer(raw)) == classifier.predict(raw)
    assert classifier.predict_many(["hi", buffer(raw)]) == classifier.predict_many(["hi", raw])
    assert classifier.explain(buffer(raw)) == classifier.explain(raw)
    with pytest.raises(InputError, match="sequence of messages"):
        classifier.predict_many(buffer(raw))


def test_fewer_clues_are_the_strongest_of_all(classifier):
    message = mail("free lunch today, win a prize now", subject="Sorry")
    every = [abs(clue.weight) for clue in classifier.explain(message, clues=1000).clues]
    assert every == sorted(every, reverse=True) and every[-1] > 0
    for count in (0, 1, 3, len(every)):
        assert [abs(clue.weight) for clue in classifier.explain(message, clues=count).clues] == every[:count]
    with pytest.raises(InputError, match="0 or more"):
        classifier.explain(message, clues=-1)
