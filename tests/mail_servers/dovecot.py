"""A private Dovecot with the guide's files, which takes mail by LMTP and serves it by IMAP."""

from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from benchmarks.processes import HOST, daemon, free_port
from tests.mail_servers.programs import COMMAND, GUIDES, NOBODY, guide, need, open_folder, scratch

PASSWORD = "only-for-this-test"

_CONFIG = """
base_dir = {home}/run
state_dir = {home}/state
log_path = {home}/log
hostname = mx.example.test
postmaster_address = postmaster@example.test
protocols = imap lmtp
listen = {host}
ssl = no
mail_location = maildir:~/Maildir
namespace inbox {{
  inbox = yes
}}
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={nobody} gid={nobody} home={home}/mail/%u
}}
service imap-login {{
  inet_listener imap {{
    port = {imap}
  }}
}}
service lmtp {{
  inet_listener lmtp {{
    port = {lmtp}
  }}
}}
# The mail user may have no right to enter the folder of this Python, so root runs the "tag" script.
service tag {{
  executable = script {home}/spamodds/tag
  user = root
  unix_listener tag {{
    mode = 0666
  }}
}}
plugin {{
  sieve_filter_socket_dir = .
}}
!include {home}/spamodds/90-spamodds.conf
"""


class Dovecot(NamedTuple):
    lmtp: int
    imap: int
    mail: Path


@contextmanager
def dovecot(http_port, token="", changes=None):
    """`changes` are the edits that the guide's comments offer."""
    command, ports = need("dovecot", root=True), {"lmtp": free_port(), "imap": free_port()}
    need("curl")
    need("sievec")
    if not all(Path("/usr/lib/dovecot", name).exists() for name in ports):
        pytest.skip("dovecot-imapd and dovecot-lmtpd are not both installed")
    with scratch() as home:
        scripts = open_folder(home / "spamodds")
        changes = {"/etc/dovecot/spamodds": scripts, ":8000": f":{http_port}", **COMMAND, **(changes or {})}
        for source in (GUIDES / "dovecot").iterdir():
            (scripts / source.name).write_text(guide(source, changes))
            (scripts / source.name).chmod(source.stat().st_mode & 0o755)
        (scripts / "password").write_text(f"Password: {token}\n")
        config = _CONFIG.format(home=home, host=HOST, nobody=NOBODY, password=PASSWORD, **ports)
        (home / "dovecot.conf").write_text(config)
        mail = open_folder(home / "mail")
        with daemon([command, "-F", "-c", home / "dovecot.conf"], ports["imap"]):
            yield Dovecot(mail=mail, **ports)
