"""Bytes to text, by the charset label that a mailer wrote."""

import codecs
import re
from collections.abc import Iterable
from functools import lru_cache

import webencodings

# Where mail differs from the web, whose labels `webencodings` knows.
_MAIL_CODECS = {
    # UTF-8 is ASCII's superset, and what mailers that claim ASCII send today.
    "us-ascii": "utf-8",
    "ascii": "utf-8",
    "ansi_x3.4-1968": "utf-8",
    # Browsers refuse these.
    "replacement": "utf-8",
    "utf-7": "utf-7",
    "unicode-1-1-utf-7": "utf-7",
    "hz-gb-2312": "hz",
    "iso-2022-kr": "iso2022_kr",
    "csiso2022kr": "iso2022_kr",
    # Python's codecs of these names are narrower than what mailers send under them.
    "gbk": "gb18030",
    "iso-2022-jp": "iso2022_jp_ext",
    "iso-2022-jp-2": "iso2022_jp_ext",  # iso2022_jp_2 raises on some escapes, whatever it is told
    # Windows and Java names.
    "cp936": "gb18030",
    "cp932": "cp932",
    "cp949": "cp949",
    "cp950": "big5hkscs",
    "cp850": "cp850",
    "ibm850": "cp850",
    "cp437": "cp437",
    "ibm437": "cp437",
    "cp852": "cp852",
    "cp874": "cp874",
    "cp50220": "iso2022_jp_ext",
    "ansi": "cp1252",
    "latin-9": "iso8859-15",
}
_SPELLING = re.compile(r"[\W_]|charset$|^3d|^chinese(?=big5)")
_CODE_PAGE = re.compile(r"^(?:win(?:dows)?|ms)(?=\d)")
# In slices, the first raises when one ends in a broken escape, and the second can take quadratic time.
_DECODED_WHOLE = ("iso2022", "utf-7")
_MADE_OF_ASCII = ("iso2022", "utf-7", "utf-16", "hz")


def decode(data: bytes, label: str) -> str:
    encoding, extends_ascii = _encoding(label)
    if extends_ascii and data.isascii():
        return data.decode()  # ten times as fast as any other codec
    text: str = webencodings.decode(data, encoding)[0]
    return text


def decode_slices(slices: Iterable[bytes], label: str) -> Iterable[str]:
    encoding, _ = _encoding(label)
    if encoding.name.startswith(_DECODED_WHOLE):
        return [decode(b"".join(slices), label)]
    texts: Iterable[str] = webencodings.iter_decode(slices, encoding)[0]
    return texts


def _plain(label: str) -> str:
    """A label without the liberties that mailers take: "Win-1251" is "cp1251", and "euc_kr" is "euckr"."""
    return _CODE_PAGE.sub("cp", _SPELLING.sub("", label.lower()))


_WEB_NAMES = {_plain(label): name for label, name in webencodings.LABELS.items()}
_MAIL_NAMES = {_plain(label): codec for label, codec in _MAIL_CODECS.items()}


@lru_cache(maxsize=256)
def _encoding(label: str) -> tuple[webencodings.Encoding, bool]:
    """UTF-8 where the label is unknown; and whether ASCII bytes mean in it what they do in ASCII."""
    name = _WEB_NAMES.get(_plain(label), "utf-8")
    codec = _MAIL_NAMES.get(_plain(label)) or _MAIL_CODECS.get(name)
    encoding = webencodings.Encoding(codec, codecs.lookup(codec)) if codec else webencodings.lookup(name)
    return encoding, not encoding.name.startswith(_MADE_OF_ASCII)
