import base64
import json
import shutil
import socket
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import asdict

from spamodds import Classifier, compose
from tests.running import serving
from tests.samples import HAM, SPAM, labelled_texts, mail

JSON = {"content-type": "application/json"}
FORM = {"content-type": "application/x-www-form-urlencoded"}
MAIL = mail(f"{SPAM} café")


@pytest.fixture(scope="module")
def classifier(text_model, email_model):
    return Classifier.load(text_model, email_model)


@given(st.text(st.characters(exclude_categories=["Cs"])) | st.sampled_from([SPAM, HAM, "free lunch"]))
def test_every_route_gives_the_librarys_probability(server, classifier, text):
    verdict, post = asdict(classifier.predict(text)), server.client.post
    spam = verdict["spam_probability"]
    assert post("/predict", json={"text": text}).json() == verdict
    assert post("/batch", json={"messages": [text, {"text": text}]}).json() == {"results": [verdict] * 2}
    assert post("/predict_proba", json={"text": text}).json() == {
        "spam": spam,
        "ham": 1 - spam,
        "model": verdict["model"],
    }
    assert post("/explain", json={"text": text}).json().items() >= verdict.items()


@pytest.mark.parametrize(
    "form",
    [
        {"content": MAIL},
        {"content": MAIL, "headers": FORM},
        {"content": MAIL, "headers": {"content-type": "Message/RFC822; x=y"}},
        {"json": {"email": MAIL.decode(), "text": None}},
        {"json": {"email_base64": base64.encodebytes(MAIL).decode()}},
        {"content": b"\xef\xbb\xbf " + json.dumps({"email": MAIL.decode()}).encode(), "headers": FORM},
    ],
)
def test_every_form_of_a_mail_gets_one_verdict(server, classifier, form):
    assert server.client.post("/predict", **form).json() == asdict(classifier.predict(MAIL))


def test_a_text_with_a_subject_is_scored_as_a_mail(server, classifier):
    reply = server.client.post("/predict", json={"text": HAM, "subject": "Lunch", "sender": "a@example.org"})
    assert reply.json() == asdict(classifier.predict(compose(HAM, "Lunch", "a@example.org")))


@pytest.mark.parametrize("size", [0, 3, 10_000])
@pytest.mark.parametrize("extra", [[], [MAIL]])
def test_batches_keep_their_order(server, classifier, size, extra):
    texts = [text for _, text in labelled_texts(size)][len(extra) :]
    reply = server.client.post(
        "/batch", json={"messages": texts + [{"email": raw.decode()} for raw in extra]}
    )
    assert reply.json()["results"] == [asdict(verdict) for verdict in classifier.predict_many(texts + extra)]


def test_threshold_gives_a_two_way_answer(server):
    texts = [text for _, text in labelled_texts(300, seed=5)]
    assert any(
        one["label"] == "unsure"
        for one in server.client.post("/batch", json={"messages": texts}).json()["results"]
    )
    for verdict in server.client.post("/batch?threshold=0.5", json={"messages": texts}).json()["results"]:
        assert verdict["label"] == ("spam" if verdict["spam_probability"] >= 0.5 else "ham")


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "cause"),
    [
        ("/predict", b"", {}, 422, "body is empty"),
        ("/predict", b'{"text": "a"', FORM, 422, "not valid JSON"),
        ("/predict", b"hello", JSON, 422, "not valid JSON"),
        ("/predict", b'{"text": "\xff"}', JSON, 422, "UTF-8"),
        ("/predict", b'{"text": "\\ud800"}', JSON, 422, "surrogate"),
        ("/predict", b'{"text": "\\ud800 alone"}', JSON, 422, "surrogate"),
        ("/predict", b"[" * 200_000, {}, 422, "got `array`"),
        ("/predict", b'{"unknown": ' + b"[" * 200_000, {}, 422, "recursion"),
        ("/predict", b'["a"]', {}, 422, "the body: Expected `object`, got `array`"),
        ("/predict", b'{"text": 5}', {}, 422, "text: Expected `str | null`, got `int`"),
        ("/predict", b'{"txt": "a"}', {}, 422, "exactly one of"),
        ("/predict", b'{"text": "a", "email": "b"}', {}, 422, "exactly one of"),
        ("/predict", b'{"email": "a", "subject": "b"}', {}, 422, 'go with "text"'),
        ("/predict", b'{"email_base64": "%%"}', {}, 422, "not base64"),
        ("/predict?threshold=high", b'{"text": "a"}', {}, 422, "threshold"),
        ("/predict?threshold=nan", b'{"text": "a"}', {}, 422, "threshold"),
        ("/predict", b"--x", {"content-type": "multipart/form-data; boundary=x"}, 415, "--data-binary"),
        ("/predict", b"\x1f\x8b", {"content-encoding": "gzip"}, 415, "compressed"),
        ("/batch", b'{"text": "a"}', {}, 422, "missing required field `messages`"),
        ("/batch", b'{"messages": ["a", "b", 5]}', {}, 422, "messages[2]: Expected `str | object`"),
        ("/batch", b'{"messages": ["a", {"text": []}]}', {}, 422, "messages[1].text: Expected `str"),
        ("/batch", b'{"messages": ["a", {}]}', {}, 422, "messages[1]: a message needs"),
        ("/batch", b'{"messages": [%b""]}' % (b'"",' * 10_000), {}, 413, "10,000 messages"),
        ("/batch", b'{"messages": [%b0]}' % (b"0," * 3_000_000), {}, 413, "10,000 messages"),
        ("/nowhere", b"{}", {}, 404, "/docs"),
        ("/health", b"{}", {}, 405, "takes GET"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_requests_name_their_cause(server, path, body, headers, status, cause):
    reply = server.client.post(path, content=body, headers=headers)
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text


def test_commas_inside_a_text_are_not_values(server):
    assert server.client.post("/predict", json={"text": '\\",' * 600_000}).status_code == 200


json_values = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["text", "subject", "email", "email_base64", "messages"]), inner)
    ),
)


@given(st.sampled_from(["/predict", "/batch", "/explain"]), st.binary() | json_values.map(json.dumps))
def test_no_body_gives_a_server_error(server, path, body):
    assert server.client.post(path, content=body).status_code in (200, 422)


def test_a_declared_length_past_the_limit_is_refused_before_the_body(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=10) as connection:
        connection.sendall(
            b"POST /predict HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % ((64 << 20) + 1)
        )
        assert connection.recv(4096).startswith(b"HTTP/1.1 413 ")


def test_limits_and_cutoffs_are_settings(text_model):
    env = {"SPAMODDS_MAX_BATCH": "2", "SPAMODDS_MODEL": str(text_model), "SPAMODDS_HAM_CUTOFF": "0"}
    with serving("--max-body-bytes", 100, env=env) as server:
        post = server.client.post
        assert post("/predict", content=iter([b"a" * 50] * 2)).status_code == 200
        assert post("/predict", content=iter([b"a" * 50] * 3)).status_code == 413
        assert post("/batch", json={"messages": ["a"] * 3}).status_code == 413
        assert post("/predict", json={"text": HAM}).json()["label"] == "unsure"


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl_needs_no_content_type(server, classifier, tmp_path):
    (tmp_path / "mail.eml").write_bytes(MAIL)
    for option, value, message in [("-d", '{"text": "hi"}', "hi"), ("--data-binary", "@mail.eml", MAIL)]:
        command = ["curl", "-s", "--noproxy", "*", option, value, f"127.0.0.1:{server.port}/predict"]
        assert json.loads(subprocess.check_output(command, cwd=tmp_path)) == asdict(
            classifier.predict(message)
        )
