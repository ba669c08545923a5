import json
import os
import resource
import select
import socket
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from tests.operations.wire import answer, begun, connect, head, metrics, post, until
from tests.running import serving
from tests.samples import labelled_texts

MIB = 1 << 20
BODY = b'{"text": "hello"}'


@pytest.fixture(scope="module")
def small(text_model):
    limits = "--max-body-bytes", 2 * MIB, "--max-pending-bytes", 3 * MIB, "--max-requests", 3
    with serving("--model", text_model, *limits) as server:
        yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def hasty(text_model):
    with serving("--model", text_model, "--client-timeout", 1, "--idle-timeout", 1.5) as server:
        yield server
        assert "Traceback" not in server.log.read_text()


def send_mail(server, size):
    with connect(server, post(b"a" * size)) as connection:
        return answer(connection)


def is_closed(connection):
    try:
        return connection.recv(1) == b""
    except ConnectionError:
        return True


def test_past_the_bound_on_requests_the_answer_is_503_until_one_leaves(small):
    with begun(small, 9), begun(small, 9):
        with begun(small, 9):
            refused = send_mail(small, 300_000)
            assert small.client.get("/health").is_success
        assert (refused.status, refused.headers["retry-after"]) == (503, "1")
        assert "--max-requests" in refused.json["detail"]
        until(lambda: send_mail(small, 300_000).status == 200)


def test_only_bytes_that_have_come_count_and_small_bodies_always_pass(small):
    with begun(small, 2 * MIB) as holder:
        assert send_mail(small, 2 * MIB).status == 200
        holder.sendall(b"a" * (2 * MIB - 1))
        refused = until(lambda: (got := send_mail(small, 2 * MIB)).status != 200 and got)
        assert (refused.status, refused.headers["retry-after"]) == (503, "1")
        assert "--max-pending-bytes" in refused.json["detail"]
        assert small.client.post("/predict", content=iter([b"a" * MIB] * 2)).status_code == 503
        assert send_mail(small, 100_000).status == 200
    until(lambda: send_mail(small, 2 * MIB).status == 200)


@pytest.mark.parametrize("path", ["/batch", "/batch?threshold=0.5"])
def test_a_large_reply_counts_until_it_is_read(text_model, path):
    def status():
        with connect(server, batch) as connection:
            return answer(connection).status

    batch = post(b'{"messages": [%b""]}' % (b'"",' * 9999), path)
    with serving("--model", text_model, "--max-body-bytes", MIB, "--max-pending-bytes", MIB) as server:
        for reads in (True, False):
            with connect(server) as slow:
                # The system's buffers take the first few replies.
                assert any(slow.sendall(batch) or status() == 503 for _ in range(100))
                if reads:
                    until(lambda slow=slow: slow.recv(8 * MIB) and status() == 200)
            until(lambda: status() == 200)


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_a_client_that_sends_everything_before_it_reads_still_gets_its_413(small, version):
    with connect(small, head(40 * MIB, version=version) + bytes(40 * MIB)) as connection:
        assert answer(connection).status == 413


def test_a_chunked_body_is_refused_before_it_ends(small):
    with connect(small, head(None) + b"%x\r\n%b\r\n" % (MIB, bytes(MIB)) * 3) as connection:
        assert answer(connection).status == 413


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_large_chunked_body_waits_in_a_nameless_file_or_else_in_memory(text_model, tmp_path):
    def spooled():
        sizes = []
        for link in Path(f"/proc/{server.process.pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                sizes += [link.stat().st_size] if link.readlink().is_relative_to(folder) else []
        return sizes

    (folder := tmp_path / "temporary").mkdir()
    texts = [f"{text} " * 1500 for _, text in labelled_texts(60)]
    body = json.dumps({"messages": texts}).encode()
    with serving("--model", text_model, env={"TMPDIR": os.fspath(folder)}) as server:
        expected = server.client.post("/batch", content=body).json()

        def send_chunked(held):
            with connect(server, head(None, "/batch") + b"%x\r\n%b\r\n" % (len(body), body)) as connection:
                until(lambda: spooled() == held)
                assert not (folder.exists() and list(folder.iterdir()))
                connection.sendall(b"0\r\n\r\n")
                assert answer(connection).json == expected
            assert spooled() == []

        send_chunked([len(body)])
        # A client that gives up midway.
        with connect(server, head(None, "/batch") + b"%x\r\n%b\r\n" % (len(body), body)):
            until(lambda: spooled() == [len(body)])
        until(lambda: spooled() == [])
        # A disk that fills up midway, and then one that takes nothing.
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (2 * MIB, 2 * MIB))
        send_chunked([2 * MIB])
        folder.rmdir()
        send_chunked([])


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"POST /predict HTTP/1.1\r\nX: " + b"a" * MIB, 431),
        (b"GET /" + b"a" * MIB, 431),
        (post(BODY, extra="X: a\r\n" * 3000), 431),
        (post(BODY, extra=f"X: {'a' * 66_000}\r\n"), 431),
        (head(None) + b"0\r\n" + b"X: a\r\n" * MIB, 431),
        (b"\x16\x03\x01 not HTTP\r\n\r\n", 400),
        (head(None) + b"no size\r\n", 400),
    ],
    ids=["header", "path", "lines", "whole", "trailers", "tls", "chunk"],
)
def test_endless_or_broken_framing_is_refused_in_json(small, sent, status):
    with connect(small, sent) as connection:
        refused = answer(connection)
        assert (refused.status, list(refused.json)) == (status, ["detail"])
        assert is_closed(connection)


