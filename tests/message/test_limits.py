import base64

import pytest

from spamodds.message import Link, compose, limits, parse

PITCH = b" claim your prize "
HTML = b"Content-Type: text/html\n\n"
MIXED = b"Content-Type: multipart/mixed; boundary=b\n\n"
MEGABYTE = 1 << 20


def around(unit, size=MEGABYTE):
    padding = unit * (size // len(unit))
    return padding + PITCH + padding


def numbered(pattern, count):
    return b"".join(pattern.replace(b"#", b"%d" % number) for number in range(count))


PADDED = {
    "parts": lambda: MIXED + b"--b\n\nhello\n" * 10_000 + b"--b\n" + HTML + PITCH,
    "parts past the limit": lambda: MIXED + b"--b\n" * (limits.MAX_PARTS + 1) + b"\n" + PITCH,
    "nested multiparts": lambda: (
        numbered(b"Content-Type: multipart/mixed; boundary=#\n\n--#\n", 10_000) + PITCH
    ),
    "nested mails": lambda: b"Content-Type: message/rfc822\n\n" * 10_000 + PITCH,
    "nested encoded mails": lambda: (
        b"Content-Type: message/rfc822\nContent-Transfer-Encoding: quoted-printable\n\n" * 10_000 + PITCH
    ),
    "false boundaries": lambda: MIXED + b"--b\n\n" + around(b"\n--bb"),
    "long header": lambda: b"X-A: " + b"a" * MEGABYTE + b"\n" + HTML + b"claim <i>your</i> prize",
    "many headers": lambda: b"X-A: a\n" * 100_000 + HTML + b"claim <i>your</i> prize",
    "long word": lambda: around(b"a"),
    "blank lines": lambda: around(b"\r\n"),
    "encoded blanks": lambda: b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(around(b" ")),
    "distinct words": lambda: numbered(b"word# ", 100_000) + PITCH,
    "entities": lambda: HTML + around(b"&nbsp;&zwnj;"),
    "comment": lambda: HTML + b"<!--" + numbered(b"word# ", 100_000) + b"-->" + PITCH,
    "hidden filler": lambda: HTML + PITCH.join([b"<p hidden>" + numbered(b"word# ", 50_000) + b"</p>"] * 2),
    "nested tags": lambda: HTML + around(b"<div>", 50_000),
    "nested tables": lambda: HTML + around(b"<table><tr><td>", 150_000),
    "tags past the limit": lambda: HTML + around(b"<br>"),
    "length past the limit": lambda: HTML + around(b" ", limits.MAX_HTML + MEGABYTE),
    "tag that never ends": lambda: HTML + PITCH + b"<a " + b"b " * 100_000,
    "costly selectors": lambda: (
        HTML
        + b"<style>%b a{display:none}</style>" % (b"p b," * 20)
        + b'<p><b class="%b">' % (b"a " * 20_000)
        + around(b"<p>x", 8_000)
    ),
    "tag copied into each paragraph": lambda: (
        HTML + b'<p><b id="%b">' % (b"a" * 50_000) + around(b"<p>x", 20_000)
    ),
}


@pytest.mark.parametrize("kind", PADDED)
def test_padding_does_not_push_text_out(kind):
    message = parse(PADDED[kind]())
    assert "claim your prize" in message.text
    assert max(len(message.text), len(message.hidden)) <= limits.MAX_TEXT
    assert all(len(value) <= limits.MAX_VALUE for _, value in message.headers)
    assert len(message.headers) < 2 * limits.MAX_HEADERS


@pytest.mark.parametrize("unit", [b" ", b"\n ", b"=?utf-8?q?=E2=80=8B?= "])
def test_padding_does_not_push_the_subject_out(unit):
    assert parse(b"Subject: " + around(unit) + b"\n\n").subject == "claim your prize"


def test_text_within_the_limit_is_whole():
    text = "so on and " * (limits.MAX_TEXT // 10 - 1) + "end"
    assert parse(text.encode()).text == compose(text).text == text


@pytest.mark.parametrize("filler", [b'<a href="https://example.com/#">a</a>', b"<br>" * 50])
def test_the_last_link_outlasts_filler(filler):
    links = parse(HTML + numbered(filler, 3_000) + b'<a href="https://prize.example">go</a>').links
    assert links[-1].target == "https://prize.example"
    assert len(links) <= limits.MAX_LINKS


def test_compose_reads_like_a_plain_mail():
    message = compose("Ｇo to www.example.com.", subject="[SPAM] Pаy", sender="Ada <ada@example.com>")
    assert (message.subject, message.text) == ("Pay", "Go to www.example.com.")
    assert message.links == [Link("www.example.com", "")]
    assert message.headers == [("from", "Ada <ada@example.com>")]


@pytest.mark.parametrize(
    "header", [b"Content-Type: message/rfc822\nFrom a\n", b"Content-Type: multipart/mixed; boundary=#\n--#\n"]
)
def test_headers_without_a_blank_line_are_not_searched_to_the_end_again_and_again(header):
    assert "Content-Type" not in parse(numbered(header, 5) + PITCH).text
    text = parse(numbered(header, 1_000) + PITCH).text
    assert text.count("Content-Type") > 900
    assert text.endswith("claim your prize")
