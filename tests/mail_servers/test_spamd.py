"""The spamd protocol, byte by byte."""

import re
import socket
import zlib
from email import message_from_bytes

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from benchmarks.corpora import Corpora
from tests.mail_servers.clients import (
    AUTHORISED,
    connect,
    exchange,
    filtering,
    read_all,
    spamd,
    spamd_request,
)
from tests.mail_servers.mails import HAM_MAIL, SPAM_MAIL, body_of, flags_of, probability_of, without_tags
from tests.samples import HAM, mail

REPLY = re.compile(rb"R?SPAMD/1\.\d (\d+) [ -~]+\r\n")
SPAM_HEADER = re.compile("(?i)x-spam(-.*)?")


def code_of(reply):
    return int(REPLY.match(reply)[1])


def test_exims_report_has_no_length_and_ignores_its_envelope(plain):
    envelope = b"From ana@example.org Sat Jan  2 09:00:00 2027\nX-Envelope-From: <a@b>\nX-Envelope-To: c@d\n"
    head, report = spamd(plain.spamd, "REPORT", envelope + SPAM_MAIL, version="SPAMC/1.2")
    assert re.fullmatch(r"SPAMD/1.1 0 EX_OK\r\nSpam: True ; \d+\.\d / 5.0", head)
    assert report == spamd(plain.spamd, "REPORT", SPAM_MAIL)[1] and b"Clue" not in report


@pytest.mark.parametrize(
    ("command", "before", "since"),
    [
        ("CHECK", ["Spam"], ["Spam"]),
        *((one, ["Spam"], ["Content-length", "Spam"]) for one in ("SYMBOLS", "REPORT", "REPORT_IFSPAM")),
        *((one, ["Content-length"], ["Content-length", "Spam"]) for one in ("PROCESS", "HEADERS")),
    ],
)
def test_a_reply_has_spamassassins_headers_before_and_since_1_3(plain, command, before, since):
    for version, names in (("SPAMC/1.2", before), ("SPAMC/1.3", since)):
        head, _ = spamd(plain.spamd, command, SPAM_MAIL, version=version)
        assert re.findall("\r\n([^:]+): ", head) == names


def test_symbols_end_in_a_line_break_only_before_1_3(plain):
    bodies = [spamd(plain.spamd, "SYMBOLS", SPAM_MAIL, version=f"SPAMC/{one}")[1] for one in ("1.2", "1.3")]
    assert bodies == [b"BAYES_SPAM\r\n", b"BAYES_SPAM"]


def test_in_rspamds_dialect_deliver_to_names_the_user(taught):
    raw = mail(f"{HAM} The heron herald", subject="herons")
    taught.post("/learnspam", raw, {"Deliver-To": "ida", **AUTHORISED}).raise_for_status()
    for header, is_spam in (("Deliver-To: ida", True), ("Deliver-To: <ida>", True), ("User: ida", False)):
        assert f"default; {is_spam};" in spamd(taught.spamd, "CHECK", raw, header, version="RSPAMC/1.3")[0]


@pytest.mark.parametrize("command", ["CHECK", "PROCESS"])
def test_a_client_need_not_half_close_and_may_add_a_line_break(plain, command):
    request = spamd_request(command, SPAM_MAIL)
    assert exchange(plain.spamd, request + b"\r\n", half_close=False) == exchange(plain.spamd, request)


def test_with_no_length_the_mail_runs_to_the_end(plain, tight):
    assert without_tags(exchange(plain.spamd, b"PROCESS SPAMC/1.2\n\n" + HAM_MAIL)).endswith(HAM_MAIL)
    assert code_of(exchange(tight.spamd, b"CHECK SPAMC/1.2\n\n" + HAM_MAIL * 100)) == 65


def test_a_large_mail_comes_back_whole(plain):
    raw = SPAM_MAIL + bytes(range(256)) * 40_000
    assert without_tags(spamd(plain.spamd, "PROCESS", zlib.compress(raw), "Compress: zlib")[1]) == raw


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        (b"GET / HTTP/1.1\r\n\r\n", 76),
        (b"DANCE SPAMC/1.5\r\n\r\n", 76),
        (b"CHECK SPAMC/1.5\r\nno colon\r\n\r\n", 76),
        (b"CHECK SPAMC/1.5\r\nUser: half", 76),
        (b"CHECK SPAMC/1.5\r\n" + b"A: b\r\n" * 100_000, 76),
        (b"x" * 1_000_000, 76),
        (b"CHECK SPAMC/1.5\r\nContent-length: -1\r\n\r\n", 76),
        (spamd_request("PROCESS", HAM_MAIL)[:-1], 76),
        (spamd_request("PROCESS", HAM_MAIL) + b"x", 76),
        (spamd_request("CHECK", HAM_MAIL, "Compress: lzma"), 76),
        (spamd_request("CHECK", HAM_MAIL, "Compress: zlib"), 65),
        (spamd_request("CHECK", zlib.compress(bytes(4001)), "Compress: zlib"), 65),
        (spamd_request("CHECK", bytes(4001)), 65),
        (spamd_request("CHECK", bytes(4000)), 0),
        (b"CHECK SPAMC/1.5\r\nContent-length: 99999999999\r\n\r\n", 65),
        (spamd_request("TELL", HAM_MAIL, "Message-class: spam", "Set: local"), 77),
    ],
    ids=lambda value: repr(value)[:60],
)
def test_bad_requests_get_the_protocols_own_error(tight, request_, code):
    assert code_of(exchange(tight.spamd, request_)) == code


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        (["Set: local"], 76),
        (["Message-class: spam", "Set: local", "Remove: local"], 76),
        (["Message-class: spam", "Set: local", f"User: {'x' * 5000}"], 65),
        (["Message-class: spam", "Set: local", "User: not-utf-8-\udcff"], 65),
        (["Message-class: spam", "Set: remote"], 0),
    ],
)
def test_a_tell_that_cannot_be_obeyed_teaches_nothing(taught, headers, code):
    reply = exchange(taught.spamd, spamd_request("TELL", HAM_MAIL, *headers))
    assert code_of(reply) == code and b"Did" not in reply
    assert taught.predict(HAM_MAIL)["label"] == "ham"


