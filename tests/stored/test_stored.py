import json
from pathlib import Path

import pytest

from spamodds import Classifier
from spamodds.features import FAMILIES
from tests.stored.messages import MESSAGES, digest_columns

HERE = Path(__file__).parent


@pytest.mark.parametrize(("file", "expected"), json.loads((HERE / "verdicts.json").read_text()).items())
def test_a_stored_model_keeps_its_name_and_its_answers(file, expected):
    verdicts = Classifier.load(HERE / file).predict_many(MESSAGES)
    assert verdicts[0].model == expected["model"]
    assert verdicts.probabilities == pytest.approx(expected["probabilities"], rel=1e-5)


def test_no_feature_family_has_changed():
    assert {family: digest_columns(family) for family in FAMILIES} == json.loads(
        (HERE / "columns.json").read_text()
    )
