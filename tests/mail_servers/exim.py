"""A private Exim, which delivers everything to one Maildir and looks nothing up."""

from contextlib import contextmanager

import pytest

from benchmarks.processes import HOST, daemon, free_port, run
from tests.mail_servers.programs import guide, need, open_folder, scratch

_CONFIG = """
primary_hostname = mx.example.test
spool_directory = {home}/spool
log_file_path = {home}/spool/%slog
pid_file_path = {home}/spool/pid
local_interfaces = {host}
daemon_smtp_ports = {port}
notifier_socket =
tls_advertise_hosts =
keep_environment =
deliver_drop_privilege = true
acl_smtp_rcpt = accept
acl_smtp_data = check_data
{main}
begin acl
check_data:
{acl}
accept

begin routers
everyone:
  driver = accept
  transport = box

begin transports
box:
  driver = appendfile
  directory = {home}/mail/box
  maildir_format
"""


@contextmanager
def exim(spamd_port, options=""):
    """Yields its SMTP port and its Maildir. `options` follow the guide's `spamd_address`."""
    command, port = need("exim4", root=True), free_port()
    if b"Content_Scanning" not in run([command, "-C", "/dev/null", "-bV"]).output:
        pytest.skip("this Exim cannot scan mail; exim4-daemon-heavy can")
    with scratch() as home:
        main = guide("exim/main.conf", {" 7830": f" {spamd_port} {options}"})
        acl = guide("exim/data-acl.conf", {})
        (home / "conf").write_text(_CONFIG.format(home=home, host=HOST, port=port, main=main, acl=acl))
        open_folder(home / "spool")
        mail = open_folder(home / "mail")
        with daemon([command, "-C", home / "conf", "-bdf"], port):
            yield port, mail
