"""Scores with the recipe. As a script: `MODEL TEXT`, or `MODEL` and one text on each line of the input."""

import sys
from typing import Any

import joblib


def verdicts(pipeline: Any, texts: list[str]) -> list[dict[str, str | float]]:
    return [
        {"label": "spam" if probability >= 0.5 else "ham", "spam_probability": probability}
        for probability in pipeline.predict_proba(texts)[:, 1].tolist()
    ]


if __name__ == "__main__":
    for verdict in verdicts(joblib.load(sys.argv[1]), sys.argv[2:] or sys.stdin.readlines()):
        print(verdict["label"], verdict["spam_probability"])
