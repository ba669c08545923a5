"""The data behind the shipped models: each source's messages, weight and credit."""

import json
import re
import tarfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from spamodds.message import Link, Message, clean, compose, parse
from spamodds_training.datasets import read_examples
from spamodds_training.shipped import traces


class Sample(NamedTuple):
    message: str | Message
    is_spam: bool
    part: str = ""
    """Names a part of the source that has figures of its own."""
    language: str = ""


class Folders(NamedTuple):
    corpora: Path
    model_written: Path


Reader = Callable[[Folders], Iterator[Sample]]


class Source(NamedTuple):
    name: str
    read: Reader
    weight: float
    """How many ordinary messages the whole source counts for."""
    credit: str
    fold: str = ""
    """Sources that share messages share a fold, and are left out together."""
    is_real: bool = True
    muted_spam: bool = False
    """Its spam is old, loosely labelled or mostly plain advertising, and has less say in calibration."""


_WRITTEN_LINK = re.compile(r"\[([^\]]*)\]\((\S+?)\)")
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?=[,.:!?]*(?:\s|$))")
_COMMON = 3


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def _texts(name: str, repair: Callable[[str], str] = str, origins: str = "") -> Reader:
    def read(folders: Folders) -> Iterator[Sample]:
        for row in _rows(folders.corpora / "text" / f"{name}.jsonl"):
            if re.match(origins, row.get("source", "")):
                yield Sample(clean(traces.scrub_text(repair(row["text"]))), row["label"] == "spam")

    return read


def _written_texts(in_english: bool) -> Reader:
    def read(folders: Folders) -> Iterator[Sample]:
        for path in sorted((folders.model_written / "text").glob("*.jsonl")):
            for row in _rows(path):
                if (row["language"] == "en") == in_english:
                    text = clean(traces.vary_numbers(row["text"]))
                    yield Sample(text, row["label"] == "spam", language=row["language"])

    return read


def _all_written_texts(folders: Folders) -> Iterator[Sample]:
    return chain(_written_texts(True)(folders), _written_texts(False)(folders))


def _fragments(cut: Callable[[list[str]], list[str]]) -> Reader:
    """Common parts of texts, each as a whole message. Many scams say hello, but a hello is no scam."""

    def read(folders: Folders) -> Iterator[Sample]:
        counts: Counter[str] = Counter()
        for sample in _all_written_texts(folders):
            counts.update(cut(_PLAIN_WORD.findall(str(sample.message).lower())))
        return (Sample(part, False) for part, count in counts.items() if part and count >= _COMMON)

    return read


_lone_words = _fragments(list)
_openings = _fragments(lambda words: [*words[:1], " ".join(words[:2])])


def _mails(
    name: str,
    part: Callable[[str], str | None] = lambda _: "",
    repair: Callable[[bytes], bytes] = traces.rearm_links,
) -> Reader:
    """`part` sorts a mail by its file name; `None` drops it."""

    def read(folders: Folders) -> Iterator[Sample]:
        for example in read_examples([folders.corpora / "mail" / f"{name}.tar.xz"]):
            assert isinstance(example.content, bytes)
            if (found := part(example.source.rpartition("/")[2])) is not None:
                yield Sample(traces.scrub_mail(parse(repair(example.content))), example.is_spam, found)

    return read


def _templates(folders: Folders) -> Iterator[Sample]:
    with tarfile.open(folders.corpora / "mail" / "templates.tar.xz") as archive:
        for member in sorted(archive, key=lambda member: member.name):
            if member.name.endswith(".html") and (file := archive.extractfile(member)):
                raw = b"Content-Type: text/html; charset=utf-8\n\n" + file.read()
                yield Sample(traces.scrub_mail(parse(raw)), False)


def _written_mails(series: str) -> Reader:
    def read(folders: Folders) -> Iterator[Sample]:
        for path in sorted((folders.model_written / "email").glob(f"{series}-*.jsonl")):
            for row in _rows(path):
                message = compose(_WRITTEN_LINK.sub(r"\1", row["text"]), row["subject"], row["sender"])
                anchors = [Link(target, shown) for shown, target in _WRITTEN_LINK.findall(row["text"])]
                reply_to = [("reply-to", row["reply_to"])] if row.get("reply_to") else []
                message = replace(
                    message,
                    links=[*anchors, *message.links],
                    headers=[*message.headers, *reply_to],
                    attachments=row.get("attachments", ()),
                )
                yield Sample(message, row["label"] == "spam", language=row["language"])

    return read


def _written_texts_as_mails(folders: Folders) -> Iterator[Sample]:
    """Mail corpora are nearly all English. These give the other languages both labels."""
    for sample in _all_written_texts(folders):
        if isinstance(sample.message, str):
            yield sample._replace(message=compose(sample.message))


def _openings_as_mails(folders: Folders) -> Iterator[Sample]:
    for sample in _openings(folders):
        yield sample._replace(message=compose(str(sample.message), str(sample.message)))


_WRITTEN = "Model-written for this project"
_FIXTURES = "Test fixtures of message parsers, model-labelled"
_SPAMHUNTER = "SpamHunter: Tang, Mi, Li, Wang and Chen, CCS 2022"
_RUSSIAN, _INDIAN = "sergei4/|atten/", "PrajwalMadhyastha/"

