import pytest

from spamodds.message import parse


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("ISO8859_1", "cp1252", "I’m at the café"),
        ("3Dwindows-1252", "cp1252", "£5"),
        ("ANSI", "cp1252", "£5"),
        ("win-1251", "cp1251", "привет"),
        ("koi8r", "koi8-r", "привет"),
        ("iso_8859_2", "iso8859-2", "żółć"),
        ("euc_kr", "euc-kr", "안녕"),
        ("MS949", "cp949", "똠방"),
        ("cp50220", "iso2022_jp", "こんにちは"),
        ("cp874", "cp874", "สวัสดี"),
        ("GB2312_CHARSET", "gbk", "发票"),
        ("CHINESEBIG5", "big5", "發票"),
        ("us-ascii", "utf-8", "café"),
    ],
)
def test_labels_as_mailers_spell_them(label, codec, text):
    assert parse(f"Content-Type: text/plain; charset={label}\n\n{text}".encode(codec)).text == text
