"""Why a message got its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel
from spamodds.features import FAMILIES, Extractor, Matrix, Mentions
from spamodds.hashing import MIX
from spamodds.message import Message
from spamodds.message.unicode import single_spaced
from spamodds.model import Model
from spamodds.model.scoring import Floats
from spamodds.verdict import Verdict

MAX_CLUE_LENGTH = 80
FEEDBACK = "feedback"
"""The field of the clues that no feature stands behind."""
_FIELDS = (*dict.fromkeys(family.field for family in FAMILIES.values()), FEEDBACK)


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
    fields: NDArray[np.uint8]
    """For each entry, its field's place in `_FIELDS`."""
    weights: Floats

    @classmethod
    def of(cls, clue: Clue) -> "Findings":
        mentions = Mentions(clue.feature, np.array([[0, len(clue.feature)]]))
        return cls(mentions, np.array([_FIELDS.index(clue.field)], np.uint8), np.array([clue.weight]))


def find_clues(model: Model, message: str | Message, matrix: Matrix) -> Findings:
    weights = model.weights.take(matrix.indices)
    return weigh_entries(model.extractor, message, matrix, model.scales(matrix), weights)


def weigh_entries(
    extractor: Extractor, message: str | Message, matrix: Matrix, scales: Floats, weights: NDArray[Any]
) -> Findings:
    """There is one of `scales` for each family, and one of `weights` for each entry of the matrix."""
    sizes = matrix.indptr[1:] - matrix.indptr[:-1]
    fields = np.array([_FIELDS.index(family.field) for family in extractor.families], np.uint8)
    text, spans = extractor.locate(message, matrix)
    weights = scales.repeat(sizes) * weights
    (counted,) = (weights != 0).nonzero()
    return Findings(Mentions(text, spans.take(counted, 0)), fields.repeat(sizes)[counted], weights[counted])


def strongest(findings: Sequence[Findings], count: int) -> list[Clue]:
    """Sum the weights that stand for the same words in the same field, and keep `count` of the sums."""
    mentions, fields, weights = reduce(_joined, findings)
    totals = _sum_alike(mentions.digests(MAX_CLUE_LENGTH) + fields, weights)
    order = -np.abs(totals)
    places = order.argpartition(count)[:count] if count < len(order) else np.arange(len(order))
    places = places[order[places].argsort()]
    chosen = zip(
        mentions.spans[places].tolist(), fields[places].tolist(), totals[places].tolist(), strict=True
    )
    return [
        Clue(single_spaced(mentions.text[start:end][:MAX_CLUE_LENGTH].lower()), _FIELDS[field], weight)
        for (start, end), field, weight in chosen
        if weight
    ]


def _joined(first: Findings, second: Findings) -> Findings:
    (text, spans), (more_text, more_spans) = first.mentions, second.mentions
    return Findings(
        Mentions(text + more_text, np.concatenate([spans, more_spans + len(text)])),
        np.concatenate([first.fields, second.fields]),
        np.concatenate([first.weights, second.weights]),
    )


@kernel
def _sum_alike(keys: NDArray[np.uint64], weights: Floats) -> Floats:
    """The first entry with each key gets the sum of their weights, and the others get 0."""
    bits = 4
    while 1 << bits < 4 * len(keys):
        bits += 1
    # A hash table of entries, which count from 1.
    firsts, totals = np.zeros(1 << bits, np.uint32), np.zeros(len(keys))
    for entry in range(len(keys)):
        slot = np.int64(keys[entry] * MIX >> np.uint64(64 - bits))
        while firsts[slot] and keys[firsts[slot] - 1] != keys[entry]:
            slot = (slot + (np.int64(keys[entry]) | 1)) & (len(firsts) - 1)
        firsts[slot] = firsts[slot] or entry + 1
        totals[firsts[slot] - 1] += weights[entry]
    return totals


def what_was_read(message: str | Message) -> Read:
    if isinstance(message, str):
        message = Message(text=message)
    return Read(
        message.subject,
        message.text,
        message.hidden,
        [link.target for link in message.links],
        list(message.attachments),
        list(map(": ".join, message.headers)),
    )
