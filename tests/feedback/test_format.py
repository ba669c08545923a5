"""Snapshots and removals hold hashed columns. If these digests change, the store needs a new version."""

import hashlib

import pytest

from spamodds import Classifier
from spamodds.feedback.layers import columns, snapshot
from spamodds.feedback.layers.layer import Layer
from spamodds.feedback.lesson import Lesson
from spamodds.feedback.reports import SITE
from spamodds.message import parse
from tests.feedback.messages import NOTE, site_mail

MAIL = site_mail(f"{NOTE} https://example.org/ferry")


@pytest.mark.parametrize(
    "message, id, digest",
    [
        (NOTE, "951745b7666140af432c0c167235b997", "e559528985a6d402"),
        (MAIL, "9e7e229e1b4276ec3f06fa54725bcd98", "c9471adfa82be1b6"),
    ],
    ids=["text", "email"],
)
def test_ids_and_snapshots_stay_as_they_were_stored(message, id, digest):
    report, features = Lesson.of(message, "spam")
    layer = Layer(SITE, report.kind)
    layer.add(report._replace(amount=32), features)
    stored = b"".join(snapshot.dump({report.kind: layer}))
    assert (report.id, hashlib.sha256(stored).hexdigest()[:16]) == (id, digest)


def test_features_taken_from_a_base_model_are_those_that_were_learned(base):
    messages = [parse(MAIL), parse(b""), parse(site_mail("another"))]
    expected = columns.extract("email", messages)
    for model in (*base.models, *Classifier.load().models):
        found = columns.complete("email", messages, model.extractor.names, model.extract(messages))
        assert (found.indptr.tolist(), found.indices.tolist()) == (
            expected.indptr.tolist(),
            expected.indices.tolist(),
        )