def test_a_request_gets_one_answer_however_it_is_cut(small):
    request = post(BODY)
    chunked = head(None) + b"5\r\n%b\r\nc\r\n%b\r\n0\r\n\r\n" % (BODY[:5], BODY[5:])
    before, answers = metrics(small), []
    with connect(small) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for whole in (request, chunked):
            for cut in range(0, len(whole), 3):
                connection.sendall(whole[:cut])
                time.sleep(0.002)
                connection.sendall(whole[cut:])
                answers.append(answer(connection).json)
    assert all(one == answers[0] for one in answers) and "label" in answers[0]
    for name in [("spamodds_requests_total", "/predict"), ("spamodds_spam_probability_count",)]:
        assert metrics(small)[name] - before[name] == len(answers)


def test_a_batch_of_megabytes_gets_each_messages_own_verdict(server):
    messages = [f"{text} " * 3000 for _, text in labelled_texts(20)] + [{"email": "Subject: hi"}]
    singly = [server.client.post("/batch", json={"messages": [one]}).json()["results"][0] for one in messages]
    assert server.client.post("/batch", json={"messages": messages}).json()["results"] == singly


def test_pipelined_requests_are_answered_in_order(small):
    requests = [
        post(BODY),
        post(b"{"),
        post(BODY),
        post(BODY, "/none"),
        post(BODY, extra="Connection: close\r\n"),
    ]
    with connect(small, b"".join(requests)) as connection:
        replies = connection.makefile("rb").read().split(b"HTTP/1.1 ")[1:]
    assert [int(reply[:3]) for reply in replies] == [200, 422, 200, 404, 200]


def test_a_flood_of_pipelined_requests_is_cut_off(small):
    received = b""
    with connect(small, b"GET /model HTTP/1.1\r\n\r\n" * 2000) as connection, suppress(ConnectionError):
        received = connection.makefile("rb").read()
    assert received.count(b"HTTP/1.1 200") < 2000


def test_slow_and_silent_clients_time_out(hasty):
    with ExitStack() as stack:
        starts = [b"", post(BODY), b"POST /predict HTTP/1.1\r\nX: ", head(MIB), head(MIB, "/feedback")]
        mute, idle, in_head, in_body, refused = (stack.enter_context(connect(hasty, sent)) for sent in starts)
        assert [answer(idle).status, answer(refused).status] == [200, 401]
        # A byte now and then is no progress.
        dripping = [in_head, in_body]
        while dripping := [one for one in dripping if not select.select([one], [], [], 0.05)[0]]:
            for connection in dripping:
                connection.sendall(b"a")
        assert [answer(in_head).status, answer(in_body).status] == [408, 408]
        assert all(map(is_closed, [mute, idle, in_head, in_body, refused]))
    assert metrics(hasty)["spamodds_errors_total", "408"] == 2


def test_a_steady_upload_may_outlast_the_timeout(hasty):
    with connect(hasty, head(20 * 70_000)) as connection:
        for _ in range(20):
            connection.sendall(b"a" * 70_000)
            time.sleep(0.08)
        assert answer(connection).status == 200


def test_a_client_that_never_reads_is_dropped(hasty):
    batch = post(b'{"messages": [%b""]}' % (b'"",' * 9999), "/batch")
    with connect(hasty, batch * 20) as connection:
        poller = select.poll()
        poller.register(connection, select.POLLHUP)

        def is_reset():
            with suppress(ConnectionError):
                connection.sendall(b"\r\n")
            return poller.poll(0)

        until(is_reset)


def test_silent_connections_give_way_to_new_ones(text_model):
    with serving("--model", text_model, "--max-connections", 5) as server, ExitStack() as stack:
        server.client.close()
        crowd = [stack.enter_context(connect(server, b"POST /predict HTTP/1.1\r\n")) for _ in range(6)]
        refused = answer(select.select(crowd, [], [], 60)[0][0])
        assert (refused.status, refused.headers["retry-after"]) == (503, "1")
        until(lambda: send_mail(server, 10).status == 200)
