"""Inputs that once broke something, of the kinds that the fuzzers make."""

import pytest

from spamodds import Classifier, ModelFileError
from spamodds.model import Model, load, save
from spamodds.model.card import Calibration


def test_a_model_whose_slopes_would_overflow_is_refused(text_model, tmp_path):
    model = load(text_model)
    slopes = [(1e308, -1e308, 1e308)] * len(model.card.features)
    card = model.card.model_copy(update={"calibration": Calibration(intercept=0, slopes=slopes)})
    save(Model(card, model.counts), tmp_path / "forged.model")
    with pytest.raises(ModelFileError, match="damaged"):
        Classifier.load(tmp_path / "forged.model")


def test_a_repeated_rspamd_report_has_a_documented_status(server):
    paths = server.client.get("/openapi.json").json()["paths"]
    assert all("208" in paths[path]["post"]["responses"] for path in ("/learnspam", "/learnham"))