TEXT_SOURCES = [
    Source(
        "sms-uci",
        _texts("sms-uci"),
        3000,
        "SMS Spam Collection: Almeida and Gómez Hidalgo, 2011",
        muted_spam=True,
    ),
    Source("mendeley", _texts("mendeley"), 900, "Mishra and Soni, DOI 10.17632/f45bkkt8pr.1", fold="sms-uci"),
    Source(
        "turkish", _texts("turkish"), 1000, "Turkish SMS Collection: Karasoy and Ballı, 2021", muted_spam=True
    ),
    Source(
        "indonesian", _texts("indonesian"), 300, "Rahmi and Wibisono, 2016, CC BY-SA 4.0", muted_spam=True
    ),
    Source(
        "youtube",
        _texts("youtube"),
        700,
        "YouTube Spam Collection: Alberto, Lochter and Almeida",
        muted_spam=True,
    ),
    Source(
        "korean", _texts("korean"), 700, "Kim, Park, Ahn and Lee, Information 15(5), 265", muted_spam=True
    ),
    Source(
        "spamhunter", _texts("spamhunter", traces.restore_screenshot_text), 1000, _SPAMHUNTER, muted_spam=True
    ),
    Source(
        "spamhunter-labelled",
        _texts("spamhunter-labelled", traces.restore_screenshot_text),
        400,
        _SPAMHUNTER,
        fold="spamhunter",
    ),
    Source(
        "philippines",
        _texts("philippines"),
        500,
        "Reported by recipients; compiled by bwandowando and Anton Reyes",
    ),
    Source("alerts-russian", _texts("transactional", origins=_RUSSIAN), 700, _FIXTURES),
    Source("alerts-indian", _texts("transactional", origins=_INDIAN), 400, _FIXTURES),
    Source("alerts-and-codes", _texts("transactional", origins=f"(?!{_RUSSIAN}|{_INDIAN})"), 300, _FIXTURES),
    Source("written-templates", _texts("model-written"), 1500, _WRITTEN, is_real=False),
    Source("written-english", _written_texts(in_english=True), 25000, _WRITTEN, is_real=False),
    Source("written-languages", _written_texts(in_english=False), 3600, _WRITTEN, is_real=False),
    Source("written-words", _lone_words, 4000, _WRITTEN, is_real=False),
    Source("written-openings", _openings, 2000, _WRITTEN, is_real=False),
]

EMAIL_SOURCES = [
    Source(
        "spamassassin",
        _mails("spamassassin", repair=traces.modernise_links),
        900,
        "The SpamAssassin public corpus, sorted by its project",
        muted_spam=True,
    ),
    Source(
        "enron-spam",
        _mails("enron-spam"),
        600,
        "Enron-Spam: Metsis, Androutsopoulos and Paliouras",
        fold="spamassassin",
        muted_spam=True,
    ),
    Source(
        "ccert-chinese",
        _mails("ccert-chinese", repair=traces.relabel_chinese),
        400,
        "CCERT, by way of shijing888/BayesSpam",
        muted_spam=True,
    ),
    Source(
        "nazario-phishing", _mails("nazario-phishing"), 200, "Jose Nazario's phishing corpus", muted_spam=True
    ),
    Source("glitchy-spam", _mails("glitchy-spam"), 200, "GlitchyZorua/E-mail-SPAM-Archive"),
    Source("cwl-spam", _mails("cwl-spam"), 400, "cw-l/email-corpus, MIT"),
    Source("foff-mailbox", _mails("foff-mailbox"), 800, "Regression examples of mwstowe/foff-milter, MIT"),
    Source("blinux-list", _mails("blinux-list"), 400, "The public archive of blinux-list"),
    Source("r-package-devel", _mails("r-package-devel"), 300, "The public archive of r-package-devel"),
    # Abuse reports quote spam.
    Source(
        "bounces", _mails("bounces", lambda name: None if "arf" in name else ""), 150, "Sisimai, BSD 2-Clause"
    ),
    Source("circuit-notices", _mails("circuit-notices"), 60, "Network to Code, Apache-2.0"),
    Source(
        "modern-ham",
        _mails(
            "modern-ham", lambda name: "newsletters" if name.startswith("markup") else "receipts and notices"
        ),
        400,
        "The Markup's research archive and test fixtures of mail tools, model-labelled",
    ),
    Source(
        "templates", _templates, 100, "Postmark, Mailgun, SendGrid, Waypoint, MailPace and Lee Munroe, MIT"
    ),
    Source("written-mails", _written_mails("mail"), 1600, _WRITTEN, is_real=False),
    Source("written-bulk", _written_mails("bulk"), 1200, _WRITTEN, is_real=False),
    Source("written-texts", _written_texts_as_mails, 6000, _WRITTEN, is_real=False),
    Source("written-letters", _written_mails("letters"), 1200, _WRITTEN, is_real=False),
    Source("written-notices", _written_mails("notices"), 1600, _WRITTEN, is_real=False),
    Source("written-inbox", _written_mails("inbox"), 3000, _WRITTEN, is_real=False),
    Source("written-mailbox", _written_mails("mailbox"), 1100, _WRITTEN, is_real=False),
    Source("written-long", _written_mails("long"), 2800, _WRITTEN, is_real=False),
    Source("written-openings", _openings_as_mails, 1500, _WRITTEN, is_real=False),
]
