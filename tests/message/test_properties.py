import base64
import html
import quopri
import tracemalloc
from email.header import Header

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamodds.message import clean, limits, parse, parse_all

ENCODERS = {"8bit": bytes, "base64": base64.encodebytes, "quoted-printable": quopri.encodestring}
FRAGMENTS = [
    *b"\n \n\n \r\n : ; = \" ' -- --b --b-- =? ?= =?utf-7?q? =?utf-16?b? +2AA- \xff\xfe \x1b$B \0".split(
        b" "
    ),
    *b"< > </ <!-- --> <![ <? <a href= <p style= <style> { } @ <svg> <table> & &# http:// www. [".split(),
    b" ",
    b"Subject: ",
    b"Content-Type: text/html\n\n",
    b"Content-Type: text/plain; charset=",
    b"Content-Type: multipart/alternative; boundary=b\n\n--b\n",
    b"Content-Type: message/rfc822\n",
    b"Content-Transfer-Encoding: base64\n",
    b"Content-Transfer-Encoding: quoted-printable\n",
    b"Content-Transfer-Encoding: uuencode\n",
    b"Content-Disposition: attachment; filename*0*=",
]
mail_like = st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=3), min_size=5, max_size=60).map(
    b"".join
)
prose = st.text(st.sampled_from("abc XYZ.=-<&>\néßжя中🎉"))


def mail(body, subtype, charset, encoding):
    header = f"Content-Type: text/{subtype}; charset={charset}\nContent-Transfer-Encoding: {encoding}\n\n"
    return header.encode() + ENCODERS[encoding](body.encode(charset))


@given(st.sampled_from([b"", b"From: a\n", b"Content-Type: text/html\n\n"]), st.binary() | mail_like)
def test_any_bytes_are_read(start, rest):
    message = parse(start + rest)
    pairs = [*message.links, *message.headers]
    texts = [message.subject, message.text, message.hidden, *message.attachments, *map("".join, pairs)]
    assert b"\0" not in "".join(texts).encode()


@given(prose, st.sampled_from(["utf-8", "gb18030"]), st.sampled_from(list(ENCODERS)))
def test_encoding_does_not_change_what_is_read(text, charset, encoding):
    assert parse(mail(text, "plain", charset, encoding)).text == clean(text).strip()
    assert parse(mail(html.escape(text), "html", charset, encoding)).text == " ".join(clean(text).split())


@given(prose)
def test_an_encoded_subject_reads_like_a_raw_one(text):
    subject = " ".join(text.split())
    encoded = Header(subject, "utf-8", maxlinelen=30).encode()
    assert (
        parse(f"Subject: {encoded}\n\n".encode()).subject == parse(f"Subject: {subject}\n\n".encode()).subject
    )


@pytest.mark.parametrize("encoding", ENCODERS)
@pytest.mark.parametrize("shift", range(4))
def test_slices_join_without_a_seam(encoding, shift):
    text = "a" * shift + "中文字\n" * (limits.MAX_TEXT // 4 - 2) + "end"
    raw = mail(text, "plain", "utf-8", encoding)
    assert len(raw) > limits.SLICE
    assert parse(raw).text == parse(raw.replace(b"\n", b"\r\n")).text == text


@pytest.mark.parametrize("label", [b"iso-2022-jp", b"iso-2022-jp-2", b"iso-2022-kr"])
@pytest.mark.parametrize("escape", [b"\x1b.J\x1bNA", b"\x1b" + b"$" * 12])
def test_broken_escapes_are_read(label, escape):
    body = b"prize".ljust(limits.SLICE - len(escape)) + escape + b" "
    assert "prize" in parse(b"Content-Type: text/plain; charset=%b\n\n%b" % (label, body)).text


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("us-ascii", "utf-8", "café"),
        ("ISO-8859-1", "cp1252", "“€5”"),
        ("'utf8'", "utf-8", "café"),
        ("utf-7", "utf-7", "café"),
        ("utf-16", "utf-16", "café"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("iso-2022-kr", "iso2022_kr", "안녕"),
        ("iso-2022-jp", "iso2022_jp", "こんにちは"),
        ("cp932", "cp932", "髙橋"),
        ("hz-gb-2312", "hz", "你好"),
        ("big5", "big5", "發票"),
        ("zlib", "utf-8", "café"),
    ],
)
def test_charset_labels(label, codec, text):
    header = f"Content-Type: text/plain; charset={label}\nContent-Transfer-Encoding: base64\n\n"
    assert parse(header.encode() + base64.encodebytes(text.encode(codec))).text == text


@given(st.lists(mail_like | st.just(b"a" * 600_000), max_size=5))
def test_a_batch_reads_as_its_mails_do_alone(raws):
    assert parse_all(raws) == list(map(parse, raws))


def test_a_batch_of_mails_with_many_parts_takes_the_room_of_one():
    def peak(raws):
        tracemalloc.start()
        try:
            assert len(parse_all(raws)) == len(raws)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    raw = b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n" * 2_000
    parse(raw)
    assert peak([raw] * 10) < 1.5 * peak([raw])


@pytest.mark.parametrize(
    "parameters",
    [
        b" (charset=koi8-r); charset=utf-8",
        b"; format=fixed (charset=koi8-r); charset=utf-8",
        b"; charset=utf-8 charset=koi8-r",
        b"; format=fixed charset=utf-8 charset=koi8-r",
    ],
)
def test_the_first_parameter_outside_a_comment_counts(parameters):
    assert parse(b"Content-Type: text/plain%b\n\ncaf\xc3\xa9" % parameters).text == "café"
