"""scikit-learn is the oracle for each variant's uncalibrated probabilities."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

from spamodds import Classifier
from spamodds.features import Extractor
from spamodds.model import UNIT, Card, Model, Tally
from tests.samples import labelled_texts

FEATURES = ["words", "pairs", "trigrams"]


def as_scipy(matrix, width):
    return csr_array((np.ones(len(matrix.indices)), matrix.indices, matrix.bounds), (matrix.messages, width))


@pytest.mark.parametrize("alpha", [0.05, 1.0])
@pytest.mark.parametrize(("variant", "oracle"), [("multinomial", MultinomialNB), ("bernoulli", BernoulliNB)])
def test_probabilities_equal_scikit_learns(variant, oracle, alpha):
    labels, texts = map(np.array, zip(*labelled_texts(), strict=True))
    amounts = np.random.default_rng(0).integers(1, 4 * UNIT, len(labels))
    extractor = Extractor(FEATURES)
    tally, matrix = Tally(extractor.width), extractor.extract(texts.tolist())
    tally.add(matrix, labels, amounts)
    counts = tally.counts()
    model = Model(Card(kind="text", variant=variant, features=FEATURES, alpha=alpha), counts)

    new = [f"{text} unheard of" for _, text in labelled_texts(50, seed=1)]
    fitted = oracle(alpha=alpha).fit(
        as_scipy(matrix, extractor.width)[:, counts.columns], labels, amounts / UNIT
    )
    expected = fitted.predict_proba(as_scipy(extractor.extract(new), extractor.width)[:, counts.columns])[
        :, 1
    ]
    assert Classifier([model]).predict_many(new).probabilities == pytest.approx(
        expected, rel=1e-4, abs=1e-300
    )
