"""A layer's part in a verdict, as clues."""

from collections.abc import Iterable, Iterator

from spamodds.explanation import FEEDBACK, Clue, Findings, weigh_entries
from spamodds.feedback.layers import columns
from spamodds.feedback.layers.layer import Layer
from spamodds.feedback.layers.likeness import likeness
from spamodds.feedback.layers.scoring import PULL, SLOPES, SURE, add_up, shares
from spamodds.feedback.reports import Read, identify
from spamodds.model.counts import SPAM


def correct_clues(layer: Layer, message: Read, below: Iterable[Findings], left: float) -> Iterator[Findings]:
    """The clues from below, scaled by the share that they keep, and then its own."""
    dials, features = layer.dials, columns.extract(layer.kind, [message])
    standing, kept, trusted = shares.py_func(left, dials)  # type: ignore[attr-defined]
    for found in below:
        yield found._replace(weights=found.weights * (standing + kept))

    weights = layer.weigh(features)
    _, worth = add_up(features.indptr, weights, dials)
    scales, ratios = trusted * dials[SLOPES:] * worth, weights[: len(features.indices)]
    extractor = columns.EXTRACTORS[layer.kind]
    # The extractor's own matrix has other columns than the layer's, but its entries are in the same order.
    yield weigh_entries(extractor, message, extractor.extract([message]), scales, ratios)

    (label,) = layer.recall([identify(message, layer.owner)])
    if label is not None:
        name, weight = ("spam", SURE) if label == SPAM else ("ham", -SURE)
        yield Findings.of(Clue(f"reported as {name}", FEEDBACK, weight))
    elif weight := dials.item(PULL) * SURE * likeness(layer.marks.rows, columns.wording(features)):
        yield Findings.of(Clue(f"like reported {'spam' if weight > 0 else 'ham'}", FEEDBACK, weight))
