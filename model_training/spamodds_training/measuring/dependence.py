"""Checks naive Bayes's assumption that, within a class, one feature says nothing of another."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from spamodds.features import FAMILIES, Extractor, read_as
from spamodds.features.kernel import PAIRS, TRIGRAMS
from spamodds_training.datasets import Example

_COMMONEST = 300
_MIN_MESSAGES = 5
_SHOWN = 10

Table = tuple[NDArray[Any], Callable[[int], str]]
"""A value for each message and feature, and each feature's name."""


def dependent_features(
    examples: Sequence[Example], features: Sequence[str]
) -> dict[str, list[dict[str, Any]]]:
    """For each label, the pairs of features with the strongest correlation."""
    # Pairs and trigrams overlap their neighbours by construction, which would tell nothing of the data.
    whole = [name for name in features if FAMILIES[name].method not in (PAIRS, TRIGRAMS)]
    extractor = Extractor(whole or features)
    tabulate = _levels if all(family.has_levels for family in extractor.families) else _presence
    found = {}
    for label in ("spam", "ham"):
        contents = [example.content for example in examples if example.is_spam == (label == "spam")]
        messages = read_as(extractor.families[0].kind, contents)
        found[label] = _strongest(*tabulate(extractor, messages)) if len(messages) >= _MIN_MESSAGES else []
    return found


def _levels(extractor: Extractor, messages: Sequence[Any]) -> Table:
    levels = extractor.extract(messages).indices.reshape(-1, len(extractor.names))
    return levels, lambda number: extractor.names[number].partition("-")[2].replace("-", " ")


def _presence(extractor: Extractor, messages: Sequence[Any]) -> Table:
    matrix = extractor.extract(messages)
    columns, indices, times = np.unique(matrix.indices, return_inverse=True, return_counts=True)
    common = np.argsort(-times, kind="stable")[:_COMMONEST]
    counts = csr_array((np.ones(len(indices)), indices, matrix.bounds), (len(messages), len(columns)))
    present = counts[:, common].toarray() > 0
    enough = present.sum(axis=0) >= _MIN_MESSAGES
    present, columns = present[:, enough], columns[common[enough]]

    def name(number: int) -> str:
        described = extractor.describe(messages[present[:, number].argmax()])
        feature = next(feature for feature in described if feature.column == columns[number])
        field = extractor.families[feature.family].field
        return feature.words.lower() if field == "text" else f"{feature.words.lower()} ({field})"

    return present, name


def _strongest(values: NDArray[Any], name: Callable[[int], str]) -> list[dict[str, Any]]:
    varying = np.flatnonzero((values != values[:1]).any(axis=0))
    if len(varying) < 2:
        return []
    firsts, seconds = np.triu_indices(len(varying), 1)
    correlations = np.corrcoef(values[:, varying], rowvar=False)[firsts, seconds].round(6)
    pairs: list[dict[str, Any]] = []
    listed: set[int] = set()
    for place in np.argsort(-np.abs(correlations), kind="stable"):
        pair = int(varying[firsts[place]]), int(varying[seconds[place]])
        # The words of one footer would otherwise fill the list.
        if listed.isdisjoint(pair):
            pairs.append({"features": list(map(name, pair)), "correlation": float(correlations[place])})
            listed.update(pair if len(varying) > 2 * _SHOWN else ())
        if len(pairs) == _SHOWN:
            break
    return pairs
