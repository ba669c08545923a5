"""Why a message got its verdict."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from spamodds.features import Extractor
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


def find_clues(model: Model, message: str | Message) -> Iterator[Clue]:
    scales = model.scales(model.extractor.extract([message])).tolist()
    return weigh_features(
        model.extractor, message, lambda family, column: scales[family] * model.weights.item(column)
    )


def weigh_features(
    extractor: Extractor, message: str | Message, weigh: Callable[[int, int], float]
) -> Iterator[Clue]:
    """A clue for each feature that has a weight. `weigh` takes the number of its family, and its column."""
    fields = [family.field for family in extractor.families]
    for family, column, words in extractor.describe(message):
        if weight := weigh(family, column):
            yield Clue(words, fields[family], weight)


def strongest(clues: Iterable[Clue], count: int) -> list[Clue]:
    """Sum the clues that stand for the same words, and keep `count` of them."""
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for clue in clues:
        totals[" ".join(clue.feature.lower().split()), clue.field] += clue.weight
    ranked = sorted(totals.items(), key=lambda item: -abs(item[1]))[:count]
    return [Clue(words[:MAX_CLUE_LENGTH], field, weight) for (words, field), weight in ranked if weight]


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
