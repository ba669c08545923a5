"""The shared samples, as the training library takes them."""

from spamodds_training.datasets import Example
from tests.samples import labelled_texts, mail


def examples(count=200, seed=0, kind="text"):
    return [
        Example(text if kind == "text" else mail(text), is_spam, f"row {number}")
        for number, (is_spam, text) in enumerate(labelled_texts(count, seed))
    ]


def contents(rows):
    return [row.content for row in rows]


def by_row(evaluation):
    return dict(zip(evaluation.tested.tolist(), evaluation.probabilities.tolist(), strict=True))