def test_clues_stay_on_their_lines_and_go_once_there_is_feedback(email_model):
    raw = mail("claim\u2028prize\x85£500\x1b[0m", subject="=?utf-8?q?WINNER=0D=0AX-Evil:_cash?=")
    with filtering(email_model, "--spamd-clues") as running:
        report = spamd(running.spamd, "REPORT", raw)[1]
        assert b"\nClue " in report and re.fullmatch(rb"(?:[ -~]+\n)+", report)
        assert not re.search(rb"(?im)^x-evil", report)
        running.post("/learnham", HAM_MAIL, AUTHORISED).raise_for_status()
        assert b"Clue" not in spamd(running.spamd, "REPORT", raw)[1]


_PIECES = [
    b"CHECK",
    b"PROCESS",
    b"HEADERS",
    b"PING",
    b" SPAMC/1.5",
    b" RSPAMC/1.3",
    b"\r\n",
    b"\n",
    b"3",
    b":",
]
_PIECES += [b"Content-length: ", b"Compress: zlib", b"User: ", b"REPORT SPAMC/1.2\r\n", zlib.compress(b"abc")]


@given(st.sampled_from([b"", b"PROCESS SPAMC/1.5\r\n"]), st.lists(st.sampled_from(_PIECES) | st.binary()))
def test_any_bytes_get_a_well_formed_reply(plain, start, pieces):
    assert code_of(exchange(plain.spamd, start + b"".join(pieces))) in (0, 65, 76)


@given(st.lists(st.integers(0, 220), max_size=6))
def test_a_request_may_come_in_any_pieces(plain, cuts):
    request = spamd_request("PROCESS", SPAM_MAIL, "User: bo")
    with connect(plain.spamd) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for start, end in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
            connection.sendall(request[start:end])
        connection.shutdown(socket.SHUT_WR)
        assert read_all(connection) == exchange(plain.spamd, request)


_LINES = [b"From a@b Sat", b"From : a@b", b"Subject: win", b" folded", b"X-Spammer: stays", b"", b"\0\xff\r"]


@given(st.lists(st.sampled_from(_LINES) | st.binary(max_size=9)), st.sampled_from([b"\n", b"\r\n"]))
@example([b"From a@b Sat", b"Subject: win", b"", b"X-Spam-Flag: in the body"], b"\n")
@example([b"", b"X-Spam-Flag: in the body"], b"\r\n")
def test_tagging_only_adds(plain, lines, ending):
    raw = ending.join(lines)
    head, tagged = spamd(plain.spamd, "PROCESS", raw)
    assert f"Content-length: {len(tagged)}" in head.splitlines()
    assert len(tagged) > len(raw) and without_tags(tagged) == raw
    assert tagged.startswith(b"From a@b") == raw.startswith(b"From a@b Sat" + ending)


def test_public_mail_comes_back_whole_with_the_verdict_of_predict(plain, corpora, tmp_path):
    for path, _ in Corpora(corpora, tmp_path).mails("foff-mailbox")[::3]:
        raw = path.read_bytes()
        tagged = spamd(plain.spamd, "PROCESS", raw)[1]
        assert body_of(tagged) == body_of(raw)
        assert probability_of(tagged) == plain.predict(raw)["spam_probability"]
        before, after = (
            [field for field in message_from_bytes(one).raw_items() if not SPAM_HEADER.fullmatch(field[0])]
            for one in (raw, tagged)
        )
        assert before == after


@pytest.mark.parametrize(
    "forged", [b"X-Spam-Flag : NO\n", b"X-Spam-Flag:\n NO\n", b"x-spam-flag:NO\n" * 50_000], ids=len
)
def test_forged_headers_go_and_do_not_sway_the_verdict(plain, forged):
    tagged = spamd(plain.spamd, "PROCESS", SPAM_MAIL.replace(b"\n\n", b"\n%b\n" % forged))[1]
    assert without_tags(tagged) == SPAM_MAIL and flags_of(tagged) == ["YES"]
    assert probability_of(tagged) == plain.predict(SPAM_MAIL)["spam_probability"]
