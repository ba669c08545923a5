import gc
import weakref

import pytest

from spamodds import Classifier
from spamodds.model import file
from tests.samples import SPAM


def test_a_model_for_scoring_frees_the_counts_and_answers_the_same(text_model):
    whole = file.load(text_model)
    lean = whole.for_scoring()
    assert Classifier([lean]).predict(SPAM) == Classifier([whole]).predict(SPAM)
    features = weakref.ref(whole.counts.features)
    del whole
    gc.collect()
    assert features() is None
    with pytest.raises(ValueError, match="only for scoring"):
        _ = lean.counts
