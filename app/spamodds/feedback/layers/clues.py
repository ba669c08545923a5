"""A layer's part in a verdict, as clues."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from spamodds.explanation import FEEDBACK, Clue, Findings, weigh_entries
from spamodds.feedback.layers import columns
from spamodds.feedback.layers.layer import REPORTED, Layer
from spamodds.feedback.layers.scoring import HAM_SCALE, KEEP, NEAR, SLOPES, SPAM_SCALE, STANDING, TRUST
from spamodds.feedback.reports import Read, identify
from spamodds.model.counts import HAM, SPAM


def correct_clues(layer: Layer, message: Read, below: Iterable[Findings]) -> Iterator[Findings]:
    """The clues from below, scaled by the share that they keep, and then its own."""
    dials, features = layer.dials, columns.extract(layer.kind, [message])
    for found in below:
        yield found._replace(weights=found.weights * (dials[STANDING] + dials[KEEP]))

    scales = dials[TRUST] * dials[SLOPES:] / np.sqrt(np.diff(features.indptr) + 1)
    rows, places = layer.counts.find(features.indices)
    ratios = np.log1p(rows[places, SPAM] * dials[SPAM_SCALE]) - np.log1p(rows[places, HAM] * dials[HAM_SCALE])
    extractor = columns.EXTRACTORS[layer.kind]
    # The extractor's own matrix has other columns than the layer's, but its entries are in the same order.
    yield weigh_entries(extractor, message, extractor.extract([message]), scales, ratios)

    (label,) = layer.recall([identify(message, layer.owner)])
    if label is not None:
        sure = math.log(REPORTED / (1 - REPORTED))
        name, weight = ("spam", sure) if label == SPAM else ("ham", -sure)
        yield Findings.of(Clue(f"reported as {name}", FEEDBACK, weight))
    elif weight := dials.item(NEAR) * layer.likeness(features):
        yield Findings.of(Clue(f"like reported {'spam' if weight > 0 else 'ham'}", FEEDBACK, weight))
