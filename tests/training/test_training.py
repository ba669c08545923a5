"""However the data arrives and wherever it is counted, the model is the same."""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamodds.errors import DataError, InputError, SpamoddsError
from spamodds_training import Options, Workers, train
from spamodds_training.datasets import Example
from spamodds_training.fitting.fit import fit
from spamodds_training.method import Method
from spamodds_training.reading.seen import RECENT
from spamodds_training.workers import processes
from tests.samples import HAM, SPAM, mail
from tests.training.examples import contents, examples

DISTINCT = RECENT + 9000
SMALL_SAMPLE = Options(sample_mib=0.5)


@pytest.fixture(scope="module")
def many():
    """More than the memory for digests holds, and then repeats of the first and a changed label."""
    base = examples(999)
    rows = [Example(f"{base[n % 999].content} {n:x}", base[n % 999].is_spam, "") for n in range(DISTINCT)]
    return [*rows, *rows[:5000], rows[7]._replace(is_spam=not rows[7].is_spam)]


@pytest.fixture(scope="module")
def alone(many):
    return train(many, SMALL_SAMPLE, workers=Workers(jobs=1))


def test_duplicates_are_dropped_exactly_beyond_memory(alone):
    checks = alone.evaluation.figures["checks"]
    assert (checks["duplicates_dropped"], checks["conflicting_labels"]) == (5000, 1)
    assert sum(alone.model.card.messages.values()) == DISTINCT + 1
    assert 300 < alone.evaluation.figures["tested"] < 1500
    assert alone.evaluation.figures["accuracy"] > 0.9


@pytest.fixture
def patience(monkeypatch):
    """Work waits for the worker processes, which would otherwise be too late for any."""
    monkeypatch.setattr(
        "spamodds_training.workers.processes._Pool.is_ready", lambda pool: pool.started.result()
    )


def test_calls_are_shared_with_a_worker_and_come_back_in_order(patience):
    done = list(Workers(jobs=2).map(os.getpid, ((number, ()) for number in range(60))))
    assert [number for number, _ in done] == list(range(60))
    assert len({pid for _, pid in done} - {os.getpid()}) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can widen a pipe")
def test_the_workers_pipes_are_wide():
    import fcntl

    with closing(processes._Pool(1, "os")) as pool:
        for queue in (pool._executor._call_queue, pool._executor._result_queue):
            assert fcntl.fcntl(queue._writer.fileno(), fcntl.F_GETPIPE_SZ) == 1 << 20


