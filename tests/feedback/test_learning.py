"""What reports do to the verdicts."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from spamodds import Classifier, InputError, Learner
from spamodds.feedback import corrected, writer
from spamodds.feedback.layers import columns
from spamodds.model import VARIANTS, Model
from spamodds_training import Options, train
from spamodds_training.fitting.outcomes import calibration_error
from tests.feedback.messages import NOTE, PROBES, answers, site_mail, site_mails, site_texts
from tests.samples import HAM, SPAM, labelled_texts, mail, write_table

KINDS = pytest.mark.parametrize("made", [site_texts, site_mails])


def probability(classifier, message):
    return classifier.predict(message).spam_probability


def measured(classifier, rows):
    """The true labels, and the probabilities."""
    messages, labels = zip(*rows, strict=True)
    return np.array(labels) == "spam", classifier.predict_many(messages).probabilities


def test_a_learner_with_no_store_writes_nothing_and_starts_as_its_base(base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    learner = Learner(base)
    assert answers(learner) == answers(base)
    learner.learn(HAM, "spam")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("earlier", [0, 300])
@pytest.mark.parametrize("form", [str, site_mail])
@pytest.mark.parametrize("text, label", [(f"{HAM} {NOTE}", "spam"), (f"{SPAM} {NOTE}", "ham")])
def test_one_report_settles_its_message_and_moves_a_near_copy(base, earlier, form, text, label):
    learner, near = Learner(base), form(text.replace("blue", "green"))
    learner.learn_many(site_texts(earlier) + site_mails(earlier))
    before = probability(learner, near)
    learner.learn(form(text), label)
    assert learner.predict(form(text)).label == label
    moved = logit(probability(learner, near)) - logit(before)
    assert moved > 1 if label == "spam" else moved < -1


def test_a_reported_message_gets_its_label_under_any_cutoffs(text_model):
    learner = Learner.load(text_model, spam_cutoff=1, ham_cutoff=0)
    learner.learn_many([(HAM, "spam"), (SPAM, "ham")])
    assert [verdict.label for verdict in learner.predict_many([HAM, SPAM, ""])] == ["spam", "ham", "ham"]


@KINDS
def test_the_site_outweighs_the_base_and_is_calibrated(base, made):
    learner, unseen = Learner(base), made(1000, seed=1)
    learner.learn_many(made(5000))
    assert roc_auc_score(*measured(base, unseen)) < 0.7
    assert roc_auc_score(*measured(learner, unseen)) > 0.9
    assert calibration_error(*measured(learner, unseen)) < 0.1


def test_all_the_spam_and_then_all_the_ham_teach_as_well(base):
    learner = Learner(base)
    learner.learn_many(sorted(site_texts(1000), key=lambda row: row[1], reverse=True))
    labels, probabilities = measured(learner, site_texts(1000, seed=1))
    assert np.mean((probabilities > 0.5) == labels) > 0.8


def test_some_wrong_labels_do_little_harm(base):
    learner, chance, other = Learner(base), random.Random(0), {"spam": "ham", "ham": "spam"}
    learner.learn_many(
        (text, other[label] if chance.random() < 0.05 else label) for text, label in site_texts(1000)
    )
    assert roc_auc_score(*measured(learner, site_texts(1000, seed=1))) > 0.85


@pytest.mark.parametrize("ham_reports", [0, 3])
def test_spam_reports_alone_raise_no_false_alarms(base, ham_reports):
    """The spam shares its delivery headers and its common words with the ham."""
    rows = [(site_mail(text), is_spam) for is_spam, text in labelled_texts(1500, seed=3)]
    ham = [message for message, is_spam in rows if not is_spam]
    learner = Learner(base)
    learner.learn_many((message, "spam") for message, is_spam in rows if is_spam)
    learner.learn_many((message, "ham") for message in ham[:ham_reports])
    before, after = (sum(verdict.is_spam for verdict in one.predict_many(ham)) for one in (base, learner))
    assert after - before < 0.005 * len(ham)


def test_spam_reports_alone_leave_unrelated_messages_as_they_were(base):
    unseen = [text for text, _ in site_texts(100, seed=1)]
    learner = Learner(base)
    learner.learn_many(site_texts(1000)[1::2])
    before, after = (one.predict_many(unseen).probabilities for one in (base, learner))
    assert after == pytest.approx(before)


@KINDS
@pytest.mark.parametrize(
    "facts, fades", [({"messages": {"spam": 25, "ham": 9000}}, True), ({}, False), ({"general": True}, True)]
)
def test_a_base_model_fades_out_only_once_the_reports_far_outweigh_it(base, made, facts, fades, monkeypatch):
    def learner(classifier):
        update = {"messages": {"spam": 9000, "ham": 9000}, "general": False, **facts}
        models = [Model(model.card.model_copy(update=update), model.counts) for model in classifier.models]
        return Learner(Classifier(models))

    monkeypatch.setattr(corrected, "GENERAL_SIZE", 25)
    learners, unseen = [learner(base), learner(Classifier.load())], [one for one, _ in made(20, seed=1)]
    empty = unseen[0][:0]
    for count, alike in ((100, False), (400, fades)):
        for one in learners:
            one.learn_many(made(count))
        first, second = (one.predict_many([*unseen, empty]).probabilities.tolist() for one in learners)
        assert (first == second, first[-1]) == (alike, 0)


@KINDS
@pytest.mark.parametrize("cutoffs", [{}, {"spam_cutoff": 1, "ham_cutoff": 0}])
def test_every_reported_message_has_its_label_whatever_the_counts_say(base, made, cutoffs):
    learner, rows = Learner(Classifier(base.models, **cutoffs)), made(600)
    rows[::15] = [(message, "ham" if label == "spam" else "spam") for message, label in rows[::15]]
    learner.learn_many(rows)
    messages, labels = zip(*rows, strict=True)
    assert tuple(verdict.label for verdict in learner.predict_many(messages)) == labels


def test_a_user_learns_on_top_of_the_site_and_moves_nobody_else(base):
    learner = Learner(base)
    learner.learn_many([(HAM, "spam"), (NOTE, "spam")])
    learner.learn(SPAM, "ham", user="bo")
    site, bo = answers(learner), answers(learner.for_user("bo"))
    learner.learn_many([(HAM, "ham"), *site_texts(600)], user="ana")
    ana = learner.for_user("ana")
    assert [verdict.label for verdict in ana.predict_many([HAM])] == ["ham"]
    assert roc_auc_score(*measured(ana, site_texts(500, seed=1))) > 0.85
    assert learner.for_user("bo").predict(NOTE).is_spam
    assert (answers(learner), answers(learner.for_user("bo")), answers(learner.for_user("cy"))) == (
        site,
        bo,
        site,
    )


def test_no_user_is_the_site_which_counts_once_and_cannot_be_erased(base):
    learner = Learner(base)
    learner.learn_many(site_texts(60))
    assert answers(learner.for_user(None)) == answers(learner)
    with pytest.raises(InputError):
        learner.erase(None)


def test_forgetting_other_features_than_were_learned_still_gives_probabilities(base, monkeypatch):
    """A newer Python knows more letters, and so may split a stored text otherwise."""
    learner = Learner(base)
    receipts = learner.learn_many(site_texts(60))
    monkeypatch.setattr(writer, "features_of", lambda _: columns.extract("text", ["quokka"]))
    for receipt in receipts[:6:2]:
        learner.forget(receipt.id)
    assert 0 <= probability(learner, "quokka") <= 1


def test_one_message_a_batch_and_an_explanation_agree(base):
    learner = Learner(base)
    learner.learn_many([*site_texts(100), *site_mails(100), (NOTE, "spam")])
    assert [probability(learner, message) for message in PROBES] == answers(learner)
    assert [learner.explain(message).spam_probability for message in PROBES] == answers(learner)


@pytest.mark.parametrize("form", [str, site_mail])
def test_clues_tell_what_was_learned(base, form):
    learner = Learner(base)
    learner.learn_many(
        (form(f"{text} {'quokka' * (label == 'spam')}"), label) for text, label in site_texts(200)
    )
    learner.learn(form(NOTE), "ham")
    clues = learner.explain(form("see the quokka")).clues
    assert next(clue.weight for clue in clues if clue.feature == "quokka") > 0
    assert learner.explain(form(NOTE)).clues[0].feature == "reported as ham"
    assert "like reported ham" in [clue.feature for clue in learner.explain(form(NOTE + " now")).clues]


@pytest.mark.parametrize(
    "options", [*(Options(variant=name) for name in VARIANTS), Options(recipe="word-counts")]
)
def test_learning_works_on_every_variant(options, tmp_path):
    learner = Learner(
        Classifier([train(write_table(tmp_path / "texts.tsv", labelled_texts()), options).model])
    )
    before = answers(learner)
    ids = [learner.learn(message, "spam").id for message in (HAM, mail(HAM))]
    assert learner.explain(HAM).is_spam and learner.explain(mail(HAM)).is_spam
    assert all(map(learner.forget, ids)) and answers(learner) == before


@pytest.mark.parametrize("models", [[], ["text_model"], ["email_model"]])
def test_corrections_outlive_the_base_model(base, models, request, tmp_path):
    with Learner(base, tmp_path) as learner:
        learner.learn_many([*site_texts(600), *site_mails(600), (HAM, "spam"), (mail(SPAM), "ham")])
    with Learner.load(*map(request.getfixturevalue, models), store=tmp_path) as learner:
        assert [verdict.label for verdict in learner.predict_many([HAM, mail(SPAM)])] == ["spam", "ham"]
        for made in (site_texts, site_mails):
            assert roc_auc_score(*measured(learner, made(300, seed=1))) > 0.85


@settings(max_examples=150)
@given(
    st.text(st.characters())
    | st.binary()
    | st.builds(
        b"Subject: %b\nContent-Type: text/html; charset=%b\n\n<a href='%b'>".__mod__,
        st.tuples(st.binary(), st.sampled_from([b"utf-8", b"utf-16", b"utf-7"]), st.binary()),
    )
)
def test_any_message_is_learned_or_skipped_as_empty(base, message):
    learner = Learner(base)
    (receipt,) = learner.learn_many([(message, "spam")], user="ana")
    assert learner.for_user("ana").predict(message).is_spam == (receipt.status == "learned")


@pytest.mark.parametrize(
    "message, label, user",
    [(HAM, "unsure", None), (" ", "spam", None), (3, "spam", None), (HAM, "ham", ""), (HAM, "ham", "a\0")],
)
def test_bad_reports_are_refused(base, message, label, user):
    with pytest.raises(InputError):
        Learner(base).learn(message, label, user=user)
