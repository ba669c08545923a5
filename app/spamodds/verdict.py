"""Probabilities to labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, overload

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from spamodds.errors import InputError

Label = Literal["ham", "unsure", "spam"]
LABELS: tuple[Label, ...] = ("ham", "unsure", "spam")


# A dataclass takes four times as long to make, which is a quarter of the time that scoring a text does.
class Verdict(Struct, gc=False):
    label: Label
    is_spam: bool
    spam_probability: float
    model: str


@dataclass(frozen=True, slots=True)
class Cutoffs:
    """A message is spam from `spam` up, else ham up to `ham`, and unsure between the two."""

    spam: float
    ham: float

    def __post_init__(self) -> None:
        if not 0 < self.spam <= 1:
            raise InputError(f"the spam cut-off or threshold must be above 0 and at most 1, not {self.spam}")
        if not 0 <= self.ham <= self.spam:
            raise InputError(
                f"the ham cut-off must be from 0 to the spam cut-off ({self.spam}), not {self.ham}"
            )

    @overload
    def rank(self, probability: float) -> int: ...
    @overload
    def rank(self, probability: NDArray[np.float64]) -> NDArray[np.int64]: ...
    def rank(self, probability: float | NDArray[np.float64]) -> int | NDArray[np.int64]:
        """The place in `LABELS` of one probability's label, or of each in an array."""
        is_spam = probability >= self.spam
        return 1 * (is_spam | (probability > self.ham)) + is_spam

    def verdict(self, probability: float, model: str) -> Verdict:
        label = LABELS[self.rank(probability)]
        return Verdict(label, label == "spam", probability, model)


class Verdicts(Sequence[Verdict]):
    """The verdicts on a batch, in order. Each `Verdict` is made when it is asked for."""

    def __init__(
        self,
        probabilities: NDArray[np.float64],
        is_mail: NDArray[np.uint8],
        models: tuple[str, str],
        cutoffs: Cutoffs,
    ) -> None:
        self.probabilities = probabilities
        """Every message's `spam_probability`."""
        self.is_mail = is_mail
        self.models = models
        """The names of the model for texts, and of the model for mail."""
        self.cutoffs = cutoffs

    @cached_property
    def ranks(self) -> NDArray[np.int64]:
        """The place in `LABELS` of every message's label."""
        return self.cutoffs.rank(self.probabilities)

    def __len__(self) -> int:
        return len(self.probabilities)

    @overload
    def __getitem__(self, index: int) -> Verdict: ...
    @overload
    def __getitem__(self, index: slice) -> "Verdicts": ...
    def __getitem__(self, index: int | slice) -> "Verdict | Verdicts":
        if isinstance(index, slice):
            return Verdicts(self.probabilities[index], self.is_mail[index], self.models, self.cutoffs)
        return self.cutoffs.verdict(self.probabilities.item(index), self.models[self.is_mail[index]])

    def __iter__(self) -> Iterator[Verdict]:
        labels = np.array(LABELS, object).take(self.ranks)
        models = np.array(self.models, object).take(self.is_mail)
        columns = labels, self.ranks == LABELS.index("spam"), self.probabilities, models
        return map(Verdict, *(column.tolist() for column in columns))

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Sequence) else NotImplemented

    def __repr__(self) -> str:
        return repr(list(self))