def test_a_program_may_end_while_workers_are_in_use():
    code = """if True:
        import itertools, os, spamodds_training
        pids = spamodds_training.Workers(jobs=2).map(os.getpid, itertools.repeat((None, ())))
        while next(pids)[1] == os.getpid(): pass
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_worker_process_that_is_killed(patience):
    def dies_in_a_worker(parent):
        if os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)

    dies_in_a_worker.__module__ = "os"
    with pytest.raises(SpamoddsError, match="try --jobs 1"):
        list(Workers(jobs=2).map(dies_in_a_worker, [(None, (os.getpid(),))] * 60))


def test_processes_in_another_order_give_the_same_model(many, alone, patience):
    assert train(reversed(many), SMALL_SAMPLE, workers=Workers(jobs=2)).model.name == alone.model.name


def local_cluster(**options):
    return pytest.importorskip("distributed").LocalCluster(
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        threads_per_worker=1,
        **options,
    )


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_model(many, alone):
    distributed = pytest.importorskip("distributed")
    with (
        local_cluster(n_workers=2) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        pids = list(client.run(os.getpid).values())
        worked = []

        def killing_one_midway():
            for number, row in enumerate(many):
                # A wave of chunks has just been sent.
                if number == 32 * 4096 + 1:
                    worked.extend(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
                    os.kill(pids[0], signal.SIGKILL)
                yield row

        trained = train(
            killing_one_midway(), SMALL_SAMPLE, workers=Workers(scheduler=cluster.scheduler_address)
        )
        assert sum(worked) > 0
        assert pids[0] not in client.run(os.getpid).values()
    assert trained.model.name == alone.model.name


def test_a_run_on_dask_that_ends_early_logs_no_traceback(caplog):
    def calls():
        yield from [(None, (1 << 22,))] * 44
        raise DataError("a bad row")

    with local_cluster(n_workers=2) as cluster:
        with pytest.raises(DataError):
            deque(Workers(scheduler=cluster.scheduler_address).map(os.urandom, calls()), maxlen=0)
        assert not [record for record in caplog.records if record.name.startswith("tornado")]


def test_a_scheduler_that_cannot_be_used(monkeypatch):
    monkeypatch.setattr("spamodds_training.workers.cluster._WAIT_SECONDS", 1)
    with socket.socket() as deaf, local_cluster(n_workers=0, processes=False) as empty:
        deaf.bind(("127.0.0.1", 0))
        for address, cause in [
            ("tcp://127.0.0.1:port", "such as tcp://"),
            ("other://127.0.0.1:1", "such as tcp://"),
            (f"tcp://127.0.0.1:{deaf.getsockname()[1]}", "no Dask scheduler answers"),
            (empty.scheduler_address, "has no workers"),
        ]:
            with pytest.raises(InputError, match=cause):
                train(examples(), workers=Workers(scheduler=address))


@pytest.mark.parametrize("waves", [1, 3])
def test_a_scheduler_that_is_lost(waves, monkeypatch):
    """With one wave it is missed while results are awaited, and with more when the next is sent."""
    monkeypatch.setattr("spamodds_training.workers.cluster._WAIT_SECONDS", 1)
    with local_cluster(n_workers=1, processes=False) as cluster:

        def naps():
            yield from [0.25] * 8
            cluster.close()
            yield from [0.25] * 8 * (waves - 1)

        with pytest.raises(SpamoddsError, match="lost the Dask scheduler"):
            list(
                Workers(scheduler=cluster.scheduler_address).map(
                    time.sleep, ((nap, (nap,)) for nap in naps())
                )
            )


def test_a_dask_worker_with_another_version(monkeypatch):
    # This worker runs in the same process, but on another thread.
    monkeypatch.setattr(
        "spamodds_training.workers.cluster.version", lambda _: threading.current_thread().name
    )
    with (
        local_cluster(n_workers=1, processes=False) as cluster,
        pytest.raises(InputError, match="lacks spamodds"),
    ):
        train(examples(), workers=Workers(scheduler=cluster.scheduler_address))


def test_a_scheduler_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\[dask\] extra"):
        train(examples(), workers=Workers(scheduler="unused"))


@settings(max_examples=8)
@given(st.integers(), st.sampled_from([0.03, 0.08, 96]))
def test_order_does_not_matter(seed, sample_mib):
    rows, options = examples(), Options(sample_mib=sample_mib)
    shuffled = random.Random(seed).sample(rows + rows[:20], len(rows) + 20)
    assert train(shuffled, options).model.name == train(rows, options).model.name


@pytest.mark.parametrize("variant", ["multinomial", "gaussian"])
def test_messages_outside_the_sample_are_counted_all_the_same(variant):
    whole, sampled = (
        train(examples(), Options(variant=variant, calibrated=False, sample_mib=mib)) for mib in (96, 0.02)
    )
    assert sampled.evaluation.figures["tested"] < 60
    assert all(map(np.array_equal, whole.model.counts, sampled.model.counts))


def test_a_blank_after_each_separator_changes_nothing():
    padded = [row._replace(content=f" {row.content}") for row in examples()]
    assert train(padded).model.name == train(examples()).model.name


def test_a_text_model_can_be_trained_on_mail():
    model = train(examples(kind="email"), Options(kind="text"))
    assert model.model.card.kind == "text" and model.classifier().predict(SPAM).is_spam


def test_texts_mixed_with_mails_are_pointed_out(caplog):
    mixed = examples(20) + examples(20, kind="email")
    train(mixed, Options(kind="email"))
    assert "both texts and mails" not in caplog.text
    assert train(mixed).model.card.kind == "text" and "both texts and mails" in caplog.text


def test_counts_too_large_for_the_narrow_table_are_kept_whole():
    rows = train(examples()).evaluation.records.rows(Method.default("text").features)
    heavy = fit(rows._replace(worth=rows.worth * 1e7), Method.default("text")).model
    assert heavy.counts.features.min() == 0 and heavy.counts.features.max() > 1 << 32


@pytest.mark.parametrize(
    "smoothing", [{"alpha": 1e9}, {"m": 0, "p": 1e-9}, {"m": 1e9, "p": 1 - 1e-9}], ids=str
)
def test_the_most_extreme_smoothing_gives_finite_figures(smoothing):
    json.dumps(train(examples(), Options(**smoothing)).evaluation.as_dict(), allow_nan=False)


@pytest.mark.filterwarnings("error")
def test_scores_that_say_nothing_are_calibrated_without_warnings():
    rows = [Example(mark * size, mark == "!", "") for mark in "!?" for size in range(1, 15)]
    assert train(rows, Options(variant="gaussian")).evaluation.figures["accuracy"] < 0.7


@pytest.mark.parametrize("options", [{"alpha": 100}, {"m": 1e6, "p": 1e-3}], ids=str)
def test_strong_smoothing_does_not_blind_a_mail_model(options):
    assert train(examples(kind="email"), Options(**options)).evaluation.outline["accuracy"] > 0.85


def test_weak_families_do_not_blind_a_mail_model():
    rows = [
        Example(mail(f"note {n}", subject="offer" if n % 3 < 1 + n % 2 else "lunch"), n % 2 == 1, "")
        for n in range(120)
    ]
    trained = train(rows, Options(features=["subject-trigrams"]))
    assert trained.evaluation.outline["accuracy"] == pytest.approx(2 / 3)


def test_much_spam_and_little_ham_do_not_make_new_ham_spam(caplog):
    chance = random.Random(0)

    def text(is_spam):
        common = [f"c{chance.randrange(300)}" for _ in range(15)]
        rare = [f"{chance.getrandbits(40):x}" for _ in range(60)]
        return " ".join([*common, *rare, "prize" if is_spam else "lunch"])

    rows = [Example(text(n >= 4), n >= 4, "") for n in range(300)]
    classifier = train(rows, Options(features=["words"])).classifier()
    assert np.median(classifier.predict_many([text(False) for _ in range(50)]).probabilities) < 0.5
    assert "fewer than 10 messages of one label" in caplog.text


def test_one_message_of_each_label_is_enough():
    trained = train([Example(SPAM, True, ""), Example(HAM, False, "")])
    assert trained.evaluation.as_dict()["accuracy"] is None
    assert trained.classifier().predict(SPAM, threshold=0.5).is_spam


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "no labelled rows"),
        ([Example(" ", True, "")], "every message is empty"),
        ([Example(text, False, "") for text in contents(examples(9))], "0 spam and 9 ham"),
    ],
)
def test_data_that_is_not_enough(rows, cause):
    with pytest.raises(DataError, match=cause):
        train(rows)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"alpha": -1}, "--alpha"),
        ({"alpha": float("nan")}, "--alpha"),
        ({"alpha": 1e300}, "--alpha"),
        ({"m": 1e300}, "--m must"),
        ({"m": 1, "p": 1e-300}, "--p must"),
        ({"min_count": 1000}, "lower --min-count"),
        ({"features": []}, "names no family"),
        ({"alpha": 1, "m": 2}, "give one"),
        ({"p": 0.5}, "--m too"),
        ({"prior": 1}, "--prior"),
        ({"min_count": 0}, "--min-count"),
        ({"sample_mib": 1e-9}, "--sample-mib"),
        ({"variant": "gaussian", "m": 1}, "use --alpha"),
        ({"variant": "gaussian", "features": ["words"]}, "measures or facts"),
        ({"variant": "bernoulli", "recipe": "word-counts"}, "repeats"),
        ({"variant": "other"}, "unknown"),
        ({"recipe": "other"}, "unknown"),
        ({"features": ["body-words"]}, "unknown"),
    ],
    ids=str,
)
def test_options_that_do_not_fit(options, cause):
    with pytest.raises(InputError, match=cause):
        train(examples(30), Options(**options))
