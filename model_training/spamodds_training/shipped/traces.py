"""Removes what collectors left in their corpora, which a model would otherwise learn in place of spam."""

import random
import re
from dataclasses import replace

from spamodds.message import Link, Message

_MASKED_DIGITS = re.compile(r"(?<![A-Za-z])X+(?![A-Za-z])")
_BROKEN_SCHEME = re.compile(r"\bhtt ?p(s?) ?// ?")
_BROKEN_HOST = re.compile(r"(?<=\w) \.(?=[a-z]{2})|(?<=//www)\. ")
_LEMMAS = {
    r"\bhave be\b": "has been",
    r"(?<=\b[Yy]ou )be\b|(?<=\b[Ww]e )be\b": "are",
    r"(?<=\bI )be\b": "am",
    r"(?<!\bwill )(?<!\bto )(?<!\bcan )(?<!\bnot )(?<!\bmay )(?<!\bmust )(?<!\bcould )\bbe\b": "is",
    r" (?=n't|'[a-z]{1,2}\b)": "",
    r"\bamp\b": "&",
    r"\b(?:Today|Yesterday|Text Message|Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b.{0,16}?\d+:\d\d(?: [AP]M)?|``|''": "",
}
_ARBITRARY_NUMBER = re.compile(r"(?<!\d)(?!\d*00\b|20[12]\d\b)\d{3,}")
_PLACEHOLDERS = re.compile(
    r"<[A-Z ]{4,}>|\bnama\d\b|\[removed\]|\bredacted\b|\ufffd|&lt;(?:#|DECIMAL|TIME|URL|EMAIL)&gt;"
    r"|\{\{.{0,80}?\}\}",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"<br />|</?a\b[^>]*>|</?(?:span|b|i)\b[^>]*>")
_LIST_TAG = re.compile(r"\[(?:R-pkg-devel|ILUG[\w-]*|SA\w+|Razor-\w+|Spambayes|zzzz\w+|IIU|scoop)\]\s*")
_LIST_FOOTER = re.compile(r"(?:_{20,}|--\s+Irish Linux Users|-{20,}\s+This sf\.net email)(?s:.){0,500}$")
_COLLECTORS = re.compile(
    r"\b(?:enron\w*|ect|hou|vince|kaminski|kijitora|nya+n|spamassassin|taint|zzzz\w*|yyyy|blinux[\w-]*)\b"
    r"|\[\[alternative HTML version deleted\]\]",
    re.IGNORECASE,
)
_STAND_IN_HOST = re.compile(
    r"example\.|redacted|\[removed\]|taint\.org|blinux-list|\{\{| @end\|ng ", re.IGNORECASE
)


def restore_screenshot_text(text: str) -> str:
    """Undo what can be undone of SpamHunter's masked numbers, broken links and lemmas."""
    digits = random.Random(text)
    text = _MASKED_DIGITS.sub(lambda mask: "".join(digits.choices("0123456789", k=len(mask[0]))), text)
    text = _BROKEN_HOST.sub(".", _BROKEN_SCHEME.sub(r"https://", text))
    for pattern, word in _LEMMAS.items():
        text = re.sub(pattern, word, text)
    return text


def vary_numbers(text: str) -> str:
    """A model that writes messages has favourite numbers. Round ones and years are real habits, and stay."""
    digits = random.Random(text)
    return _ARBITRARY_NUMBER.sub(lambda number: "".join(digits.choices("0123456789", k=len(number[0]))), text)


def scrub_text(text: str) -> str:
    return " ".join(_PLACEHOLDERS.sub("", _MARKUP.sub(" ", text)).split())


def rearm_links(raw: bytes) -> bytes:
    """Some collectors write `hxxps://example[.]com`, so that nobody follows a link by mistake."""
    return raw.replace(b"hxxp", b"http").replace(b"[.]", b".")


def modernise_links(raw: bytes) -> bytes:
    """Every link of 2002 is unencrypted, which today is a sign of spam."""
    return raw.replace(b"http://", b"https://")


def relabel_chinese(raw: bytes) -> bytes:
    """CCERT's bodies are already decoded to GBK, whatever their headers claim. Only the subject is kept."""
    head, _, body = raw.replace(b"\r\n", b"\n").partition(b"\n\n")
    subject = re.search(rb"(?im)^subject:.*\n(?:[ \t].*\n)*", head + b"\n")
    return (subject[0] if subject else b"") + b"Content-Type: text/plain; charset=gbk\n\n" + body


def scrub_mail(message: Message) -> Message:
    def words(text: str) -> str:
        return _COLLECTORS.sub("", _PLACEHOLDERS.sub("", _LIST_TAG.sub("", text)))

    text = _LIST_FOOTER.sub("", message.text)
    footer = message.text[len(text) :]
    return replace(
        message,
        subject=words(message.subject),
        text=words(text),
        links=[
            Link(target, words(shown))
            for target, shown in message.links
            if target not in footer and not _STAND_IN_HOST.search(target)
        ],
        headers=[(name, value) for name, value in message.headers if not _STAND_IN_HOST.search(value)],
    )
