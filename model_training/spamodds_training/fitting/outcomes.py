"""The figures that take only counting. Verdicts are at 0.5."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from spamodds.model.scoring import Floats

_BINS = 10


class Confusion(NamedTuple):
    ham_right: int
    ham_called_spam: int
    spam_missed: int
    spam_right: int

    @property
    def accuracy(self) -> float:
        return (self.ham_right + self.spam_right) / sum(self)


def confusion(labels: NDArray[np.bool_], probabilities: Floats) -> Confusion:
    return Confusion(*np.bincount(2 * labels + (probabilities >= 0.5), minlength=4).tolist())


def calibration_error(labels: NDArray[np.bool_], probabilities: Floats) -> float:
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - labels)).sum() / len(labels))


def for_card(labels: NDArray[np.bool_], probabilities: Floats) -> dict[str, JsonValue]:
    cells = confusion(labels, probabilities)
    return {
        "messages": len(labels),
        "ham_called_spam": cells.ham_called_spam,
        "spam_missed": cells.spam_missed,
        "accuracy": round(cells.accuracy, 6),
        "calibration_error": round(calibration_error(labels, probabilities), 6),
    }
