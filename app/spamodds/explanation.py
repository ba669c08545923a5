"""Why a message got its verdict."""

from collections import defaultdict
from dataclasses import dataclass

from spamodds.message import Message
from spamodds.model import Model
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


@dataclass(slots=True)
class Explanation(Verdict):
    clues: list[Clue]
    """The strongest first."""
    read: Read


def find_clues(model: Model, message: str | Message) -> list[Clue]:
    """Sum the weights of the features that stand for the same words."""
    scales = model.scales(model.extractor.extract([message])).tolist()
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for family, column, words in model.extractor.describe(message):
        key = " ".join(words.lower().split()), model.extractor.families[family].field
        totals[key] += scales[family] * model.weights.item(column)
    clues = [
        Clue(words[:MAX_CLUE_LENGTH], field, weight) for (words, field), weight in totals.items() if weight
    ]
    return sorted(clues, key=lambda clue: -abs(clue.weight))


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
