"""What a worker does with a chunk of messages. It imports little, so that workers start soon."""

from collections.abc import Sequence
from typing import NamedTuple

from spamodds.features import Extractor, Matrix, read_as
from spamodds.features.kinds import as_text
from spamodds.message import Message, parse_all

EXCERPT = 400

Features = tuple[str, ...]


class Extracted(NamedTuple):
    matrices: dict[Features, Matrix]
    excerpts: list[str]
    lengths: list[int]
    origins: dict[int, tuple[str | None, str | None]]
    """The sender and date of each mail, by its place."""


def extract(contents: list[str | bytes], feature_sets: Sequence[Features], with_origins: bool) -> Extracted:
    mails = iter(parse_all([content for content in contents if isinstance(content, bytes)]))
    messages = [next(mails) if isinstance(content, bytes) else content for content in contents]
    matrices = {}
    for features in feature_sets:
        extractor = Extractor(features)
        matrix = extractor.extract(read_as(extractor.families[0].kind, messages))
        # The extractor's array has room for the worst case, which is several times what is used.
        matrices[features] = matrix._replace(indices=matrix.indices.copy())
    origins = {
        place: _origin(one)
        for place, one in enumerate(messages if with_origins else ())
        if isinstance(one, Message)
    }
    texts = list(map(as_text, messages))
    return Extracted(matrices, [text[:EXCERPT] for text in texts], list(map(len, texts)), origins)


def _origin(mail: Message) -> tuple[str | None, str | None]:
    """The receiving server's date is preferred, since spam lies about its own."""
    first = dict(reversed(mail.headers))
    return first.get("from"), first.get("received", "").partition(";")[2] or first.get("date")
