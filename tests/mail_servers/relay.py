"""Stands between a mail program and spamodds, to cut the line as a killed server would."""

import selectors
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from math import inf

from benchmarks.processes import HOST


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


def _copy(client, server, request_bytes, reply_bytes):
    left = {client: request_bytes, server: reply_bytes}
    with selectors.DefaultSelector() as selector:
        selector.register(client, selectors.EVENT_READ, server)
        selector.register(server, selectors.EVENT_READ, client)
        while selector.get_map() and all(left.values()):
            for key, _ in selector.select():
                if data := key.fileobj.recv(min(left[key.fileobj], 1 << 16)):
                    key.data.sendall(data)
                    left[key.fileobj] -= len(data)
                else:
                    key.data.shutdown(socket.SHUT_WR)
                    selector.unregister(key.fileobj)


@contextmanager
def relay(port, target, request_bytes=inf, reply_bytes=inf):
    def handle(client, *_):
        with suppress(OSError), socket.create_connection((HOST, target)) as server:
            _copy(client, server, request_bytes, reply_bytes)

    with _Server((HOST, port), handle) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield
        finally:
            listener.shutdown()
