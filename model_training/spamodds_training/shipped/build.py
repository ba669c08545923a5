"""Fits a model for strangers' messages: sources are weighted, and calibration leaves each one out whole."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue
from scipy.special import expit

from spamodds import defaults
from spamodds.features import Extractor
from spamodds.model import UNIT, Calibration, Card, Counts, Model, Tally, scoring
from spamodds.model.scoring import SCALED, Floats
from spamodds.model.variants import weigh
from spamodds.verdict import LABELS, Cutoffs
from spamodds_training.fitting.calibrator import fit_calibrator, log_odds
from spamodds_training.measuring import figures
from spamodds_training.reading.rows import Mask
from spamodds_training.shipped.sources import Folders, Sample, Source

MIN_SOURCES = 2
"""A feature that only one real source has is more likely its trace, or a private detail, than evidence."""
MIN_LANGUAGE_MESSAGES = 20

# Each round adds up to `_STEP` times its worth to a message, by how near the model comes to getting it wrong.
_ROUNDS, _STEP, _SHARPNESS = 10, 3, 0.5


class Recipe(NamedTuple):
    card: Card
    sources: Sequence[Source]
    spam_share: float
    """The share of spam that the probabilities assume. A higher one catches more, and raises false alarms."""
    muted_say: float
    """What muted spam counts for in calibration, where other messages count for 1."""


class _Pool:
    """Every source's messages, as one matrix."""

    def __init__(self, recipe: Recipe, folders: Folders) -> None:
        self.recipe = recipe
        by_source = [list(source.read(folders)) for source in recipe.sources]
        self.samples: list[Sample] = [sample for samples in by_source for sample in samples]
        sizes = [len(samples) for samples in by_source]
        self.sources = np.repeat(np.arange(len(sizes)), sizes)
        self.folds = np.repeat([source.fold or source.name for source in recipe.sources], sizes)
        self.is_real = np.repeat([source.is_real for source in recipe.sources], sizes)
        self.labels = np.array([sample.is_spam for sample in self.samples])
        self.worth = np.repeat(np.divide([source.weight for source in recipe.sources], sizes), sizes)
        self.extractor = Extractor(recipe.card.features)
        self.matrix = self.extractor.extract([sample.message for sample in self.samples])

    def count(self, chosen: Mask) -> Counts:
        """Count the chosen messages, again and again where they are hard to tell.

        That evens out what merely goes with a label in these sources, such as a language or a style.
        """
        shared = self._shared_columns(chosen)
        lengths = np.diff(self.matrix.bounds) + 20
        base = self.worth * chosen * UNIT * np.sqrt(np.median(lengths[chosen]) / lengths)
        # With as many features counted on each side, a rare word leans to neither for that reason alone.
        base[self.labels] *= (base @ (lengths * ~self.labels)) / (base @ (lengths * self.labels))
        tally, amounts = Tally(self.extractor.width), np.ceil(base)
        for remaining in range(_ROUNDS, -1, -1):
            tally.add(self.matrix, self.labels, amounts.astype(np.int64))
            counts = Counts(shared, tally.table[shared], tally.messages)
            if remaining:
                scores = scoring.terms(self.evidence(counts).reshape(-1, 2))[:, SCALED]
                margins = scores.reshape(len(base), -1).sum(axis=1) * np.where(self.labels, 1, -1)
                amounts = np.rint(base * _STEP * expit(-margins * _SHARPNESS))
        return counts

    def evidence(self, counts: Counts) -> Floats:
        weights = weigh(counts, self.extractor.widths, self.recipe.card).values
        return scoring.product(self.matrix.indptr, self.matrix.indices, weights).reshape(
            len(self.labels), -1, 2
        )

    def _shared_columns(self, chosen: Mask) -> NDArray[np.int64]:
        seen_in = np.zeros(self.extractor.width, np.int8)
        for source in np.unique(self.sources[chosen]):
            first, last = np.flatnonzero(self.sources == source)[[0, -1]]
            # An index that stands twice still adds one.
            columns = self.matrix.indices[self.matrix.bounds[first] : self.matrix.bounds[last + 1]]
            seen_in[columns] += 1 if self.is_real[first] else MIN_SOURCES
        return np.flatnonzero(seen_in >= MIN_SOURCES)

    def say(self) -> Floats:
        """Each real message's weight in calibration, with spam at its assumed share."""
        muted = np.array([source.muted_spam for source in self.recipe.sources])[self.sources] & self.labels
        say: Floats = self.worth * self.is_real * np.where(muted, self.recipe.muted_say, 1)
        odds = self.recipe.spam_share / (1 - self.recipe.spam_share)
        say[self.labels] *= odds * say[~self.labels].sum() / say[self.labels].sum()
        return say


def build(recipe: Recipe, folders: Folders) -> Model:
    pool = _Pool(recipe, folders)
    folds = [pool.folds == name for name in np.unique(pool.folds[pool.is_real])]
    evidence = np.zeros((len(pool.labels), len(recipe.card.features), 2))
    for held in folds:
        evidence[held] = pool.evidence(pool.count(~held))[held]
    say = pool.say()

    def calibrate(chosen: Mask) -> Calibration:
        # Length tells chat from spam, but as a term of its own it would turn against long, real notices.
        return fit_calibrator(evidence[chosen], pool.labels[chosen], say[chosen], by_length=False)

    probabilities = np.zeros(len(pool.labels))
    for held in folds:
        probabilities[held] = expit(log_odds(calibrate(pool.is_real & ~held), evidence[held]))
    facts = {
        "calibration": calibrate(pool.is_real),
        "prior": recipe.spam_share,
        "messages": {"spam": int(pool.labels.sum()), "ham": int((~pool.labels).sum())},
        "credits": [f"{source.name}: {source.credit}" for source in recipe.sources],
        "languages": _languages(pool.samples),
        "evaluation": {
            **figures.summary(pool.labels[pool.is_real], probabilities[pool.is_real]),
            "left_out": _left_out_figures(pool, probabilities),
        },
    }
    return Model(recipe.card.model_copy(update=facts), pool.count(np.ones(len(pool.labels), np.bool_)))


def _languages(samples: Sequence[Sample]) -> list[str]:
    """Those that are known to be in the data under both labels."""
    spam, ham = ([one.language for one in samples if one.is_spam == label] for label in (True, False))
    both = sorted(set(spam) & set(ham) - {""})
    return [language for language in both if (spam + ham).count(language) >= MIN_LANGUAGE_MESSAGES]


def _left_out_figures(pool: _Pool, probabilities: Floats) -> list[JsonValue]:
    """For each real source, part and true label: how many messages got each label by default."""
    ranks = Cutoffs(defaults.SPAM_CUTOFF, defaults.HAM_CUTOFF).rank(probabilities)
    groups: dict[tuple[str, str, bool], list[int]] = {}
    for place in np.flatnonzero(pool.is_real):
        sample, source = pool.samples[place], pool.recipe.sources[pool.sources[place]]
        groups.setdefault((source.name, sample.part, sample.is_spam), [0] * len(LABELS))[ranks[place]] += 1
    return [
        {"source": f"{name}: {part}" if part else name, "truth": "spam" if is_spam else "ham"}
        | dict(zip(LABELS, counts, strict=True))
        for (name, part, is_spam), counts in sorted(groups.items(), key=lambda group: group[0][2])
    ]
