"""Messages to one sparse matrix of hashed features."""

from spamodds.features.extractor import Extractor, Mentions
from spamodds.features.families import FAMILIES
from spamodds.features.kinds import Content, Kind, as_message, kind_of, only_texts, read_as
from spamodds.features.matrix import Matrix

__all__ = [
    "FAMILIES",
    "Content",
    "Extractor",
    "Kind",
    "Matrix",
    "Mentions",
    "as_message",
    "kind_of",
    "only_texts",
    "read_as",
]
