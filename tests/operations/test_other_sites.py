import pytest

from tests.operations.wire import AUTHORISED, TOKEN
from tests.running import serving
from tests.samples import SPAM

BROWSER = {"User-Agent": "Mozilla/5.0", "Accept-Language": "en"}
REBOUND = {"Host": "evil.example:8000"}
PROXIED = {"Host": "spam.example.org", "X-Forwarded-Proto": "https"}


@pytest.fixture(scope="module")
def client(text_model):
    environment = {"SPAMODDS_TOKEN": TOKEN, "SPAMODDS_ALLOWED_HOST": "Filter.lan, other.lan"}
    with serving("--model", text_model, env=environment) as server:
        yield server.client


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://evil.example", "Sec-Fetch-Site": "cross-site"},
        {"Origin": "http://127.0.0.1:1", "Sec-Fetch-Site": "same-site"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "http://evil.example", "Content-Type": "text/plain"},
        {"Origin": "null"},
        {"Origin": "http://[broken"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Origin": "http://evil.example:8000", **REBOUND},
        {"Origin": "http://evil.example:8000", "X-Forwarded-Proto": "https", **REBOUND},
        {"Origin": "http://localhost.evil.example", "Host": "localhost.evil.example"},
    ],
)
def test_another_site_can_neither_teach_nor_score_even_where_a_proxy_adds_the_token(client, headers):
    headers = headers | AUTHORISED
    for path in ("/feedback?label=ham", "/learnham", "/predict", "/explain", "/batch", "/checkv2"):
        assert client.post(path, content=b'{"text": "hi"}', headers=headers).status_code == 403
    assert client.delete("/feedback?user=ana", headers=headers).status_code == 403
    assert not any(
        client.get("/metrics", headers={"Accept": "application/json"}).json()["feedback_total"].values()
    )


@pytest.mark.parametrize(
    "headers",
    [
        REBOUND | BROWSER,
        REBOUND | {"User-Agent": "curl/8", "Accept-Language": ""},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_another_site_cannot_read(client, headers):
    assert [client.get(path, headers=headers).status_code for path in ("/", "/model", "/metrics")] == [
        403
    ] * 3
    assert client.get("/health", headers=headers).is_success


def test_no_preflight_succeeds_and_no_page_can_be_framed(client):
    asked = {"Origin": "http://evil.example", "Access-Control-Request-Method": "POST"}
    refused = client.options("/feedback", headers=asked)
    assert refused.status_code == 403 and "access-control-allow-origin" not in refused.headers
    for path in ("/docs", "/model", "/metrics", "/health"):
        assert client.get(path).headers["x-frame-options"] == "DENY"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "spamodds.mail.svc:8000"},
        PROXIED,
        BROWSER
        | {"Host": "localhost:8000", "Origin": "http://localhost:8000", "Sec-Fetch-Site": "same-origin"},
        BROWSER | {"Host": "192.0.2.7:8000", "Origin": "http://192.0.2.7:8000"},
        BROWSER | {"Host": "[::1]:8000", "Origin": "http://[::1]:8000"},
        BROWSER | {"Host": "filter.lan:8000", "Origin": "http://filter.lan:8000"},
        BROWSER | {"Origin": "http://other.lan"},
        BROWSER | PROXIED | {"Origin": "https://spam.example.org", "Sec-Fetch-Site": "same-origin"},
        BROWSER | {"Origin": "https://spam.example.org", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_programs_proxies_and_the_own_page_pass(client, headers):
    assert client.post("/predict", json={"text": SPAM}, headers=headers).is_success
    assert client.get("/model", headers=headers).is_success


def test_a_link_from_another_site_can_be_followed(client):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.get("/docs", headers=BROWSER | link).is_success


def test_the_refusal_of_a_host_name_says_what_to_set(client):
    refused = client.get("/", headers=BROWSER | {"Host": "mailbox:8000"})
    assert "add mailbox to --allowed-host or SPAMODDS_ALLOWED_HOST" in refused.json()["detail"]
