import os
from pathlib import Path

import pytest

from spamodds import InputError
from spamodds.settings import Settings


def read(monkeypatch, variables, **options):
    for name, value in variables.items():
        monkeypatch.setenv(f"SPAMODDS_{name}", value)
    return Settings.read(**options)


def test_an_option_comes_before_its_variable_and_an_empty_variable_is_none(monkeypatch):
    settings = read(monkeypatch, {"PORT": "1", "WORKERS": "2", "MAX_BATCH": ""}, port=3, workers=None)
    assert (settings.port, settings.workers, settings.max_batch) == (3, 2, 10_000)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("MODEL", f"a.model{os.pathsep}b, c.model", [Path("a.model"), Path("b, c.model")]),
        ("ALLOWED_HOST", "Spam.Example.org, mailbox", ["spam.example.org", "mailbox"]),
        ("STATE_DIR", "/var/lib/spamodds", Path("/var/lib/spamodds")),
        ("CLIENT_TIMEOUT", "1.5", 1.5),
        ("SPAMD_PORT", "0", 0),
        ("SPAM_CUTOFF", ".95", 0.95),
        ("MILTER_REJECT", "1.", 1),
        ("PORT", "8001 ", 8001),
        ("MAX_BATCH", "20_000", 20_000),
        ("LOG_FORMAT", "JSON", "json"),
        ("MODEL", f"a.model{os.pathsep}", [Path("a.model")]),
        *[("TOKEN", text, text) for text in ("123", "null", "off")],
        *[("LOG_REQUESTS", text, True) for text in ("1", "True", "yes", "ON")],
        *[("LOG_REQUESTS", text, False) for text in ("0", "false", "No", "off")],
    ],
)
def test_a_variable_is_read_as_its_setting(monkeypatch, name, text, value):
    assert getattr(read(monkeypatch, {name: text}), name.lower()) == value


def test_a_count_stays_a_whole_number(monkeypatch):
    assert repr(read(monkeypatch, {"MAX_BODY_BYTES": "1e6"}).max_body_bytes) == "1000000"


@pytest.mark.parametrize(
    ("name", "text", "remedy"),
    [
        ("PORT", "65536", "<= 65535"),
        ("PORT", "8\udcff", "a plain number"),
        ("WORKERS", "1.5", "`int`"),
        ("WORKERS", "inf", "`int`"),
        ("MAX_BODY_BYTES", "10M", "a plain number, not '10M'"),
        ("MILTER_REJECT", "1.5", "<= 1"),
        ("SPAM_CUTOFF", "nan", "> 0"),
        ("LOG_FORMAT", "xml", "plain, json"),
        ("TOKEN_FOR_SCORING", "maybe", "yes, on"),
        ("ALLOWED_HOST", "https://spam.example.org", "a bare name"),
        ("DATABASE_URL", "mysql://ana:secret@localhost", "postgresql://"),
    ],
)
def test_a_bad_value_is_refused_by_name(monkeypatch, name, text, remedy):
    with pytest.raises(InputError, match=f"--{name.lower().replace('_', '-')} or SPAMODDS_{name}: ") as error:
        read(monkeypatch, {name: text})
    assert remedy in str(error.value) and "secret" not in str(error.value)


def test_secrets_are_not_shown():
    assert "hidden" not in repr(
        Settings.read(token="hidden", database_url="postgresql://ana:hidden@localhost")
    )
