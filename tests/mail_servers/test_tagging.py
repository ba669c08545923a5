"""Which of a mail's own X-Spam headers go."""

import re
import tracemalloc
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamodds.errors import InputError
from spamodds.mail_servers import tagging

CLAIM = b"DKIM-Signature: v=1; bh=x;\n h=From : X-Spam-Flag:x-spam-status:\n\tX-Spam-Id; b=x\n"


def tagged(raw, label):
    return b"".join(tagging.tag(raw, {"New": "1"}, label).apply(raw))


@pytest.mark.parametrize(
    ("label", "says", "kept"),
    [
        ("ham", b"No", [b"Flag", b"Status", b"Id"]),
        ("ham", b"\n YES", [b"Id"]),
        ("unsure", b"No", [b"Id"]),
        ("spam", b"No", []),
    ],
)
def test_a_claimed_signature_saves_no_header_that_contradicts_the_verdict(label, says, kept):
    raw = CLAIM + b"X-Spam-Flag: %b\nX-Spam-Status: BAYES_HAM\nX-Spam-Id: 7\nX-Spam-Score: -9\n\nhi" % says
    assert re.findall(rb"(?m)^X-Spam-(\w+):", tagged(raw, label)) == kept


def test_padding_hides_no_contradiction():
    raw = CLAIM + b"A: b\n" * 100_000 + b"X-Spam-Flag: YES\n\nhi"
    assert b"YES" not in tagged(raw, "ham")


def without_forged(raw):
    """The specification, line by line."""
    kept, in_head, forged = [], True, False
    for line in re.findall(rb".*\n|.+", raw):
        in_head = in_head and line not in (b"\n", b"\r\n")
        if not line.startswith((b" ", b"\t")):
            forged = in_head and re.match(rb"(?i)x-spam(-[!-9;-~]*)?[ \t]*:", line)
        if not forged:
            kept.append(line)
    return b"".join(kept)


_LINES = [b"X-Spam: a", b"x-SPAM-flag :", b"X-Spammer: b", b"To: c", b" folded", b"\t", b"", b"\r"]


@given(st.lists(st.sampled_from(_LINES)), st.sampled_from([b"\n", b"\r\n"]), st.integers(1, 60))
def test_it_does_not_matter_where_a_head_is_cut_into_pieces(lines, ending, size):
    raw = ending.join(lines)
    with patch.object(tagging, "_PIECE_BYTES", size):
        assert tagged(raw, "spam").partition(b"\n")[2] == without_forged(raw)
        assert set(tagging.forged_names(raw, "spam")) <= {"X-Spam", "x-SPAM-flag"}


@pytest.mark.parametrize(
    ("start", "line"),
    [(b"\n", b"body\n"), (b"", b"A: b\n"), (b"DKIM-Signature: h=a\n", b" :abc\n"), (b"", b" fold\n")],
    ids=["body", "headers", "signature", "forged"],
)
def test_a_large_mail_is_not_copied(start, line):
    raw = b"X-Spam: a\n" + start + line * 2_000_000
    tracemalloc.start()
    try:
        tagging.tag(raw, {"New": "1"}, "ham").apply(raw)
        assert tracemalloc.get_traced_memory()[1] < len(raw) / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("value", ["a\nBcc: b", "a\rb", "a\0", "a\u2028b"])
def test_no_line_break_gets_into_a_header(value):
    with pytest.raises(InputError):
        tagging.tag(b"To: a\n\nhi", {"New": value}, "ham")
