"""A throw-away PostgreSQL server on a loopback port, from the installed programs."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

_NOBODY = 65534


class Cluster:
    def __init__(self, programs, folder):
        self._programs, self._folder, self._numbers = programs, folder, count()
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]

    def run(self, program, *arguments):
        # PostgreSQL refuses to run as root.
        user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        environment = {"PGDATA": f"{self._folder}/data", "LC_ALL": "C"}
        command = [self._programs / program, *arguments]
        done = subprocess.run(command, cwd=self._folder, env=environment, capture_output=True, **user)
        assert done.returncode == 0, done.stderr

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync=off"
        if not Path(self._folder, "data", "postmaster.pid").exists():
            self.run("pg_ctl", "start", "--wait", "--log", "log", "-o", options)

    def stop(self):
        self.run("pg_ctl", "stop", "--wait", "--mode", "fast")

    def new_database(self):
        """The URL of a new, empty database."""
        name = f"test{next(self._numbers)}"
        self.run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "tester", name)
        return f"postgresql://tester:not-for-logs@127.0.0.1:{self.port}/{name}"


@contextmanager
def running_postgres():
    pytest.importorskip("psycopg", reason="install the [postgres] extra to run this test")
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
    if not initdb:
        pytest.skip("install PostgreSQL to run this test")
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        if os.geteuid() == 0:
            os.chown(folder, _NOBODY, _NOBODY)
        cluster = Cluster(Path(initdb).resolve().parent, folder)
        cluster.run("initdb", "--no-sync", "--auth", "trust", "--username", "tester", "--encoding", "UTF8")
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.stop()
