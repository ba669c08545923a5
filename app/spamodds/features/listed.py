"""Families whose features are listed by plain Python, where the kernel's tokens will not do."""

import zlib
from collections.abc import Callable
from typing import Any

from spamodds.features.alphabets import PROSE
from spamodds.features.family import Family
from spamodds.features.kernel import GIVEN
from spamodds.features.kinds import Kind, as_text

_WORD_BITS = 20
"""The most that a code point can carry."""


def word_family(kind: Kind, split: Callable[[str], list[str]], repeats: bool) -> Family:
    """Hashes each word that `split` finds, letter for letter."""

    def words(message: Any) -> list[str]:
        return split(as_text(message))

    def read(message: Any) -> str:
        hashes = [zlib.crc32(word.encode(errors="surrogatepass")) for word in words(message)]
        return "".join([chr(hashed >> 32 - _WORD_BITS) for hashed in hashes])

    return Family(kind, "text", read, PROSE, GIVEN, _WORD_BITS, repeats, words)


def level_family(kind: Kind, bits: int, level: Callable[[Any], int], say: Callable[[int], str]) -> Family:
    """One feature a message, whose column is its `level`. So the family's counts are a histogram."""

    def levels(message: Any) -> list[int]:
        return [min(level(message), (1 << bits) - 1)] if as_text(message).strip() else []

    def read(message: Any) -> str:
        return "".join(map(chr, levels(message)))

    def words(message: Any) -> list[str]:
        return list(map(say, levels(message)))

    return Family(kind, "text", read, PROSE, GIVEN, bits, words=words, has_levels=True)
