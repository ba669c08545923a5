"""Offline work: reading labelled data, fitting models and measuring them."""

from typing import TYPE_CHECKING

from spamodds.lazy import on_first_use

if TYPE_CHECKING:
    from spamodds_training.estimator import SpamClassifier
    from spamodds_training.evaluation import compare, evaluate, evaluate_model
    from spamodds_training.measuring.results import Evaluation
    from spamodds_training.measuring.splits import Split
    from spamodds_training.options import Options
    from spamodds_training.report.page import write_report
    from spamodds_training.training import Trained, train
    from spamodds_training.workers import Workers
else:
    # Neither `train` nor a worker process should wait for scikit-learn or matplotlib.
    _HOMES = {
        "Evaluation": "measuring.results",
        "Options": "options",
        "SpamClassifier": "estimator",
        "Split": "measuring.splits",
        "Workers": "workers",
        "write_report": "report.page",
        **dict.fromkeys(("Trained", "train"), "training"),
        **dict.fromkeys(("compare", "evaluate", "evaluate_model"), "evaluation"),
    }
    __getattr__ = on_first_use(__name__, _HOMES)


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
