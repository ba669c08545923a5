"""The figures that scikit-learn and SciPy work out. Importing them takes half a second."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue
from sklearn import metrics

from spamodds.model.scoring import Floats
from spamodds_training.fitting import outcomes
from spamodds_training.measuring import caret

_FALSE_ALARMS = {"0.1%": 0.001, "1%": 0.01}


def summary(labels: NDArray[np.bool_], probabilities: Floats) -> dict[str, JsonValue]:
    """The figures on a shipped model's card."""
    found = measure(labels, probabilities)
    return outcomes.for_card(labels, probabilities) | {
        name: round(found[name], 6) for name in ("roc_auc", "log_loss")
    }


def measure(labels: NDArray[np.bool_], probabilities: Floats) -> dict[str, Any]:
    """A figure that the labels cannot support, such as an AUC with no spam, is None."""
    cells, has_both = outcomes.confusion(labels, probabilities), labels.any() and not labels.all()
    return {
        "classes": _by_class(cells),
        "roc_auc": float(metrics.roc_auc_score(labels, probabilities)) if has_both else None,
        "pr_auc": float(metrics.average_precision_score(labels, probabilities)) if has_both else None,
        "log_loss": float(metrics.log_loss(labels, probabilities, labels=[False, True])),
        "spam_caught": _spam_caught(labels, probabilities) if has_both else dict.fromkeys(_FALSE_ALARMS),
        "caret": caret.statistics(*cells),
    }


def _by_class(cells: outcomes.Confusion) -> dict[str, dict[str, float | None]]:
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
