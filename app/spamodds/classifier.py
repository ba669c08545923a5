"""The library's face."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from spamodds import defaults
from spamodds import model as model_file
from spamodds.errors import InputError
from spamodds.explanation import Explanation, Findings, find_clues, strongest, what_was_read
from spamodds.features import Content, Kind, as_message, kind_of, only_texts, read_as
from spamodds.message import Message
from spamodds.model import Model
from spamodds.model.scoring import Floats
from spamodds.verdict import Cutoffs, Verdict, Verdicts

# A long batch is scored this many messages at a time, so that its matrix stays in the processor's cache.
_BLOCK: dict[Kind, int] = {"text": 1024, "email": 64}


class Classifier:
    """Tells spam from ham. A `str` is a text and `bytes` is a raw e-mail. Safe to share between threads."""

    def __init__(
        self,
        models: Sequence[Model],
        *,
        spam_cutoff: float = defaults.SPAM_CUTOFF,
        ham_cutoff: float = defaults.HAM_CUTOFF,
    ) -> None:
        by_kind = {model.card.kind: model for model in models}
        if not models or len(by_kind) < len(models):
            given = ", ".join(model.name for model in models) or "none"
            raise InputError(f"give one model, or one of kind text and one of kind email; got {given}")
        self.models = tuple(models)
        self.cutoffs = Cutoffs(spam_cutoff, ham_cutoff)
        self._by_kind: dict[Kind, Model] = {"text": models[0], "email": models[0], **by_kind}

    @classmethod
    def load(
        cls,
        *paths: str | os.PathLike[str],
        spam_cutoff: float = defaults.SPAM_CUTOFF,
        ham_cutoff: float = defaults.HAM_CUTOFF,
    ) -> Self:
        """Load the given model files, or else the shipped ones. A lone model takes every message."""
        models = [model_file.load(Path(path)) for path in paths or model_file.SHIPPED.values()]
        return cls(models, spam_cutoff=spam_cutoff, ham_cutoff=ham_cutoff)

    def predict(self, message: Content, *, threshold: float | None = None) -> Verdict:
        """With a `threshold`, the label is `spam` or `ham` and never `unsure`."""
        model = self._by_kind[kind_of(message)]
        return self._cutoffs(threshold).verdict(self._score(model, [message]).item(), model.name)

    def predict_many(self, messages: Iterable[Content], *, threshold: float | None = None) -> Verdicts:
        if isinstance(messages, str | bytes | bytearray | memoryview):
            raise InputError("predict_many takes a sequence of messages; for one message, call predict")
        contents = messages if isinstance(messages, list) else list(messages)
        probabilities, is_mail = np.empty(len(contents)), np.zeros(len(contents), np.uint8)
        for start in range(0, len(contents), _BLOCK["text"]):
            block = slice(start, start + _BLOCK["text"])
            if only_texts(texts := contents[block]):
                probabilities[block] = self._score(self._by_kind["text"], texts)
                continue
            is_mail[block] = [kind_of(content) == "email" for content in texts]
            for kind, model in self._by_kind.items():
                places = (np.flatnonzero(is_mail[block] == (kind == "email")) + start).tolist()
                for first in range(0, len(places), _BLOCK[kind]):
                    part = places[first : first + _BLOCK[kind]]
                    probabilities[part] = self._score(model, [contents[place] for place in part])
        names = self._by_kind["text"].name, self._by_kind["email"].name
        return Verdicts(probabilities, is_mail, names, self._cutoffs(threshold))

    def explain(
        self, message: Content, *, threshold: float | None = None, clues: int = defaults.CLUES
    ) -> Explanation:
        """The verdict, its strongest `clues`, and what was read."""
        if clues < 0:
            raise InputError(f"clues is how many to give, 0 or more; got {clues}")
        model = self._by_kind[kind_of(message)]
        content = message if isinstance(message, str) else as_message(message)
        (read,) = read_as(model.card.kind, [content])
        if clues:
            probability, findings = self._weigh(model, content, read)
            found = strongest(findings, clues)
        else:
            probability, found = self._score(model, [content]).item(), []
        verdict = self._cutoffs(threshold).verdict(probability, model.name)
        return Explanation(
            verdict.label, verdict.is_spam, probability, model.name, found, what_was_read(read)
        )

    def _weigh(self, model: Model, content: Content, read: str | Message) -> tuple[float, list[Findings]]:
        """The probability, and all that it comes from. `read` is the content as the model reads it."""
        matrix = model.extractor.extract([read])
        return model.probabilities(matrix).item(), [find_clues(model, read, matrix)]

    def _score(self, model: Model, contents: Sequence[Content]) -> Floats:
        return model.probabilities(model.extract(contents))

    def _cutoffs(self, threshold: float | None) -> Cutoffs:
        return self.cutoffs if threshold is None else Cutoffs(threshold, threshold)
