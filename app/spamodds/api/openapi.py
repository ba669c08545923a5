"""What the OpenAPI document says of the lean routes, which FastAPI cannot read from their signatures."""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from spamodds.api.bodies import Batch

Json = dict[str, Any]


@dataclass
class Error:
    detail: str
    """The cause and the remedy."""


_SPAM = "WINNER! You have won a £900 prize. Call 09061701234 now to claim it"
_HAM = "Are we still on for lunch tomorrow?"
_MAIL = "From: Ana <ana@example.org>\nSubject: Minutes\n\nThanks for the notes. I will send mine on Friday.\n"

_BATCH_SCHEMA = TypeAdapter(Batch).json_schema(ref_template="#/components/schemas/{model}")
SCHEMAS: Json = {**_BATCH_SCHEMA.pop("$defs"), "Batch": _BATCH_SCHEMA}

MESSAGE: Json = {
    "application/json": {
        "schema": {"$ref": "#/components/schemas/JsonMessage"},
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
        "schema": {"$ref": "#/components/schemas/Batch"},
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


def describe(takes: Json, returns: type, *parameters: Json) -> Json:
    refusals = {413: "Past a limit", 415: "A form upload or a compressed body", 422: "Not a valid request"}
    return {
        "response_model": returns,
        "responses": {
            status: {"model": Error, "description": meaning} for status, meaning in refusals.items()
        },
        "openapi_extra": {
            "requestBody": {"required": True, "content": takes},
            "parameters": list(parameters),
        },
    }
