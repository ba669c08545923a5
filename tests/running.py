"""A real `spamodds serve`, on a free loopback port."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx


class Server(NamedTuple):
    process: subprocess.Popen
    client: httpx.Client
    port: int
    log: Path


@contextmanager
def serving(*arguments, env=None):
    """Unless the arguments say otherwise, its state folder is new and is removed afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        environment = {
            **os.environ,
            "SPAMODDS_STATE_DIR": f"{folder}/state",
            "SPAMODDS_PORT": "0",
            **(env or {}),
        }
        command = [sys.executable, "-m", "spamodds", "serve", *map(str, arguments)]
        with log.open("wb") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
        try:
            deadline = time.monotonic() + 120
            while not (address := re.search(r"Serving on (http://\S+:(\d+))", log.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.02)
            with httpx.Client(base_url=address[1], timeout=60, trust_env=False) as client:
                client.get("/health").raise_for_status()
                yield Server(process, client, int(address[2]), log)
        finally:
            process.terminate()
            process.wait(60)
