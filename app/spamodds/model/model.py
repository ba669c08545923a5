"""A trained model, ready to score."""

import copy
import hashlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from spamodds.features import Content, Extractor, Matrix, read_as
from spamodds.model import scoring
from spamodds.model.card import Card
from spamodds.model.counts import Counts
from spamodds.model.scoring import Floats
from spamodds.model.variants import weigh


class Model:
    def __init__(self, card: Card, counts: Counts) -> None:
        self.card = card
        self._counts: Counts | None = counts
        self.extractor = Extractor(card.features)
        bias, self.weights = weigh(counts, self.extractor.widths, card)
        if card.calibration:
            self.intercept, self.slopes = card.calibration.intercept, np.array(card.calibration.slopes)
        else:
            self.intercept, self.slopes = bias, np.tile([1.0, 0.0, 0.0], (len(card.features), 1))

    @property
    def counts(self) -> Counts:
        if self._counts is None:
            raise ValueError("this model is only for scoring; load its file again for the counts")
        return self._counts

    def for_scoring(self) -> "Model":
        """This model without its counts, which take as much memory as the weights. It cannot be saved."""
        lean = copy.copy(self)
        lean.name, lean._counts = self.name, None
        return lean

    @cached_property
    def name(self) -> str:
        """The kind, and a digest of the card and the counts."""
        digest = hashlib.sha256(self.card.model_dump_json(exclude_defaults=True).encode())
        for array in self.counts:
            digest.update(np.ascontiguousarray(array, "<i8").data)
        return f"{self.card.kind}-{digest.hexdigest()[:8]}"

    def extract(self, contents: Sequence[Content]) -> Matrix:
        return self.extractor.extract(read_as(self.card.kind, contents))

    def probabilities(self, matrix: Matrix) -> Floats:
        evidence = scoring.product(matrix.indptr, matrix.indices, self.weights)
        return scoring.calibrate(evidence, matrix.indptr, self.slopes, self.intercept)

    def scales(self, matrix: Matrix) -> Floats:
        """For each row, the log odds that one unit of weight is worth."""
        known = scoring.product(matrix.indptr, matrix.indices, self.weights)
        known[:, scoring.SCORE] = 1
        shares = scoring.terms(known).reshape(-1, *self.slopes.shape) * self.slopes
        scales: Floats = shares[..., scoring.RAW] + shares[..., scoring.SCALED]
        return scales.ravel()
