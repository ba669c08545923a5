import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

from spamodds_training import SpamClassifier, train
from spamodds_training.fitting import compact
from tests.samples import HAM, SPAM, mail
from tests.training.examples import contents, examples

ROWS = examples()
X, Y = contents(ROWS), np.array(["spam" if row.is_spam else "ham" for row in ROWS])


def test_it_makes_the_model_that_train_makes():
    fitted = SpamClassifier().fit(X, Y)
    assert fitted.model_.name == train(ROWS).model.name
    assert fitted.predict([SPAM, HAM]).tolist() == ["spam", "ham"]
    assert fitted.predict_proba([SPAM, HAM]).round(1).tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("sample_mib", [None, 0.05])
def test_batches_give_the_same_model_as_one_fit(sample_mib):
    batched = SpamClassifier(sample_mib=sample_mib).partial_fit(X[:1], Y[:1], classes=["ham", "spam"])
    batched.partial_fit(X[1:90], Y[1:90]).predict([SPAM])
    batched = pickle.loads(pickle.dumps(batched)).partial_fit(X[90:], Y[90:])
    assert batched.model_.name == clone(batched).fit(X, Y).model_.name


def test_hundreds_of_small_batches_give_the_same_model_too():
    batched = SpamClassifier()
    for message, label in [*zip(X, Y, strict=True)] * 3:
        batched.partial_fit([message], [label], classes=["ham", "spam"])
    assert batched.model_.name == SpamClassifier().fit([*X] * 3, [*Y] * 3).model_.name


def test_ctrl_c_in_a_fit_leaves_what_was_learned(monkeypatch):
    def interrupted(*arguments):
        renumber(*arguments)
        raise KeyboardInterrupt

    batched, renumber = SpamClassifier().partial_fit(X, Y), compact._renumber
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(compact, "_renumber", interrupted)
        batched.predict([SPAM])
    assert batched.model_.name == train(ROWS).model.name


def test_several_threads_may_ask_for_the_first_prediction():
    batched = SpamClassifier().partial_fit(X, Y)
    with ThreadPoolExecutor(4) as pool:
        names = set(pool.map(lambda _: batched.model_.name, range(4)))
    assert names == {train(ROWS).model.name}


def test_mails_may_be_any_kind_of_bytes():
    mails = [mail(text) for text in X]
    names = {
        SpamClassifier().fit(list(map(kind, mails)), Y).model_.name for kind in (bytes, bytearray, memoryview)
    }
    assert len(names) == 1


def test_a_pickle_holds_no_empty_table_of_counts():
    assert len(pickle.dumps(SpamClassifier().partial_fit(X, Y))) < 1 << 20


def test_fit_starts_afresh():
    assert SpamClassifier().fit(X, Y).fit(X[:30], Y[:30] == "spam").model_.card.messages == {
        "spam": 10,
        "ham": 20,
    }


def test_in_a_pipeline_a_cross_validation_and_a_grid_search():
    to_mail = FunctionTransformer(lambda texts: [mail(text) for text in texts])
    assert (
        cross_val_score(make_pipeline(to_mail, SpamClassifier()), X, Y, cv=2, scoring="roc_auc").min() > 0.9
    )
    grid = {"spamclassifier__variant": ["gaussian", "multinomial"], "spamclassifier__alpha": [0.1, 1]}
    search = GridSearchCV(make_pipeline(SpamClassifier()), grid, cv=2, error_score="raise").fit(X, Y)
    assert search.best_params_["spamclassifier__variant"] == "multinomial"
    assert len(set(search.cv_results_["mean_test_score"])) > 1


def test_any_two_labels_and_a_table_of_one_column():
    fitted = SpamClassifier(spam_label="junk").fit(
        [[text] for text in X], np.where(Y == "spam", "junk", "ok")
    )
    assert fitted.predict([SPAM, HAM, ""]).tolist() == ["junk", "ok", "ok"]
    assert fitted.predict_proba([SPAM])[0, 0] > 0.9


@pytest.mark.parametrize("check", ["no_attributes_set_in_init", "get_params_invariance", "set_params"])
def test_scikit_learns_checks_that_need_no_numeric_input(check):
    getattr(estimator_checks, f"check_{check}")("SpamClassifier", SpamClassifier())


def test_misuse():
    with pytest.raises(NotFittedError):
        SpamClassifier().predict([SPAM])
    for messages, labels, cause in [
        (X[:3], [0, 1, 2], "two classes"),
        (X[:3], [0, 1], "inconsistent"),
        ([SPAM, None], [1, 0], "not NoneType"),
        (SPAM, [1], "sequence of messages"),
    ]:
        with pytest.raises(ValueError, match=cause):
            SpamClassifier().fit(messages, labels)
    with pytest.raises(ValueError, match="not among"):
        SpamClassifier().fit(X, Y).partial_fit([SPAM], ["other"])
