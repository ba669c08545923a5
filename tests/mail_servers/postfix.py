"""A private Postfix, which delivers everything to one Maildir and looks nothing up."""

from contextlib import contextmanager

from benchmarks.processes import HOST, daemon, free_port, run
from tests.mail_servers.programs import NOBODY, guide, need, open_folder, scratch

_MAIN = """
compatibility_level = 3.6
queue_directory = {home}/queue
data_directory = {home}/data
maillog_file = {home}/log
maillog_file_prefixes = {home}
myhostname = mx.example.test
mydestination =
mynetworks = {host}/32
inet_interfaces = {host}
inet_protocols = ipv4
smtpd_peername_lookup = no
smtp_dns_support_level = disabled
default_transport = error
alias_maps =
local_header_rewrite_clients =
in_flow_delay = 0
virtual_mailbox_domains = example.test
virtual_mailbox_base = {home}/mail
virtual_mailbox_maps = static:box/
virtual_uid_maps = static:{nobody}
virtual_gid_maps = static:{nobody}
"""
_MASTER = """
{host}:{port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
error unix - - n - - error
retry unix - - n - - error
virtual unix - n n - - virtual
lmtp unix - - n - - lmtp
scache unix - - n - 1 scache
proxymap unix - - n - - proxymap
anvil unix - - n - 1 anvil
postlog unix-dgram n - n - 1 postlogd
"""


@contextmanager
def postfix(milter_port, more=""):
    """Yields its SMTP port and its Maildir. `more` is added to the guide's lines."""
    command, port = need("postfix", root=True), free_port()
    with scratch() as home:
        for folder in ("etc", "queue"):
            (home / folder).mkdir()
        lines = guide("postfix/main.cf", {":11332": f":{milter_port}"})
        (home / "etc/main.cf").write_text(_MAIN.format(home=home, host=HOST, nobody=NOBODY) + lines + more)
        (home / "etc/master.cf").write_text(_MASTER.format(host=HOST, port=port))
        mail = open_folder(home / "mail")
        run([command, "-c", home / "etc", "check"])
        programs = run([need("postconf"), "-c", home / "etc", "-h", "daemon_directory"]).output.decode()
        # When it stops, the master signals its whole process group.
        with daemon([f"{programs.strip()}/master", "-c", home / "etc"], port, start_new_session=True):
            yield port, mail
