"""An evaluation's figures as tables of words, for the terminal and the report alike."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from spamodds_training.measuring.results import Evaluation

_SMALLEST_P = 2.2e-16
_HEADLINE = {
    "training_accuracy": "Training accuracy",
    "accuracy": "Held-out accuracy",
    "roc_auc": "ROC AUC",
    "pr_auc": "PR AUC",
    "log_loss": "Log loss",
    "calibration_error": "Calibration error",
}

Figures = dict[str, Any]


class Table(NamedTuple):
    title: str
    rows: Sequence[Sequence[str]]
    header: Sequence[str] = ()
    prose: Sequence[int] = (0,)
    """The columns that hold words. The others hold numbers."""


def shown(value: float | None) -> str:
    return "n/a" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.4f}"


def _p_value(value: float | None) -> str:
    return "n/a" if value is None else f"< {_SMALLEST_P}" if value < _SMALLEST_P else f"{value:.4g}"


def _named(values: dict[str, float | None]) -> list[tuple[str, str]]:
    return [(name, shown(value)) for name, value in values.items()]


def data(figures: Figures) -> Table:
    checks, lengths = figures["checks"], figures["checks"]["lengths"]
    among = "" if lengths["messages"] == checks["spam"] + checks["ham"] else ", in the sample"
    repeats = (
        "Duplicates kept" if checks["duplicates"] > checks["duplicates_dropped"] else "Duplicates dropped"
    )
    counts = {
        "Rows read": checks["rows_read"],
        "Empty rows dropped": checks["empty_dropped"],
        repeats: checks["duplicates"],
        "Messages with both labels": checks["conflicting_labels"],
        f"Spam ({checks['spam_share']:.1%})": checks["spam"],
        f"Ham ({1 - checks['spam_share']:.1%})": checks["ham"],
        "Median length": round(lengths["median"]),
        f"Length outliers under {lengths['short_below']:,}{among}": lengths["short_outliers"],
        f"Length outliers over {lengths['long_above']:,}{among}": lengths["long_outliers"],
    }
    return Table("Data", _named(counts))


def conflicts(figures: Figures) -> Table:
    rows = [(one["source"], one["text"]) for one in figures["checks"]["first_conflicts"]]
    return Table("Messages with both labels", rows, ("Second seen at", "Text"), (0, 1))


def longest(figures: Figures) -> Table:
    rows = [
        (one["source"], shown(one["length"]), one["text"]) for one in figures["checks"]["lengths"]["longest"]
    ]
    return Table("Longest outliers", rows, ("Source", "Length", "Text"), (0, 2))


def _headline(figures: Figures) -> dict[str, float | None]:
    """Of an outline, those that it has."""
    caught = figures.get("spam_caught", {})
    return {
        **{title: figures[key] for key, title in _HEADLINE.items() if key in figures},
        **{f"Spam caught at {share} false alarms": value for share, value in caught.items()},
    }


def headline(figures: Figures) -> Table:
    rows = _named({"Verdicts tested": figures["tested"], **_headline(figures)})
    if len(folds := figures["fold_accuracies"]) > 1:
        rows += _named({"Accuracy of the worst fold": min(folds), "Accuracy of the best fold": max(folds)})
    return Table("Figures", rows)


def classes(figures: Figures) -> Table:
    rows = [(label, *map(shown, values.values())) for label, values in figures["classes"].items()]
    return Table("Each class", rows, ("", "Precision", "Recall", "F1", "Messages"))


def confusion(figures: Figures) -> Table:
    cells = list(map(shown, figures["confusion_matrix"].values()))
    return Table(
        "Confusion matrix at 0.5",
        [("ham", *cells[:2]), ("spam", *cells[2:])],
        ("", "Called ham", "Called spam"),
    )


def caret(figures: Figures) -> Table:
    values = figures["caret"]
    rows = [
        ("Accuracy", shown(values["accuracy"])),
        ("95% interval", f"{values['accuracy_lower']:.4f} to {values['accuracy_upper']:.4f}"),
        ("No-information rate", shown(values["no_information_rate"])),
        ("p (accuracy above that rate)", _p_value(values["accuracy_p_value"])),
        ("Kappa", shown(values["kappa"])),
        ("McNemar's p", _p_value(values["mcnemar_p_value"])),
    ]
    rates = list(values)[list(values).index("sensitivity") :]
    rows += _named({name.replace("_", " ").capitalize(): values[name] for name in rates})
    return Table("caret's statistics, with ham as positive", rows)


def dependence(evaluation: Evaluation) -> list[Table]:
    return [
        Table(
            f"Most dependent features in {label}",
            [(*pair["features"], f"{pair['correlation']:+.2f}") for pair in pairs],
            ("Feature", "Goes with", "Correlation"),
            (0, 1),
        )
        for label, pairs in evaluation.dependent_features.items()
    ]


def comparison(evaluations: Sequence[Evaluation]) -> Table:
    columns = [
        {
            **_headline(one.figures),
            "Ham called spam": one.figures["confusion_matrix"]["ham_called_spam"],
            "Spam missed": one.figures["confusion_matrix"]["spam_missed"],
        }
        for one in evaluations
    ]
    rows = [(name, *(shown(column[name]) for column in columns)) for name in columns[0]]
    return Table("On the same folds", rows, ("", *(one.name for one in evaluations)))
