"""Runs schemathesis against a server of its own."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.operations.wire import TOKEN, metrics
from tests.running import serving

_CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


class Outcome(NamedTuple):
    requests: int
    failed: bool
    report: str


def check_contract(folder, examples):
    with serving("--token", TOKEN) as server:
        command = [
            *(
                Path(sys.executable).with_name("schemathesis"),
                "run",
                f"{server.client.base_url}/openapi.json",
            ),
            *("--checks", _CHECKS, "--header", f"Authorization: Bearer {TOKEN}", "--request-timeout", "30"),
            *("--max-examples", str(examples), "--seed", "1", "--no-color"),
        ]
        hooks = {"SCHEMATHESIS_HOOKS": os.fspath(Path(__file__).with_name("contract_hooks.py"))}
        done = subprocess.run(command, cwd=folder, env=os.environ | hooks, capture_output=True, text=True)
        counts = metrics(server)
        requests = sum(count for (name, *_), count in counts.items() if name == "spamodds_requests_total")
        failed = bool(done.returncode or counts["spamodds_errors_total", "500"])
        return Outcome(int(requests), failed, done.stdout + done.stderr + server.log.read_text())
