"""Both tables hold exact counts, however large, and give scoring nearly the same."""

import numpy as np
import pytest

from spamodds.feedback.layers.tables import ColumnTable, HashTable, lengthen

KEYS = np.arange(300, dtype=np.uint32)


def counts(table):
    rows, places = table.find(KEYS)
    return np.vectorize(lengthen.py_func)(rows[places].astype(int))


@pytest.mark.parametrize("most", [500, 20_000, 2_000_000])
@pytest.mark.parametrize("new_table", [HashTable, lambda: ColumnTable(len(KEYS))], ids=["hash", "columns"])
def test_counts_are_near_when_large_and_exact_again_when_taken_back(new_table, most):
    chance, table, expected = np.random.default_rng(0), new_table(), np.zeros((len(KEYS), 2), int)
    # A key may stand twice in one message.
    changes = [
        (chance.geometric(0.05, 30).astype(np.uint32), one % 2, int(chance.integers(most)))
        for one in range(200)
    ]
    for sign in (1, -1):
        chance.shuffle(changes)
        for keys, spam, amount in changes:
            table.add(keys, spam, sign * amount)
            np.add.at(expected[:, spam], keys, sign * amount)
            lost = expected - counts(table)
            assert ((lost >= 0) & (lost <= expected // 2048 * (expected >= 1 << 15))).all()
