"""A classifier with what was learned on top."""

from collections.abc import Sequence

import numpy as np

from spamodds.classifier import Classifier
from spamodds.explanation import Findings
from spamodds.features import Content, kind_of, read_as
from spamodds.feedback.layers import Layer, Layers, columns
from spamodds.feedback.layers.clues import correct_clues
from spamodds.feedback.layers.scoring import REPORTED
from spamodds.feedback.reports import Read, identify
from spamodds.model import Model
from spamodds.model.counts import HAM, SPAM
from spamodds.model.scoring import Floats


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
        layers = [layer for owner in self._owners if (layer := owner.get(kind))]
        if not layers:
            return model.probabilities(model.extract(contents))
        messages = read_as(kind, contents)
        if layers[0].stands_alone:
            probabilities, features = np.zeros(len(messages)), columns.extract(kind, messages)
        else:
            matrix = model.extractor.extract(messages) if model.card.kind == kind else model.extract(messages)
            features = columns.complete(kind, messages, model.extractor.names, matrix)
            probabilities = model.probabilities(matrix)
        for layer in layers:
            if suspects := layer.correct(probabilities, features, self._ends):
                self._settle(layer, probabilities, suspects, messages)
        return probabilities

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
        for layers in self._owners:
            if layer := layers.get(kind):
                clues = list(correct_clues(layer, message, clues))
        return self._score(model, [content]).item(), clues
