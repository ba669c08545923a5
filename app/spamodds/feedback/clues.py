"""A layer's part in a verdict, as clues."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from spamodds.explanation import Clue, weigh_features
from spamodds.feedback import traces
from spamodds.feedback.layer import REPORTED, Layer
from spamodds.feedback.reports import Read, identify
from spamodds.feedback.scoring import HAM_SCALE, KEEP, NEAR, SLOPES, SPAM_SCALE, STANDING, TRUST
from spamodds.model.counts import HAM, SPAM

_FIELD = "feedback"


def correct_clues(layer: Layer, message: Read, clues: Iterable[Clue]) -> Iterator[Clue]:
    """The clues from below, scaled by the share that they keep, and then its own."""
    dials, features = layer.dials, traces.trace(layer.kind, [message])
    for clue in clues:
        yield Clue(clue.feature, clue.field, clue.weight * (dials.item(STANDING) + dials.item(KEEP)))

    scales = (dials[TRUST] * dials[SLOPES:] / np.sqrt(np.diff(features.indptr) + 1)).tolist()
    rows, places = layer.counts.find(features.indices)
    ratios = np.log1p(rows[places, SPAM] * dials[SPAM_SCALE]) - np.log1p(rows[places, HAM] * dials[HAM_SCALE])
    extractor = traces.EXTRACTORS[layer.kind]
    # The extractor tells of a feature by its own column, which has the same place in its own matrix.
    weights = dict(zip(extractor.extract([message]).indices.tolist(), ratios.tolist(), strict=True))
    yield from weigh_features(extractor, message, lambda family, column: scales[family] * weights[column])

    (label,) = layer.recall([identify(message, layer.owner)])
    if label is not None:
        sure = math.log(REPORTED / (1 - REPORTED))
        yield (
            Clue("reported as spam", _FIELD, sure)
            if label == SPAM
            else Clue("reported as ham", _FIELD, -sure)
        )
    elif weight := dials.item(NEAR) * layer.likeness(features):
        yield Clue(f"like reported {'spam' if weight > 0 else 'ham'}", _FIELD, weight)
