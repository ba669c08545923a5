"""Requests that are legal but unusual, and requests behind a broken one."""

import re
import signal
import socket

import pytest

from tests.operations.wire import TOKEN, answer, begun, connect, head, metrics, post, until
from tests.running import serving
from tests.samples import run

BODY = b'{"text": "hello"}'
BATCH = post(b'{"messages": ["hello"]}', "/batch")
LARGE = post(b"a" * 400_000)
H2C = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABkAAQAAP__\r\n"


def statuses(connection):
    """Of every reply, up to the end of the connection."""
    return list(map(int, re.findall(rb"HTTP/1.1 (\d+)", connection.makefile("rb").read())))


@pytest.mark.parametrize(
    "sent",
    [
        post(BODY, extra=H2C),
        post(BODY, "/predict?threshold=0.5", H2C),
        head(None, extra=H2C) + b"11\r\n%b\r\n0\r\n\r\n" % BODY,
    ],
    ids=["small", "query", "chunked"],
)
def test_an_offer_of_http_2_is_ignored_and_the_body_is_read(server, sent):
    """Java's HttpClient makes this offer by default, and so does `curl --http2`."""
    expected = server.client.post("/predict", content=BODY).json()["spam_probability"]
    with connect(server) as connection:
        for _ in range(2):
            connection.sendall(sent)
            assert answer(connection).json["spam_probability"] == expected
        connection.sendall(sent * 2 + post(BODY, extra=H2C + "Connection: close\r\n"))
        assert statuses(connection) == [200] * 3


@pytest.mark.parametrize(
    "sent", [[post(BODY)], [LARGE], [BATCH, LARGE, BATCH]], ids=["small", "large", "three"]
)
def test_a_client_that_closes_its_sending_side_is_answered(server, sent):
    with connect(server, b"".join(sent)) as connection:
        connection.shutdown(socket.SHUT_WR)
        assert statuses(connection) == [200] * len(sent)


@pytest.mark.parametrize("before", [1, 3])
@pytest.mark.parametrize(
    ("broken", "status"),
    [
        (b"not HTTP\r\n\r\n", 400),
        (head(None) + b"no size\r\n", 400),
        (post(BODY, extra="X: a\r\n" * 3000), 431),
    ],
    ids=["head", "body", "long"],
)
def test_a_refusal_waits_for_the_replies_before_it(server, before, broken, status):
    with connect(server, BATCH * before + broken) as connection:
        assert statuses(connection) == [200] * before + [status]


@pytest.mark.parametrize("line", ["GET /caf\xe9", "GET http://localhost", "CONNECT localhost:1"])
def test_an_address_that_cannot_be_read_gets_a_reply(server, line):
    with connect(server, f"{line} HTTP/1.1\r\nConnection: close\r\n\r\n".encode()) as connection:
        assert statuses(connection) == [400]


def test_a_request_that_breaks_off_is_one_error(server):
    before = metrics(server)["spamodds_errors_total", "400"]
    with connect(server, head(None, extra="Expect: 100-continue\r\n")) as connection:
        assert b"100 Continue" in connection.recv(100)
        connection.sendall(b"no size\r\n")
        assert statuses(connection) == [400]
    begun(server, 9).close()
    assert metrics(server)["spamodds_errors_total", "400"] == before + 1


@pytest.mark.parametrize("path", ["/", "/health", "/ping", "/model", "/docs"])
def test_head_is_get_without_the_body(server, path):
    got, headed = server.client.get(path), server.client.head(path)
    assert (headed.status_code, headed.headers, headed.content) == (200, got.headers, b"")


def test_a_closing_slash_is_refused_and_not_redirected(server):
    """Behind a proxy, a redirect would lead from HTTPS to HTTP."""
    refused = server.client.post("/predict/", content=BODY)
    assert refused.status_code == 404 and "closing slash" in refused.json()["detail"]


def test_an_http_1_0_client_gets_no_100_continue(server):
    with connect(
        server, head(len(BODY), extra="Expect: 100-continue\r\n", version="1.0") + BODY
    ) as connection:
        assert statuses(connection) == [200]


def test_a_busy_port_is_one_plain_line(server, text_model):
    refused = run("serve", "--port", server.port, "--model", text_model)
    assert refused.returncode == 1
    assert refused.stderr.endswith(
        f":{server.port}: Address already in use; choose another --host or --port\n"
    )


def test_a_host_that_is_no_name_is_one_plain_line(text_model):
    refused = run("serve", "--host", "127.0..1", "--model", text_model)
    assert refused.returncode == 1
    assert refused.stderr.endswith("that is not a host name; choose another --host or --port\n")


@pytest.fixture(scope="module")
def guarded(text_model):
    with serving("--model", text_model, "--token-for-scoring", env={"SPAMODDS_TOKEN": TOKEN}) as running:
        yield running


@pytest.mark.parametrize(
    ("path", "body"),
    [("/predict", BODY), ("/predict_proba", BODY), ("/batch", b'{"messages": ["hi"]}'), ("/checkv2", BODY)],
)
@pytest.mark.parametrize(
    ("extra", "status"),
    [
        ("", 401),
        ("Authorization: Bearer wrong\r\n", 401),
        (f"Authorization: Bearer {TOKEN}\r\n", 200),
        (f"Password: {TOKEN}\r\nOrigin: http://other.test\r\n", 403),
        (f"Password: {TOKEN}\r\nContent-Encoding: gzip\r\n", 415),
    ],
)
def test_a_request_gets_one_answer_whole_or_in_pieces(guarded, path, body, extra, status):
    """A small one that comes whole takes a shorter way through the server."""
    chunks = b"1\r\n%b\r\n%x\r\n%b\r\n0\r\n\r\n" % (body[:1], len(body) - 1, body[1:])
    answers = []
    for sent in (post(body, path, extra), head(None, path, extra) + chunks):
        with connect(guarded, sent) as connection:
            answers.append((one := answer(connection))._replace(headers=dict(one.headers)))
    assert answers[0] == answers[1] and answers[0].status == status


COUNT_CONNECTIONS = """
import gc, signal
def count(*_):
    modules = [type(one).__module__ for one in gc.get_objects()]
    print(f"{modules.count('spamodds.server.shortcut')} open", flush=True)
signal.signal(signal.SIGUSR2, count)
"""


def test_a_closed_connection_is_freed_without_the_garbage_collector(text_model, tmp_path):
    def counts(number):
        server.process.send_signal(signal.SIGUSR2)
        return server.log.read_text().endswith(f"\n{number} open\n")

    (tmp_path / "sitecustomize.py").write_text(COUNT_CONNECTIONS)
    with serving("--model", text_model, env={"PYTHONPATH": str(tmp_path)}) as server:
        server.client.close()
        for sent in (BATCH, LARGE, post(b"{"), BATCH * 3):
            with connect(server, sent) as connection:
                answer(connection)
        with begun(server, 10):
            until(lambda: counts(1))
        until(lambda: counts(0))
