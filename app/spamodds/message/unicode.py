"""Unicode clean-up."""

import unicodedata
from collections.abc import Sequence


def clean(text: str) -> str:
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text.encode("utf-8", "replace").decode())
    return "".join(c for c in text if unicodedata.category(c) != "Cf")


def clean_all(texts: Sequence[str]) -> list[str]:
    return [clean(text[:64_000]) for text in texts]
