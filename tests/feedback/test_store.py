"""The bookkeeping, in both databases."""

import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from spamodds import InputError, Learner, Limits, StoreError
from spamodds.feedback import active_users, ledger
from spamodds.feedback.store import Log, connect, sqlite
from tests.feedback.messages import NOTE, answers, site_mails, site_texts
from tests.samples import HAM, SPAM, mail


def sql(store, statement):
    if isinstance(store, str):
        import psycopg

        connection = psycopg.connect(store, autocommit=True)
    else:
        connection = sqlite3.connect(store / "feedback.sqlite3", isolation_level=None)
    with closing(connection):
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def kept(learner, rows, user=None):
    """Which of the messages had a report. None has one afterwards."""
    return [learner.forget_message(message, user=user) for message, _ in rows]


def test_a_repeat_is_unchanged_and_the_other_label_replaces_it(worker, base):
    learner, direct = worker(), Learner(base)
    for one in (learner, direct):
        one.learn_many(site_texts(60))
    first = learner.learn(NOTE, "spam")
    once = answers(learner)
    again = learner.learn(NOTE.replace(" ", "  "), "spam")
    assert answers(learner) == once
    other = learner.learn(NOTE, "ham")
    direct.learn(NOTE, "ham")
    assert [one.status for one in (first, again, other)] == ["learned", "unchanged", "relabelled"]
    assert first.id == again.id == other.id
    assert answers(learner) == answers(direct) != once


def test_a_mail_is_the_same_after_delivery_and_another_with_its_message_id_is_not(worker):
    sent = b"Message-ID: <1@example.org>\n" + mail(f"{NOTE}\n{HAM}")
    delivered = (
        b"From ana@example.org Mon Jan  5 10:00:00 2026\nReturn-Path: <ana@example.org>\n"
        b"Delivered-To: bo@example.org\nReceived: by mx.example.org with LMTP\nX-Spam-Flag: YES\n"
        b"Authentication-Results: mx.example.org; spf=pass\nStatus: RO\n"
    ) + sent.replace(b"Subject: ", b"Subject: ***SPAM*** ")
    others = [sent.replace(b"ferry", b"train"), sent.replace(b"<1@", b"<2@")]
    receipts = worker().learn_many(
        (one, "spam") for one in [sent, delivered.replace(b"\n", b"\r\n"), *others]
    )
    assert [receipt.status for receipt in receipts] == ["learned", "unchanged", "learned", "learned"]


@pytest.mark.parametrize("user", [None, "ana"])
def test_forgetting_retraces_every_earlier_state(worker, user):
    learner, history = worker(), []

    def now():
        return answers(learner.for_user("ana"))

    for message, label in site_texts(40) + site_mails(40):
        history.append((now(), learner.learn(message, label, user=user).id))
    assert len({tuple(before) for before, _ in history}) > len(history) / 2
    for before, id in reversed(history):
        assert learner.forget(id)
        assert now() == before
    assert not learner.forget(id) and not learner.forget("'; DROP TABLE\0")
    assert learner.summary().bytes == 0


def test_counts_past_16_bits_are_forgotten_exactly_also_after_a_snapshot(base, tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "SNAPSHOT_INTERVAL", 500)
    rows = [(f"Dear customer, {text}", label) for text, label in site_texts(4400)]
    with Learner(base, tmp_path) as learner:
        learner.learn_many(rows[:100])
        before = answers(learner)
        receipts = learner.learn_many(rows[100:])
        after = answers(learner)
    with Learner(base, tmp_path) as restarted:
        assert restarted._ledger.memory.site["text"].counts.large.rows.max(axis=0).min() > 1 << 16
        assert answers(restarted) == after != before
        with restarted._ledger.writing() as writer:
            assert all(writer.forget(receipt.id) for receipt in receipts)
        assert answers(restarted) == before


