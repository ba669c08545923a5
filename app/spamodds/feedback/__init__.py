"""The durable log of corrections, and its effect on the probabilities."""

from spamodds.feedback.clerk import Clerk
from spamodds.feedback.corrected import Corrected
from spamodds.feedback.learner import Learner
from spamodds.feedback.ledger import Ledger, Summary, open_ledger
from spamodds.feedback.reports import Limits, Receipt

__all__ = ["Clerk", "Corrected", "Learner", "Ledger", "Limits", "Receipt", "Summary", "open_ledger"]
