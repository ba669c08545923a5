"""schemathesis on the OpenAPI document, and atheris on reading mail and on loading a model file."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.table import Row
from benchmarks.trials.client import at_most
from tests.operations.contract import check_contract


def schemathesis(bench: Bench) -> Iterator[Row]:
    outcome = check_contract(bench.folder(), examples=20 if bench.quick else 150)
    if outcome.failed:
        print(outcome.report, file=sys.stderr)
    yield at_most(f"schemathesis, {outcome.requests:,} requests: failed runs", outcome.failed)


def atheris(bench: Bench) -> Iterator[Row]:
    """Both targets run at once."""
    runs = {}
    for target in ("mail", "model"):
        seconds = f"-max_total_time={5 if bench.quick else 30}"
        command = [sys.executable, "-m", f"{__package__}.fuzz", target, bench.folder(), seconds, "-seed=1"]
        log = bench.folder() / "log"
        with log.open("wb") as output:
            # An input that fails must outlast the scratch folder.
            keep = f"-artifact_prefix={Path(tempfile.gettempdir(), target)}-"
            runs[target] = (
                subprocess.Popen([*map(os.fspath, command), keep], stdout=output, stderr=output),
                log,
            )
    for target, (process, log) in runs.items():
        if failed := process.wait() != 0:
            print(log.read_text(errors="replace")[-4000:], file=sys.stderr)
        inputs = max(map(int, re.findall(rb"(?m)^#(\d+)", log.read_bytes())), default=0)
        yield at_most(f"atheris, {inputs:,} {target} files: crashes and hangs", failed)
