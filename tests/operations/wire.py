"""HTTP on a bare socket, for clients that are slow, rude or gone, and ways to watch a server."""

import http.client
import json
import socket
import time
from typing import NamedTuple

from prometheus_client.parser import text_string_to_metric_families

TOKEN = "a-token-not-for-logs"
AUTHORISED = {"Authorization": f"Bearer {TOKEN}"}


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    json: dict


def head(length, path="/predict", extra="", version="1.1"):
    size = "Transfer-Encoding: chunked" if length is None else f"Content-Length: {length}"
    return f"POST {path} HTTP/{version}\r\nHost: localhost\r\n{size}\r\n{extra}\r\n".encode()


def post(body, path="/predict", extra=""):
    return head(len(body), path, extra) + body


def connect(server, sent=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(sent)
    return connection


def answer(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return Answer(response.status, response.headers, json.loads(response.read()))


def begun(server, length):
    """A connection whose request the server has taken on, and whose body it waits for."""
    connection = connect(server, head(length, extra="Expect: 100-continue\r\n"))
    assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    return connection


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def metrics(server):
    """On a connection of its own, as the worker behind an earlier one may be gone."""
    text = server.client.get("/metrics", headers={"Connection": "close"}).text
    families = text_string_to_metric_families(text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
