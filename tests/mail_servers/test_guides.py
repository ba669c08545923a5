"""Each guide's set-up, run by the real program."""

import os
import smtplib
import subprocess
from collections.abc import Callable
from contextlib import contextmanager
from email import message_from_bytes
from functools import partial
from typing import NamedTuple

import pytest

from benchmarks.processes import free_port
from tests.mail_servers.dovecot import dovecot
from tests.mail_servers.exim import exim
from tests.mail_servers.mails import AWKWARD, FORGED, HAM_MAIL, SPAM_MAIL, body_of, flags_of
from tests.mail_servers.postfix import postfix
from tests.mail_servers.programs import COMMAND, collect, guide, need, scratch, submit
from tests.mail_servers.relay import relay

LONG_SPAM = SPAM_MAIL + b"free cash prize\n" * 500


class SetUp(NamedTuple):
    protocol: str
    port: int
    """Where it looks for spamodds."""
    deliver: Callable
    """Returns the mailbox and the mail, or None if the mail was deferred."""
    files_spam: bool


def _send(port, folder, raw, kind=smtplib.SMTP):
    code = submit(port, raw, kind=kind)
    assert code == 250 or 400 <= code < 500
    return collect(folder) if code == 250 else None


@contextmanager
def _mail_server(program, protocol, port, *options):
    with program(port, *options) as (smtp, folder):
        yield SetUp(protocol, port, partial(_send, smtp, folder), files_spam=False)


@contextmanager
def _sieve(port):
    with dovecot(port, changes={"#sieve_before": "sieve_before"}) as server:
        yield SetUp("http", port, partial(_send, server.lmtp, server.mail, kind=smtplib.LMTP), True)


@contextmanager
def _agent(program, options, file, port):
    command = need(program)
    with scratch() as home:
        for box in ("Maildir", "Maildir/.Junk"):
            for folder in ("new", "cur", "tmp"):
                (home / box / folder).mkdir(parents=True)
        rules = home / "rules"
        # Both programs take $HOME from the system's list of users.
        rules.write_text(guide(file, {":8000": f":{port}", "$HOME": home, **COMMAND}))
        rules.chmod(0o600)

        def deliver(raw):
            done = subprocess.run([command, *options, rules], input=raw, timeout=60)
            assert done.returncode in (0, os.EX_TEMPFAIL)
            return None if done.returncode else collect(home / "Maildir")

        yield SetUp("http", port, deliver, files_spam=True)


_SET_UPS = {
    "postfix": partial(_mail_server, postfix, "milter"),
    "exim": partial(_mail_server, exim, "spamd"),
    "exim-rspamd": lambda port: _mail_server(exim, "spamd", port, "variant=rspamd"),
    "sieve": _sieve,
    "procmail": partial(_agent, "procmail", ["-m"], "pipe/procmailrc"),
    "maildrop": partial(_agent, "maildrop", [], "pipe/mailfilter"),
}


@pytest.fixture(scope="module", params=_SET_UPS)
def set_up(request):
    with _SET_UPS[request.param](free_port()) as ready:
        yield ready


def _through(set_up, running, **cuts):
    return relay(set_up.port, getattr(running, set_up.protocol), **cuts)


def _assert_untagged(outcome, raw):
    mailbox, delivered = outcome
    assert (mailbox, flags_of(delivered), body_of(delivered)) == ("INBOX", [], body_of(raw))


def _assert_no_loss(set_up, raw):
    """Postfix defers the mail, and the others deliver it."""
    if set_up.protocol == "milter":
        assert set_up.deliver(raw) is None
    else:
        _assert_untagged(set_up.deliver(raw), raw)


@pytest.mark.parametrize(("raw", "flag"), [(SPAM_MAIL, "YES"), (HAM_MAIL, "NO")], ids=["spam", "ham"])
def test_a_mail_arrives_tagged_and_unharmed(set_up, plain, signer, raw, flag):
    signed = FORGED + signer.sign(raw + AWKWARD + body_of(raw) * 3)
    with _through(set_up, plain):
        mailbox, delivered = set_up.deliver(signed)
    assert flags_of(delivered) == [flag]
    headers = message_from_bytes(delivered)
    assert headers["X-Spam-Status"].endswith("tests=BAYES_SPAM" if flag == "YES" else "tests=BAYES_HAM")
    assert headers["X-Spam"] == ("Yes" if flag == "YES" else None)
    assert mailbox == ("Junk" if flag == "YES" and set_up.files_spam else "INBOX")
    assert b"forged" not in delivered and b"folded" not in delivered
    assert body_of(delivered) == body_of(signed)
    assert signer.verifies(delivered) and not signer.verifies(delivered + b"more\n")


def test_no_mail_is_lost_while_the_filter_is_stopped(set_up):
    _assert_no_loss(set_up, SPAM_MAIL)


@pytest.mark.parametrize("cut", [{"request_bytes": 3000}, {"reply_bytes": 25}], ids=["request", "reply"])
def test_no_mail_is_lost_when_the_filter_dies_midway(set_up, plain, cut):
    with _through(set_up, plain, **cut):
        _assert_no_loss(set_up, LONG_SPAM)


def test_a_mail_past_the_size_limit_arrives_untagged(set_up, tight):
    with _through(set_up, tight):
        _assert_untagged(set_up.deliver(LONG_SPAM), LONG_SPAM)
