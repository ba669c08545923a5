import html
import json
import re
import tarfile

from spamodds.message import clean, parse

# Where the reference parser's reading is not the recipient's.
OTHERWISE_READ = {
    "malformed/020": "it shows a part's header as text",
    "malformed/021": "it shows a part's header as text",
    "thirdparty/006": "it counts the title as text",
}


def files(archive):
    with tarfile.open(archive) as members:
        for member in members:
            if member.isfile():
                yield member.name, members.extractfile(member).read()


def words(text):
    return set(re.findall(r"\w+", text))


def test_every_mail_reads_the_same_with_lf_and_crlf(corpora):
    archives = [*corpora.glob("mail/*.tar.xz"), *corpora.glob("mime/*.tar.xz")]
    assert archives
    differing = []
    for archive in archives:
        for name, raw in files(archive):
            with_lf = re.sub(rb"\r+\n", b"\n", raw) if b"\r" in raw else raw
            if name.endswith((".eml", ".txt")) and parse(with_lf) != parse(with_lf.replace(b"\n", b"\r\n")):
                differing.append(name)
    assert differing == ["stalwart-mail-parser/thirdparty/005.eml"]  # raw UTF-16, which a CR byte corrupts


def test_words_agree_with_the_reference_parser(corpora):
    cases = dict(files(corpora / "mime" / "stalwart-mail-parser.tar.xz"))
    missing = {}
    for stem in [name.removesuffix(".eml") for name in cases if name.endswith(".eml")]:
        reference, message = json.loads(cases[f"{stem}.json"]), parse(cases[f"{stem}.eml"])
        for index in reference["html_body"]:
            body = reference["parts"][index]["body"]
            text = body.get("Text") or html.unescape(re.sub("<[^>]*>", " ", body.get("Html", "")))
            if lost := words(clean(text)) - words(f"{message.text} {message.hidden}"):
                missing[stem.partition("/")[2]] = lost
    assert missing.keys() == OTHERWISE_READ.keys(), missing
