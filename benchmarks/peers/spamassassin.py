"""SpamAssassin's spamd: Bayes alone, in one child."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpora import Mail, label
from benchmarks.processes import HOST, daemon, free_port, run, unprivileged_home

_STOCK = Path("/usr/share/spamassassin")
_RULES = ("10_default_prefs.cf", "20_aux_tlds.cf", "23_bayes.cf", "60_bayes_stopwords.cf")
_PLUGINS = ("Check", "Bayes")
# SDBM is the quickest of the stores that need no server, and flock the quickest lock.
_CONFIG = """
bayes_path {home}/bayes
bayes_store_module Mail::SpamAssassin::BayesStore::SDBM
lock_method flock
bayes_auto_learn 0
bayes_auto_expire 0
dns_available no
skip_rbl_checks 1
report_safe 0
"""


@dataclass(frozen=True)
class Spamd:
    pid: int
    port: int

    def learn(self, mails: Iterable[Mail]) -> int:
        """Returns how many were learned."""
        answers = (self._spamc(mail.raw, "-L", label(mail.is_spam)) for mail in mails)
        if not (learned := sum("successfully" in answer for answer in answers)):
            raise RuntimeError("spamd learned nothing")
        return learned

    def scan(self, raw: bytes) -> str | None:
        """The Bayes rule that fired, from BAYES_00 for ham to BAYES_99 for spam."""
        rule = re.search(r"BAYES_\d\d", self._spamc(raw, "-y"))
        return rule[0] if rule else None

    def _spamc(self, raw: bytes, *options: str) -> str:
        spamc = ["spamc", "-F", "/dev/null", "-x", "-d", HOST, "-p", self.port, "-s", 64 << 20]
        return run([*spamc, *options], raw).output.decode()


@contextmanager
def serving() -> Iterator[Spamd]:
    """It is silent until it has learned 200 of each class."""
    with unprivileged_home() as (home, options):
        rules, site, port = home / "rules", home / "site", free_port()
        for folder in (rules, site):
            folder.mkdir()
        for name in _RULES:
            shutil.copy(_STOCK / name, rules)
        scores = re.findall(r"(?m)^score BAYES_.*\n", (_STOCK / "50_scores.cf").read_text("latin-1"))
        (site / "local.cf").write_text(_CONFIG.format(home=home) + "".join(scores))
        (site / "init.pre").write_text(
            "".join(f"loadplugin Mail::SpamAssassin::Plugin::{name}\n" for name in _PLUGINS)
        )
        command = [
            *("spamd", "--local", "--nouser-config", "--allow-tell", "--syslog=null"),
            *(f"--configpath={rules}", f"--siteconfigpath={site}", f"--listen={HOST}:{port}"),
            *("--max-children=1", "--round-robin", "--max-conn-per-child=1000000"),
        ]
        with daemon(command, port, **options) as server:
            yield Spamd(*server)
