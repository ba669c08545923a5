"""A classifier with what was learned on top."""

from collections.abc import Sequence

from spamodds.classifier import Classifier
from spamodds.explanation import Findings
from spamodds.features import Content, Matrix, kind_of, read_as
from spamodds.feedback.layers import columns
from spamodds.feedback.layers.clues import correct_clues
from spamodds.feedback.layers.layer import REPORTED, Layer, Layers
from spamodds.feedback.reports import Read, identify
from spamodds.model import Model
from spamodds.model.counts import HAM, SPAM
from spamodds.model.scoring import Floats


class Corrected(Classifier):
    """The base models, corrected by the site's layers and then a user's. It sees the layers change."""

    def __init__(self, base: Classifier, *owners: Layers) -> None:
        super().__init__(base.models, spam_cutoff=base.cutoffs.spam, ham_cutoff=base.cutoffs.ham)
        self._owners = owners

    def _score(self, model: Model, contents: Sequence[Content]) -> Floats:
        if not any(self._owners):
            return model.probabilities(model.extract(contents))
        kind = kind_of(contents[0])
        messages = read_as(kind, contents)
        matrix = model.extractor.extract(messages) if model.card.kind == kind else model.extract(messages)
        probabilities, features = model.probabilities(matrix), None
        for layers in self._owners:
            if layer := layers.get(kind):
                features = features or columns.complete(kind, messages, model.card.features, matrix)
                self._correct(layer, probabilities, features, messages)
        return probabilities

    def _correct(
        self, layer: Layer, probabilities: Floats, features: Matrix, messages: Sequence[Read]
    ) -> None:
        if familiar := layer.correct(probabilities, features):
            labels = layer.recall([identify(messages[place], layer.owner) for place in familiar])
            for place, label in zip(familiar, labels, strict=True):
                if label == SPAM:
                    probabilities[place] = max(probabilities[place], REPORTED, self.cutoffs.spam)
                elif label == HAM:
                    probabilities[place] = min(probabilities[place], 1 - REPORTED, self.cutoffs.ham / 2)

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
