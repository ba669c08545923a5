"""The durable log of corrections, and its effect on the probabilities.

A correction goes one way: `lesson` reads it, `ledger` opens a transaction, `writer` puts it in the `store`
and in `memory`, and that counts it in one of the `layers`, with which `corrected` scores.
"""

from spamodds.feedback.async_ledger import AsyncLedger
from spamodds.feedback.corrected import Corrected
from spamodds.feedback.learner import Learner
from spamodds.feedback.ledger import Ledger, Summary, open_ledger
from spamodds.feedback.lesson import Lesson
from spamodds.feedback.reports import Limits, Receipt

__all__ = [
    "AsyncLedger",
    "Corrected",
    "Learner",
    "Ledger",
    "Lesson",
    "Limits",
    "Receipt",
    "Summary",
    "open_ledger",
]
