"""The plain specification of the kernel that scores a message without its own counts."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamodds.features import Matrix
from spamodds.model import Tally
from spamodds_training.fitting.left_out import left_out_evidence

WIDTH, FAMILIES, MESSAGES = 500, 3, 12


@settings(max_examples=30)
@given(st.integers(0, 1000), st.sampled_from([3e-18, 1.6, 3e10]), st.sampled_from([2, 600, 1 << 40]))
def test_each_message_is_scored_by_the_counts_of_the_others(seed, added, most):
    chance = np.random.default_rng(seed)
    sizes = chance.choice([0, 1, 7, 200], MESSAGES * FAMILIES)
    rows = [chance.choice(WIDTH, size, replace=False).astype(np.uint32) for size in sizes]
    matrix = Matrix(np.concatenate([[0], np.cumsum(sizes)]), np.concatenate(rows), FAMILIES)
    labels, amounts = np.arange(MESSAGES) % 2 == 0, chance.integers(1, most, MESSAGES)
    tally, places = Tally(WIDTH), np.arange(1, MESSAGES)
    tally.add(matrix, labels, amounts)
    table = tally.table.astype(np.int32 if most < 1000 else np.int64)
    ham_total, spam_total = table.sum(axis=0) + table.any(axis=1).sum() * added

    found = left_out_evidence(table, matrix.indptr, matrix.indices, labels, amounts, places, added)
    for evidence, message in zip(found, places, strict=True):
        for family, (score, known) in enumerate(evidence):
            counts = table[rows[message * FAMILIES + family]]
            counts[:, int(labels[message])] -= amounts[message]
            ham, spam = counts[counts.any(axis=1)].T
            weights = np.log((spam + added) / spam_total) - np.log((ham + added) / ham_total)
            assert (known, score) == (len(weights), pytest.approx(weights.sum(), abs=2e-5 * len(weights)))
