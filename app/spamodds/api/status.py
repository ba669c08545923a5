"""The routes that report on the service itself."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct, json
from prometheus_client.core import Metric
from prometheus_client.exposition import choose_encoder
from pydantic import BaseModel

from spamodds.api import openapi
from spamodds.api.lean import Call, LeanRoute, Reply, always, shown
from spamodds.feedback import Summary
from spamodds.model import Card
from spamodds.service import Service


class Health(Struct):
    status: Literal["ok"]
    models: list[str]


class NamedCard(Card):
    model: str


class Cards(BaseModel):
    models: list[NamedCard]
    spam_cutoff: float
    ham_cutoff: float
    feedback: Summary


async def health(service: Service, call: Call) -> Reply:
    """Answers once the models are loaded and compiled."""
    return shown(json.encode(Health("ok", [model.name for model in service.classifier.models])))


async def model(service: Service, call: Call) -> Reply:
    """Each model's card: how it was made, from whose data, and how well it did on held-out messages.

    `feedback` counts the reports that were learned on top.
    """
    summary, classifier = await service.feedback.summarise(), service.classifier
    cards = [NamedCard.model_construct(model=model.name, **vars(model.card)) for model in classifier.models]
    cutoffs = classifier.cutoffs
    answer = Cards(models=cards, spam_cutoff=cutoffs.spam, ham_cutoff=cutoffs.ham, feedback=summary)
    return shown(answer.model_dump_json().encode())


async def metrics(service: Service, call: Call) -> Reply:
    """Prometheus text. With `Accept: application/json`, the same counters and the held-out figures."""
    await service.feedback.summarise()
    accepted = call.headers.get(b"accept", b"").decode("latin-1")
    if "application/json" in accepted:
        evaluation = {model.name: model.card.evaluation for model in service.classifier.models}
        return shown(json.encode({**_as_json(service.collect()), "evaluation": evaluation}))
    encode, media_type = choose_encoder(accepted)
    return shown(encode(service), media_type.encode())


def _as_json(metrics: Iterable[Metric]) -> dict[str, Any]:
    """Nest each sample under its name and then its labels' values."""
    tree: dict[str, Any] = {}
    for sample in (sample for metric in metrics for sample in metric.samples):
        *branches, leaf = sample.name.removeprefix("spamodds_"), *sample.labels.values()
        node = tree
        for branch in branches:
            node = node.setdefault(branch, {})
        node[leaf] = int(sample.value) if sample.value == int(sample.value) else sample.value
    return tree


_TEXT_FORMS: openapi.Json = {"content": {"text/plain": {}, "application/openmetrics-text": {}}}

ROUTES = [
    LeanRoute("/health", health, {"responses": openapi.success(Health)}, method="GET", is_quick=always),
    LeanRoute("/model", model, {"response_model": Cards}, method="GET"),
    LeanRoute("/metrics", metrics, {"responses": {200: _TEXT_FORMS}}, method="GET"),
]
