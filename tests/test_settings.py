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
        *[("TOKEN", text, text) for text in ("123", "null", "off")],
        *[("LOG_REQUESTS", text, True) for text in ("1", "True", "yes", "ON")],
        *[("LOG_REQUESTS", text, False) for text in ("0", "false", "No", "off")],
    ],
)
def test_a_variable_is_read_as_its_setting(monkeypatch, name, text, value):
    assert getattr(read(monkeypatch, {name: text}), name.lower()) == value


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("PORT", "65536"),
        ("WORKERS", "two"),
        ("MILTER_REJECT", "1.5"),
        ("SPAM_CUTOFF", "nan"),
        ("LOG_FORMAT", "xml"),
        ("TOKEN_FOR_SCORING", "maybe"),
        ("ALLOWED_HOST", "https://spam.example.org"),
        ("DATABASE_URL", "mysql://ana:secret@localhost"),
    ],
)
def test_a_bad_value_is_refused_by_name(monkeypatch, name, text):
    with pytest.raises(InputError, match=f"--{name.lower().replace('_', '-')} or SPAMODDS_{name}: ") as error:
        read(monkeypatch, {name: text})
    assert "secret" not in str(error.value)


def test_secrets_are_not_shown():
    assert "hidden" not in repr(
        Settings.read(token="hidden", database_url="postgresql://ana:hidden@localhost")
    )
