"""The shipped models, on model-written messages that they did not learn from."""

from pathlib import Path

import pytest

from spamodds import Classifier, compose
from spamodds.message import parse
from spamodds.model import SHIPPED
from spamodds_training.shipped import traces
from spamodds_training.shipped.__main__ import RECIPES
from spamodds_training.shipped.build import build
from spamodds_training.shipped.sources import Folders

ROOT = Path(__file__).parents[1]
PHISHING = (ROOT / "examples" / "spam.eml").read_bytes()
REAL = [
    "739204 is your sign-in code. It expires in 10 minutes. Do not share it.",
    "Your card ending 2291 was charged $18.40 at CORNER DELI on 03/04. Balance $912.33.",
    "running late, save me a seat",
    "Ваш код подтверждения: 5512. Никому его не сообщайте.",
    "Nos vemos mañana en casa de tu hermana, ¿llevo algo?",
    "ხვალ გნახავ, ბევრი რამ მაქვს მოსაყოლი",
    compose("Thanks for the draft. I left two comments on page 3.", "Re: the draft", "ana@example.org"),
    (ROOT / "examples" / "ham.eml").read_bytes(),
]
SCAMS = [
    "Your bank account has been locked. Verify your details now at http://secure-verify.top/login",
    "Congratulations! You have won a $1000 gift card. Click here to claim your prize: bit.ly/3kPz",
    PHISHING,
]


@pytest.fixture(scope="module")
def classifier():
    return Classifier.load()


def test_real_messages_are_left_alone_and_plain_scams_are_caught(classifier):
    assert [verdict.label for verdict in classifier.predict_many(SCAMS)] == ["spam"] * len(SCAMS)
    assert max(classifier.predict_many(REAL).probabilities) < 0.5


@pytest.mark.parametrize("text", ["hi", "hello", "Hello friend", "hello world", "test", "Hola", "Bonjour"])
def test_a_bare_greeting_is_no_scam(classifier, text):
    assert max(classifier.predict_many([text, compose(text, text)]).probabilities) < 0.5


def test_hidden_filler_and_an_innocent_alternative_do_not_save_a_scam(classifier):
    head, _, html = PHISHING.partition(b"Content-Type: text/html; charset=utf-8\n")
    filler = b"See you at the meeting on Thursday, and thanks for the notes. " * 5000
    padded = (
        b"%bContent-Type: multipart/alternative; boundary=b\n\n--b\n\n%b\n"
        b"--b\nContent-Type: text/html\n\n<div hidden>%b</div>%b\n--b--\n"
    ) % (head, filler, filler, html)
    assert classifier.predict(padded).is_spam


def test_each_is_small_and_has_a_full_card(classifier):
    for model in classifier.models:
        assert SHIPPED[model.card.kind].stat().st_size < 10 << 20
        assert model.card.credits and {"en", "ru", "zh"} <= set(model.card.languages)
        assert {row["truth"] for row in model.card.evaluation["left_out"]} == {"spam", "ham"}


def test_the_documented_build_gives_the_shipped_text_model(classifier, corpora):
    rebuilt = Classifier([build(RECIPES[0], Folders(corpora, ROOT / "model_training" / "model_written"))])
    texts = [message for message in REAL + SCAMS if isinstance(message, str)]
    expected = classifier.predict_many(texts).probabilities
    assert rebuilt.predict_many(texts).probabilities == pytest.approx(expected, rel=0.01)


def test_traces_of_screenshots_are_undone():
    restored = traces.restore_screenshot_text("Your card have be block call XXXX or see http // a-bank .com")
    start, number, end = restored.partition("call ")[0], restored.split()[6], restored.rpartition(" ")[2]
    assert (start, number.isdigit(), end) == ("Your card has been block ", True, "https://a-bank.com")


def test_traces_of_collectors_are_removed():
    raw = b"From: [removed]\nTo: bo@host.net\nSubject: [ILUG] Hi redacted\n\nSee hxxps://a[.]top/x\n"
    footer = b"_" * 40 + b"\nhttps://lists.host.net/info\n"
    message = traces.scrub_mail(parse(traces.rearm_links(raw + footer)))
    assert (message.subject.strip(), message.text.strip()) == ("Hi", "See https://a.top/x")
    assert [link.target for link in message.links] == ["https://a.top/x"]
    assert message.headers == [("to", "bo@host.net")]
