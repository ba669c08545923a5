"""The routes that learn and forget."""

from dataclasses import dataclass
from http import HTTPMethod
from typing import Annotated, Any, Literal

import orjson
from fastapi import APIRouter, HTTPException, Query, Request

from spamodds.api import openapi
from spamodds.api.bodies import read_labelled
from spamodds.api.lean import Call, LeanRoute, Reply
from spamodds.errors import InputError, NotFoundError
from spamodds.feedback import Receipt
from spamodds.service import Service

router = APIRouter(responses=openapi.refusals(401, 403, 422, 503))
_NEEDS_TOKEN: dict[str, Any] = {"security": [openapi.TOKEN]}


@dataclass(slots=True)
class Forgotten:
    id: str
    status: Literal["forgotten"]


@dataclass(slots=True)
class Erased:
    reports: int
    status: Literal["erased"]


async def feedback(service: Service, call: Call) -> Reply:
    """Learn that one message is spam or ham. The report is on disk when the reply comes."""
    content, inner = await service.run(len(call.body), read_labelled, call, service.settings.max_batch)
    label = call.query.get("label", inner)
    if label is None:
        raise InputError('the label is missing; add ?label=spam or ?label=ham, or "label" in the JSON')
    if inner not in (None, label):
        raise InputError("the labels in the address and in the JSON differ; give one")
    return Reply(orjson.dumps(await service.learn(content, label, call.query.get("user"))))


def _authorised(request: Request) -> Service:
    service: Service = request.app.state.service
    service.access.require(dict(request.scope["headers"]))
    return service


# An empty id has to match too, or the request would be redirected to the route that erases.
@router.delete("/feedback/{id:path}", responses=openapi.refusals(404), openapi_extra=_NEEDS_TOKEN)
async def forget(request: Request, id: str) -> Forgotten:
    """Take one report back."""
    if not await _authorised(request).forget(id):
        raise NotFoundError("no report has this id; it may have been forgotten already")
    return Forgotten(id, "forgotten")


@router.delete("/feedback", openapi_extra=_NEEDS_TOKEN)
async def erase(request: Request, user: Annotated[str, Query(description="Whom to erase.")] = "") -> Erased:
    """Forget all of one user's reports."""
    service = _authorised(request)
    if not user:
        raise InputError("say what to forget: DELETE /feedback/ID for a report, or ?user=NAME for a user")
    # FastAPI replaces bytes that are not UTF-8, which could name another user.
    user = Call((), request.scope["query_string"]).query["user"]
    return Erased(await service.erase(user), "erased")


# Starlette would name only the methods of the first route that has this path.
@router.api_route("/feedback", methods=sorted(set(HTTPMethod) - {"POST", "DELETE"}), include_in_schema=False)
async def _other_methods() -> None:
    raise HTTPException(405, headers={"Allow": "POST, DELETE"})


_DOCUMENTATION = openapi.describe(openapi.MESSAGE, Receipt, openapi.LABEL, needs_token=True)
ROUTES = [LeanRoute("/feedback", feedback, _DOCUMENTATION, needs_token=True)]
