"""The real clients of SpamAssassin and rspamd. Debian's spamc lacks -z, which test_spamd.py covers."""

import json
import os
import subprocess

import pytest

from benchmarks.processes import HOST
from tests.mail_servers.clients import TOKEN
from tests.mail_servers.mails import (
    AWKWARD,
    FORGED,
    HAM_MAIL,
    SPAM_MAIL,
    VARIED,
    flags_of,
    probability_of,
    without_tags,
)
from tests.mail_servers.programs import need
from tests.samples import HAM, mail


def spamc(running, raw, *options):
    command = [need("spamc"), "-F", os.devnull, "-d", HOST, "-p", str(running.spamd), *options]
    return subprocess.run(command, input=raw, capture_output=True, timeout=60)


def rspamc(running, *arguments, raw=None):
    command = [need("rspamc"), "-h", f"{HOST}:{running.http}", *map(str, arguments)]
    done = subprocess.run(command, input=raw, capture_output=True, timeout=60)
    return (done.stdout + done.stderr).decode(errors="replace")


def test_spamc_agrees_with_predict(plain):
    verdicts = [plain.predict(raw) for raw in VARIED]
    assert {verdict["is_spam"] for verdict in verdicts} == {True, False}
    for raw, verdict in zip(VARIED, verdicts, strict=True):
        checked = spamc(plain, raw, "-c")
        score, required = map(float, checked.stdout.split(b"/"))
        assert checked.returncode == (score >= required) == verdict["is_spam"]
        assert probability_of(spamc(plain, raw).stdout) == verdict["spam_probability"]


@pytest.mark.parametrize("options", [[], ["--headers"]], ids=str)
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"], ids=["LF", "CRLF"])
def test_spamc_gets_the_mail_back_byte_for_byte(plain, signer, options, ending):
    raw = signer.sign(SPAM_MAIL * 4 + AWKWARD).replace(b"\n", ending)
    tagged = spamc(plain, FORGED.replace(b"\n", ending) + raw, "-x", *options).stdout
    assert without_tags(tagged) == raw
    assert flags_of(tagged) == ["YES"] and tagged.count(ending) == tagged.count(b"\n")
    assert signer.verifies(tagged)


@pytest.mark.parametrize("options", [[], ["--headers"]], ids=str)
@pytest.mark.parametrize("raw", [HAM_MAIL + b"a\0b\n", b"Subject: no body", b"A: b\n\r\nbody\n\nmore\n"])
def test_spamc_keeps_odd_mail_whole(plain, options, raw):
    passed = spamc(plain, raw, *options).stdout
    assert without_tags(passed) == raw
    # With --headers, spamc cannot put back a body that holds a NUL byte, or that is missing.
    assert passed.startswith(b"X-Spam-Flag") == (not options or raw.endswith(b"more\n"))


def test_spamc_reports_and_pings(plain):
    assert spamc(plain, SPAM_MAIL, "-y").stdout == b"BAYES_SPAM"
    assert b"BAYES_HAM" in spamc(plain, HAM_MAIL, "-R").stdout
    assert b"BAYES_SPAM" in spamc(plain, SPAM_MAIL, "-r").stdout
    assert spamc(plain, HAM_MAIL, "-r").stdout == b""
    assert spamc(plain, b"", "-K").stdout == b"SPAMD/1.5 0\n"


def test_spamc_passes_on_a_mail_past_the_limit(tight):
    raw = SPAM_MAIL + b"free cash\n" * 40_000
    assert spamc(tight, raw).stdout == raw


@pytest.mark.parametrize("user", ["", "carla"], ids=["site", "user"])
def test_spamc_learns_and_forgets(taught, user):
    raw = mail(f"{HAM} Notes on the otter census {user}", subject=f"otters {user}")

    def tell(what):
        return spamc(taught, raw, "-u", user, "-L", what).stdout.decode()

    def is_spam_for(someone):
        return bool(spamc(taught, raw, "-u", someone, "-c").returncode)

    assert "successfully" in tell("spam") and "already" in tell("spam")
    assert is_spam_for(user) and taught.predict(raw, user)["is_spam"]
    assert is_spam_for("dev") == (not user)
    assert "successfully" in tell("forget") and "already" in tell("forget")
    assert not is_spam_for(user)


def test_spamc_cannot_teach_by_default(plain):
    assert b"successfully" not in spamc(plain, HAM_MAIL, "-u", "", "-L", "spam").stdout
    assert plain.predict(HAM_MAIL)["label"] == "ham"


@pytest.mark.parametrize("options", [[], ["--compressed"]], ids=str)
def test_rspamc_agrees_with_predict(plain, tmp_path, options):
    for number, raw in enumerate(VARIED):
        (tmp_path / str(number)).write_bytes(raw)
    envelope = ["--from", "ana@example.org", "--rcpt", "bo@example.test", "--ip", "192.0.2.1", "--helo", "mx"]
    lines = rspamc(plain, "--json", "--compact", *envelope, *options, tmp_path).splitlines()
    answers = [json.loads(line) for line in lines if line]
    assert len(answers) == len(VARIED)
    for answer in answers:
        verdict = plain.predict((tmp_path / answer["filename"]).read_bytes())
        assert (answer["action"] == "add header") == (answer["score"] >= 5) == verdict["is_spam"]
        assert float(answer["milter"]["add_headers"]["X-Spam-Probability"]) == verdict["spam_probability"]


def test_rspamc_prints_the_verdict(plain):
    printed = rspamc(plain, raw=SPAM_MAIL)
    assert all(part in printed for part in ["Action: add header", "Spam: true", "/ 5.00", "BAYES_SPAM"])


def test_rspamc_learns(taught):
    raw = mail(f"{HAM} Minutes of the badger society", subject="badgers")
    assert "401" in rspamc(taught, "learn_spam", raw=raw)
    assert "success = true" in rspamc(taught, "-P", TOKEN, "learn_spam", raw=raw)
    assert "already learned as spam" in rspamc(taught, "-P", TOKEN, "learn_spam", raw=raw)
    assert taught.predict(raw)["label"] == "spam"
    assert "success = true" in rspamc(taught, "-P", TOKEN, "--deliver", "eve", "learn_ham", raw=raw)
    assert "Action: no action" in rspamc(taught, "--deliver", "eve", raw=raw)
    assert "Action: add header" in rspamc(taught, raw=raw)
