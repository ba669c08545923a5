"""Offline work: reading labelled data, fitting models and measuring them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spamodds_training.estimator import SpamClassifier
    from spamodds_training.evaluation import compare, evaluate, evaluate_model
    from spamodds_training.options import Options
    from spamodds_training.report import write_report
    from spamodds_training.results import Evaluation
    from spamodds_training.splits import Split
    from spamodds_training.training import Trained, train
    from spamodds_training.workers import Workers
else:
    # Worker processes import this package, and should not wait for scikit-learn or matplotlib.
    _HOMES = {
        "Evaluation": "results",
        "Options": "options",
        "SpamClassifier": "estimator",
        "Split": "splits",
        "Workers": "workers",
        "write_report": "report",
        **dict.fromkeys(("Trained", "train"), "training"),
        **dict.fromkeys(("compare", "evaluate", "evaluate_model"), "evaluation"),
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'spamodds_training' has no attribute {name!r}")
        return getattr(import_module(f"spamodds_training.{_HOMES[name]}"), name)


__all__ = [
    "Evaluation",
    "Options",
    "SpamClassifier",
    "Split",
    "Trained",
    "Workers",
    "compare",
    "evaluate",
    "evaluate_model",
    "train",
    "write_report",
]
