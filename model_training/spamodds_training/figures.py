"""Measures probabilities against true labels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue
from sklearn import metrics

from spamodds.model.scoring import Floats
from spamodds_training import caret

_BINS = 10
_FALSE_ALARMS = {"0.1%": 0.001, "1%": 0.01}
_CELLS = ("ham_right", "ham_called_spam", "spam_missed", "spam_right")


def accuracy(labels: NDArray[np.bool_], probabilities: Floats) -> float:
    return float(metrics.accuracy_score(labels, probabilities >= 0.5))


def calibration_error(labels: NDArray[np.bool_], probabilities: Floats) -> float:
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - labels)).sum() / len(labels))


def summary(labels: NDArray[np.bool_], probabilities: Floats) -> dict[str, JsonValue]:
    """The figures on a model's card. Errors are counted at 0.5."""
    _, false_alarms, missed, _ = _confusion(labels, probabilities)
    shares = {
        "accuracy": 1 - (false_alarms + missed) / len(labels),
        "roc_auc": metrics.roc_auc_score(labels, probabilities),
        "log_loss": metrics.log_loss(labels, probabilities),
        "calibration_error": calibration_error(labels, probabilities),
    }
    counts = {"messages": len(labels), "ham_called_spam": false_alarms, "spam_missed": missed}
    return {**counts, **{name: round(float(value), 6) for name, value in shares.items()}}


def measure(labels: NDArray[np.bool_], probabilities: Floats) -> dict[str, Any]:
    """Every figure. One that the labels cannot support, such as an AUC with no spam, is None."""
    cells, has_both = _confusion(labels, probabilities), labels.any() and not labels.all()
    return {
        "accuracy": accuracy(labels, probabilities),
        "classes": _by_class(cells),
        "roc_auc": float(metrics.roc_auc_score(labels, probabilities)) if has_both else None,
        "pr_auc": float(metrics.average_precision_score(labels, probabilities)) if has_both else None,
        "log_loss": float(metrics.log_loss(labels, probabilities, labels=[False, True])),
        "calibration_error": calibration_error(labels, probabilities),
        "spam_caught": _spam_caught(labels, probabilities) if has_both else dict.fromkeys(_FALSE_ALARMS),
        "confusion_matrix": dict(zip(_CELLS, cells, strict=True)),
        "caret": caret.statistics(*cells),
    }


def _confusion(labels: NDArray[np.bool_], probabilities: Floats) -> list[int]:
    return list(metrics.confusion_matrix(labels, probabilities >= 0.5, labels=[False, True]).ravel().tolist())


def _by_class(cells: list[int]) -> dict[str, dict[str, float | None]]:
    *shares, support = metrics.precision_recall_fscore_support(
        [0, 0, 1, 1], [0, 1, 0, 1], average=None, sample_weight=cells, zero_division=np.nan
    )
    return {
        label: {
            name: None if np.isnan(share[number]) else float(share[number])
            for name, share in zip(("precision", "recall", "f1"), shares, strict=True)
        }
        | {"messages": int(support[number])}
        for number, label in enumerate(("ham", "spam"))
    }


def _spam_caught(labels: NDArray[np.bool_], probabilities: Floats) -> dict[str, float]:
    """At the lowest cut-off that calls no more than each share of the ham spam."""
    false_alarms, caught, _ = metrics.roc_curve(labels, probabilities, drop_intermediate=False)
    return {name: float(caught[false_alarms <= share].max()) for name, share in _FALSE_ALARMS.items()}
