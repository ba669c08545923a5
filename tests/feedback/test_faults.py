"""A full disk, a database that is down, a read-only folder, and workers that are killed."""

import os
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from spamodds import Learner
from tests.feedback.crashing import crash_while_learning
from tests.feedback.messages import NOTE, eventually
from tests.running import serving
from tests.samples import HAM, SPAM, run

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="this test needs Linux")
TOKEN = {"authorization": "Bearer sesame"}


def report(server, text, label):
    return server.client.post("/feedback", json={"text": text, "label": label}, headers=TOKEN)


def label(server, text, **query):
    return server.client.post("/predict", json={"text": text}, params=query, headers=TOKEN).json()["label"]


def store_is_up(server):
    return server.client.get("/metrics", headers={"accept": "application/json"}).json()["store_up"]


@linux_only
def test_with_the_disk_full_scoring_goes_on_and_learning_resumes(text_model):
    with serving("--model", text_model, "--token", "sesame") as server:
        assert report(server, HAM, "spam").is_success
        usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (40_000, usual[1]))
        refused = report(server, SPAM, "ham")
        assert refused.status_code == 503 and "disk" in refused.json()["detail"]
        assert (label(server, HAM), label(server, SPAM), store_is_up(server)) == ("spam", "spam", 0)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
        assert report(server, SPAM, "ham").json()["status"] == "learned"
        assert (label(server, HAM), label(server, SPAM), store_is_up(server)) == ("spam", "ham", 1)


def test_replicas_outlast_their_database(text_model, postgres):
    options = "--model", text_model, "--token", "sesame", "--database-url", postgres.new_database()
    with serving(*options) as first:
        assert report(first, HAM, "spam").is_success
        postgres.stop()
        try:
            with serving(*options) as second:
                assert [report(one, SPAM, "ham").status_code for one in (first, second)] == [503, 503]
                assert [label(one, HAM, user="ana") for one in (first, second)] == ["spam", "ham"]
                assert first.client.get("/model").is_success and not store_is_up(first)
                postgres.start()
                assert report(second, SPAM, "ham").json()["status"] == "learned"
                eventually(lambda: (label(first, SPAM), label(second, HAM)) == ("ham", "spam"))
                eventually(lambda: store_is_up(first))
                assert "not-for-logs" not in first.log.read_text() + second.log.read_text()
        finally:
            postgres.start()


def test_a_state_folder_that_cannot_be_made_does_not_stop_scoring(text_model, tmp_path):
    (tmp_path / "in-the-way").touch()
    with serving("--model", text_model, "--state-dir", tmp_path / "in-the-way" / "state") as server:
        assert server.client.post("/predict", json={"text": SPAM}).json()["is_spam"]
        refused = report(server, HAM, "spam")
        assert refused.status_code == 503 and "writable" in refused.json()["detail"]


@linux_only
def test_a_read_only_folder_still_gives_what_it_learned(base, text_model, tmp_path):
    with Learner(base, tmp_path) as learner:
        learner.learn(HAM, "spam")
    for path in (*tmp_path.iterdir(), tmp_path):
        path.chmod(0o500)

    def spamodds(*arguments):
        # Root ignores a file's mode unless it gives up the right to.
        plain = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        command = [*plain, sys.executable, "-m", "spamodds", *arguments, "--state-dir", tmp_path]
        return subprocess.run(command, input=NOTE, capture_output=True, text=True)

    assert spamodds("classify", "--model", text_model, "--text", HAM).stdout.startswith("spam")
    assert "store is unavailable" in spamodds("learn", "--spam", "-").stderr


def test_a_server_refuses_a_newer_store_and_leaves_its_bytes(text_model, tmp_path):
    file = tmp_path / "feedback.sqlite3"
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript("CREATE TABLE spamodds_state AS SELECT 2 AS version")
    before = file.read_bytes()
    done = run("serve", "--model", text_model, "--state-dir", tmp_path, "--port", 0)
    assert done.returncode == 1 and "upgrade spamodds" in done.stderr
    assert file.read_bytes() == before


@linux_only
def test_killed_workers_lose_nothing_and_count_nothing_twice(tmp_path):
    outcome = crash_while_learning(tmp_path, rounds=3)
    assert outcome.acknowledged and (outcome.lost, outcome.miscounted) == (0, 0)
