import json

import numpy as np
import pytest

from spamodds_training import Options, evaluate_model, train
from spamodds_training.datasets import Example
from spamodds_training.fitting.outcomes import calibration_error
from spamodds_training.measuring.figures import measure
from tests.samples import HAM, SPAM
from tests.training.examples import examples


@pytest.fixture(scope="module")
def classifier():
    return train(examples()).classifier()


def test_the_tutorials_confusion_matrix_gives_carets_statistics(classifier):
    cells = {(HAM, False): 1445, (SPAM, False): 7, (HAM, True): 32, (SPAM, True): 189}
    rows = [Example(*pair, "") for pair, times in cells.items() for _ in range(times)]
    figures = evaluate_model(rows, classifier, keep_duplicates=True).figures
    assert list(figures["confusion_matrix"].values()) == [1445, 7, 32, 189]
    caret = figures["caret"]
    assert caret.pop("positive_class") == "ham"
    assert caret.pop("accuracy_p_value") < 2.2e-16
    assert caret.pop("mcnemar_p_value") == pytest.approx(0.0001215, abs=5e-8)
    assert {name: round(value, 4) for name, value in caret.items()} == {
        "accuracy": 0.9767,
        "accuracy_lower": 0.9683,
        "accuracy_upper": 0.9834,
        "no_information_rate": 0.8679,
        "kappa": 0.8932,
        "sensitivity": 0.9952,
        "specificity": 0.8552,
        "positive_predictive_value": 0.9783,
        "negative_predictive_value": 0.9643,
        "prevalence": 0.8679,
        "detection_rate": 0.8637,
        "detection_prevalence": 0.8828,
        "balanced_accuracy": 0.9252,
    }
    spam = {"precision": 189 / 196, "recall": 189 / 221, "f1": 378 / 417, "messages": 221}
    assert figures["classes"]["spam"] == pytest.approx(spam)


def test_spam_caught_at_a_rate_of_false_alarms():
    ham, spam = np.arange(1000) / 1000, [0.9995, 0.9985, 0.9975, 0.9895, 0.9885]
    figures = measure(np.arange(1005) >= 1000, np.concatenate([ham, spam]))
    assert figures["spam_caught"] == {"0.1%": 2 / 5, "1%": 4 / 5}


def test_calibration_error():
    labels, probabilities = np.array([1, 1, 1, 0, 0, 0], bool), np.array([0.95] * 4 + [0.05] * 2)
    assert calibration_error(labels, probabilities) == pytest.approx((0.8 + 0.1) / 6)


def test_a_model_is_measured_on_one_label_alone(classifier):
    figures = evaluate_model([Example(SPAM, True, "")], classifier).as_dict()
    assert (figures["accuracy"], figures["roc_auc"], figures["caret"]["kappa"]) == (1, None, None)
    json.dumps(figures, allow_nan=False)


def test_data_checks():
    rows = examples(90)
    extra = [
        Example(" ", True, ""),
        Example("", False, ""),
        *rows[:3],
        rows[1]._replace(is_spam=True, source="the conflict"),
        Example("long " * 900, False, "the long one"),
    ]
    checks = train(rows + extra).evaluation.figures["checks"]
    counts = {"rows_read": 97, "empty_dropped": 2, "duplicates_dropped": 3, "conflicting_labels": 1}
    assert {**counts, "spam": 31, "ham": 61}.items() <= checks.items()
    assert checks["first_conflicts"] == [{"source": "the conflict", "text": rows[1].content}]
    assert [(one["source"], one["length"]) for one in checks["lengths"]["longest"]] == [
        ("the long one", 4500)
    ]


def test_dependent_features_are_found_within_each_class():
    rows = [
        row._replace(content=f"{row.content} {'hong kong' if row.is_spam else 'san diego'}")
        if number % 2
        else row
        for number, row in enumerate(examples())
    ]
    found = train(rows).evaluation.dependent_features
    assert [sorted(found[label][0]["features"]) for label in ("spam", "ham")] == [
        ["hong", "kong"],
        ["diego", "san"],
    ]
    assert found["spam"][0]["correlation"] == 1 > abs(found["spam"][-1]["correlation"])
    measures = train(rows, Options(variant="gaussian")).evaluation.dependent_features
    assert set(measures["spam"][0]["features"]) == {"longest number", "digit share"}
