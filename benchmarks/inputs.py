"""The messages that the timed filters learn, and the others that they are timed on.

The shipped models were built from these corpora, so only the models trained here have seen none of the
timed messages. No side keeps verdicts.
"""

import random
import re
from collections.abc import Iterable
from email.message import EmailMessage
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.corpora import Mail, Text

SMS, MAIL = "SMS", "usual mail"
"""The inputs that the headline figures use."""

_SMALL_TEXT, _SMALL_MAIL = 40, 2000


def learned_texts(bench: Bench) -> list[Text]:
    return bench.corpora.texts("sms-uci")[::2]


def learned_mails(bench: Bench) -> list[Mail]:
    return bench.corpora.mails("spamassassin")[:: 6 if bench.quick else 2]


def texts(bench: Bench) -> dict[str, list[str]]:
    def read(name: str) -> list[str]:
        return [row.text for row in bench.corpora.texts(name)]

    usual = read("sms-uci")[1::2]
    draw = random.Random(0)
    return {
        SMS: usual,
        "short texts": [text for text in usual if len(text) <= _SMALL_TEXT],
        "ten-times texts": [" ".join(draw.sample(usual, 10)) for _ in range(1000)],
        "Korean texts": read("korean"),
        "Cyrillic texts": [text for text in read("transactional") if re.search("[а-я]", text)],
    }


def mails(bench: Bench) -> dict[str, list[Path]]:
    def read(name: str) -> list[Path]:
        return [mail.path for mail in bench.corpora.mails(name)]

    def is_html(path: Path) -> bool:
        return b"text/html" in path.read_bytes().lower()

    usual = read("spamassassin")[1::2]
    plain = [path for path in usual if not is_html(path)]
    kinds = {
        MAIL: usual,
        "small plain mail": [path for path in plain if path.stat().st_size <= _SMALL_MAIL],
        "ten-times plain mail": _write(bench, (_joined(plain[at : at + 20]) for at in range(0, 2000, 20))),
        "HTML mail": list(filter(is_html, usual)),
        "present-day HTML mail": list(filter(is_html, read("modern-ham") + read("foff-mailbox"))),
        "Chinese mail": read("ccert-chinese")[::4],
    }
    # The corpora are in date order, and a short run should still see a fair sample.
    return {name: random.Random(0).sample(paths, len(paths)) for name, paths in kinds.items()}


def large_mail(bench: Bench) -> Path:
    """25 MB, nearly all of it one attachment."""
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "ann@example.org", "bo@example.org", "The site survey"
    mail.set_content("Bo, here is the survey that you asked for on Monday. Tell me if any page is missing.\n")
    mail.add_attachment(random.Random(0).randbytes(18_500_000), "application", "pdf", filename="survey.pdf")
    return _write(bench, [mail.as_bytes()])[0]


def _joined(paths: list[Path]) -> bytes:
    """The first mail with the others' bodies after it. A body is about half of a mail."""
    first, *others = (path.read_bytes() for path in paths)
    return first + b"".join(raw.partition(b"\n\n")[2] for raw in others)


def _write(bench: Bench, raws: Iterable[bytes]) -> list[Path]:
    folder, paths = bench.folder(), []
    for number, raw in enumerate(raws):
        paths.append(folder / f"{number}.eml")
        paths[-1].write_bytes(raw)
    return paths
