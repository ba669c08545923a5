"""The milter protocol, packet by packet."""

import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.mail_servers.clients import (
    AUTHORISED,
    exchange,
    inserted,
    mail_packets,
    milter,
    offer,
    packet,
    unpack,
)
from tests.mail_servers.mails import FORGED, HAM_MAIL, SPAM_MAIL, VARIED
from tests.samples import HAM, mail

CONTINUE = (b"c", b"")


def removed(replies):
    return [(int.from_bytes(data[:4]), data[4:]) for code, data in replies if code == b"m"]


def test_it_agrees_with_predict_and_never_rejects(plain):
    for raw in VARIED:
        replies = milter(plain.milter, *mail_packets(raw))
        assert float(inserted(replies)["X-Spam-Probability"]) == plain.predict(raw)["spam_probability"]
        assert {code for code, _ in replies[:-1]} == {b"i"} and replies[-1] == CONTINUE


def test_forged_headers_go_from_the_last_up(plain):
    assert removed(milter(plain.milter, *mail_packets(FORGED + HAM_MAIL))) == [
        (2, b"x-spam-flag\0\0"),
        (1, b"x-spam-flag\0\0"),
        (1, b"x-spam-status\0\0"),
        (1, b"x-spam\0\0"),
    ]


def test_a_flood_of_forged_headers_is_deferred(plain):
    ((code, text),) = milter(plain.milter, *mail_packets(b"X-Spam-Flag: NO\n" * 1001 + SPAM_MAIL))
    assert code == b"y" and text.startswith(b"451 ")


def test_past_the_limit_it_only_removes_forged_headers(tight):
    large, small = mail_packets(FORGED + SPAM_MAIL * 2000), mail_packets(HAM_MAIL)
    replies = milter(tight.milter, *large, *small)
    assert len(removed(replies[:4])) == 4 and replies[4] == CONTINUE
    assert replies[5:] == milter(tight.milter, *small)
    assert "untagged; raise --max-body-bytes" in tight.server.log.read_text()


def test_a_server_that_can_skip_nothing_gets_a_reply_to_each_step(plain):
    steps = [packet(b"C", b"mx\x004\x00\x19192.0.2.1\0"), packet(b"H", b"mx\0"), *mail_packets(SPAM_MAIL)]
    agreed, *replies = unpack(exchange(plain.milter, b"".join([offer(2, 0x3F, 0), *steps])))
    assert agreed == (b"O", struct.pack("!LLL", 2, 0x11, 0))
    assert replies == [CONTINUE] * (len(steps) - 1) + milter(plain.milter, *steps[2:])


@pytest.mark.parametrize(
    "between", [packet(b"A"), packet(b"K"), b""], ids=["abort", "next client", "nothing"]
)
def test_an_unfinished_mail_leaves_no_trace(plain, between):
    unfinished, whole = mail_packets(FORGED + SPAM_MAIL)[:-1], mail_packets(HAM_MAIL)
    assert milter(plain.milter, *unfinished, between, *whole) == milter(plain.milter, *whole)


def test_a_sole_recipients_own_learning_applies(taught):
    raw = mail(f"{HAM} The puffin post", subject="puffins")
    taught.post("/learnspam", raw, {"Deliver-To": "fay@example.test", **AUTHORISED}).raise_for_status()
    fay, gil = b"<Fay@Example.test>", b"<gil@example.test>"
    flags = [
        inserted(milter(taught.milter, *mail_packets(raw, recipients)))["X-Spam-Flag"]
        for recipients in ([fay], [gil], [fay, gil], [gil, fay])
    ]
    assert flags == ["YES", "NO", "NO", "NO"]


def test_a_recipient_that_is_not_utf_8_gets_the_sites_verdict_and_no_other_users(taught):
    raw = mail(f"{HAM} The gannet gazette", subject="gannets")
    # What a lenient decoder would make of the bytes, and the right spelling.
    for user in ("ren\ufffd@example.test", "ren@example.test", "ren\xe9@example.test"):
        taught.post("/feedback", raw, AUTHORISED, params={"label": "spam", "user": user}).raise_for_status()

    def probability(encoding):
        packets = mail_packets(raw, ["<REN\xc9@example.test>".encode(encoding)])
        return float(inserted(milter(taught.milter, *packets))["X-Spam-Probability"])

    assert probability("latin-1") == taught.predict(raw)["spam_probability"] < 0.1
    assert probability("utf-8") >= 0.999


@pytest.mark.parametrize(
    "bad",
    [b"\0\0\0\0", b"\xff\xff\xff\xffB", packet(b"?"), packet(b"L", b"no end"), packet(b"c"), offer()],
    ids=repr,
)
def test_a_bad_packet_ends_the_connection_with_no_verdict(plain, bad):
    before = plain.metrics()["errors_total"]["400"]
    assert milter(plain.milter, bad, *mail_packets(HAM_MAIL)) == []
    assert plain.metrics()["errors_total"]["400"] == before + 1


@pytest.mark.parametrize(
    "first", [offer(version=1), offer(actions=1), packet(b"E"), b"EHLO mx\r\n"], ids=repr
)
def test_it_needs_a_fit_offer_first(plain, first):
    before = plain.server.log.read_text().count("The milter hung up: ")
    assert exchange(plain.milter, first) == b""
    assert plain.server.log.read_text().count("The milter hung up: ") == before + 1


_CODES = st.sampled_from([bytes([code]) for code in b"ABCDEHKLMNOQRTUchimy"])
_DATA = st.lists(st.sampled_from([b"\0", b"X-Spam", b"\xff", b"4"]) | st.binary(max_size=12), max_size=5)
_PACKETS = st.sampled_from(mail_packets(FORGED + HAM_MAIL)) | st.builds(packet, _CODES, _DATA.map(b"".join))


@given(st.lists(_PACKETS, max_size=12), st.binary(max_size=8), st.integers(0, 0x1FFFFF))
def test_any_packets_get_well_formed_replies(plain, packets, tail, steps):
    replies = unpack(exchange(plain.milter, b"".join([offer(steps=steps), *packets, tail])))
    assert replies[0][0] == b"O" and {code for code, _ in replies[1:]} <= {b"c", b"i", b"m"}
    assert plain.metrics()["errors_total"]["500"] == 0
