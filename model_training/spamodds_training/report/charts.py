"""The report's charts, each an SVG image in a `data:` address. No message text goes into them."""

import base64
import io
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter
from scipy.special import expit
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve, roc_curve

from spamodds_training.measuring.results import Evaluation
from spamodds_training.report.findings import errors_at

_HAM, _SPAM, _GREY = "#2a6fb0", "#d1541f", "#8a929b"
_LINES = (("#1d2733", "-"), (_HAM, "-"), ("#e0a100", ":"), ("#2f9160", "-"), ("#9a56b5", "-"))
_PERCENT = FuncFormatter(lambda share, _: f"{share * 100:g}%")
_PLAIN = FuncFormatter(lambda number, _: f"{number:,g}")


def _axes(x_label: str, y_label: str) -> Axes:
    axes = Figure(figsize=(4.2, 3.2), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e8ebee")
    return axes


def _image(axes: Axes) -> str:
    if len(axes.get_legend_handles_labels()[1]) > 1:
        axes.legend(frameon=False, fontsize=9)
    drawing, figure = io.BytesIO(), axes.get_figure(root=True)
    assert figure
    with matplotlib.rc_context({"svg.hashsalt": "spamodds"}):
        figure.savefig(drawing, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(drawing.getvalue()).decode()


def _line(axes: Axes, number: int, name: str, x: np.ndarray, y: np.ndarray, **style: str) -> None:
    colour, dashes = _LINES[number % len(_LINES)]
    axes.plot(x, y, color=colour, linestyle=dashes, label=name, markersize=4, **style)  # type: ignore[arg-type]


def class_counts(evaluation: Evaluation) -> str:
    axes = _axes("", "Messages")
    bars = axes.bar(
        ["ham", "spam"], [evaluation.intake.ham, evaluation.intake.spam], 0.6, color=[_HAM, _SPAM]
    )
    axes.bar_label(bars, fmt="{:,.0f}", padding=2)
    axes.margins(y=0.1)
    axes.xaxis.grid(False)
    return _image(axes)


def lengths(evaluation: Evaluation) -> str:
    axes, records = _axes("Characters", "Share of the class"), evaluation.records
    sizes = np.maximum(records.lengths, 1)
    edges = np.unique(np.rint(np.geomspace(sizes.min(), sizes.max() + 1, 40))) - 0.5
    for label, colour, chosen in (("ham", _HAM, ~records.labels), ("spam", _SPAM, records.labels)):
        shares = np.histogram(sizes[chosen], edges)[0] / max(chosen.sum(), 1)
        axes.stairs(shares, edges, fill=True, alpha=0.6, color=colour, label=label)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(_PLAIN)
    axes.yaxis.set_major_formatter(_PERCENT)
    return _image(axes)


def confusion(evaluation: Evaluation) -> str:
    axes = _axes("Called", "True label")
    cells = np.reshape(list(evaluation.figures["confusion_matrix"].values()), (2, 2))
    shares = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1)
    # The square root keeps a few errors from fading into the background.
    axes.pcolormesh([0, 1], [0, 1], np.sqrt(shares), cmap="Blues", vmin=0, vmax=1.15, edgecolor="white")
    for (row, column), share in np.ndenumerate(shares):
        colour = "white" if share > 0.45 else "black"
        axes.text(column, row, f"{cells[row, column]:,}\n{share:.1%}", ha="center", va="center", color=colour)
    axes.set(xticks=[0, 1], yticks=[0, 1], xticklabels=["ham", "spam"], yticklabels=["ham", "spam"])
    axes.invert_yaxis()
    axes.grid(False)
    return _image(axes)


def roc(evaluations: Sequence[Evaluation]) -> str:
    axes = _axes("Ham called spam", "Spam caught")
    for number, one in enumerate(evaluations):
        _line(axes, number, one.name, *roc_curve(one.labels, one.probabilities)[:2])
    # A filter is used at the far left, which a linear scale would hide.
    axes.set_xscale("symlog", linthresh=0.001, linscale=0.5)
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    axes.xaxis.set_major_formatter(_PERCENT)
    axes.yaxis.set_major_formatter(_PERCENT)
    return _image(axes)


def precision_recall(evaluations: Sequence[Evaluation]) -> str:
    axes = _axes("Recall of spam", "Precision")
    for number, one in enumerate(evaluations):
        precision, recall, _ = precision_recall_curve(one.labels, one.probabilities, drop_intermediate=True)
        _line(axes, number, one.name, recall, precision, drawstyle="steps-post")
    axes.set(xlim=(0, 1.02), ylim=(0, 1.02))
    return _image(axes)


def reliability(evaluations: Sequence[Evaluation]) -> str:
    axes = _axes("Probability given", "Share that was spam")
    bins = 10 if len(evaluations) == 1 else 5
    axes.plot([0, 1], [0, 1], color=_GREY, linestyle="--", linewidth=1)
    for number, one in enumerate(evaluations):
        observed, given = calibration_curve(one.labels, one.probabilities, n_bins=bins)
        _line(axes, number, one.name, given, observed, marker="o")
        if len(evaluations) == 1:
            sizes = np.unique(
                np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], one.probabilities), return_counts=True
            )[1]
            tests = map(binomtest, np.rint(observed * sizes).astype(int), sizes)
            axes.vlines(
                given, *np.transpose([test.proportion_ci() for test in tests]), color=_GREY, alpha=0.5
            )
    return _image(axes)


def cutoffs(evaluation: Evaluation) -> str:
    axes, points = _axes("Cut-off", "Messages"), expit(np.linspace(-7, 7, 141))
    alarms, missed = errors_at(evaluation, points)
    axes.plot(points, alarms, color=_HAM, label="ham called spam")
    axes.plot(points, missed, color=_SPAM, label="spam missed")
    axes.set_xscale("logit")
    axes.set_yscale("symlog", linthresh=1, linscale=0.3)
    axes.set(xticks=[0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999], ylim=(0, 2 * max(*alarms, *missed, 1)))
    axes.xaxis.set_major_formatter(_PLAIN)
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(_PLAIN)
    return _image(axes)
