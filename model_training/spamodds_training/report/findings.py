"""What the report shows besides the figures: costs, clues and mistakes."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spamodds import Classifier
from spamodds_training.measuring.results import Evaluation
from spamodds_training.report.tables import Table, shown

_CUTOFFS = (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999)
_PRICES = (1, 10, 100)
"""How many missed spam one false alarm is worth."""
_CLUES, _MISTAKES = 15, 15
_EXPLAINED = 400
_CLUE_SHARE = 0.015
"""A clue must stand in this share of the explained messages of the class that it speaks for."""


class Strength(NamedTuple):
    feature: str
    field: str
    weight: float


class Mistake(NamedTuple):
    label: str
    probability: float
    text: str
    source: str


def errors_at(evaluation: Evaluation, cutoffs: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The ham called spam, and the spam missed, at each cut-off."""
    ham, spam = (np.sort(evaluation.probabilities[evaluation.labels == label]) for label in (False, True))
    points = np.asarray(cutoffs)
    return len(ham) - np.searchsorted(ham, points), np.searchsorted(spam, points)


def costs(evaluation: Evaluation) -> Table:
    alarms, missed = errors_at(evaluation, _CUTOFFS)
    columns = np.column_stack([alarms, missed, *(price * alarms + missed for price in _PRICES)])
    rows = [(f"{cutoff:g}", *map(shown, row)) for cutoff, row in zip(_CUTOFFS, columns.tolist(), strict=True)]
    header = ("Cut-off", "Ham called spam", "Spam missed", *(f"Cost at {price}:1" for price in _PRICES))
    return Table("Errors and their cost", rows, header)


def clues(evaluation: Evaluation) -> dict[str, list[Strength]]:
    """For each label, the common clues that add most to the log odds where they stand."""
    classifier, strongest = Classifier(evaluation.models), {}
    for label, sign in (("spam", 1), ("ham", -1)):
        specimens = [one for one in evaluation.intake.specimens if one.is_spam == (sign > 0)][:_EXPLAINED]
        weights = defaultdict(list)
        for example in specimens:
            for clue in classifier.explain(example.content, clues=1000).clues:
                weights[clue.feature, clue.field].append(clue.weight)
        enough = min(max(3, _CLUE_SHARE * len(specimens)), len(specimens))
        common = [Strength(*key, fmean(found)) for key, found in weights.items() if len(found) >= enough]
        common.sort(key=lambda clue: -sign * clue.weight)
        strongest[label] = _from_each_field([clue for clue in common if sign * clue.weight > 0])
    return strongest


def _from_each_field(ranked: list[Strength]) -> list[Strength]:
    """A word weighs most in a short field, so subjects would otherwise fill a mail's list."""
    taken = dict.fromkeys((clue.field for clue in ranked), 0)
    most, chosen = _CLUES if len(taken) == 1 else _CLUES // 3, []
    for clue in ranked:
        taken[clue.field] += 1
        if taken[clue.field] <= most:
            chosen.append(clue)
    return chosen[:_CLUES]


def mistakes(evaluation: Evaluation) -> list[Mistake]:
    """The most confident wrong verdicts, up to the same number for each label."""
    records, probabilities, found = evaluation.records, evaluation.probabilities, []
    for label, is_spam in (("ham", False), ("spam", True)):
        wrong = np.flatnonzero((evaluation.labels == is_spam) & ((probabilities >= 0.5) != is_spam))
        worst: dict[int, float] = {}
        for number in wrong[np.argsort(np.abs(probabilities[wrong] - (not is_spam)), kind="stable")]:
            worst.setdefault(evaluation.tested[number], probabilities[number])
        found += [
            Mistake(label, probability, records.excerpts[place], records.sources[place])
            for place, probability in list(worst.items())[:_MISTAKES]
        ]
    return found
