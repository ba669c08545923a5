"""Why a message got its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.features import Extractor, Matrix, Mentions
from spamodds.message import Message
from spamodds.model import Model
from spamodds.model.scoring import Floats
from spamodds.verdict import Verdict

MAX_CLUE_LENGTH = 80


@dataclass(slots=True)
class Clue:
    feature: str
    field: str
    weight: float
    """What it adds to the log odds of spam. A negative weight speaks for ham."""


@dataclass(slots=True)
class Read:
    """The message as it was scored, after decoding and clean-up."""

    subject: str
    text: str
    hidden: str
    links: list[str]
    attachments: list[str]
    headers: list[str]


class Explanation(Verdict, gc=True):
    clues: list[Clue]
    """The strongest first."""
    read: Read


class Findings(NamedTuple):
    """Many clues, as arrays. Only the strongest are ever put into words."""

    mentions: Mentions
    fields: list[str]
    sizes: NDArray[np.int64]
    """How many of the entries, in order, belong to each of `fields`."""
    weights: Floats

    @classmethod
    def of(cls, clue: Clue) -> "Findings":
        mentions = Mentions(clue.feature, np.array([[0, len(clue.feature)]]))
        return cls(mentions, [clue.field], np.array([1]), np.array([clue.weight]))


def find_clues(model: Model, message: str | Message) -> Findings:
    matrix = model.extractor.extract([message])
    return weigh_entries(
        model.extractor, message, matrix, model.scales(matrix), model.weights[matrix.indices]
    )


def weigh_entries(
    extractor: Extractor, message: str | Message, matrix: Matrix, scales: Floats, weights: NDArray[Any]
) -> Findings:
    """There is one of `scales` for each family, and one of `weights` for each entry of the matrix."""
    fields, sizes = [family.field for family in extractor.families], np.diff(matrix.indptr)
    return Findings(extractor.locate(message, matrix), fields, sizes, scales.repeat(sizes) * weights)


def strongest(findings: Sequence[Findings], count: int) -> list[Clue]:
    """Sum the weights that stand for the same words in the same field, and keep `count` of the sums."""
    names = list(dict.fromkeys(field for found in findings for field in found.fields))
    fields = np.concatenate([np.repeat(list(map(names.index, one.fields)), one.sizes) for one in findings])
    digests = np.concatenate([found.mentions.digests(MAX_CLUE_LENGTH) for found in findings])
    offsets = accumulate([len(found.mentions.text) for found in findings], initial=0)
    spans = np.concatenate([one.mentions.spans + at for one, at in zip(findings, offsets, strict=False)])
    text = "".join([found.mentions.text for found in findings])

    _, firsts, groups = np.unique(digests + fields.astype(np.uint64), return_index=True, return_inverse=True)
    totals = np.bincount(groups, np.concatenate([found.weights for found in findings]))
    ranked = np.argsort(-np.abs(totals))[: min(count, np.count_nonzero(totals))]
    places = firsts[ranked]
    chosen = zip(spans[places].tolist(), fields[places].tolist(), totals[ranked].tolist(), strict=True)
    return [
        Clue(" ".join(text[start:end][:MAX_CLUE_LENGTH].lower().split()), names[field], weight)
        for (start, end), field, weight in chosen
    ]


def what_was_read(message: str | Message) -> Read:
    if isinstance(message, str):
        message = Message(text=message)
    return Read(
        message.subject,
        message.text,
        message.hidden,
        [link.target for link in message.links],
        list(message.attachments),
        [f"{name}: {value}" for name, value in message.headers],
    )
