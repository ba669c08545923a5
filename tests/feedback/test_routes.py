"""Feedback over HTTP."""

import stat

import httpx
import pytest

from tests.feedback.messages import NOTE, eventually
from tests.running import serving
from tests.samples import HAM, SPAM, mail, run

TOKEN = {"authorization": "Bearer sesame"}


@pytest.fixture(scope="module")
def client(text_model, email_model):
    # A secret that was made from a file ends in a newline, which no header can hold.
    environment = {"SPAMODDS_TOKEN": "sesame\n"}
    with serving("--model", text_model, "--model", email_model, env=environment) as server:
        yield server.client
        assert not any(secret in server.log.read_text() for secret in ("sesame", "Skagen"))


@pytest.mark.parametrize("method", ["GET", "PUT"])
def test_a_wrong_method_is_told_both_right_ones(client, method):
    reply = client.request(method, "/feedback")
    assert (reply.status_code, reply.headers["allow"]) == (405, "POST, DELETE")
    assert "takes POST, DELETE" in reply.json()["detail"]


def test_learning_relabelling_and_forgetting(client):
    def report(query="", **fields):
        return client.post(f"/feedback{query}", json={"text": HAM, **fields}, headers=TOKEN).json()

    def predict():
        return client.post("/predict", json={"text": HAM}).json()

    before, first = predict(), report("?label=spam")
    assert (first["status"], before["label"], predict()["label"]) == ("learned", "ham", "spam")
    assert report(label="spam") == {**first, "status": "unchanged"}
    assert report(label="ham") == {**first, "status": "relabelled"}

    assert client.get("/model").json()["feedback"]["site_reports"]["text"] == {"ham": 1, "spam": 0}
    metrics = client.get("/metrics", headers={"accept": "application/json"}).json()
    assert metrics["reports"]["site"]["text"]["ham"] == metrics["feedback_total"]["relabelled"] == 1
    explained = [client.post("/explain", json={"text": HAM}, headers=headers) for headers in ({}, TOKEN)]
    assert [reply.status_code for reply in explained] == [401, 200]

    assert [client.delete(f"/feedback/{first['id']}", headers=TOKEN).status_code for _ in range(2)] == [
        200,
        404,
    ]
    assert predict() == before
    assert client.post("/explain", json={"text": HAM}).is_success


def test_a_user_has_verdicts_of_their_own_until_erased(client):
    def probabilities(user):
        options = {"params": {"user": user}, "headers": TOKEN}
        one = [client.post(path, content=mail(NOTE), **options).json() for path in ("/predict", "/explain")]
        many = client.post("/batch", json={"messages": [{"email": mail(NOTE).decode()}]}, **options).json()
        two_way = client.post("/predict_proba", content=mail(NOTE), **options).json()
        (found,) = {two_way["spam"], *(verdict["spam_probability"] for verdict in one + many["results"])}
        return found

    before = probabilities("zoë/1")
    client.post("/feedback", params={"label": "spam", "user": "zoë/1"}, content=mail(NOTE), headers=TOKEN)
    assert probabilities("zoë/1") > 0.99 > before == probabilities("bo")
    assert client.delete("/feedback", params={"user": "zoë/1"}, headers=TOKEN).json()["reports"] == 1
    assert probabilities("zoë/1") == before


@pytest.mark.parametrize(
    "headers", [{}, {"authorization": "Bearer wrong"}, {"authorization": "Basic sesame"}, {"password": ""}]
)
@pytest.mark.parametrize(
    "request_line",
    [
        "POST /feedback?label=ham",
        "DELETE /feedback/0",
        "DELETE /feedback?user=a",
        "POST /predict?user=a",
        "POST /batch?user=a",
    ],
)
def test_the_token_is_needed(client, request_line, headers):
    reply = client.request(*request_line.split(), json={"text": HAM}, headers=headers)
    assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
    assert "SPAMODDS_TOKEN" in reply.json()["detail"]


@pytest.mark.parametrize(
    "request_line, body, status, cause",
    [
        ("POST /feedback", {"text": HAM}, 422, "label is missing"),
        ("POST /feedback?label=unsure", {"text": HAM}, 422, '"spam" or "ham"'),
        ("POST /feedback", {"text": HAM, "label": 1}, 422, "label: Expected `str"),
        ("POST /feedback?label=ham", {"text": HAM, "label": "spam"}, 422, "differ"),
        ("POST /feedback?label=ham", {"text": " "}, 422, "empty"),
        ("POST /feedback?label=ham&user=", {"text": HAM}, 422, "name"),
        ("POST /feedback?label=ham&user=%ff", {"text": HAM}, 422, "name"),
        ("POST /predict?user=%00", {"text": HAM}, 422, "name"),
        ("DELETE /feedback", None, 422, "user"),
        ("DELETE /feedback?user=%ff", None, 422, "name"),
        ("DELETE /feedback/?user=ana", None, 404, "no report"),
        ("DELETE /feedback/%00'", None, 404, "no report"),
    ],
)
def test_bad_requests_are_told_why(client, request_line, body, status, cause):
    reply = client.request(*request_line.split(), json=body, headers={"password": "sesame"})
    assert reply.status_code == status and cause in reply.json()["detail"]


def test_workers_share_one_private_token_and_all_take_in_a_report(text_model, tmp_path):
    state = tmp_path / "state"
    with (
        serving("--model", text_model, "--state-dir", state, "--workers", 2, "--token-for-scoring") as server,
        httpx.Client(
            base_url=server.client.base_url, headers={"connection": "close"}, trust_env=False
        ) as client,
    ):
        assert client.post("/predict", json={"text": HAM}).status_code == 401
        client.headers["authorization"] = f"Bearer {(state / 'token').read_text().strip()}"

        def labels(text):
            return {client.post("/predict", json={"text": text}).json()["label"] for _ in range(20)}

        client.post("/feedback?label=spam", json={"text": HAM}).raise_for_status()
        eventually(lambda: labels(HAM) == {"spam"})
        assert run("learn", "--ham", "-", "--state-dir", state, stdin=SPAM.encode()).returncode == 0
        eventually(lambda: labels(SPAM) == {"ham"})
        modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in state.iterdir()}
        assert {modes[name] for name in modes if name.startswith(("token", "feedback"))} == {0o600}
        assert "feedback.sqlite3-wal" in modes
