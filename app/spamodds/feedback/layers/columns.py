"""The features that learning counts. They are the same under any base model."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel
from spamodds.features import FAMILIES, Extractor, Kind, Matrix
from spamodds.feedback.reports import Read

# Stored snapshots, removals and calibrations are in these columns: a change here is a new store version.
FAMILY_BITS: dict[Kind, dict[str, int]] = {
    "text": {"words": 18, "pairs": 20, "trigrams": 18},
    "email": {
        "content-words": 18,
        "content-pairs": 20,
        "opening-trigrams": 18,
        "sender-words": 16,
        "subject-trigrams": 16,
        "header-pairs": 19,
        "link-terms": 17,
        "structure-terms": 12,
    },
}
"""Each family, and the bits of its hash that are kept. The first four of mail are the shipped model's too."""
WORDING = 1
"""The family of word pairs, by which near copies are known."""
EXTRACTORS = {kind: Extractor(list(names)) for kind, names in FAMILY_BITS.items()}
WIDTHS = {kind: sum(1 << bits for bits in names.values()) for kind, names in FAMILY_BITS.items()}

_SOURCE, _FAMILY, _OLD_FIRST, _DROPPED_BITS, _NEW_FIRST = range(5)


def extract(kind: Kind, messages: Sequence[Read]) -> Matrix:
    extractor = EXTRACTORS[kind]
    return complete(kind, messages, extractor.names, extractor.extract(messages))


def complete(kind: Kind, messages: Sequence[Read], names: tuple[str, ...], matrix: Matrix) -> Matrix:
    """The same as `extract`, but it takes what it can from the `matrix` of the families `names`."""
    missing, plan = _plan(kind, names)
    if plan is None:
        return matrix
    rest = missing.extract(messages) if missing else matrix
    indptr, indices = _gather(
        (matrix.indptr, rest.indptr), (matrix.indices, rest.indices), (matrix.families, rest.families), plan
    )
    return Matrix(indptr, indices, len(plan))


def wording(features: Matrix) -> NDArray[np.uint32]:
    """One message's word pairs."""
    return features.indices[features.indptr[WORDING] : features.indptr[WORDING + 1]]


def pack(matrix: Matrix) -> bytes:
    """One message's features as bytes."""
    return np.concatenate([matrix.indptr, matrix.indices]).astype("<u4").tobytes()


def unpack(kind: Kind, packed: bytes) -> Matrix:
    numbers, families = np.frombuffer(packed, "<u4"), len(FAMILY_BITS[kind])
    return Matrix(numbers[: families + 1].astype(np.int64), numbers[families + 1 :].copy(), families)


@cache
def _plan(kind: Kind, given: tuple[str, ...]) -> tuple[Extractor | None, NDArray[np.int64] | None]:
    """What is still to be extracted, and where each family goes. Nothing, if the matrix is right as it is."""
    wanted = FAMILY_BITS[kind]
    if [(name, FAMILIES[name].bits) for name in given] == list(wanted.items()):
        return None, None
    missing = [name for name in wanted if name not in given]
    plan, new_first = [], 0
    for name, bits in wanted.items():
        source = missing if name in missing else given
        family = source.index(name)
        old_first = sum(1 << FAMILIES[earlier].bits for earlier in source[:family])
        plan.append((name in missing, family, old_first, FAMILIES[name].bits - bits, new_first))
        new_first += 1 << bits
    return Extractor(missing) if missing else None, np.array(plan, np.int64)


@kernel
def _gather(
    indptrs: tuple[NDArray[np.int64], ...],
    sources: tuple[NDArray[np.uint32], ...],
    families: tuple[int, ...],
    plan: NDArray[np.int64],
) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """Copy each planned family from one of two matrices into its own columns."""
    messages = (len(indptrs[0]) - 1) // families[0]
    indptr = np.zeros(messages * len(plan) + 1, np.int64)
    indices = np.empty(len(sources[0]) + len(sources[1]), np.uint32)
    for row in range(len(indptr) - 1):
        family = plan[row % len(plan)]
        source = family[_SOURCE]
        old_first, dropped, new_first = family[_OLD_FIRST], family[_DROPPED_BITS], family[_NEW_FIRST]
        old_row = row // len(plan) * families[source] + family[_FAMILY]
        columns = sources[source][indptrs[source][old_row] : indptrs[source][old_row + 1]]
        target = indices[indptr[row] :]
        for entry in range(len(columns)):
            target[entry] = (columns[entry] - old_first >> dropped) + new_first
        indptr[row + 1] = indptr[row] + len(columns)
    return indptr, indices[: indptr[-1]]
