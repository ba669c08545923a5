"""`spamodds learn`, `forget`, `erase`, `export` and `import`, and `classify` with a store."""

import json
import os
import socket
import sqlite3
import stat
from contextlib import closing
from email.message import EmailMessage

import pytest

from spamodds import Classifier, InputError, Learner
from spamodds.feedback import transfer
from spamodds.feedback.store import connect
from spamodds.message import parse
from tests.feedback.messages import NOTE, answers, site_mails, site_texts
from tests.running import serving
from tests.samples import HAM, SPAM, mail, run, write_table


def output(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_classify_uses_what_learn_stored(email_model, tmp_path):
    for name, text in {"a": HAM, "b": NOTE, "c": SPAM}.items():
        (tmp_path / name).write_bytes(mail(text))

    def here(*arguments):
        return output(*arguments, "--state-dir", "state", cwd=tmp_path)

    def labels(*options):
        return here("classify", "--model", email_model, "a", "c", *options).split()[::3]

    assert labels() == ["ham", "spam"] and not (tmp_path / "state").exists()
    assert here("learn", "--spam", "a", "b", "a", "--ham", "c") == "3 learned, 0 relabelled, 1 unchanged\n"
    here("learn", "--ham", "a", "--user", "ana")
    assert (labels(), labels("--user", "ana")) == (["spam", "ham"], ["ham", "ham"])
    assert labels("--no-feedback") == ["ham", "spam"]
    assert here("erase", "ana") == "1 forgotten\n"
    ids = [json.loads(line)["report"]["id"] for line in here("export").splitlines()]
    assert here("forget", *ids) == "3 forgotten\n"


def test_commands_through_a_running_server(text_model, tmp_path):
    table = write_table(tmp_path / "texts.tsv", [(True, HAM), (False, SPAM), (True, " ")])
    with serving("--model", text_model, "--state-dir", tmp_path / "state") as server:
        tokenless = ("--url", server.client.base_url)
        there = (*tokenless, "--state-dir", tmp_path / "state")
        assert output("learn", table, *there) == "2 learned, 0 relabelled, 0 unchanged, 1 skipped\n"
        assert server.client.post("/predict", json={"text": HAM}).json()["is_spam"]
        output("learn", "--spam", "-", "--user", "ana", *there, stdin=mail(NOTE))
        with socket.socket() as proxy:
            # It never listens, so a request that went by it would fail.
            proxy.bind(("127.0.0.1", 0))
            proxied = {
                **os.environ,
                "http_proxy": f"http://127.0.0.1:{proxy.getsockname()[1]}",
                "no_proxy": "",
            }
            assert output("erase", "ana", *there, env=proxied) == "1 forgotten\n"
        assert "no report has the id" in run("forget", "0" * 32, *there).stderr
        assert "SPAMODDS_TOKEN" in run("learn", table, *tokenless).stderr
    assert "no spamodds server answered" in run("learn", table, *there).stderr


def test_export_and_import_move_a_site_to_postgres_with_the_same_answers(base, postgres, tmp_path):
    url, file = postgres.new_database(), tmp_path / "reports.jsonl"
    with Learner(base, tmp_path) as old:
        receipts = old.learn_many(site_texts(60) + site_mails(60))
        old.learn_many(site_mails(30, seed=2), user="ana")
        for receipt in receipts[::10]:
            old.forget(receipt.id)
        output("export", "--state-dir", tmp_path, "--out", file)
        assert output("import", file, "--database-url", url).startswith("138 learned")
        assert output("import", file, "--database-url", url).endswith("138 unchanged\n")
        with Learner(base, url) as new:
            assert (answers(new), answers(new.for_user("ana"))) == (
                answers(old),
                answers(old.for_user("ana")),
            )
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_an_export_that_fails_halfway_leaves_the_earlier_one(base, tmp_path):
    file = tmp_path / "backups" / "reports.jsonl"
    file.parent.mkdir()
    file.write_text("earlier")
    with Learner(base, tmp_path) as learner:
        learner.learn_many(site_texts(3))
    with closing(sqlite3.connect(tmp_path / "feedback.sqlite3")) as connection:
        connection.executescript("UPDATE spamodds_reports SET content = 'damaged' WHERE seq = 3")
    assert run("export", "--state-dir", tmp_path, "--out", file).returncode
    assert [one.read_text() for one in file.parent.iterdir()] == ["earlier"]


@pytest.mark.parametrize("kind, made", [("text", site_texts), ("email", site_mails)])
def test_an_export_feeds_train(base, tmp_path, kind, made):
    with Learner(base, tmp_path) as learner:
        learner.learn_many(site_texts(40) + site_mails(40))
        learner.learn_many(made(10, seed=1), user="ana")
    output("export", "--state-dir", tmp_path, "--site", "--kind", kind, "--out", tmp_path / "data.jsonl")
    output("train", tmp_path / "data.jsonl", "--out", tmp_path / "site.model")
    card = Classifier.load(tmp_path / "site.model").models[0].card
    assert (card.kind, card.messages) == (kind, {"spam": 20, "ham": 20})


def test_an_exported_mail_reads_as_the_reported_one_did(base, tmp_path):
    sent = EmailMessage()
    sent["From"], sent["Subject"] = "Zoë <zoe@example.org>", "Grüße"
    page = f"<p>{NOTE} &lt;b&gt; <a href='https://example.org/?a=1&amp;b'>here</a><p hidden>filler"
    sent.set_content(page, "html")
    sent.add_attachment(b"1", "application", "pdf", filename="Fähre 1.pdf")
    with Learner(base, tmp_path) as learner:
        learner.learn(sent.as_bytes(), "ham")
    exported = json.loads(output("export", "--state-dir", tmp_path))["email"]
    first, second = (
        (one.subject, one.text, one.hidden, one.attachments, one.links[0].target, one.headers[0])
        for one in (parse(sent.as_bytes()), parse(exported.encode()))
    )
    assert first == second


@pytest.mark.parametrize(
    "right, wrong, cause",
    [
        ('"label":"spam"', '"label":"Spam"', "label is not as `spamodds export` wrote it (Input should be"),
        ('"user":null', '"user":""', "a user's name is"),
        ('"read":null}}', '"read":null', "Invalid JSON"),
        ('"calibration":null', '"calibration":[[9,9],[1,1e300],[0,1,1,1]]', "calibration does not suit"),
        ('"calibration":null', '"calibration":[[9,9],[1,1],[0,1e308,1,1]]', "calibration does not suit"),
    ],
)
def test_a_damaged_export_is_refused_with_its_row_and_cause(base, tmp_path, right, wrong, cause):
    with Learner(base, tmp_path) as learner:
        learner.learn(NOTE, "spam")
    with closing(connect(tmp_path)) as store:
        (line,) = transfer.export(store)
    with pytest.raises(InputError, match="backup, row 2") as refusal:
        list(transfer.read_export([line, line.replace(right.encode(), wrong.encode())], "backup"))
    assert cause in str(refusal.value) and "Skagen" not in str(refusal.value)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["learn"], "nothing to learn"),
        (["learn", "--spam", "missing"], "missing: cannot be read"),
        (["export"], "feedback store"),
        (["erase", "ana"], "there is no"),
        (["import", "-"], "row 1: is not a line of `spamodds export`"),
        (["export", "--database-url", "mysql://a:secret@127.0.0.1"], "postgresql://"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, tmp_path):
    done = run(*arguments, "--state-dir", tmp_path, stdin=b'{"label": "spam", "text": "hi"}', cwd=tmp_path)
    assert done.returncode == 1 and cause in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr and "secret" not in done.stderr
