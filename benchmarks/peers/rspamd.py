"""rspamd with Redis: Bayes alone, on one scanning worker."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from benchmarks.corpora import Mail, label
from benchmarks.processes import HOST, daemon, free_port, unprivileged_home

BAYES = "BAYES_"
"""Starts the symbol in each answer that has a Bayes verdict. rspamd gives none where it is in doubt."""

# No module or rule is loaded, so nothing is looked up. The rest follows the stock configuration,
# less its logs and its habit of not learning what it already classifies rightly.
_CONFIG = """
options {{
  filters = ""; pidfile = "{home}/pid"; tempdir = "{home}"; hs_cache_dir = "{home}";
  url_tld = "${{SHAREDIR}}/effective_tld_names.dat"; disable_monitoring = true;
  dns {{ nameserver = ["{host}"]; }}
  classify_headers = ["User-Agent", "X-Mailer", "Content-Type", "X-MimeOLE"];
  allow_raw_input = true; words_decay = 600;
}}
logging {{ type = "console"; level = "error"; }}
actions {{ reject = 15; add_header = 4; }}
group "statistics" {{ symbols {{ BAYES_SPAM {{ weight = 5.1; }} BAYES_HAM {{ weight = -3.0; }} }} }}
redis {{ servers = "{home}/redis.sock"; timeout = 10s; }}
classifier "bayes" {{
  tokenizer {{ name = "osb"; }}
  cache {{ }}
  backend = "redis"; new_schema = true; min_tokens = 11; min_learns = 200;
  statfile {{ symbol = "BAYES_HAM"; spam = false; }}
  statfile {{ symbol = "BAYES_SPAM"; spam = true; }}
}}
worker "normal" {{ bind_socket = "{host}:{port}"; count = 1; }}
worker "controller" {{ bind_socket = "{host}:{controller}"; count = 1; secure_ip = "{host}"; }}
"""
_MILTER = """
worker "rspamd_proxy" {{
  bind_socket = "{host}:{milter}"; count = 1; milter = yes;
  upstream "local" {{ default = yes; self_scan = yes; }}
}}
"""


@dataclass(frozen=True)
class Rspamd:
    port: int
    """Answers /checkv2."""
    controller_port: int
    """Answers /learnspam and /learnham, with no password."""
    milter_port: int | None
    pids: tuple[int, int]
    """Of rspamd and Redis."""
    client: httpx.Client

    def learn(self, mails: Iterable[Mail]) -> int:
        """Returns how many were learned: rspamd turns down repeats, and mails with too few words."""
        url = f"http://{HOST}:{self.controller_port}/learn"
        answers = (self.client.post(url + label(mail.is_spam), content=mail.raw) for mail in mails)
        if not (learned := sum(answer.status_code == httpx.codes.OK for answer in answers)):
            raise RuntimeError("rspamd learned nothing")
        return learned

    def scan(self, raw: bytes) -> float | None:
        """The Bayes symbol's score, which is above 0 for spam, or None without one."""
        answer = self.client.post(f"http://{HOST}:{self.port}/checkv2", content=raw).raise_for_status()
        symbols = answer.json().get("symbols", {})
        return next((symbol["score"] for name, symbol in symbols.items() if name.startswith(BAYES)), None)


@contextmanager
def serving(*, milter: bool = False, durable: bool = False) -> Iterator[Rspamd]:
    """It is silent until it has learned 200 of each class. A `durable` Redis syncs before it answers."""
    with unprivileged_home() as (home, options):
        ports = {name: free_port() for name in ("redis", "port", "controller", "milter")}
        (home / "rspamd.conf").write_text((_CONFIG + _MILTER * milter).format(home=home, host=HOST, **ports))
        addresses = ["--bind", HOST, "--port", ports["redis"], "--unixsocket", home / "redis.sock"]
        journal = ["--appendonly", "yes", "--appendfsync", "always"] * durable
        folders = [f"--var={name}={home}" for name in ("DBDIR", "RUNDIR", "LOGDIR", "LOCAL_CONFDIR")]
        with (
            daemon(["redis-server", *addresses, "--save", "", *journal], ports["redis"], **options) as redis,
            daemon(
                ["rspamd", "-f", "-c", home / "rspamd.conf", *folders], ports["port"], **options
            ) as rspamd,
            httpx.Client(timeout=120, trust_env=False) as client,
        ):
            for worker in ("port", "controller"):
                client.get(f"http://{HOST}:{ports[worker]}/ping").raise_for_status()
            milter_port = ports["milter"] if milter else None
            yield Rspamd(ports["port"], ports["controller"], milter_port, (rspamd.pid, redis.pid), client)
