"""A verdict as the points and symbols of SpamAssassin and rspamd."""

import math
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from spamodds.verdict import Verdict

REQUIRED = 5.0
_CERTAIN = 1e-16
_JUST_SHORT = REQUIRED - 1e-6
"""Still short of it for the clients that read scores as 32-bit floats."""


class Rating(NamedTuple):
    verdict: "Verdict"
    score: float

    @property
    def shown(self) -> str:
        """The score to one decimal. Clients compare it with `REQUIRED`, so it is never rounded up."""
        return f"{math.floor(self.score * 10) / 10:.1f}"

    @property
    def symbol(self) -> str:
        return f"BAYES_{self.verdict.label.upper()}"

    @property
    def description(self) -> str:
        return f"Spam probability {self.verdict.spam_probability:.2%}"

    @property
    def action(self) -> str:
        return "add header" if self.verdict.is_spam else "no action"


def rate(verdict: "Verdict", spam_cutoff: float) -> Rating:
    """The score is the log odds of spam, shifted so that the cut-off is `REQUIRED`."""
    score = REQUIRED + (_log_odds(verdict.spam_probability) - _log_odds(spam_cutoff))
    return Rating(verdict, max(score, REQUIRED) if verdict.is_spam else min(score, _JUST_SHORT))


def _log_odds(probability: float) -> float:
    return math.log(max(probability, _CERTAIN) / max(1 - probability, _CERTAIN))
