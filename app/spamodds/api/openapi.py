"""What the OpenAPI document says of the lean routes, which FastAPI cannot read from their signatures."""

from dataclasses import dataclass
from typing import Any

from msgspec.json import schema_components

from spamodds.api.bodies import Batch, JsonMessage
from spamodds.feedback.reports import MAX_USER_LENGTH

Json = dict[str, Any]


@dataclass
class Error:
    detail: str
    """The cause and the remedy."""


_SPAM = "WINNER! You have won a £900 prize. Call 09061701234 now to claim it"
_HAM = "Are we still on for lunch tomorrow?"
_MAIL = "From: Ana <ana@example.org>\nSubject: Minutes\n\nThanks for the notes. I will send mine on Friday.\n"

_SCHEMAS: Json = {}


def _schema(shape: Any) -> Json:
    """A reference to the schema of `shape`, which is kept for the document's components."""
    (schema,), components = schema_components([shape], ref_template="#/components/schemas/{name}")
    _SCHEMAS.update(components)
    return schema


MESSAGE: Json = {
    "application/json": {
        "schema": _schema(JsonMessage),
        "examples": {
            "A spam text": {"value": {"text": _SPAM}},
            "A real text": {"value": {"text": _HAM}},
            "A text with a subject": {
                "value": {"subject": "Lunch", "sender": "ana@example.org", "text": _HAM}
            },
            "A raw e-mail": {"value": {"email": _MAIL}},
        },
    },
    "message/rfc822": {"schema": {"type": "string"}, "examples": {"A raw e-mail": {"value": _MAIL}}},
}
BATCH: Json = {
    "application/json": {
        "schema": _schema(Batch),
        "examples": {
            "Two texts and an e-mail": {"value": {"messages": [_SPAM, {"text": _HAM}, {"email": _MAIL}]}}
        },
    }
}
THRESHOLD: Json = {
    "name": "threshold",
    "in": "query",
    "description": "Asks for a two-way answer: `spam` from this probability up, else `ham`.",
    "schema": {"type": "number", "exclusiveMinimum": 0, "maximum": 1},
}
LABEL: Json = {
    "name": "label",
    "in": "query",
    "description": "What the message really is. A JSON message may carry `label` itself instead.",
    "schema": {"type": "string", "enum": ["spam", "ham"]},
}
_USER: Json = {
    "name": "user",
    "in": "query",
    "description": "Selects this user's own learning, on top of the site's. It needs the token.",
    "schema": {"type": "string", "minLength": 1, "maxLength": MAX_USER_LENGTH},
}
SECURITY_SCHEMES: Json = {"token": {"type": "http", "scheme": "bearer"}}
TOKEN: Json = {"token": []}

_REFUSALS = {
    401: "The token is missing or wrong",
    403: "Sent by a page of another site",
    404: "No such report",
    413: "Past a limit",
    415: "A form upload or a compressed body",
    422: "Not a valid request",
    503: "The server is full, or the feedback store is unavailable. See Retry-After",
}


def success(returns: type) -> dict[int | str, Json]:
    return {200: {"content": {"application/json": {"schema": _schema(returns)}}}}


def refusals(*statuses: int) -> dict[int | str, Json]:
    return {status: {"model": Error, "description": _REFUSALS[status]} for status in statuses}


def describe(takes: Json, returns: type, *parameters: Json, needs_token: bool = False) -> Json:
    return {
        "responses": success(returns) | refusals(401, 403, 413, 415, 422, 503),
        "openapi_extra": {
            "requestBody": {"required": True, "content": takes},
            "parameters": [*parameters, _USER],
            "security": [TOKEN] if needs_token else [{}, TOKEN],
        },
    }


def completed(document: Json) -> Json:
    document["components"]["schemas"].update(_SCHEMAS)
    document["components"]["schemas"]["JsonMessage"]["oneOf"] = [
        {"required": [name], "properties": {name: {"type": "string"}}}
        for name in ("text", "email", "email_base64")
    ]
    # Only learning in bulk skips a message.
    statuses = document["components"]["schemas"]["Receipt"]["properties"]["status"]
    statuses["enum"] = [status for status in statuses["enum"] if status != "skipped"]
    document["components"]["securitySchemes"] = SECURITY_SCHEMES
    for path in ("/learnspam", "/learnham"):
        responses = document["paths"][path]["post"]["responses"]
        responses["208"] = {**responses["200"], "description": "It has this label already"}
    return document
