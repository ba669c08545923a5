"""Trains the recipe. As a script: `TABLE MODEL` saves a model, and `TABLE` alone prints held-out figures."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import joblib
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline


def _pipeline() -> Pipeline:
    return make_pipeline(CountVectorizer(), MultinomialNB())


def fit(rows: Sequence[tuple[str, bool]]) -> Pipeline:
    return _pipeline().fit(*zip(*rows, strict=True))


def _main(table: str, model: str | None = None) -> None:
    with Path(table).open() as lines:
        rows = [(row["text"], row["label"] == "spam") for row in map(json.loads, lines)]
    if model:
        joblib.dump(fit(rows), model)
        return
    from sklearn.metrics import classification_report
    from sklearn.model_selection import cross_val_predict

    texts, labels = zip(*rows, strict=True)
    print(classification_report(labels, cross_val_predict(_pipeline(), texts, labels, cv=5)))


if __name__ == "__main__":
    _main(*sys.argv[1:])
