"""What only a real Postfix shows of the milter."""

import pytest

from tests.mail_servers.clients import filtering
from tests.mail_servers.mails import HAM_MAIL, SPAM_MAIL, VARIED, body_of, flags_of, probability_of
from tests.mail_servers.postfix import postfix
from tests.mail_servers.programs import RECIPIENT, SENDER, client, collect, submit


@pytest.mark.parametrize("version", [6, 2])
def test_mails_on_one_connection_each_get_their_own_verdict(plain, version):
    with postfix(plain.milter, f"milter_protocol = {version}\n") as (port, folder), client(port) as smtp:
        for raw in VARIED[:8]:
            smtp.sendmail(SENDER, RECIPIENT, raw.replace(b"\n", b"\r\n"))
            expected = plain.predict(raw)["spam_probability"]
            assert probability_of(collect(folder)[1]) == pytest.approx(expected, rel=1e-9)
            smtp.mail(SENDER)
            smtp.rset()


def test_addresses_and_headers_need_not_be_ascii(plain):
    with postfix(plain.milter) as (port, folder), client(port) as smtp:
        raw = b"Comments: caf\xe9 \xff\n" + SPAM_MAIL
        smtp.sendmail("josé@example.org", "zoë@example.test", raw.replace(b"\n", b"\r\n"), ["SMTPUTF8"])
        assert flags_of(collect(folder)[1]) == ["YES"]


def test_a_signed_verdict_of_the_senders_own_filter_stays_on_ham(plain, signer):
    with postfix(plain.milter) as (port, folder):
        submit(port, signer.sign(b"X-Spam-Flag: none\n" + HAM_MAIL, b"x-spam-flag"))
        delivered = collect(folder)[1]
        assert flags_of(delivered) == ["NO", "none"] and signer.verifies(delivered)
        submit(port, signer.sign(b"X-Spam-Flag: none\n" + SPAM_MAIL, b"x-spam-flag"))
        assert flags_of(collect(folder)[1]) == ["YES"]


def test_it_rejects_when_told_to(tight):
    with postfix(tight.milter) as (port, folder):
        assert [submit(port, raw) for raw in (SPAM_MAIL, HAM_MAIL)] == [550, 250]
        assert body_of(collect(folder)[1]) == body_of(HAM_MAIL)


def test_a_mail_is_deferred_when_the_server_is_killed_under_it(email_model):
    with filtering(email_model) as doomed, postfix(doomed.milter) as (port, _), client(port) as smtp:
        smtp.ehlo()
        assert [smtp.mail(SENDER)[0], smtp.rcpt(RECIPIENT)[0], smtp.docmd("DATA")[0]] == [250, 250, 354]
        smtp.send(SPAM_MAIL.replace(b"\n", b"\r\n"))
        doomed.server.process.kill()
        doomed.server.process.wait()
        assert smtp.docmd(".")[0] == 451
