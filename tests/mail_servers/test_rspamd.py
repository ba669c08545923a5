"""rspamd's protocol over HTTP."""

import pytest
from backports import zstd

from tests.mail_servers.clients import AUTHORISED, exchange, filtering, spamd
from tests.mail_servers.mails import FORGED, HAM_MAIL, SPAM_MAIL, VARIED
from tests.samples import HAM, mail

ZSTD = {"Compression": "zstd"}


def test_the_reply_holds_what_the_clients_read(plain):
    answer = plain.post("/checkv2", FORGED + SPAM_MAIL).json()
    assert (answer["action"], answer["required_score"], answer["messages"]) == ("add header", 5, {})
    assert sum(one["score"] for one in answer["symbols"].values() if one["description"]) == answer["score"]
    assert answer["milter"]["add_headers"]["X-Spam-Flag"] == "YES"
    assert answer["milter"]["remove_headers"] == dict.fromkeys(
        ["X-Spam-Flag", "x-spam-status", "X-Spam", "X-SPAM-FLAG"], 0
    )
    assert answer["verdict"] == plain.predict(SPAM_MAIL)


def test_a_flood_of_names_hides_no_forged_verdict(plain):
    flood = b"".join(b"X-Spam-%d: a\n" % number for number in range(5000))
    answer = plain.post("/checkv2", flood + b"X-Spam-Flag: NO\n" + SPAM_MAIL).json()["milter"]
    assert answer["add_headers"].keys() <= answer["remove_headers"].keys()
    assert len(answer["remove_headers"]) < 1100


def test_the_score_rises_with_the_probability(plain):
    answers = [plain.post("/checkv2", raw).json() for raw in VARIED]
    pairs = sorted({(answer["verdict"]["spam_probability"], answer["score"]) for answer in answers})
    scores = [score for _, score in pairs]
    assert len(scores) > 10 and scores == sorted(set(scores))


@pytest.mark.parametrize(("above", "action"), [(1, "add header"), (1 + 1e-14, "no action")])
def test_the_score_meets_the_required_one_exactly_at_the_cutoff(plain, email_model, above, action):
    raw = min(VARIED, key=lambda raw: abs(plain.predict(raw)["spam_probability"] - 0.5))
    cutoff = plain.predict(raw)["spam_probability"] * above
    with filtering(email_model, "--spam-cutoff", repr(cutoff), "--ham-cutoff", 0) as running:
        answer, (head, _) = running.post("/checkv2", raw).json(), spamd(running.spamd, "CHECK", raw)
    assert answer["action"] == action
    if above == 1:
        assert answer["score"] == answer["required_score"] and "True ; 5.0 / 5.0" in head
    else:
        assert 4.99 < answer["score"] < answer["required_score"] and "False ; 4.9 / 5.0" in head


def test_ping_and_http_1_0_with_no_host(plain):
    assert exchange(plain.http, b"GET /ping HTTP/1.0\r\n\r\n", half_close=False).endswith(b"\r\n\r\npong\r\n")


def test_a_body_that_looks_like_json_is_still_a_mail(plain):
    raw = b'{"text": 1}'
    assert plain.post("/checkv2", raw).json()["verdict"] == plain.predict(raw)


@pytest.mark.parametrize("headers", [ZSTD, {"Content-Encoding": "ZSTD"}], ids=str)
@pytest.mark.parametrize("raw", [SPAM_MAIL, SPAM_MAIL * 5000], ids=["small", "large"])
def test_zstd(plain, raw, headers):
    assert plain.post("/checkv2", zstd.compress(raw), headers).json() == plain.post("/checkv2", raw).json()


def test_zstd_is_bounded_once_unpacked(tight):
    statuses = [tight.post("/checkv2", zstd.compress(b"a" * size), ZSTD).status_code for size in (4000, 4001)]
    assert statuses == [200, 413]
    assert tight.post("/learnspam", zstd.compress(bytes(80 << 20)), ZSTD | AUTHORISED).status_code == 413


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (b"", {}, 422),
        (SPAM_MAIL, ZSTD, 422),
        (zstd.compress(SPAM_MAIL)[:-5], ZSTD, 422),
        (zstd.compress(SPAM_MAIL) + b"more", ZSTD, 422),
        (SPAM_MAIL, {"Content-Encoding": "gzip"}, 415),
        (b"", {"File": "mail.eml"}, 415),
    ],
    ids=["empty", "not zstd", "cut short", "trailing bytes", "gzip", "a file's name"],
)
def test_refusals(plain, body, headers, status):
    reply = plain.post("/checkv2", body, headers)
    assert reply.status_code == status and reply.json()["detail"]


def test_learning(taught):
    raw = mail(f"{HAM} The walrus gazette", subject="walruses")
    assert [taught.post("/learnspam", raw, given).status_code for given in ({}, {"Password": "q1"})] == [
        401
    ] * 2
    steps = [("/learnspam", raw), ("/learnspam", FORGED + raw.replace(b"\n", b"\r\n")), ("/learnham", raw)]
    outcomes = [
        (taught.post(route, body, AUTHORISED).status_code, taught.post("/checkv2", raw).json()["action"])
        for route, body in steps
    ]
    assert outcomes == [(200, "add header"), (208, "add header"), (200, "no action")]


def test_an_odd_recipient_stops_no_scan(plain):
    for name in (b"\xff\xfe", b"x" * 5000, b"<>"):
        assert plain.post("/checkv2", HAM_MAIL, {"Deliver-To": name}).json()["action"] == "no action"


@pytest.mark.parametrize(
    ("argument", "user", "bird"), [("Deliver-To", "jo", "curlew"), ("user", "kim", "bittern")]
)
def test_a_user_named_in_the_address_teaches_nobody_else(taught, argument, user, bird):
    raw, whose = mail(f"{HAM} The {bird} courier", subject=bird), {argument: user}
    taught.post("/learnspam", raw, AUTHORISED, params=whose).raise_for_status()
    assert (taught.predict(raw, user)["label"], taught.predict(raw)["label"]) == ("spam", "ham")
    assert taught.post("/checkv2", raw, AUTHORISED, params=whose).json()["action"] == "add header"
    assert taught.post("/checkv2", raw, params=whose).status_code == (401 if argument == "user" else 200)


def test_a_file_named_in_the_address_is_refused(plain):
    assert plain.post("/checkv2", b"", params={"file": "mail.eml"}).status_code == 415
