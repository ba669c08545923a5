"""The routes that score messages."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from msgspec import Struct, json

from spamodds.api import openapi
from spamodds.api.bodies import may_hold_objects, read_batch, read_message
from spamodds.api.lean import Call, LeanRoute, Reply, always, named_user
from spamodds.api.results import Results, render
from spamodds.classifier import Classifier
from spamodds.errors import InputError
from spamodds.explanation import Explanation
from spamodds.service import EXPLAIN_COST, INLINE_BYTES, Service
from spamodds.verdict import Verdict, Verdicts

_Verdict = TypeVar("_Verdict", bound=Verdict)

_SLICE_BYTES = 1 << 20
"""A batch is scored about this much at a time. Scoring takes many times its input in memory."""
_MAIL_COST = 2000
"""An object in a batch may be a mail, and the least of those takes as long as this many bytes of text."""


class Probabilities(Struct):
    spam: float
    ham: float
    model: str


def _threshold(call: Call) -> float | None:
    given = call.query.get("threshold")
    try:
        return None if given is None else float(given)
    except ValueError:
        raise InputError("threshold must be a number above 0 and at most 1, such as 0.5") from None


async def _classifier(service: Service, call: Call) -> Classifier:
    user = named_user(service, call)
    return await service.classifier_for(user) if user else service.classifier


def _judge(judge: Callable[..., _Verdict], call: Call, max_batch: int) -> _Verdict:
    return judge(read_message(call, max_batch), threshold=_threshold(call))


async def _verdict(service: Service, call: Call) -> Verdict:
    classifier = await _classifier(service, call)
    return await service.judge(len(call.body), _judge, classifier.predict, call, service.settings.max_batch)


async def predict(service: Service, call: Call) -> Reply:
    """Label one message `spam`, `ham` or `unsure`."""
    return Reply(json.encode(await _verdict(service, call)))


async def predict_proba(service: Service, call: Call) -> Reply:
    """The probability that one message is spam, and that it is ham."""
    verdict = await _verdict(service, call)
    spam = verdict.spam_probability
    return Reply(json.encode(Probabilities(spam, 1 - spam, verdict.model)))


async def explain(service: Service, call: Call) -> Reply:
    """The verdict on one message, with its strongest clues and what was read.

    Once there is any feedback, it needs the token.
    """
    if service.feedback.has_reports:
        service.access.require(call.headers)
    classifier, size = await _classifier(service, call), len(call.body) * EXPLAIN_COST
    explanation = await service.judge(size, _judge, classifier.explain, call, service.settings.max_batch)
    return Reply(json.encode(explanation))


async def batch(service: Service, call: Call) -> Reply:
    """The verdicts on many messages, in order."""
    classifier = await _classifier(service, call)
    size = len(call.body)
    if size <= INLINE_BYTES and may_hold_objects(call.body):
        size += call.body.count(b"{") * _MAIL_COST
    verdicts, body = await service.run(size, _judge_batch, classifier, call, service.settings.max_batch)
    service.meters.batch(verdicts)
    return Reply(body)


def _holds_only_texts(call: Call) -> bool:
    return not may_hold_objects(call.body)


def _judge_batch(classifier: Classifier, call: Call, max_batch: int) -> tuple[Verdicts, bytes]:
    contents, threshold = read_batch(call, max_batch), _threshold(call)
    step = max(len(contents) * _SLICE_BYTES // len(call.body), 1)
    slices = [contents[start : start + step] for start in range(0, len(contents) or 1, step)]
    verdicts = _joined([classifier.predict_many(part, threshold=threshold) for part in slices])
    return verdicts, render(verdicts)


def _joined(parts: list[Verdicts]) -> Verdicts:
    if len(parts) == 1:
        return parts[0]
    probabilities = np.concatenate([part.probabilities for part in parts])
    is_mail = np.concatenate([part.is_mail for part in parts])
    return Verdicts(probabilities, is_mail, parts[0].models, parts[0].cutoffs)


ROUTES = [
    LeanRoute(
        "/predict", predict, openapi.describe(openapi.MESSAGE, Verdict, openapi.THRESHOLD), is_quick=always
    ),
    LeanRoute(
        "/predict_proba", predict_proba, openapi.describe(openapi.MESSAGE, Probabilities), is_quick=always
    ),
    LeanRoute(
        "/batch",
        batch,
        openapi.describe(openapi.BATCH, Results, openapi.THRESHOLD),
        is_quick=_holds_only_texts,
    ),
    LeanRoute("/explain", explain, openapi.describe(openapi.MESSAGE, Explanation, openapi.THRESHOLD)),
]
