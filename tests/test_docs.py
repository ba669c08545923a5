"""Runs the manual's examples. The guides for mail servers and deployment have tests of their own."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.running import serving
from tests.samples import SPAM, labelled_texts, mail, write_mail_folder

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN_ELSEWHERE = {"deployment.md", "mail-servers.md", "moving.md", "figures.md", "shipped-models.md"}
# These never end, install something, or need a server of another kind.
NOT_RUN = re.compile(
    r"^.*(spamodds serve|pytest|pip install|dask |--scheduler|postgresql://).*$", re.MULTILINE
)
NAMES = """
import csv, pathlib
raw_bytes = pathlib.Path("examples/spam.eml").read_bytes()
labels, texts = zip(*list(csv.reader(open("examples/sms.csv", encoding="utf-8")))[1:100])
"""


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


@pytest.fixture
def home(tmp_path, text_model):
    """A folder with every file that the examples name."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    with (ROOT / "examples" / "sms.csv").open(encoding="utf-8") as table:
        rows = list(csv.reader(table))[1:]
    for name in ("sms.csv", "new.csv", "spam.csv"):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as table:
            csv.writer(table).writerows([("label", "body"), *rows])
    (tmp_path / "more.jsonl").write_text(json.dumps({"label": "spam", "text": SPAM}))
    corpus = write_mail_folder(tmp_path / "corpus", labelled_texts(60))
    shutil.make_archive(corpus, "xztar", corpus)
    for name, label in [("Junk", "spam"), ("Maildir/.Junk/cur", "spam"), ("Maildir/cur", "ham")]:
        shutil.copytree(corpus / label, tmp_path / name)
    for name in ("Inbox", "Archive"):
        shutil.copytree(corpus / "ham", tmp_path / name)
    envelope = b"From ana@example.org Mon Jan  5 10:00:00 2026\n"
    (tmp_path / "Junk.mbox").write_bytes(b"".join(envelope + mail(f"{SPAM} {n}") + b"\n" for n in range(3)))
    (tmp_path / "missed.eml").write_bytes(mail(SPAM))
    shutil.copy(text_model, tmp_path / "text.model")
    return tmp_path


def json_values(text):
    """Every JSON object that starts a line or follows another, with its numbers to five digits."""
    decoder, values = json.JSONDecoder(parse_float=lambda number: f"{float(number):.4e}"), []
    while start := re.search(r"^\{", text, re.MULTILINE):
        value, end = decoder.raw_decode(text, start.start())
        values.append(value)
        text = text[end:]
    return values


def pages_with(language):
    return [page for page in PAGES if page.name not in RUN_ELSEWHERE and blocks(page, language)]


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
@pytest.mark.parametrize("page", pages_with("sh"), ids=lambda page: page.name)
def test_shell_examples_work_and_answer_as_shown(page, home):
    script = NOT_RUN.sub("", "".join(blocks(page, "sh"))).replace("uv run ", "")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {**os.environ, "HOME": str(home), "XDG_STATE_HOME": "", "PATH": path, "no_proxy": "*"}

    def run(script):
        curl = 'curl() { command curl --silent --fail "$@"; echo; }\n'
        done = subprocess.run(
            ["bash", "-ec", curl + script], cwd=home, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    if "localhost:8000" not in script:
        assert run(script)
        return
    with serving("--state-dir", home / ".local/state/spamodds") as server:
        printed = json_values(run(script.replace("localhost:8000", f"127.0.0.1:{server.port}")))
    shown = json_values("\n".join(re.findall(r"^# (.*)", script, re.MULTILINE)))
    assert shown
    # A report's id depends on a mail that the page does not show.
    assert [value | {"id": ""} for value in printed] == [value | {"id": ""} for value in shown]


@pytest.mark.parametrize("page", pages_with("python"), ids=lambda page: page.name)
def test_python_examples_work(page, home):
    code = NAMES + "".join(blocks(page, "python")).replace("/var/lib/spamodds", "state")
    done = subprocess.run([sys.executable, "-c", code], cwd=home, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