@pytest.mark.parametrize("seed", range(2))
def test_every_worker_and_a_restart_agree(worker, seed, monkeypatch):
    """Snapshots, the bounds and the users' memory are made small, so that all of them come into play."""
    monkeypatch.setattr(ledger, "SNAPSHOT_INTERVAL", 70)
    monkeypatch.setattr(active_users, "USER_BYTES", 100_000)
    chance, users = random.Random(seed), [None, None, None, "ana", "bo"]
    *writers, sleeper = (worker(limits=Limits(reports=70, user_reports=12)) for _ in range(3))
    rows = site_texts(40) + site_mails(40) * seed
    for step in range(330):
        writer, user, (message, label) = chance.choice(writers), chance.choice(users), chance.choice(rows)
        if (roll := chance.random()) < 0.02:
            writer.erase("bo")
        elif roll < 0.2:
            writer.forget_message(message, user=user)
        else:
            writer.learn(message, label if roll < 0.9 else "spam", user=user)
        if step == 10:
            sleeper.refresh()
            sleeper.for_user("ana")
    restarted = worker()
    for one in (*writers, sleeper):
        one.refresh()
        assert answers(one) == answers(restarted)
        for user in ("ana", "bo"):
            assert answers(one.for_user(user)) == answers(restarted.for_user(user))


def test_a_start_reads_the_snapshot_and_not_the_reports_before_it(worker, store, monkeypatch):
    monkeypatch.setattr(ledger, "SNAPSHOT_INTERVAL", 50)
    learner = worker()
    learner.learn_many(site_texts(60))
    learner.learn(NOTE, "spam")
    sql(store, "UPDATE spamodds_reports SET content = 'not readable' WHERE seq <= 60")
    assert answers(worker()) == answers(learner)


def test_writers_that_race_count_each_message_once(worker):
    learners, rows = [worker() for _ in range(4)], site_texts(40)
    with ThreadPoolExecutor(4) as threads:
        receipts = threads.map(lambda learner: [learner.learn(*row) for row in rows], learners)
        assert sum(receipt.status == "learned" for some in receipts for receipt in some) == len(rows)
    assert worker().summary().site_reports["text"] == {"ham": 20, "spam": 20}


def test_a_write_that_fails_leaves_no_trace(worker, monkeypatch):
    learner, add = worker(), Log.add
    learner.learn_many(site_texts(30))
    before = answers(learner)

    def add_until_full(log, report):
        if report.kind == "email":
            raise StoreError("full")
        return add(log, report)

    monkeypatch.setattr(Log, "add", add_until_full)
    with pytest.raises(StoreError):
        learner.learn_many([*((text, "spam") for text, _ in site_texts(60)), (mail(NOTE), "ham")])
    assert answers(learner) == answers(worker()) == before


def test_the_oldest_of_the_commoner_label_goes_first(worker):
    learner, rows = worker(limits=Limits(reports=6)), site_texts(16)
    ham, spam = rows[:4:2], rows[1::2]
    learner.learn_many(ham + spam)
    assert kept(learner, ham + spam) == [True] * 2 + [False] * 4 + [True] * 4


def test_the_size_is_bounded_too(worker):
    learner = worker(limits=Limits(bytes=3000))
    learner.learn_many(site_mails(40))
    assert 2000 < learner.summary().bytes <= 3000


@pytest.mark.parametrize("limits", [Limits(reports=5), Limits(bytes=500), Limits(user_reports=5)])
def test_a_lower_bound_shrinks_the_store_gradually(base, tmp_path, limits):
    """A command that was not told the server's bounds must not empty its store."""
    with Learner(base, tmp_path) as server, Learner(base, tmp_path, limits=limits) as command:

        def stored():
            return sum(server.summary().user_reports["text"].values())

        server.learn_many(site_texts(40), user="ana")
        command.learn(NOTE, "spam", user="ana")
        assert 36 < stored() < 40
        command.learn_many(site_texts(60, seed=1), user="ana")
        assert 0 < stored() < 8


def test_a_user_at_their_limit_displaces_only_their_own(worker):
    learner, rows = worker(limits=Limits(user_reports=3)), site_texts(10)[::2]
    learner.learn_many(rows)
    learner.learn_many(rows, user="ana")
    assert kept(learner, rows, "ana") == [False] * 2 + [True] * 3
    assert all(kept(learner, rows))


def test_only_the_active_users_are_held(base, monkeypatch):
    monkeypatch.setattr(active_users, "USER_BYTES", 50_000)
    learner = Learner(base)
    for number in range(100):
        learner.learn(NOTE, "spam", user=f"user{number}")
    assert len(learner._ledger.memory.users.held) < 10
    assert learner.for_user("user0").predict(NOTE).is_spam


