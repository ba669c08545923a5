"""Measures probabilities against true labels."""

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue
from sklearn.metrics import confusion_matrix, log_loss, roc_auc_score

from spamodds.model.scoring import Floats

_BINS = 10


def calibration_error(labels: NDArray[np.bool_], probabilities: Floats) -> float:
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - labels)).sum() / len(labels))


def summary(labels: NDArray[np.bool_], probabilities: Floats) -> dict[str, JsonValue]:
    """The figures on a model's card. Errors are counted at 0.5."""
    _, false_alarms, missed, _ = confusion_matrix(labels, probabilities >= 0.5, labels=[False, True]).ravel()
    shares = {
        "accuracy": 1 - (false_alarms + missed) / len(labels),
        "roc_auc": roc_auc_score(labels, probabilities),
        "log_loss": log_loss(labels, probabilities),
        "calibration_error": calibration_error(labels, probabilities),
    }
    counts = {"messages": len(labels), "ham_called_spam": int(false_alarms), "spam_missed": int(missed)}
    return {**counts, **{name: round(float(value), 6) for name, value in shares.items()}}
