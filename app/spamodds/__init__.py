"""Tell spam from ham with naive Bayes."""

from typing import TYPE_CHECKING

from spamodds.errors import InputError, ModelFileError, SpamoddsError, StoreError
from spamodds.lazy import on_first_use

if TYPE_CHECKING:
    from spamodds.classifier import Classifier
    from spamodds.explanation import Clue, Explanation
    from spamodds.feedback import Learner, Limits, Receipt
    from spamodds.message import compose
    from spamodds.verdict import Verdict, Verdicts
else:
    # These load NumPy and Numba, which `spamodds --help` should not wait for.
    _HOMES = {
        "Classifier": "classifier",
        "Clue": "explanation",
        "Explanation": "explanation",
        "Learner": "feedback",
        "Limits": "feedback",
        "Receipt": "feedback",
        "Verdict": "verdict",
        "Verdicts": "verdict",
        "compose": "message",
    }
    __getattr__ = on_first_use(__name__, _HOMES)

__all__ = [
    "Classifier",
    "Clue",
    "Explanation",
    "InputError",
    "Learner",
    "Limits",
    "ModelFileError",
    "Receipt",
    "SpamoddsError",
    "StoreError",
    "Verdict",
    "Verdicts",
    "compose",
]
