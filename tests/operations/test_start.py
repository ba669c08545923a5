import os
import re
import shutil
import signal
from pathlib import Path

import psutil
import pytest

import spamodds
from tests.operations.wire import AUTHORISED, TOKEN, metrics, until
from tests.running import serving
from tests.samples import labelled_texts, mail, run

MAILS = sorted(Path(__file__).parents[1].glob("message/mail/*.eml"))
# Numba then prints a line for each kernel that it loads or saves.
TRACED = {"NUMBA_DEBUG_CACHE": "1", "PYTHONUNBUFFERED": "1", "SPAMODDS_TOKEN": TOKEN}


def use_everything(server):
    def post(path, **body):
        return server.client.post(path, headers=AUTHORISED, **body).raise_for_status().json()

    for user in ("", "user=ana"):
        for is_spam, text in labelled_texts(90):
            path = f"/feedback?label={'spam' if is_spam else 'ham'}&{user}"
            receipt = post(path, json={"text": text})
            post(path, content=mail(text))
        server.client.delete(f"/feedback/{receipt['id']}", headers=AUTHORISED).raise_for_status()
        for raw in [*map(Path.read_bytes, MAILS), mail("a  \u200b " * 200_000), '{"text": "ｆｒｅｅ 免费"}']:
            post(f"/explain?{user}", content=raw)
        post(f"/batch?{user}", json={"messages": ["hello " * 20, {"email": "Subject: hi"}] * 4000})
    post("/checkv2", content=mail("hello"))
    server.process.send_signal(signal.SIGHUP)
    until(lambda: metrics(server)["spamodds_reloads_total", "ok"])
    post("/predict", json={"text": "hello"})


@pytest.fixture(scope="module")
def used():
    with serving(env=TRACED) as server:
        use_everything(server)
        yield server


def test_no_request_waits_for_a_kernel(used):
    start_up, _, serving_log = used.log.read_text().partition("Serving on")
    assert "[cache] data loaded" in start_up
    assert "[cache]" not in serving_log


def test_a_warm_server_has_loaded_no_part_of_scipy(used):
    """Numba itself asks only for SciPy's version. A kernel that calls `sum` or the like loads 12 MiB more."""
    paths = [one.path for one in psutil.Process(used.process.pid).memory_maps()]
    assert [path for path in paths if "/numba/" in path]
    assert not [path for path in paths if re.search(r"/scipy(/[^_]|\.libs)", path)]


def test_a_server_that_had_to_compile_sheds_the_compiler_and_compile_spares_it_that(tmp_path):
    # One small kernel is missing from this copy's cache.
    package = shutil.copytree(Path(spamodds.__file__).parent, tmp_path / "spamodds")
    environment = {"PYTHONPATH": os.fspath(tmp_path)}

    def start():
        with serving(env=environment) as server:
            return server.log.read_text().count("Compiling"), psutil.Process(
                server.process.pid
            ).memory_info().rss

    def forget():
        for path in package.glob("api/__pycache__/*.nb?"):
            path.unlink()

    forget()
    compiled, cold = start()
    forget()
    assert run("compile", env=os.environ | environment).returncode == 0
    compiled_again, warm = start()
    assert (compiled, compiled_again) == (1, 0)
    assert cold < 1.05 * warm
