"""Model files, stores and exports that earlier versions wrote give the verdicts that they gave then."""

import json
import lzma

import pytest

from spamodds import Classifier, Learner
from spamodds.defaults import STORE_FILE
from spamodds.feedback.store.log import VERSION
from tests.feedback.keeping import KEPT
from tests.samples import run


@pytest.fixture(params=range(1, VERSION + 1))
def kept(request):
    return KEPT / f"version-{request.param}"


def unpacked(file):
    return lzma.decompress(file.with_name(f"{file.name}.xz").read_bytes())


def check(kept, **owners):
    rows = list(map(json.loads, (kept / "verdicts.jsonl").read_text().splitlines()))
    messages = [row.get("text") or row["email"].encode() for row in rows]
    for name, classifier in owners.items():
        found = classifier.predict_many(messages).probabilities.tolist()
        assert found == pytest.approx([row[name] for row in rows], rel=1e-4), name


def test_a_kept_store_gives_its_verdicts_and_can_be_emptied_exactly(kept, tmp_path):
    (tmp_path / STORE_FILE).write_bytes(unpacked(kept / STORE_FILE))
    base = Classifier.load(kept / "base.model")
    with Learner(base, tmp_path) as learner:
        check(kept, base=base, site=learner, ana=learner.for_user("ana"))
        counts = [layer.counts for layer in learner._ledger.memory.site.values()]
        for line in unpacked(kept / "export.jsonl").splitlines():
            assert learner.forget(json.loads(line)["report"]["id"])
        # Anything left was hashed otherwise when the snapshot was taken.
        assert [table.rows.any() for table in counts] == [False, False]


def test_a_kept_export_gives_the_same_verdicts_and_ids(kept, tmp_path):
    export = unpacked(kept / "export.jsonl")
    assert run("import", "-", "--state-dir", tmp_path, stdin=export).returncode == 0
    with Learner.load(kept / "base.model", store=tmp_path) as learner:
        check(kept, site=learner, ana=learner.for_user("ana"))
        assert all(learner.forget(json.loads(line)["report"]["id"]) for line in export.splitlines())