def test_erasing_leaves_nothing_of_a_user(worker, store, base):
    learner, other, name = worker(), worker(), "../x'; DROP TABLE spamodds_reports; --%s?ü"
    learner.learn_many([(NOTE, "spam"), (HAM, "spam"), (HAM, "ham")], user=name)
    learner.learn(SPAM, "ham", user="bo")
    assert other.for_user(name).predict(NOTE).is_spam
    assert learner.erase(name) == 2
    other.refresh()
    assert answers(other.for_user(name)) == answers(learner.for_user(name)) == answers(base)
    assert (other.summary().users, other.for_user("bo").predict(SPAM).label) == (1, "ham")
    assert "DROP" not in str(sql(store, "SELECT owner FROM spamodds_removals"))
    if not isinstance(store, str):
        files = b"".join(file.read_bytes() for file in store.iterdir())
        assert b"Skagen" not in files and b"DROP" not in files and b"WINNER" in files


def test_erased_text_leaves_the_files_once_a_long_read_ends(base, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "_SCRUB_SECONDS", 0)
    with Learner(base, tmp_path) as learner, closing(connect(tmp_path, read_only=True)) as export:
        learner.learn(NOTE, "spam", user="ana")
        with export.transaction():
            learner.erase("ana")
            assert any(b"Skagen" in file.read_bytes() for file in tmp_path.iterdir())
        learner.refresh()
        assert not any(b"Skagen" in file.read_bytes() for file in tmp_path.iterdir())


def test_reports_do_not_go_to_a_file_that_was_deleted(base, tmp_path):
    state = tmp_path / "state"
    with Learner(base, state) as running:
        running.learn(NOTE, "spam")
        shutil.rmtree(state)
        with pytest.raises(StoreError, match="deleted"):
            running.learn(HAM, "spam")
        running.learn(HAM, "spam")
        with Learner(base, state) as restarted:
            assert answers(restarted) == answers(running) != answers(base)


@pytest.mark.parametrize("password", ["sec@ret", "sec/ret", "12/secret", "sec ret%"])
def test_a_password_that_breaks_the_url_is_refused_unseen(password):
    pytest.importorskip("psycopg", reason="install the [postgres] extra to run this test")
    with pytest.raises(InputError, match="percent") as refusal:
        connect(f"postgresql://ana:{password}@127.0.0.1/mail")
    assert "sec" not in str(refusal.value)


def test_postgres_syncs_and_times_a_write_and_lets_a_read_sit_idle(postgres):
    url = postgres.new_database()
    names = "synchronous_commit", "idle_in_transaction_session_timeout"
    with closing(connect(f"{url}{'&' if '?' in url else '?'}options=-csynchronous_commit%3Doff")) as store:
        for write, settings in ((True, ("on", "30s")), (False, ("off", "0"))):
            with store.transaction(write=write):
                assert store.database.run("SELECT current_setting(?), current_setting(?)", names) == [
                    settings
                ]


def test_a_worker_starts_again_when_its_store_is_replaced(worker, store, base):
    learner = worker()
    learner.learn(NOTE, "spam")
    for table in ("state", "reports", "removals", "snapshot"):
        sql(store, f"DROP TABLE spamodds_{table}")
    fresh = worker()
    fresh.learn_many([(HAM, "spam"), (SPAM, "ham")])
    learner.refresh()
    assert answers(learner) == answers(fresh) != answers(base)


def test_a_newer_store_is_refused_untouched(worker, store):
    running = worker()
    running.learn(NOTE, "spam")
    sql(store, "UPDATE spamodds_state SET version = 99")
    before = sql(store, "SELECT * FROM spamodds_state")
    for attempt in (worker, lambda: running.learn(HAM, "spam")):
        with pytest.raises(StoreError, match=r"version 99.*upgrade"):
            attempt()
    assert sql(store, "SELECT * FROM spamodds_state") == before


def test_a_store_opened_read_only_is_read_and_not_written(worker):
    worker().learn(NOTE, "spam")
    reader = worker(read_only=True)
    assert reader.predict(NOTE).is_spam
    with pytest.raises(StoreError, match="read-only"):
        reader.learn(NOTE, "ham")
