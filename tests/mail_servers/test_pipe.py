"""`spamodds filter`."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from benchmarks.processes import HOST, free_port
from tests.mail_servers.clients import AUTHORISED, spamd
from tests.mail_servers.mails import AWKWARD, FORGED, HAM_MAIL, SPAM_MAIL, flags_of, without_tags
from tests.samples import HAM, mail, run

FILTER = [sys.executable, "-m", "spamodds", "filter"]
LONG = FORGED + SPAM_MAIL + AWKWARD * 3000


def pipe(raw, *arguments, **environment):
    command = [*FILTER, *map(str, arguments)]
    return subprocess.run(command, input=raw, capture_output=True, env=os.environ | environment, timeout=120)


def url(port):
    return f"http://{HOST}:{port}"


def assert_passed_on(done, raw):
    assert (done.returncode, done.stdout) == (0, raw)
    assert done.stderr.startswith(b"spamodds: passed on untagged: ") and done.stderr.count(b"\n") == 1


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"], ids=["LF", "CRLF"])
def test_it_tags_as_spamd_does_alone_or_through_a_server(plain, email_model, ending):
    first, rest = b"From ana@example.org Sat Jan  2 09:00:00 2027\n", SPAM_MAIL * 4 + AWKWARD + b"no line end"
    raw = (first + FORGED + rest).replace(b"\n", ending)
    tagged = pipe(raw, "--model", email_model).stdout
    assert flags_of(tagged) == ["YES"] and without_tags(tagged) == (first + rest).replace(b"\n", ending)
    assert tagged == pipe(raw, "--url", url(plain.http)).stdout == spamd(plain.spamd, "PROCESS", raw)[1]


def test_it_applies_a_users_learning(taught, email_model, tmp_path):
    raw = mail(f"{HAM} The marmot times", subject="marmots")
    (tmp_path / "mail.eml").write_bytes(raw)
    run("learn", "--spam", tmp_path / "mail.eml", "--user", "zoë", "--state-dir", tmp_path / "state")
    taught.post("/learnspam", raw, {"Deliver-To": "zoë".encode(), **AUTHORISED}).raise_for_status()
    for source in (["--model", email_model, "--state-dir", tmp_path / "state"], ["--url", url(taught.http)]):
        flags = [flags_of(pipe(raw, *source, "--user", user).stdout) for user in ("zoë", "")]
        assert flags == [["YES"], ["NO"]]


@pytest.mark.parametrize(
    ("arguments", "environment"),
    [
        (["--model", "missing.model"], {}),
        (["--model", __file__], {}),
        (["--model"], {}),
        (["--no-such-option"], {}),
        (["--url", "not a url"], {}),
        ([], {"SPAMODDS_SPAM_CUTOFF": "high"}),
        ([], {"SPAMODDS_MAX_BODY_BYTES": "1000"}),
    ],
    ids=["no model", "bad model", "no value", "bad option", "bad url", "bad setting", "too large"],
)
def test_on_a_fault_the_mail_passes_as_it_came(arguments, environment):
    assert_passed_on(pipe(LONG, *arguments, **environment), LONG)


def test_a_server_that_is_down_or_hangs_loses_no_mail():
    assert_passed_on(pipe(HAM_MAIL, "--url", url(free_port())), HAM_MAIL)
    with socket.create_server((HOST, 0)) as deaf:
        assert_passed_on(pipe(HAM_MAIL, "--url", url(deaf.getsockname()[1]), "--timeout", 0.3), HAM_MAIL)


def test_an_endless_timeout_is_no_fault(plain):
    assert flags_of(pipe(HAM_MAIL, "--url", url(plain.http), "--timeout", "inf").stdout) == ["NO"]


def test_a_crash_while_scoring_loses_no_mail(tmp_path):
    (tmp_path / "mail").write_bytes(LONG)
    with socket.create_server((HOST, 0)) as deaf, (tmp_path / "mail").open("rb") as source:
        deaf.settimeout(60)
        command = [*FILTER, "--url", url(deaf.getsockname()[1])]
        process = subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        with deaf.accept()[0]:
            (scorer,) = psutil.Process(process.pid).children()
            scorer.kill()
            output, errors = process.communicate(timeout=60)
    assert_passed_on(subprocess.CompletedProcess(command, process.returncode, output, errors), LONG)


def test_with_standard_error_closed_no_complaint_lands_in_the_mail():
    command = ["sh", "-c", 'exec "$@" 2>&-', "sh", *FILTER, "--no-such-option"]
    assert subprocess.run(command, input=HAM_MAIL, stdout=subprocess.PIPE, timeout=60).stdout == HAM_MAIL


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_disk_tells_the_caller_to_try_again(plain):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*FILTER, "--url", url(plain.http)], input=HAM_MAIL, stdout=full, timeout=60)
    assert done.returncode == os.EX_TEMPFAIL


def test_through_a_server_it_loads_no_numeric_library(plain):
    done = pipe(HAM_MAIL, "--url", url(plain.http), PYTHONPROFILEIMPORTTIME="1")
    assert flags_of(done.stdout) == ["NO"] and b"httpx" in done.stderr and b"numpy" not in done.stderr
