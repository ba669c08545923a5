"""What the set-ups of the real mail programs share."""

import os
import shutil
import smtplib
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from benchmarks.processes import HOST

GUIDES = Path(__file__).parents[2] / "deploy" / "mail"
NOBODY = 65534
SENDER, RECIPIENT = "ana@example.org", "bo@example.test"
COMMAND = {"/usr/local/bin/spamodds": Path(sys.executable).with_name("spamodds")}

# Debian's Exim and Postfix conflict, so .ci/run unpacks Exim here.
_PLACES = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/opt/exim/usr/sbin"])


def need(program, root=False):
    if not (path := shutil.which(program, path=_PLACES)):
        pytest.skip(f"{program} is not installed; .ci/run shows how to install it")
    if root and os.geteuid():
        pytest.skip(f"{program} starts only as root")
    return path


def guide(name, changes):
    """A guide's file, with only its addresses and folders changed."""
    text = (GUIDES / name).read_text()
    for old, new in changes.items():
        text = text.replace(old, str(new))
    return text


@contextmanager
def scratch():
    """A folder that the programs can enter once they have dropped their rights."""
    with tempfile.TemporaryDirectory(prefix="mail-") as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def open_folder(path):
    path.mkdir()
    path.chmod(0o777)
    return path


def eventually(look):
    deadline = time.monotonic() + 30
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def collect(folder):
    """Take the one new mail from under a Maildir. Returns its mailbox's name and its bytes."""
    (path,) = eventually(lambda: list(folder.glob("**/new/*")))
    raw = path.read_bytes()
    path.unlink()
    return "Junk" if path.parents[1].name == ".Junk" else "INBOX", raw


def client(port, kind=smtplib.SMTP):
    return kind(HOST, port, local_hostname="client.example.org", timeout=60)


def submit(port, raw, recipients=(RECIPIENT,), kind=smtplib.SMTP):
    """Send a mail, and return the server's last code."""
    try:
        with client(port, kind) as smtp:
            smtp.sendmail(SENDER, recipients, raw.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    except smtplib.SMTPResponseException as refusal:
        return refusal.smtp_code
    except smtplib.SMTPRecipientsRefused as refusal:
        return refusal.recipients[recipients[0]][0]
    return 250
