"""The features that learning counts. They are the same under any base model."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel
from spamodds.features import FAMILIES, Extractor, Kind, Matrix
from spamodds.feedback.reports import Read

# Stored snapshots, removals and calibrations are in these columns: a change here is a new store version.
LEARNED_FEATURES: dict[Kind, tuple[str, ...]] = {
    "text": ("words", "pairs", "trigrams"),
    "email": (
        "subject-trigrams",
        "body-words",
        "body-pairs",
        "opening-trigrams",
        "hidden-words",
        "header-pairs",
        "link-terms",
        "attachment-words",
        "structure-terms",
    ),
}
WORDING: dict[Kind, int] = {"text": 1, "email": 2}
"""The family of word pairs, by which near copies are known."""
EXTRACTORS = {kind: Extractor(names) for kind, names in LEARNED_FEATURES.items()}

_SOURCE, _FAMILY, _SHIFT = range(3)


def trace(kind: Kind, messages: Sequence[Read]) -> Matrix:
    return EXTRACTORS[kind].extract(messages)


def retrace(kind: Kind, messages: Sequence[Read], names: Sequence[str], matrix: Matrix) -> Matrix:
    """The same as `trace`, but it takes what it can from the `matrix` of the families `names`."""
    missing, plan = _plan(kind, tuple(names))
    if plan is None:
        return matrix
    rest = missing.extract(messages) if missing else matrix
    indptr, indices = _gather(
        (matrix.indptr, rest.indptr), (matrix.indices, rest.indices), (matrix.families, rest.families), plan
    )
    return Matrix(indptr, indices, len(plan))


def pack(matrix: Matrix) -> bytes:
    """One message's features as bytes."""
    return np.concatenate([matrix.indptr, matrix.indices]).astype("<u4").tobytes()


def unpack(kind: Kind, packed: bytes) -> Matrix:
    numbers, families = np.frombuffer(packed, "<u4"), len(LEARNED_FEATURES[kind])
    return Matrix(numbers[: families + 1].astype(np.int64), numbers[families + 1 :].copy(), families)


def _first_column(names: Sequence[str], name: str) -> int:
    return sum(1 << FAMILIES[earlier].bits for earlier in names[: names.index(name)])


@cache
def _plan(kind: Kind, given: tuple[str, ...]) -> tuple[Extractor | None, NDArray[np.int64] | None]:
    wanted = LEARNED_FEATURES[kind]
    if given == wanted:
        return None, None
    missing = [name for name in wanted if name not in given]
    plan = []
    for name in wanted:
        source = missing if name in missing else given
        shift = _first_column(wanted, name) - _first_column(source, name)
        plan.append((name in missing, source.index(name), shift))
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
        source, shift = family[_SOURCE], family[_SHIFT]
        old_row = row // len(plan) * families[source] + family[_FAMILY]
        columns = sources[source][indptrs[source][old_row] : indptrs[source][old_row + 1]]
        target = indices[indptr[row] :]
        for entry in range(len(columns)):
            target[entry] = columns[entry] + shift
        indptr[row + 1] = indptr[row] + len(columns)
    return indptr, indices[: indptr[-1]]
