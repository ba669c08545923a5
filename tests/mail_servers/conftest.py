import base64
import subprocess

import dkim
import pytest

from tests.mail_servers.clients import filtering
from tests.mail_servers.programs import need


@pytest.fixture(scope="session")
def plain(email_model):
    """On its default settings. No test teaches it."""
    with filtering(email_model) as running:
        yield running
        assert "Traceback" not in running.server.log.read_text()


@pytest.fixture(scope="session")
def taught(email_model):
    """It takes lessons from any client. Each test brings mails of its own."""
    with filtering(email_model, "--spamd-allow-tell") as running:
        yield running


@pytest.fixture(scope="session")
def tight(email_model):
    """With low limits, and with rejection on."""
    limits = ["--max-body-bytes", 4000, "--mail-timeout", 1, "--milter-timeout", 2]
    with filtering(email_model, *limits, "--milter-reject", 0.9) as running:
        yield running


class Signer:
    def __init__(self):
        def openssl(*arguments, stdin=None):
            return subprocess.run([need("openssl"), *arguments], input=stdin, capture_output=True).stdout

        self._key = openssl("genrsa", "-traditional", "2048")
        self._record = b"p=" + base64.b64encode(openssl("rsa", "-pubout", "-outform", "DER", stdin=self._key))

    def sign(self, raw, *more_headers):
        """In the strictest form, which no change of white space survives."""
        options = {"canonicalize": (b"simple", b"simple"), "linesep": b"\n"}
        names = [b"from", b"subject", b"content-type", *more_headers]
        return dkim.sign(raw, b"test", b"example.org", self._key, include_headers=names, **options) + raw

    def verifies(self, raw):
        return dkim.verify(raw, dnsfunc=lambda *_, **__: self._record)


@pytest.fixture(scope="session")
def signer():
    return Signer()
