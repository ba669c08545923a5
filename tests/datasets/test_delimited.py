import csv
import io
import json
import tracemalloc
from collections import deque
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamodds.errors import DataError
from spamodds_training.datasets import delimited, read_examples, text_files

AWKWARD = Path(__file__).parent / "awkward"
ROWS = [(False, "See you at the café, Zoë"), (True, 'Win £750 "now"; call'), (False, "Two\nlines")]


def table(rows, header=("label", "text"), **dialect):
    out = io.StringIO()
    body = [("spam" if is_spam else "ham", text) for is_spam, text in rows]
    csv.writer(out, **dialect).writerows([header, *body] if header else body)
    return out.getvalue()


@pytest.mark.parametrize(
    "case", json.loads((AWKWARD / "expected.json").read_bytes()), ids=lambda case: case["file"]
)
def test_awkward_files(case):
    path = AWKWARD / case["file"]
    if path.suffix == ".mbox":
        examples = list(read_examples([], ham=[path]))
        texts = [
            line for e in examples for line in e.content.decode().split("\n\n", 1)[1].split("\n") if line
        ]
    else:
        examples = list(read_examples([path]))
        texts = [example.content for example in examples]
    assert texts == case["texts"]
    assert sorted(e.is_spam for e in examples) == [False] * case["ham"] + [True] * case["spam"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("header", [("label", "text"), None])
def test_separators_and_encodings(pairs, encoding, separator, header):
    assert pairs(table(ROWS, header, delimiter=separator).encode(encoding)) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_first_odd_byte_may_come_late_or_on_the_edge_of_a_block(pairs, monkeypatch, encoding):
    monkeypatch.setattr(text_files, "_BLOCK", 64)
    for padding in range(120, 190):
        rows = [(False, "a" * padding), (True, "€40 – “golden”")]
        assert pairs(table(rows).encode(encoding)) == rows


@pytest.mark.parametrize(
    "content",
    [
        "label,text\rham,Hello there\rspam,Buy now\r",
        "sep=;\r\nlabel;text\r\nham;Hello there\r\nspam;Buy now\r\n\x1a",
        "\n\nlabel,text\n,\nham,Hello there\n\n  \nspam,Buy now\n,,,\n",
        "Export, March\nPage,1\n\nlabel,text\nham,Hello there\nspam,Buy now",
        "My messages\nham,Hello there\nspam,Buy now",
        'label, text\nham, "Hello there"\nspam, Buy now',
        "label,text\nham,Hello there\n\ufefflabel,text\nspam,Buy now",
    ],
)
def test_what_surrounds_the_rows(pairs, content):
    assert pairs(content) == [(False, "Hello there"), (True, "Buy now")]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (
            'ham,"Back soon\nspam,Win\nspam,A 55" set\nham,"Hi, you"',
            ['"Back soon', "Win", 'A 55" set', "Hi, you"],
        ),
        ('ham\t"Back soon\nspam\tA set of 55"\nham\t"Hi"', ['"Back soon', 'A set of 55"', '"Hi"']),
        ('"ham","He said "hi", then left"\n"spam","Win"', ['He said "hi", then left', "Win"]),
        ('"ham"\t"He said "hi" to me"\n"spam"\t"Win"', ['He said "hi" to me', "Win"]),
        ('ham,"Hi" she said\nspam,"never closed', ['"Hi" she said', '"never closed']),
        ('ham,"Buy:\nspam,eggs"\nspam,Win', ["Buy:\nspam,eggs", "Win"]),
        ('ham\t"a\tb\nc\td"\nspam\tWin', ["a\tb\nc\td", "Win"]),
    ],
)
def test_stray_quotes_swallow_no_rows(read, content, texts):
    assert [example.content for example in read(content)] == texts


def test_quotes_that_first_appear_after_the_sample(pairs, monkeypatch):
    monkeypatch.setattr(delimited, "_SAMPLE_CHARACTERS", 20)
    assert pairs("ham,Hi\n" * 9 + 'spam,"a,\nb"')[-1] == (True, "a,\nb")
    assert pairs("ham\tHi\n" * 9 + 'ham\t"a\nspam\tb"')[-2:] == [(False, '"a'), (True, 'b"')]


@pytest.mark.parametrize(
    "content",
    [
        "v1,v2,,,\nham,One, two,, three\nspam,Win,,,",
        "v2,v1,,,\nOne,ham, two,, three\nWin,spam,,,",
        "text,label\nOne, two,, three,ham\nWin,spam",
        "label,text,id\nham,One, two,, three,7\nspam,Win,8",
        "ham,One, two,, three\nspam,Win",
    ],
)
def test_spilled_text_is_rejoined(pairs, content):
    assert pairs(content) == [(False, "One, two,, three"), (True, "Win")]


def test_long_empty_and_repeated_texts_are_kept(pairs):
    rows = [(True, "word, " * 100_000), (False, ""), (False, "Hi\0"), (False, "Hi\0")]
    assert pairs(table(rows)) == rows


def test_a_source_is_the_line_on_which_the_row_starts(read):
    examples = read('label,text\nham,"a\nb\nc"\n\nspam,"d\nham,e')
    assert [example.source.rpartition("data")[2] for example in examples] == [":2", ":6", ":7"]


def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_SAMPLE_CHARACTERS", 1000)
    path = tmp_path / "big.csv"
    path.write_text(table([(True, ("word, " * 40 + "\n") * 2)] * 15_000))
    examples = read_examples([path])
    next(examples)
    tracemalloc.start()
    deque(examples, maxlen=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 20


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no rows"),
        ("label,text\n", "holds no rows"),
        ("text,spam\n", "holds no rows"),
        ("label,text\nham,Hi".encode("utf-16-le"), "save it as CSV (UTF-8)"),
        ((AWKWARD / "from-lines.mbox").read_bytes(), "give it with --spam or --ham"),
    ],
)
def test_files_that_are_no_table(refusal, content, cause):
    assert cause in refusal(content)


TEXTS = st.text(st.sampled_from("ab é€,;|\t\"'\\\r\n"), max_size=12).map("x{}".format)


@given(
    st.lists(st.tuples(st.booleans(), TEXTS), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_csv_writes_is_read_back(pairs, rows, separator, quoting):
    assert pairs(table(rows, delimiter=separator, quoting=quoting)) == rows


PIECES = ["spam", "ham", "1", "0", "label", "text", "date", "a b", ",", ",", "\t", "\n", "\n", '"', "{", " "]


@given(st.binary() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_file_is_read_or_refused_in_one_line(read, content):
    try:
        read(content)
    except DataError as error:
        assert "\n" not in str(error)
