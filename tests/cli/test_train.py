import json
import os
import signal
import subprocess
import sys
import zipfile

import pytest

from spamodds import Classifier
from tests.running import serving
from tests.samples import SPAM, labelled_texts, mail, run, write_table


def failure(done):
    """The one line of a failed run."""
    lines = [line for line in done.stderr.splitlines() if not line.startswith("Compiling")]
    assert done.returncode and len(lines) == 1 and not done.stdout, done.stderr
    return lines[0]


def test_an_awkward_table_gives_the_same_file_as_a_clean_one(text_model, tmp_path):
    rows = [f'"{text}";{"TRUE" if is_spam else "false"}\r\n\r\n' for is_spam, text in labelled_texts()]
    (tmp_path / "saved.csv").write_bytes("".join(["Our messages\r\nText;Label\r\n", *rows]).encode("cp1252"))
    done = run("train", "saved.csv", "--out", "model", cwd=tmp_path)
    assert (tmp_path / "model").read_bytes() == text_model.read_bytes()
    assert "Held-out accuracy" in done.stdout and done.stdout.endswith(" to model\n")


def test_a_recipe_with_json_and_a_report_is_served_without_scikit_learn(tmp_path):
    write_table(tmp_path / "data", labelled_texts())
    options = ["--recipe", "word-presence", "--prior", "0.5", "--json", "--report", "report.html"]
    figures = json.loads(run("train", "data", "--out", "model", *options, cwd=tmp_path).stdout)
    assert figures["rows_read"] == 200 and figures["accuracy"] > 0.8
    assert "Worst mistakes" in (tmp_path / "report.html").read_text()
    card = Classifier.load(tmp_path / "model").models[0].card
    assert (card.variant, card.prior, card.min_count, card.calibration) == ("bernoulli", 0.5, 5, None)
    with serving("--model", tmp_path / "model", env={"PYTHONPROFILEIMPORTTIME": "1"}) as server:
        verdict = server.client.post("/predict", json={"text": SPAM}).json()
        imports = server.log.read_text()
    assert (verdict["label"], verdict["model"]) == ("spam", figures["model"])
    assert "numba" in imports and "sklearn" not in imports


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"label,text\nham,Lunch at noon?\nham,See you there\n", "0 spam and 2 ham"),
        (b"label,text\n", "rows"),
        (b"label,text\nham,Lunch at noon?\nspam,Win cash now\nmaybe,What is this\n", "row 4"),
        (b"one,two\nsome words here,more words here\nother words too,and yet more words\n", "--label-column"),
        (b"PK\x03\x04 and then nothing of use", "damaged"),
    ],
)
def test_bad_data_is_named_and_leaves_the_old_model(content, cause, tmp_path):
    (tmp_path / "data").write_bytes(content)
    (tmp_path / "model").write_bytes(b"old")
    assert cause in failure(run("train", "data", "--out", "model", cwd=tmp_path))
    assert (tmp_path / "model").read_bytes() == b"old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "model"]


def test_an_archive_cannot_write_outside_its_scratch_space(tmp_path):
    (tmp_path / "scratch").mkdir()
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("../../escaped.eml", mail(SPAM))
    environment = {**os.environ, "TMPDIR": str(tmp_path / "scratch")}
    assert "escaped.eml" in failure(run("train", "data.zip", "--out", "model", cwd=tmp_path, env=environment))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["data.zip", "scratch"]


@pytest.mark.parametrize(
    ("out", "cause"), [("gone/model", "missing"), (".", "regular file"), ("data", "already uses")]
)
def test_the_output_is_checked_before_the_data_is_read(out, cause, tmp_path):
    line = failure(run("train", "data", "--out", out, cwd=tmp_path))
    assert line.startswith(f"spamodds: cannot write {out}") and cause in line


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_among_workers_ends_in_one_line_and_no_file(presses, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    command = [sys.executable, "-m", "spamodds", "train", "--spam", "pipe", "--out", "model", "--jobs", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # Tests that run in a shell's background inherit an ignored SIGINT, and would hand it on.
    heed = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **heed, **pipes) as process:
        with (tmp_path / "pipe").open("wb", buffering=0) as pipe:
            # A write returns once it is read, and this is enough to have started the workers.
            for number in range(700):
                pipe.write(
                    b"From ana@example.org Mon Jan  5 10:00:00 2026\n" + mail(f"{number} " + "word " * 20_000)
                )
            os.killpg(process.pid, signal.SIGINT)
        first = next(line for line in process.stderr if not line.startswith("Compiling"))
        if presses == 2:
            process.send_signal(signal.SIGINT)
        output, rest = process.communicate(timeout=120)
    assert "interrupted" in first and not output + rest
    assert process.returncode == 130 and list(tmp_path.iterdir()) == [tmp_path / "pipe"]


@pytest.mark.parametrize(
    "arguments, lines", [(["train", "data", "--out", "model"], 1), (["classify", "--lines", "data"], 0)]
)
def test_ctrl_c_during_a_kernel_ends_with_no_traceback(arguments, lines, tmp_path):
    """The signal is sent by another thread, which can only run once the kernel has let go of the lock."""
    write_table(tmp_path / "data", labelled_texts())
    code = """if True:
        import os, signal, sys, threading
        from spamodds.cli import main
        from spamodds.features import Extractor, kernel

        Extractor(["words"]).extract(["loaded"])
        fill, started = kernel.fill, threading.Event()

        def long_fill(codes, lengths, *rest):
            longer = codes.repeat(2000), lengths * 2000
            started.set()
            return fill(*longer, *rest)

        kernel.fill = long_fill
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=lambda: started.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
        main()
    """
    command = [sys.executable, "-c", code, *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    said = [line for line in done.stderr.splitlines() if not line.startswith("Compiling")]
    assert (len(said), done.returncode) == (lines, 130), done.stderr


def test_plain_training_waits_for_no_slow_library(tmp_path):
    write_table(tmp_path / "data", labelled_texts())
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    imports = run("train", "data", "--out", "model", cwd=tmp_path, env=environment).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "numba" in loaded and not loaded & {"sklearn", "scipy.special", "scipy.sparse", "matplotlib"}
