"""Keeps a store of this version for later ones to be tested against: `python -m tests.feedback.keeping`.

Run it once for each new store version. The folders of released versions never change.
"""

import json
import lzma
import tempfile
from pathlib import Path
from unittest.mock import patch

from spamodds import Classifier, Learner
from spamodds.defaults import STORE_FILE
from spamodds.feedback import ledger
from spamodds.feedback.store.log import VERSION
from tests.feedback.messages import NOTE, PROBES, site_mail, site_mails, site_texts
from tests.samples import labelled_texts, run, write_table

KEPT = Path(__file__).with_name("kept")

_RICH = site_mail(f"Grüße, 你好: {NOTE} https://example.org/ferry?day=2")


def _fill(learner):
    """A snapshot with calibrations, and after it a removal, a relabelling, an erasure and a user."""
    rows = [*site_texts(40), *site_mails(40), (_RICH, "spam"), (f"Grüße, 你好 £5! {NOTE}", "ham")]
    with patch.object(ledger, "SNAPSHOT_INTERVAL", len(rows)):
        receipts = learner.learn_many(rows)
    for gone in (receipts[0], receipts[40]):
        learner.forget(gone.id)
    learner.learn(rows[1][0], "ham")
    learner.learn(NOTE, "spam", user="bo")
    learner.erase("bo")
    learner.learn_many(site_texts(12, seed=2) + site_mails(12, seed=2), user="ana")
    return [rows[2][0], rows[43][0], *(message for message, _ in rows[-2:]), _RICH.replace(b"blue", b"red")]


def _keep(folder, scratch):
    folder.mkdir(parents=True)
    table = write_table(scratch / "texts.tsv", labelled_texts())
    assert run("train", table, "--out", folder / "base.model").returncode == 0
    base = Classifier.load(folder / "base.model")
    with Learner(base, scratch) as learner:
        messages = _fill(learner) + PROBES[::4]
        owners = {"base": base, "site": learner, "ana": learner.for_user("ana")}
        verdicts = [
            ({"text": one} if isinstance(one, str) else {"email": one.decode()})
            | {name: owner.predict(one).spam_probability for name, owner in owners.items()}
            for one in messages
        ]
    (folder / "verdicts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in verdicts))
    (folder / "export.jsonl.xz").write_bytes(
        lzma.compress(run("export", "--state-dir", scratch).stdout.encode())
    )
    (folder / f"{STORE_FILE}.xz").write_bytes(lzma.compress((scratch / STORE_FILE).read_bytes()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        _keep(KEPT / f"version-{VERSION}", Path(temporary))
