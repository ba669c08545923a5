"""Holds the compiled product to a plain specification."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamodds.model.scoring import product


@given(st.lists(st.integers(0, 70) | st.integers(2000, 2100) | st.just(5000), max_size=8))
def test_a_row_gives_the_sum_and_the_number_of_its_weights_wherever_it_stands(lengths):
    draw = np.random.default_rng(0)
    weights = (draw.normal(size=500) * draw.integers(0, 2, 500)).astype(np.float32)
    indptr = np.cumsum([0, *lengths])
    indices = draw.integers(0, len(weights), indptr[-1], np.uint32)
    for found, (start, end) in zip(product(indptr, indices, weights), pairwise(indptr), strict=True):
        row = weights[indices[start:end]]
        assert found.tolist() == [pytest.approx(math.fsum(row), abs=1e-9), np.count_nonzero(row)]
        assert found.tolist() == product(np.array([0, end - start]), indices[start:end], weights)[0].tolist()
