"""A classifier with what was learned on top."""

from collections.abc import Sequence

import numpy as np

from spamodds.classifier import Classifier
from spamodds.explanation import Findings
from spamodds.features import Content, Kind, kind_of, read_as
from spamodds.feedback.layers import Layer, Layers, columns
from spamodds.feedback.layers.clues import correct_clues
from spamodds.feedback.layers.scoring import REPORTED
from spamodds.feedback.reports import Read, identify
from spamodds.model import Model
from spamodds.model.counts import HAM, SPAM
from spamodds.model.scoring import Floats

GENERAL_SIZE = 625
"""A general model knows as much of a site's mail as this many reports of each label."""
_LEAST_SIZE = 25
_OUTWEIGHED = 4
"""What lies below a layer fades, and has no say left once the layer is this many times its size."""


class Corrected(Classifier):
    """The base models, corrected by the site's layers and then a user's. It sees the layers change."""

    def __init__(self, base: Classifier, *owners: Layers) -> None:
        super().__init__(base.models, spam_cutoff=base.cutoffs.spam, ham_cutoff=base.cutoffs.ham)
        self._owners = owners
        self._ends = min(1 - REPORTED, self.cutoffs.ham / 2), max(REPORTED, float(self.cutoffs.spam))
        """The probabilities that reported ham and spam get, so as to have their labels under any cutoffs."""

    def _score(self, model: Model, contents: Sequence[Content]) -> Floats:
        if not any(self._owners):
            return model.probabilities(model.extract(contents))
        kind = kind_of(contents[0])
        layers = self._layers(model, kind)
        if not layers:
            return model.probabilities(model.extract(contents))
        messages = read_as(kind, contents)
        if not layers[0][1]:
            probabilities, features = np.zeros(len(messages)), columns.extract(kind, messages)
        else:
            matrix = model.extractor.extract(messages) if model.card.kind == kind else model.extract(messages)
            features = columns.complete(kind, messages, model.extractor.names, matrix)
            probabilities = model.probabilities(matrix)
        for layer, left in layers:
            if suspects := layer.correct(probabilities, left, features, self._ends):
                self._settle(layer, probabilities, suspects, messages)
        return probabilities

    def _layers(self, model: Model, kind: Kind) -> list[tuple[Layer, float]]:
        """Each layer, and how much of its say all that is below it has left."""
        card, layers = model.card, []
        below: float = GENERAL_SIZE if card.general else max(min(card.messages.values() or [0]), _LEAST_SIZE)
        for owner in self._owners:
            if layer := owner.get(kind):
                layers.append((layer, max(1 - (layer.size / (_OUTWEIGHED * below)) ** 2, 0.0)))
                below += layer.size
        return layers

    def _settle(
        self, layer: Layer, probabilities: Floats, places: list[int], messages: Sequence[Read]
    ) -> None:
        """Give those of the messages that were reported their labels."""
        labels = layer.recall([identify(messages[place], layer.owner) for place in places])
        for place, label in zip(places, labels, strict=True):
            if label == SPAM:
                probabilities[place] = max(probabilities[place], self._ends[SPAM])
            elif label == HAM:
                probabilities[place] = min(probabilities[place], self._ends[HAM])

    def _weigh(self, model: Model, content: Content, read: Read) -> tuple[float, list[Findings]]:
        probability, clues = super()._weigh(model, content, read)
        if not any(self._owners):
            return probability, clues
        kind = kind_of(content)
        (message,) = read_as(kind, [content])
        for layer, left in self._layers(model, kind):
            clues = list(correct_clues(layer, message, clues, left))
        return self._score(model, [content]).item(), clues
