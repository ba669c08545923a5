"""The kernel that scores each training message with its own counts left out.

Its plain specification is in the tests. Each step is a simple loop, so that the compiler can vectorise it.
"""

import math

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64
from numpy.typing import NDArray

from spamodds.compiled import kernel, look_ahead, step
from spamodds.model.counts import HAM, SPAM
from spamodds.model.scoring import KNOWN, SCORE, Floats

Integers = NDArray[np.signedinteger]

_DOUBLING = 1 << 23
"""Doubling a float32 adds this to its bits."""
_BITS_OF_ONE = 127 * _DOUBLING
_BEND = tuple(f32(factor * _DOUBLING) for factor in (0.44174, -0.26603, 0.14631, -0.044))
"""Times f(1 - f), this polynomial is the least-squares fit to log2(1 + f) - f between 0 and 1."""


@kernel
def left_out_evidence(
    table: Integers,
    indptr: NDArray[np.int64],
    indices: NDArray[np.uint32],
    labels: NDArray[np.bool_],
    amounts: NDArray[np.int64],
    places: NDArray[np.int64],
    added: float,
) -> Floats:
    """The multinomial evidence of the messages at `places`, each with its own amount left out."""
    families, longest = (len(indptr) - 1) // len(labels), 0
    for message in places:
        longest = max(longest, indptr[(message + 1) * families] - indptr[message * families])
    ham, spam = np.empty(longest, table.dtype), np.empty(longest, table.dtype)
    logs, is_known = np.empty(longest, np.int32), np.empty(longest, np.int32)
    evidence, shift = np.empty((len(places), families, 2)), _shift(table, added)
    for number, message in enumerate(places):
        row = message * families
        first, size = indptr[row], indptr[row + families] - indptr[row]
        own_spam = amounts[message] * labels[message]
        _fetch(table, indices, first, size, amounts[message] - own_spam, own_spam, ham, spam)
        _weigh(ham, spam, size, f32(added), logs, is_known)
        for family in range(families):
            total, known = _sums(
                logs, is_known, indptr[row + family] - first, indptr[row + family + 1] - first
            )
            evidence[number, family, SCORE] = total * (math.log(2) / _DOUBLING) + known * shift
            evidence[number, family, KNOWN] = known
    return evidence


@step
def _shift(table: Integers, added: float) -> float:
    """What the sizes of the two classes add to every weight."""
    ham = spam = seen = 0
    for column in range(len(table)):
        ham += table[column, HAM]
        spam += table[column, SPAM]
        seen += (table[column, HAM] | table[column, SPAM]) != 0
    return math.log((ham + seen * added) / (spam + seen * added))


@step
def _fetch(
    table: Integers,
    indices: NDArray[np.uint32],
    first: int,
    size: int,
    own_ham: int,
    own_spam: int,
    ham: Integers,
    spam: Integers,
) -> None:
    """In a loop that does nothing else, the processor waits for many counts at once."""
    for place in range(u64(size)):
        look_ahead(table, indices, first + int(place))
        column = indices[u64(first) + place]
        ham[place], spam[place] = table[column, HAM] - own_ham, table[column, SPAM] - own_spam


@step
def _weigh(ham: Integers, spam: Integers, size: int, added: f32, logs: Integers, is_known: Integers) -> None:
    for place in range(u64(size)):
        logs[place] = _log2((f32(spam[place]) + added) / (f32(ham[place]) + added))
        is_known[place] = (spam[place] | ham[place]) != 0


@step
def _log2(value: f32) -> np.int32:
    """In `_DOUBLING`ths, to four places. As whole numbers, they sum alike on every processor.

    A float's bits are its logarithm at each power of two, and a straight line in between.
    """
    bits = f32(value).view(np.int32)
    part = f32(np.int32(bits & _DOUBLING - 1)) * f32(1 / _DOUBLING)
    bend = _BEND[0] + part * (_BEND[1] + part * (_BEND[2] + part * _BEND[3]))
    return np.int32(bits - _BITS_OF_ONE + np.int32(part * (f32(1) - part) * bend))


@step
def _sums(logs: Integers, is_known: Integers, start: int, end: int) -> tuple[int, int]:
    total = known = 0
    for place in range(u64(start), u64(end)):
        total += logs[place]
        known += is_known[place]
    return total, known
