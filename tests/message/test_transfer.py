"""The transfer decoders, beside plain specifications of how they read sloppy input."""

import binascii
import re

from hypothesis import given
from hypothesis import strategies as st

from spamodds.message.transfer import undo_transfer


def made_of(*fragments):
    return st.lists(st.sampled_from(fragments), max_size=40).map(b"".join)


def undo(data, encoding):
    """Within other bytes, which must not be read."""
    return b"".join(undo_transfer(b"=4" + data + b"1\nAA", 2, 2 + len(data), encoding))


@given(made_of(b"Q", b"m", b"7", b"+", b"/", b"=", b"\n", b" ", b"!"))
def test_base64_skips_foreign_characters_and_starts_again_after_padding(data):
    runs = re.sub(rb"[\n !]", b"", data).split(b"=")
    expected = [binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==") for run in runs]
    assert undo(data, "base64") == b"".join(expected)


def test_a_body_that_was_decoded_on_the_way_stays_as_it_is():
    assert undo("中文 ok".encode(), "base64") == "中文 ok".encode()


@given(made_of(b"=", b"4", b"e", b"F", b"x", b" ", b"\t", b"\r", b"\n", b"\xe9"))
def test_quoted_printable_keeps_whatever_is_no_escape(data):
    escape = rb"=(?:([0-9a-fA-F]{2})|[ \t]*(?:\r*\n|\r+)|\Z|(=))"
    expected = re.sub(escape, lambda found: found[2] or binascii.a2b_hex(found[1] or b""), data)
    assert undo(data, "quoted-printable") == expected


@given(st.lists(st.binary(max_size=45)), st.booleans(), st.sampled_from([b"\n", b"\r\n"]))
def test_uuencoded_lines_are_decoded_and_others_kept(lines, backtick, line_end):
    data = b"".join(binascii.b2a_uu(line, backtick=backtick)[:-1] + line_end for line in lines)
    assert undo(data + b"MORE TEXT", "x-uuencode") == b"".join(lines) + b"MORE TEXT"
