"""What every benchmark starts with: its options, a private network and a scratch folder."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpora import Corpora

_ISOLATED = "BENCHMARK_ISOLATED"


@dataclass(frozen=True)
class Bench:
    options: argparse.Namespace
    corpora: Corpora
    scratch: Path

    @property
    def quick(self) -> bool:
        return self.options.quick

    def folder(self) -> Path:
        """A new, empty folder that goes when the benchmark ends."""
        return Path(tempfile.mkdtemp(dir=self.scratch))


@contextmanager
def start(parser: argparse.ArgumentParser) -> Iterator[Bench]:
    """Add the common options to `parser` and read them. What ran before this call runs twice."""
    corpora = os.environ.get("SPAMODDS_CORPORA")
    parser.add_argument(
        "--corpora", type=Path, default=corpora, required=not corpora, help="holds text/ and mail/"
    )
    parser.add_argument("--quick", action="store_true", help="a smoke run, with rough figures")
    options = parser.parse_args()
    if not (options.corpora / "text").is_dir():
        parser.error(f"{options.corpora} has no text/ folder; give the corpora's folder")
    _isolate()
    # SIGTERM then unwinds like Ctrl-C, which stops every server.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The developer's own settings must not reach the processes that are measured.
    for name in [name for name in os.environ if name.startswith("SPAMODDS_")]:
        del os.environ[name]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        os.environ["SPAMODDS_STATE_DIR"] = f"{scratch}/state"
        yield Bench(options, Corpora(options.corpora.resolve(), Path(scratch)), Path(scratch))


def _isolate() -> None:
    """Start again in a network namespace that has only loopback, so that no peer can look anything up."""
    if _ISOLATED not in os.environ:
        rights = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
        command = ["unshare", "--net", *rights, sys.executable, *sys.orig_argv[1:]]
        os.execvpe("unshare", command, {**os.environ, _ISOLATED: "1"})
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
