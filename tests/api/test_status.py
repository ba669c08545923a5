import json
import re

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.running import serving
from tests.samples import HAM, SPAM


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


@pytest.mark.parametrize("workers", [1, 2])
def test_metrics_add_up_over_the_workers(text_model, workers):
    with serving("--model", text_model, "--workers", workers) as server:
        limits = httpx.Limits(max_keepalive_connections=0)
        with httpx.Client(base_url=server.client.base_url, limits=limits, trust_env=False) as client:
            for _ in range(40):
                client.post("/predict", json={"text": SPAM})
                client.post("/batch", json={"messages": [HAM] * 10 + [SPAM]})
                client.post("/predict", content=b"")
            client.get("/a-path-of-any-name")
            found = samples(client)
            as_json = client.get("/metrics", headers={"accept": "application/json"}).json()
            name = client.get("/health").json()["models"][0]

    expected = {
        ("spamodds_requests_total", "/predict"): 80,
        ("spamodds_requests_total", "other"): 1,
        ("spamodds_request_seconds_count", "/batch"): 40,
        ("spamodds_errors_total", "422"): 40,
        ("spamodds_errors_total", "404"): 1,
        ("spamodds_verdicts_total", "spam"): 80,
        ("spamodds_verdicts_total", "ham"): 400,
        ("spamodds_batch_size_sum",): 440,
        ("spamodds_batch_size_bucket", "10.0"): 0,
        ("spamodds_batch_size_bucket", "100.0"): 40,
        ("spamodds_spam_probability_bucket", "0.5"): 400,
        ("spamodds_spam_probability_count",): 480,
    }
    assert {key: found[key] for key in expected} == expected
    assert any(key[0] == "spamodds_model_info" and name in key for key in found)
    assert as_json["verdicts_total"] == {"ham": 400, "unsure": 0, "spam": 80}
    assert as_json["evaluation"][name]["messages"] == 200


def test_each_model_has_a_card(server):
    cards = server.client.get("/model").json()["models"]
    assert [card["model"] for card in cards] == server.client.get("/health").json()["models"]
    assert [(card["kind"], card["messages"]) for card in cards] == [
        ("text", {"spam": 67, "ham": 133}),
        ("email", {"spam": 67, "ham": 133}),
    ]


def test_the_openapi_examples_work(server):
    document = server.client.get("/openapi.json").json()
    for name in re.findall(r'"#/components/schemas/(\w+)"', json.dumps(document)):
        assert name in document["components"]["schemas"]
    for path in ("/predict", "/predict_proba", "/batch", "/explain"):
        for media_type, form in document["paths"][path]["post"]["requestBody"]["content"].items():
            for value in (example["value"] for example in form["examples"].values()):
                body = value if isinstance(value, str) else json.dumps(value)
                assert server.client.post(path, content=body, headers={"content-type": media_type}).is_success


def test_the_openapi_document_lists_what_feedback_can_answer(server):
    document = server.client.get("/openapi.json").json()
    statuses = document["components"]["schemas"]["Receipt"]["properties"]["status"]["enum"]
    assert sorted(statuses) == ["learned", "relabelled", "unchanged"]
    refused = server.client.delete("/feedback", headers={"Origin": "http://other.test"})
    assert str(refused.status_code) in document["paths"]["/feedback"]["delete"]["responses"]


def test_the_openapi_page_needs_no_internet(server):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', server.client.get("/docs").text)
    assert len(addresses) >= 2
    assert all(re.match("/[^/]", address) and server.client.get(address).is_success for address in addresses)
