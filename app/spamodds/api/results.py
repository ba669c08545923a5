"""A batch's verdicts as JSON. An object for each would take a quarter as long as scoring them did."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
import orjson
from msgspec import Struct, json
from numpy import uint64 as u64
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.verdict import LABELS, Verdict, Verdicts

Bytes = NDArray[np.uint8]

_WIDTH = 64
"""More than any piece is long. Copying a fixed number of bytes takes a few instructions and no branch."""
_COMMA = ord(",")


class Results(Struct):
    results: list[Verdict]


def render(verdicts: Verdicts) -> bytes:
    if not verdicts:
        return json.encode(Results([]))
    numbers = orjson.dumps(verdicts.probabilities, option=orjson.OPT_SERIALIZE_NUMPY)
    digits = np.frombuffer(numbers[1:-1] + b",".ljust(_WIDTH), np.uint8)
    commas, (pieces, sizes) = np.flatnonzero(digits == _COMMA), _templates(verdicts.models)
    listed = splice(digits, commas, verdicts.is_mail, verdicts.ranks, pieces, sizes)
    return b"".join([b'{"results":[', listed.data[:-1], b"]}"])


@lru_cache(16)
def _templates(models: tuple[str, str]) -> tuple[Bytes, NDArray[np.int64]]:
    """For each model and label, what stands before the probability and what after; and their lengths."""
    verdicts = [Verdict(label, label == "spam", math.nan, model) for model in models for label in LABELS]
    pieces = np.array([(json.encode(verdict) + b",").split(b"null") for verdict in verdicts], f"S{_WIDTH}")
    return pieces.view(np.uint8).reshape(-1, 2, _WIDTH), np.strings.str_len(pieces)


@kernel
def splice(
    digits: Bytes,
    commas: NDArray[Any],
    is_mail: Bytes,
    ranks: NDArray[Any],
    pieces: Bytes,
    sizes: NDArray[Any],
) -> Bytes:
    """Put each of the numbers in `digits` between the two `pieces` of its model and label."""
    out = np.empty(len(digits) + len(ranks) * 2 * _WIDTH, np.uint8)
    start, end, width = u64(0), u64(0), u64(pieces.shape[2])
    for number in range(len(ranks)):
        form, comma = u64(is_mail[number] * len(LABELS) + ranks[number]), u64(commas[number])
        end = _copy(pieces[form, 0], width, out, end) + u64(sizes[form, 0])
        end = _copy(digits[start:], width, out, end) + comma - start
        end = _copy(pieces[form, 1], width, out, end) + u64(sizes[form, 1])
        start = comma + u64(1)
    return out[:end]


@step
def _copy(source: Bytes, width: u64, out: Bytes, end: u64) -> u64:
    for place in range(width):
        out[end + place] = source[place]
    return end
