"""What the raw values of a part's Content-* fields declare."""

import re
from functools import lru_cache
from urllib.parse import unquote_to_bytes

from msgspec import Struct

_MEDIA_TYPE = re.compile(r'[ \t"]*([\w.+-]{1,40}) ?/ ?([\w.+-]{1,80})', re.ASCII)
_TOKEN = re.compile(r"[\w.:-]{1,40}", re.ASCII)
_COMMENT = re.compile(r"\([^()]*+\)")
# A comment is matched too, with no name, so that nothing in it passes for a parameter.
_PARAMETER = re.compile(
    rf"""(?<![\w*-])([\w*-]{{1,40}}+)[ \t]*+=[ \t]*+(?:"((?:[^"\\]++|\\.)*+)"?|([^;]*))|{_COMMENT.pattern}"""
)
_NEXT_PARAMETER = re.compile(r" (?:[\w*-]++=|\().*")
_QUOTED_PAIR = re.compile(r'\\(["\\])')

RawName = tuple[str, str]
"""A file name that is not yet decoded, and its own charset label, if it has one."""


class ContentType(Struct, frozen=True):
    media_type: str
    charset: str
    boundary: bytes
    name: RawName
    is_flowed: bool
    deletes_space: bool
    is_first_fragment: bool


@lru_cache(maxsize=128)
def read_content_type(value: str) -> ContentType:
    media_type = _MEDIA_TYPE.match(_without_comments(value.lower(), ""))
    parameters, labels = _read_parameters(value)
    return ContentType(
        f"{media_type[1]}/{media_type[2]}" if media_type else "",
        first_word(parameters.get("charset", "")),
        parameters.get("boundary", "").encode("latin-1").rstrip(),
        (parameters.get("name", ""), labels.get("name", "")),
        parameters.get("format", "").lower() == "flowed",
        parameters.get("delsp", "").lower() == "yes",
        parameters.get("number") == "1",
    )


def read_file_name(disposition: str) -> RawName:
    parameters, labels = _read_parameters(disposition)
    return parameters.get("filename", ""), labels.get("filename", "")


@lru_cache(maxsize=128)
def first_word(value: str) -> str:
    """In lower case."""
    word = _TOKEN.search(_without_comments(value, " "))
    return word[0].lower() if word else ""


def _without_comments(value: str, gap: str) -> str:
    return _COMMENT.sub(gap, value) if "(" in value else value


def _read_parameters(value: str) -> tuple[dict[str, str], dict[str, str]]:
    """The raw parameters, of which the first of each name counts, and the charset labels of some."""
    parameters: dict[str, str] = {}
    for name, quoted, bare in _PARAMETER.findall(value):
        if "\\" in quoted:
            quoted = _QUOTED_PAIR.sub(r"\1", quoted)
        elif " " in bare and (rest := _NEXT_PARAMETER.search(bare)):
            # The semicolon is missing, or a comment follows.
            parameters.setdefault(name.lower(), bare[: rest.start()].strip())
            for later, later_quoted, later_bare in _PARAMETER.findall(rest[0]):
                parameters.setdefault(later.lower(), later_quoted or later_bare)
        parameters.setdefault(name.lower(), quoted or bare.strip())
    labels: dict[str, str] = {}
    if "*" in value:
        for name in {key.partition("*")[0] for key in parameters if key.endswith(("*", "*0"))}:
            parameters[name], labels[name] = _put_together(parameters, name)
    return parameters, labels


def _put_together(parameters: dict[str, str], name: str) -> tuple[str, str]:
    """A parameter that is given in sections or with a charset label, as RFC 2231 allows."""
    keys = [f"{name}*"] if f"{name}*" in parameters else []
    while (key := f"{name}*{len(keys)}") in parameters or (key := f"{key}*") in parameters:
        keys.append(key)
    if not keys:
        return parameters.get(name, ""), ""
    label, sections = "", [parameters[key] for key in keys]
    if keys[0].endswith("*") and sections[0].count("'") >= 2:
        label, _, sections[0] = sections[0].split("'", 2)
    return "".join(
        unquote_to_bytes(section.encode("latin-1")).decode("latin-1") if key.endswith("*") else section
        for key, section in zip(keys, sections, strict=True)
    ), label
