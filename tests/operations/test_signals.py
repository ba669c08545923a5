import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
import psutil
import pytest

from spamodds import Classifier
from tests.operations.wire import answer, begun, connect, metrics, post, until
from tests.running import serving
from tests.samples import SPAM

BODY = b'{"text": "hello"}'


def workers_of(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "--multiprocessing-fork" in child.cmdline()]


def wait_for(server, count, *sample):
    until(lambda: metrics(server)[sample] >= count)


def models_in_use(server):
    connections = [connect(server, post(BODY)) for _ in range(40)]
    names = {answer(connection).json["model"] for connection in connections}
    for connection in connections:
        connection.close()
    return names


def refuses_connections(server):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", server.port)) != 0


def score_until(server, done):
    with httpx.Client(base_url=server.client.base_url, trust_env=False, timeout=60) as client:
        seen = set()
        while not done.is_set():
            verdict = client.post("/predict", json={"text": SPAM}).raise_for_status().json()
            seen.add((verdict["model"], verdict["spam_probability"]))
        return seen


@pytest.mark.parametrize("workers", [1, 2])
def test_sighup_reloads_every_worker_and_a_bad_file_changes_nothing(
    text_model, email_model, tmp_path, workers
):
    old, new = (Classifier.load(path).predict(SPAM) for path in (text_model, email_model))
    path, done = shutil.copy(text_model, tmp_path / "live.model"), Event()
    with serving("--model", path, "--workers", workers) as server, ThreadPoolExecutor() as threads:
        wait_for(server, workers, "spamodds_worker_starts_total")
        clients = [threads.submit(score_until, server, done) for _ in range(2)]
        try:
            wait_for(server, 10, "spamodds_verdicts_total", "spam")
            shutil.copy(email_model, path)
            server.process.send_signal(signal.SIGHUP)
            wait_for(server, workers, "spamodds_reloads_total", "ok")
            assert models_in_use(server) == {new.model}

            path.write_bytes(text_model.read_bytes()[:-50])
            server.process.send_signal(signal.SIGHUP)
            wait_for(server, workers, "spamodds_reloads_total", "failed")
        finally:
            done.set()
        seen = set().union(*(client.result() for client in clients))
        assert seen <= {(old.model, old.spam_probability), (new.model, new.spam_probability)}
        assert models_in_use(server) == {new.model}
        assert metrics(server)["spamodds_reload_failed",] == 1
        assert f"the old models serve on: {path} is damaged" in server.log.read_text()

        shutil.copy(text_model, path)
        server.process.send_signal(signal.SIGHUP)
        wait_for(server, 2 * workers, "spamodds_reloads_total", "ok")
        assert metrics(server)["spamodds_reload_failed",] == 0


def test_dead_workers_are_replaced_from_the_last_good_model_and_end_with_their_parent(text_model, tmp_path):
    path = shutil.copy(text_model, tmp_path / "live.model")
    with serving("--model", path, "--workers", 2) as server:
        wait_for(server, 2, "spamodds_worker_starts_total")
        before = models_in_use(server)
        path.write_bytes(b"half a copy")
        for worker in workers_of(server):
            worker.kill()
        until(lambda: server.log.read_text().count("ended with status -9, and was replaced") == 2)
        # The replacements are still starting, and must not die of it.
        server.process.send_signal(signal.SIGHUP)
        wait_for(server, 2, "spamodds_reloads_total", "failed")
        assert models_in_use(server) == before
        assert metrics(server)["spamodds_worker_starts_total",] == 4

        server.process.kill()
        until(lambda: refuses_connections(server))


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_finishes_the_requests_in_flight(text_model, workers, stop):
    request = post(BODY)
    with serving("--model", text_model, "--workers", workers) as server:
        wait_for(server, workers, "spamodds_worker_starts_total")
        with connect(server, request + request[:30]) as in_head, begun(server, len(BODY)) as in_body:
            assert answer(in_head).status == 200
            with connect(server, request) as idle:
                answer(idle)
                server.process.send_signal(stop)
                assert idle.recv(1) == b""
            in_head.sendall(request[30:])
            in_body.sendall(BODY)
            assert [answer(in_head).status, answer(in_body).status] == [200, 200]
        assert server.process.wait(60) == 0
        assert "ERROR" not in server.log.read_text()


def test_a_draining_server_takes_requests_and_a_stuck_one_does_not_keep_it(text_model):
    def closes():
        with connect(server, post(BODY)) as connection:
            return answer(connection).headers["connection"] == "close"

    options = "--drain-seconds", 2, "--stop-timeout", 1, "--client-timeout", 600
    with serving("--model", text_model, *options) as server, begun(server, 10):
        server.process.terminate()
        until(closes)
        assert server.process.wait(60) == 0
