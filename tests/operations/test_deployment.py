"""The files that operators copy, held to the code and run by the real programs."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import MISSING
from pathlib import Path

import httpx
import pytest

from spamodds.settings import ENV_PREFIX, MEANING, OPTIONS
from tests.operations.wire import AUTHORISED, TOKEN, metrics, until
from tests.running import serving

ROOT = Path(__file__).parents[2]
FILES = [
    "Dockerfile",
    "docker-compose.yml",
    "deploy/kubernetes/spamodds.yaml",
    "deploy/systemd/spamodds.service",
]


def program(name):
    return shutil.which(name) or shutil.which(name, path="/usr/sbin") or pytest.skip(f"install {name}")


def shown(default):
    if default in (None, MISSING):
        return ""
    return ("on" if default else "off") if isinstance(default, bool) else f"`{default}`"


def test_the_settings_table_is_that_of_the_code():
    rows = re.findall(
        r"^\| `--([a-z-]+)` \|(.*?)\|(.*)\|$", (ROOT / "docs/deployment.md").read_text(), re.MULTILINE
    )
    documented = {name.replace("-", "_"): (default.strip(), text.strip()) for name, default, text in rows}
    assert documented == {
        name: (shown(field.default), field.metadata[MEANING]) for name, field in OPTIONS.items()
    }


@pytest.mark.parametrize("file", FILES)
def test_the_files_set_only_settings_that_exist(file):
    names = set(map(str.lower, re.findall(rf"{ENV_PREFIX}(\w+)", (ROOT / file).read_text())))
    assert names and names <= set(OPTIONS)


def test_the_alerts_fire_on_faults_and_read_metrics_that_exist(server):
    promtool, folder = program("promtool"), ROOT / "deploy/prometheus"
    subprocess.run([promtool, "check", "config", folder / "prometheus.yml"], check=True)
    subprocess.run([promtool, "test", "rules", *Path(__file__).parent.glob("alerts/*.yml")], check=True)
    used = set(re.findall(r"(?<!:)\bspamodds_\w+", (folder / "alerts.yml").read_text()))
    assert used <= {name for name, *_ in metrics(server)}


@contextmanager
def proxying(folder, *replicas):
    """nginx on the shipped configuration, with other addresses and another folder."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    text = (ROOT / "deploy/nginx/nginx.conf").read_text().replace("/tmp/", f"{folder}/")
    text = text.replace("listen 8080", f"listen 127.0.0.1:{port}")
    for number, replica in enumerate(replicas, 1):
        text = text.replace(f"replica-{number}:8000", f"127.0.0.1:{replica.port}")
    (folder / "nginx.conf").write_text(text)
    with subprocess.Popen([program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]) as nginx:
        try:
            until((folder / "nginx.pid").exists)
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client:
                yield client
        finally:
            nginx.terminate()


def test_the_proxy_serves_on_when_a_replica_dies(text_model, tmp_path):
    def teach(numbers):
        for number in numbers:
            message = {"text": f"report {'x' * number}", "label": "spam"}
            proxy.post("/feedback", json=message, headers=AUTHORISED).raise_for_status()

    options = "--model", text_model, "--state-dir", tmp_path / "state", "--token", TOKEN
    with serving(*options) as one, serving(*options) as two, proxying(tmp_path, one, two) as proxy:
        teach(range(10))
        assert metrics(one)["spamodds_feedback_total", "learned"] > 0
        one.process.kill()
        teach(range(10, 20))
        assert metrics(two)["spamodds_reports", "text", "spam", "site"] == 20
        page = {"Host": "localhost:8080", "Origin": "http://localhost:8080"}
        assert proxy.post("/predict", content=b"hi", headers=page).is_success
        assert (
            proxy.post("/predict", content=b"hi", headers={"Origin": "http://evil.example"}).status_code
            == 403
        )
        assert "64 MiB" in proxy.post("/predict", content=bytes(65 << 20)).json()["detail"]
