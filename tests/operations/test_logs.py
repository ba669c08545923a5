import json
import os

import pytest

from tests.operations.wire import AUTHORISED, TOKEN, answer, connect, metrics, until
from tests.running import serving

SECRET = "confidential"

# The server runs this at start-up. It plants bugs whose errors quote the message, as real ones may.
BUGS = """
import asyncio
import threading

from spamodds.classifier import Classifier

predict = Classifier.predict


def fail(message):
    try:
        {}[message]
    except KeyError as error:
        raise ValueError(message) from error


async def fail_later(message):
    fail(message)


def faulty(self, message, **options):
    if "bug" in str(message):
        threading.Thread(target=fail, args=[message]).start()
        asyncio.get_running_loop().call_soon(fail, message)
        asyncio.create_task(fail_later(message))
        fail(message)
    return predict(self, message, **options)


Classifier.predict = faulty
"""


@pytest.mark.parametrize("form", ["plain", "json"])
def test_the_log_holds_no_message_no_user_and_no_token(text_model, tmp_path, form):
    (tmp_path / "sitecustomize.py").write_text(BUGS)
    environment = {"SPAMODDS_TOKEN": TOKEN, "PYTHONPATH": os.fspath(tmp_path)}
    with serving("--model", text_model, "--log-requests", "--log-format", form, env=environment) as server:
        client = server.client
        client.post(f"/feedback?label=ham&user={SECRET}", json={"text": SECRET}, headers=AUTHORISED)
        client.post("/predict", content=b'{"text": ["%b"]}' % SECRET.encode())
        client.get(f"/{SECRET}?token={TOKEN}")
        with connect(server, f"{SECRET} {TOKEN}\r\n\r\n".encode()) as connection:
            answer(connection)
        failed = client.post("/predict?threshold=0.5", json={"text": f"bug {SECRET}"}, headers=AUTHORISED)
        assert failed.status_code == 500 and SECRET not in failed.text
        until(lambda: server.log.read_text().count("ValueError") >= 4)
        assert metrics(server)["spamodds_errors_total", "500"] == 1
        log = server.log.read_text()

    assert SECRET not in log and TOKEN not in log
    for expected in ("/feedback 200", "/predict 422", "other 404", "KeyError", "in faulty"):
        assert expected in log
    if form == "json":
        lines = [json.loads(line) for line in log.splitlines()]
        assert {tuple(line) for line in lines} == {("time", "level", "pid", "logger", "message")}


def test_no_request_adds_a_series(text_model):
    def send(name):
        server.client.get(f"/{name}")
        server.client.delete(f"/feedback/{name}", headers=AUTHORISED)
        server.client.request(name.upper().replace("-", ""), "/predict")
        server.client.post(f"/feedback?label=ham&user={name}", json={"text": name}, headers=AUTHORISED)
        server.client.post("/checkv2", content=b"hi", headers={"Deliver-To": name})
        metrics(server)

    with serving("--model", text_model, env={"SPAMODDS_TOKEN": TOKEN}) as server:
        send("first")
        series = set(metrics(server))
        for letter in "abcdefghij":
            send(f"user-{letter}")
        assert set(metrics(server)) == series
