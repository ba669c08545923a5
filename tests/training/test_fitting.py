"""The fit's solver and folds are held to scikit-learn's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from spamodds_training.fitting.folds import assign_folds
from spamodds_training.fitting.logistic import fit_logistic

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@settings(max_examples=40)
@given(st.integers(0, 1000), st.integers(1, 12), st.sampled_from([0, 1, 30]), st.sampled_from([0, 1, 50]))
def test_it_finds_what_scikit_learn_finds_from_any_guess(seed, count, separation, wildness):
    chance = np.random.default_rng(seed)
    labels, worth = np.arange(300) % 4 == 0, chance.uniform(0.1, 3, 300)
    terms = (chance.normal(size=(count, 300)) + separation * labels) * chance.uniform(0.1, 20, (count, 1))
    oracle = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(terms.T, labels, worth)
    found = fit_logistic(terms, labels, worth, chance.normal(size=count + 1) * wildness)
    assert found == pytest.approx([*oracle.coef_[0], *oracle.intercept_], abs=1e-5)


def test_huge_terms_that_repeat_each_other_share_one_slope():
    labels = np.arange(200) % 2 == 0
    term = np.random.default_rng(0).normal(labels)
    oracle = LogisticRegression(C=1e12, tol=1e-10).fit(term[:, None], labels)
    found = fit_logistic(np.array([term, term]) * 1e16, labels, np.ones(200), np.zeros(3))
    assert found * [2e16, 2e16, 1] == pytest.approx([*[oracle.coef_.item()] * 2, *oracle.intercept_], 1e-5)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(2, 5), st.integers(0, 40))
def test_the_folds_are_stratified_as_scikit_learn_does_it(seed, count, more):
    labels = np.random.default_rng(seed).permutation([True] * count + [False] * (count + more))
    found, oracle = assign_folds(labels, count), StratifiedKFold(count, shuffle=True, random_state=0)
    for fold, (_, held) in enumerate(oracle.split(labels, labels)):
        assert np.array_equal(np.flatnonzero(found == fold), held)
