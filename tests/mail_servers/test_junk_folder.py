"""Moving a mail in or out of Junk teaches spamodds, through the guide's files and a real Dovecot."""

import imaplib
import smtplib
from contextlib import contextmanager

import pytest

from benchmarks.processes import HOST, free_port
from tests.mail_servers.clients import TOKEN
from tests.mail_servers.dovecot import PASSWORD, dovecot
from tests.mail_servers.mails import HAM_MAIL, SPAM_MAIL, body_of, flags_of
from tests.mail_servers.postfix import postfix
from tests.mail_servers.programs import RECIPIENT, collect, eventually, submit
from tests.samples import HAM, mail


@contextmanager
def logged_in(server):
    with imaplib.IMAP4(HOST, server.imap, timeout=60) as imap:
        imap.login(RECIPIENT, PASSWORD)
        yield imap


def newest(imap, mailbox):
    eventually(lambda: imap.select(mailbox)[1] != [b"0"])
    return imap.fetch("*", "(BODY.PEEK[])")[1][0][1]


def move(imap, source, target):
    newest(imap, source)
    assert imap.xatom("MOVE", "*", target)[0] == "OK"


def test_from_smtp_through_the_milter_to_junk_and_back(taught):
    raw = mail(f"{HAM} The pelican newsletter, number nine", subject="pelican news")
    with dovecot(taught.http, TOKEN) as server:
        handover = f"virtual_transport = lmtp:inet:[{HOST}]:{server.lmtp}\n"
        with postfix(taught.milter, handover) as (smtp, _), logged_in(server) as imap:
            assert submit(smtp, raw) == 250
            assert flags_of(newest(imap, "INBOX")) == ["NO"]
            move(imap, "INBOX", "Junk")
            assert taught.predict(raw)["label"] == "spam"
            move(imap, "Junk", "INBOX")
            assert taught.predict(raw)["label"] == "ham"

            assert submit(smtp, SPAM_MAIL) == 250
            assert flags_of(newest(imap, "Junk")) == ["YES"]
            imap.create("Trash")
            move(imap, "Junk", "Trash")
            assert taught.predict(SPAM_MAIL)["label"] == "spam"


def test_a_user_can_teach_for_themselves_alone(taught):
    raw = mail(f"{HAM} The heron bulletin, number four", subject="heron news")
    with dovecot(taught.http, TOKEN, {"user=\n": "user=$USER\n"}) as server, logged_in(server) as imap:
        assert submit(server.lmtp, raw, kind=smtplib.LMTP) == 250
        move(imap, "INBOX", "Junk")
        assert [taught.predict(raw, user)["label"] for user in (RECIPIENT, None)] == ["spam", "ham"]
    with postfix(taught.milter) as (smtp, folder):
        assert submit(smtp, raw) == 250
        assert flags_of(collect(folder)[1]) == ["YES"]


@pytest.mark.parametrize("fault", ["stopped", "wrong token"])
def test_a_move_works_though_nothing_can_be_learned(plain, fault):
    port = free_port() if fault == "stopped" else plain.http
    with dovecot(port, "wrong") as server, logged_in(server) as imap:
        assert submit(server.lmtp, HAM_MAIL, kind=smtplib.LMTP) == 250
        move(imap, "INBOX", "Junk")
        assert body_of(newest(imap, "Junk")).replace(b"\r\n", b"\n") == body_of(HAM_MAIL)
    assert plain.predict(HAM_MAIL)["label"] == "ham"
