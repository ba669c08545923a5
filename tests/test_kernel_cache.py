import os
import subprocess
import sys

import pytest

KERNEL = """
from spamodds_sample.terms import TERM
from spamodds.compiled import kernel

@kernel
def add(number):
    return number + TERM

print(add(1))
"""


@pytest.fixture
def run(tmp_path):
    """Runs a script with one kernel, and tells its result and whether it had to be compiled."""
    (tmp_path / "script.py").write_text(KERNEL)
    (package := tmp_path / "spamodds_sample").mkdir()
    (package / "__init__.py").touch()
    (package / "terms.py").write_text("from spamodds_sample import (\n    one,\n)\nTERM = one.ONE")
    (package / "one.py").write_text("ONE = 1")

    def run(**env):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        command = [sys.executable, "-B", tmp_path / "script.py"]
        done = subprocess.run(command, env=inherited | env, capture_output=True, text=True, check=True)
        return int(done.stdout), "Compiling" in done.stderr

    return run


def test_a_kernel_is_compiled_once_and_again_when_what_it_imports_changes(run, tmp_path):
    assert [run(), run()] == [(2, True), (2, False)]
    assert run(NUMBA_CACHE_DIR=str(tmp_path / "elsewhere")) == (2, False)
    (tmp_path / "spamodds_sample/one.py").write_text("ONE = 5")
    assert run() == (6, True)


def test_a_damaged_cache_is_replaced(run, tmp_path):
    run()
    for path in (tmp_path / "__pycache__").iterdir():
        path.write_bytes(path.read_bytes()[:30])
    assert [run(), run()] == [(2, True), (2, False)]


def test_an_install_that_cannot_be_written_uses_the_users_cache_or_none(run, tmp_path):
    # A file in the folder's place stops root too.
    (tmp_path / "__pycache__").touch()
    assert run(XDG_CACHE_HOME=str(tmp_path / "__pycache__")) == (2, True)
    assert [run(XDG_CACHE_HOME=str(tmp_path / "home")) for _ in range(2)] == [(2, True), (2, False)]
