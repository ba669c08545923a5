"""The routes that report on the service itself."""

from collections.abc import Iterable
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client.core import Metric
from prometheus_client.exposition import choose_encoder
from pydantic import BaseModel

from spamodds.feedback import Summary
from spamodds.model import Card
from spamodds.service import Service

router = APIRouter()


class Health(BaseModel):
    status: Literal["ok"]
    models: list[str]


class NamedCard(Card):
    model: str


class Cards(BaseModel):
    models: list[NamedCard]
    spam_cutoff: float
    ham_cutoff: float
    feedback: Summary


@router.get("/health")
async def health(request: Request) -> Health:
    """Answers once the models are loaded and compiled."""
    service: Service = request.app.state.service
    return Health(status="ok", models=[model.name for model in service.classifier.models])


@router.get("/model")
async def model(request: Request) -> Cards:
    """Each model's card: how it was made, from whose data, and how well it did on held-out messages.

    `feedback` counts the reports that were learned on top.
    """
    service: Service = request.app.state.service
    summary, classifier = await service.feedback.summarise(), service.classifier
    cards = [NamedCard(model=model.name, **dict(model.card)) for model in classifier.models]
    cutoffs = classifier.cutoffs
    return Cards(models=cards, spam_cutoff=cutoffs.spam, ham_cutoff=cutoffs.ham, feedback=summary)


@router.get("/metrics", responses={200: {"content": {"text/plain": {}, "application/openmetrics-text": {}}}})
async def metrics(request: Request) -> Response:
    """Prometheus text. With `Accept: application/json`, the same counters and the held-out figures."""
    service: Service = request.app.state.service
    await service.feedback.summarise()
    accepted = request.headers.get("accept", "")
    if "application/json" in accepted:
        evaluation = {model.name: model.card.evaluation for model in service.classifier.models}
        return JSONResponse({**_as_json(service.collect()), "evaluation": evaluation})
    encode, media_type = choose_encoder(accepted)
    return Response(encode(service), media_type=media_type)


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
