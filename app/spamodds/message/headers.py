"""A header's raw values as the text that a mail client shows."""

import binascii
import re
from functools import lru_cache
from itertools import compress

from spamodds.message.charsets import decode
from spamodds.message.fields import Fields
from spamodds.message.limits import MAX_VALUE
from spamodds.message.transfer import from_base64
from spamodds.message.unicode import clean_within, single_spaced
from spamodds.message.verdicts import is_added_header, without_tags

_ENCODED_WORD = re.compile(
    rb"=\?([\w.:-]{0,40})(?:\*[\w-]*)?\?([bBqQ])\?((?:[^?]++|\?(?!=)(?<!=\?))*+)(?:\?=|$)"
)


def read_subject(fields: Fields, label: str) -> str:
    if fields.subject < 0:
        return ""
    value = fields.values[fields.subject]
    return without_tags(read_value(value, label) if fields.encoded[fields.subject] else single_spaced(value))


def read_headers(fields: Fields, label: str) -> list[tuple[str, str]]:
    """Every field but the subject, and those that filters and mailboxes added."""
    names, values = fields.names, fields.values.copy()
    number = -1
    while (number := fields.encoded.find(1, number + 1)) >= 0:
        if _is_kept(names[number]):
            values[number] = read_value(values[number], label)
    return list(compress(zip(names, values, strict=True), map(_is_kept, names)))


@lru_cache(maxsize=4096)
def _is_kept(name: str) -> bool:
    return name != "subject" and not is_added_header(name)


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
