"""A server with every listener on, and bare clients for its protocols."""

import re
import socket
import struct
from contextlib import contextmanager
from typing import NamedTuple

from benchmarks.processes import HOST
from tests.running import Server, serving

TOKEN = "a-token-for-these-tests"
AUTHORISED = {"Password": TOKEN}


class Filter(NamedTuple):
    server: Server
    http: int
    spamd: int
    milter: int

    def post(self, route, raw, headers=None, **options):
        return self.server.client.post(route, content=raw, headers=headers, **options)

    def predict(self, raw, user=None):
        headers = {"Content-Type": "message/rfc822", **AUTHORISED}
        return self.post("/predict", raw, headers, params={"user": user} if user else None).json()

    def metrics(self):
        return self.server.client.get("/metrics", headers={"Accept": "application/json"}).json()


@contextmanager
def filtering(model, *arguments):
    """With no `model`, the shipped ones serve."""
    options = [*(["--model", model] if model else []), "--spamd-port", 0, "--milter-port", 0, *arguments]
    with serving(*options, env={"SPAMODDS_TOKEN": TOKEN}) as server:
        ports = re.findall(r"Speaking (\w+) on 127\.0\.0\.1:(\d+)", server.log.read_text())
        yield Filter(server, server.port, **{protocol: int(port) for protocol, port in ports})


def connect(port):
    return socket.create_connection((HOST, port), timeout=20)


def read_all(connection):
    with connection.makefile("rb") as stream:
        return stream.read()


def exchange(port, request, half_close=True):
    with connect(port) as connection:
        connection.sendall(request)
        if half_close:
            connection.shutdown(socket.SHUT_WR)
        return read_all(connection)


def spamd_request(command, raw, *headers, version="SPAMC/1.5"):
    head = "\r\n".join([f"{command} {version}", f"Content-length: {len(raw)}", *headers, "", ""])
    return head.encode(errors="surrogateescape") + raw


def spamd(port, command, raw, *headers, **options):
    """The reply's head as text, and its body."""
    head, _, body = exchange(port, spamd_request(command, raw, *headers, **options)).partition(b"\r\n\r\n")
    return head.decode(), body


def packet(code, data=b""):
    return struct.pack("!L", len(data) + 1) + code + data


def offer(version=6, actions=0x1FF, steps=0x1FFFFF):
    return packet(b"O", struct.pack("!LLL", version, actions, steps))


def mail_packets(raw, recipients=(b"<bo@example.test>",)):
    head, _, body = raw.partition(b"\n\n")
    fields = re.findall(rb"(?m)^([!-9;-~]+): ?(.*(?:\n[ \t].*)*)", head)
    body = body.replace(b"\n", b"\r\n")
    return [
        packet(b"M", b"<ana@example.org>\0"),
        *(packet(b"R", recipient + b"\0") for recipient in recipients),
        *(packet(b"L", b"%b\0%b\0" % field) for field in fields),
        packet(b"N"),
        *(packet(b"B", body[at : at + 65535]) for at in range(0, len(body), 65535)),
        packet(b"E"),
    ]


def unpack(data):
    """Each packet as its code and its data."""
    packets = []
    while data:
        end = 4 + int.from_bytes(data[:4])
        packets.append((data[4:5], data[5:end]))
        data = data[end:]
    return packets


def milter(port, *packets):
    """What the milter sends after it has agreed to the options."""
    return unpack(exchange(port, b"".join([offer(), *packets])))[1:]


def inserted(replies):
    return dict(data[4:].decode().split("\0")[:2] for code, data in replies if code == b"i")
