"""Raw header values to their parameters and their text."""

import binascii
import re
from urllib.parse import unquote_to_bytes

from spamodds.message.charsets import decode
from spamodds.message.limits import MAX_VALUE
from spamodds.message.transfer import from_base64
from spamodds.message.unicode import clean_within, single_spaced

_PARAMETER = re.compile(r"""(?<![\w*-])([\w*-]{1,40}+)[ \t]*+=[ \t]*+(?:"((?:[^"\\]++|\\.)*+)"?|([^;]*))""")
_NEXT_PARAMETER = re.compile(r" (?:[\w*-]++=|\().*")
_QUOTED_PAIR = re.compile(r'\\(["\\])')
_ENCODED_WORD = re.compile(
    rb"=\?([\w.:-]{0,40})(?:\*[\w-]*)?\?([bBqQ])\?((?:[^?]++|\?(?!=)(?<!=\?))*+)(?:\?=|$)"
)


def read_parameters(value: str) -> dict[str, str]:
    """The raw parameters of a Content-Type or Content-Disposition; the first of each name counts."""
    parameters: dict[str, str] = {}
    for name, quoted, bare in _PARAMETER.findall(value):
        if "\\" in quoted:
            quoted = _QUOTED_PAIR.sub(r"\1", quoted)
        elif " " in bare and (rest := _NEXT_PARAMETER.search(bare)):
            # The semicolon is missing, or a comment follows.
            bare = bare[: rest.start()]
            parameters = {key.lower(): a or b for key, a, b in _PARAMETER.findall(rest[0])} | parameters
        parameters.setdefault(name.lower(), quoted or bare.strip())
    return parameters


def parameter(parameters: dict[str, str], name: str) -> tuple[str, str]:
    """A raw parameter and its charset label, if it has one, put together as RFC 2231 says."""
    if "*" not in "".join(parameters):
        return parameters.get(name, ""), ""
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


def read_value(value: str, label: str, limit: int = MAX_VALUE) -> str:
    """A raw value as clean text. `label` names the charset of bytes outside encoded words."""
    # Headers are written in ASCII even where the body is in UTF-16 or UTF-7.
    label = "utf-8" if label.startswith(("utf", "ucs", "unicode")) else label
    pieces = _ENCODED_WORD.split(value.encode("latin-1"))
    text, run, run_label = "", b"", ""
    for first in range(0, len(pieces) - 1, 4):
        before, own_label, scheme, data = pieces[first : first + 4]
        word_label, is_apart = own_label.decode("latin-1").lower() or "utf-8", before.strip(b" \t")
        # Mailers cut words in the middle of a character, so neighbours are decoded together.
        if run and (is_apart or word_label != run_label):
            text, run = text + decode(run, run_label), b""
        if is_apart:
            text += decode(before, label)
        run += from_base64(data) if scheme in b"bB" else binascii.a2b_qp(data, header=True)
        run_label = word_label
    if run:
        text += decode(run, run_label)
    if pieces[-1]:
        text += decode(pieces[-1], label)
    return single_spaced(clean_within(text.replace("\0", ""), limit))
