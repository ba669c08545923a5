"""Messages as HTTP requests, for `load`."""

import base64
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

import orjson

from benchmarks.load import MAIL, request

_BATCHES = 20


def text_requests(route: str, texts: Iterable[str]) -> list[bytes]:
    return [request(route, orjson.dumps({"text": text})) for text in texts]


def mail_requests(route: str, paths: Iterable[Path]) -> list[bytes]:
    return [request(route, path.read_bytes(), MAIL) for path in paths]


def batch_requests(messages: Sequence[str] | Sequence[Path], size: int) -> list[bytes]:
    items = [
        item if isinstance(item, str) else {"email_base64": base64.b64encode(item.read_bytes()).decode()}
        for item in messages
    ]
    items *= -(-size // len(items))
    draw = random.Random(0)
    return [request("/batch", orjson.dumps({"messages": draw.sample(items, size)})) for _ in range(_BATCHES)]
