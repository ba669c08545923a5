"""HTTP load from wrk."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from benchmarks.processes import HOST, run

JSON = {"Content-Type": "application/json"}
MAIL = {"Content-Type": "message/rfc822"}


class Load(NamedTuple):
    answered: int
    seconds: float
    p99_ms: float
    matched: int
    """How many answers held the expected text."""

    @property
    def rate(self) -> float:
        return self.answered / self.seconds


def request(path: str, body: bytes = b"", headers: Mapping[str, str] = JSON, method: str = "POST") -> bytes:
    fields = {"Host": HOST, "Content-Length": len(body), **headers}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"{method} {path} HTTP/1.1\r\n{head}\r\n".encode() + body


def load(
    port: int,
    requests: Iterable[bytes],
    seconds: int,
    connections: int = 16,
    expect: str = "",
    share: float = 1,
) -> Load:
    """Cycle through `requests`. Every answer must be a 2xx, and this `share` of them must hold `expect`."""
    with tempfile.NamedTemporaryFile() as file:
        file.writelines(b"%d\n%b" % (len(raw), raw) for raw in requests)
        file.flush()
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "60s"]
        script = ["-s", Path(__file__).with_suffix(".lua"), f"http://{HOST}:{port}", "--", file.name, expect]
        figures = json.loads(run(["wrk", *options, *script]).output.splitlines()[-1])
    failed = figures["refused"] or figures["broken"] or not figures["answered"]
    if failed or figures["matched"] < share * figures["answered"]:
        raise RuntimeError(f"the load on port {port}, expecting {expect!r}, failed: {figures}")
    return Load(*(figures[name] for name in Load._fields))
