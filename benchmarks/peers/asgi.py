"""Serves a peer's ASGI app as spamodds serves its own."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from benchmarks.processes import HOST, Daemon, daemon, free_port
from spamodds.server.run import UVICORN_OPTIONS


@contextmanager
def serving_app(app: str, **environment: str) -> Iterator[Daemon]:
    # The options are spelled out, so that the peer does not pay for importing spamodds.
    port = free_port()
    script = f"import uvicorn; uvicorn.run({app!r}, host={HOST!r}, port={port}, **{UVICORN_OPTIONS!r})"
    with daemon([sys.executable, "-c", script], port, env=os.environ | environment) as server:
        httpx.get(f"http://{HOST}:{port}/health", trust_env=False).raise_for_status()
        yield server
