"""A report with the features that it teaches."""

from typing import NamedTuple, Self

from spamodds.errors import InputError
from spamodds.features import Content, Matrix
from spamodds.feedback.layers import columns
from spamodds.feedback.reports import Report, decode, draft, read


class Lesson(NamedTuple):
    report: Report
    features: Matrix

    @classmethod
    def of(cls, content: Content, label: str, user: str | None = None, *, bulk: bool = False) -> Self:
        """A new report, ready to be written."""
        message = read(content)
        report = draft(message, label, user)
        features = columns.extract(report.kind, [message])
        if not bulk and not len(features.indices):
            raise InputError("the message is empty, so there is nothing to learn from it")
        return cls(report, features)


def features_of(stored: Report) -> Matrix:
    return columns.extract(stored.kind, [decode(stored.content)])
