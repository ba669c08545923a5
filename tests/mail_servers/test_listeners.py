"""What spamd and the milter share: starting, stopping, and their bounds."""

import socket
import sys
from contextlib import ExitStack, suppress

import pytest

from benchmarks.processes import HOST
from tests.mail_servers.clients import (
    connect,
    exchange,
    filtering,
    inserted,
    mail_packets,
    milter,
    offer,
    read_all,
    spamd,
    spamd_request,
    unpack,
)
from tests.mail_servers.mails import SPAM_MAIL
from tests.mail_servers.programs import eventually
from tests.samples import run

MIB = 1 << 20


def assert_both_answer(running):
    assert "Spam: True" in spamd(running.spamd, "CHECK", SPAM_MAIL)[0]
    assert inserted(milter(running.milter, *mail_packets(SPAM_MAIL)))["X-Spam-Flag"] == "YES"


def is_closed(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) != 0


def test_silent_clients_time_out_and_stall_nobody(tight):
    halves = [(tight.spamd, b""), (tight.spamd, spamd_request("CHECK", SPAM_MAIL)[:-9])]
    halves += [(tight.milter, b""), (tight.milter, offer()), (tight.milter, offer() + b"\0\0\1\0B")]
    before = tight.metrics()["errors_total"]["408"]
    with ExitStack() as stack:
        silent = [stack.enter_context(connect(port)) for port, _ in halves]
        for connection, (_, half) in zip(silent, halves, strict=True):
            connection.sendall(half)
        assert "Spam: True" in spamd(tight.spamd, "CHECK", SPAM_MAIL)[0]
        replies = list(map(read_all, silent))
    assert [reply[:23] for reply in replies[:2]] == [b"SPAMD/1.0 79 EX_TIMEOUT"] * 2
    assert tight.metrics()["errors_total"]["408"] == before + len(halves)


@pytest.fixture(scope="module")
def small(email_model):
    with filtering(email_model, "--mail-connections", 8, "--max-body-bytes", 16 * MIB) as running:
        yield running
        assert "Traceback" not in running.server.log.read_text()


def test_when_full_the_longest_silent_client_gives_way(small):
    with ExitStack() as stack:
        silent = [stack.enter_context(connect(small.spamd)) for _ in range(20)]
        assert_both_answer(small)
        assert read_all(silent[0]).startswith(b"SPAMD/1.0 75 EX_TEMPFAIL")
        silent[-1].sendall(b"PING SPAMC/1.5\r\n\r\n")
        assert b"PONG" in read_all(silent[-1])


@pytest.mark.parametrize("unsent", [1, 0], ids=["half-sent", "reply unread"])
def test_stalled_large_mails_give_way_to_a_new_one(small, unsent):
    request = spamd_request("PROCESS", SPAM_MAIL + bytes(15 * MIB))
    before = small.metrics()["errors_total"]["503"]
    with ExitStack() as stack:
        for _ in range(5):
            stalled = stack.enter_context(connect(small.spamd))
            with suppress(ConnectionError):
                stalled.sendall(request[: len(request) - unsent])
                if not unsent:
                    stalled.recv(1)
        assert exchange(small.spamd, request).startswith(b"SPAMD/1.1 0 EX_OK")
        # There is room for three.
        assert small.metrics()["errors_total"]["503"] >= before + 3


def test_workers_share_the_ports_and_the_counts(email_model):
    with filtering(email_model, "--workers", 2) as running:
        for _ in range(20):
            assert_both_answer(running)
        running.post("/checkv2", SPAM_MAIL)
        wanted = {"spamd": 20, "milter": 20, "/checkv2": 1}
        eventually(lambda: wanted.items() <= running.metrics()["requests_total"].items())
        assert running.metrics()["verdicts_total"]["spam"] == 41
    assert is_closed(running.spamd) and is_closed(running.milter)


def test_stopping_lets_the_mails_under_way_finish(email_model):
    request, (*start, end) = spamd_request("CHECK", SPAM_MAIL), mail_packets(SPAM_MAIL)
    with filtering(email_model) as running, ExitStack() as stack:
        ports = (running.spamd, running.milter, running.milter)
        checking, passing, resting = (stack.enter_context(connect(port)) for port in ports)
        checking.sendall(request[:-5])
        passing.sendall(b"".join([offer(), *start]))
        resting.sendall(offer())
        assert_both_answer(running)
        running.server.process.terminate()
        assert len(unpack(read_all(resting))) == 1 and is_closed(running.spamd)
        checking.sendall(request[-5:])
        passing.sendall(end)
        assert b"Spam: True" in read_all(checking)
        assert inserted(unpack(read_all(passing)))["X-Spam-Flag"] == "YES"
        checking.close()
        running.server.process.wait(60)
        assert "Traceback" not in running.server.log.read_text()


@pytest.mark.parametrize("option", ["--spamd-port", "--milter-port"])
def test_a_busy_port_is_one_line(email_model, option):
    with socket.create_server((HOST, 0)) as taken:
        done = run("serve", "--model", email_model, "--port", 0, option, taken.getsockname()[1])
    assert done.returncode and done.stderr.count("\n") == 1 and option in done.stderr


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (["--token-for-scoring", "--spamd-port", 0], "--mail-without-token"),
        (["--token-for-scoring", "--milter-port", 0], "--mail-without-token"),
        (["--milter-port", 0, "--milter-reject", 0.5], "--spam-cutoff"),
    ],
)
def test_settings_that_contradict_each_other_are_refused(options, remedy):
    done = run("serve", "--port", 0, *options)
    assert done.returncode and remedy in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a second loopback address")
def test_they_do_not_follow_host_and_say_so(email_model, plain):
    assert "--mail-host" not in plain.server.log.read_text()
    for chosen in ([], ["--mail-host", HOST]):
        with filtering(email_model, "--host", "127.0.0.2", *chosen) as running:
            assert_both_answer(running)
            assert ("set --mail-host" in running.server.log.read_text()) == (not chosen)


def test_the_operator_can_leave_them_open_under_token_for_scoring(email_model):
    with filtering(email_model, "--token-for-scoring", "--mail-without-token") as running:
        assert running.post("/checkv2", SPAM_MAIL).status_code == 401
        assert_both_answer(running)
