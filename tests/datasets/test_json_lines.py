import json
from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamodds.errors import DataError
from spamodds_training.datasets import read_examples

MAIL = "Subject: café\n\nHello\n"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@given(st.lists(st.tuples(st.booleans(), st.text()), min_size=1, max_size=5), st.booleans())
def test_whatever_json_writes_is_read_back(pairs, rows, as_array):
    records = [{"text": text, "label": is_spam} for is_spam, text in rows]
    assert pairs(json.dumps(records, indent=1) if as_array else lines(*records)) == rows


@pytest.mark.parametrize("texts_first", [0, 1, 1001])
@pytest.mark.parametrize("mails_first", [0, 1001])
def test_rows_may_hold_raw_mail(pairs, texts_first, mails_first):
    text, mail = {"label": "ham", "text": "Hi"}, {"label": "spam", "email": MAIL}
    encoded = {"label": "spam", "email_base64": b64encode(b"\xff\n").decode()}
    content = lines(*[mail] * mails_first, *[text] * texts_first, mail, encoded, text)
    assert pairs(content)[-3:] == [(True, MAIL.encode()), (True, b"\xff\n"), (False, "Hi")]


def test_an_address_is_not_a_mail(pairs):
    row = {"spam": 0, "email": "ann@example.com"}
    assert pairs(lines({**row, "Inhalt": "Hi"}, {**row, "Inhalt": ""})) == [(False, "Hi"), (False, "")]


def test_odd_values(pairs):
    texts = [None, float("nan"), 645, "\ud83d"]
    content = "\ufeff\n" + lines({}, *({"label": 1.0, "text": text} for text in texts)) + "\r\n"
    assert pairs(content) == [(True, ""), (True, ""), (True, "645"), (True, "\ud83d")]


def test_other_keys(read):
    record = {"label": "ham", "subject": "Lunch", "body": "Noon?", "date": "2024-03-15", "template": 7}
    (example,) = read("\n" + lines(record), group="template")
    assert (example.content, example.date.day, example.group) == ("Lunch\nNoon?", 15, "7")
    assert example.source.endswith("data:2")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"label": "ham", "te', "row 2: is not a JSON object"),
        ("[" * 100_000, "row 2: is not a JSON object"),
        ('{"text": "Hi"}', "row 2, column 'label': the label is missing"),
        ('{"label": "ham"}', "row 2: has no text under 'text'"),
        ('{"label": "ham", "text": ["Hi"]}', "row 2: has no text under 'text'"),
        ('{"label": "ham", "email_base64": "é!"}', "row 2: 'email_base64' is not base64"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_rows_are_named(refusal, line, cause):
    assert cause in refusal(lines({"label": "ham", "text": "Hi"}) + line)


def test_a_json_file_that_starts_with_something_else_is_not_taken_for_csv(tmp_path):
    (tmp_path / "data.json").write_text('// exported today\n[{"label": "ham", "text": "Hi"}]')
    with pytest.raises(DataError, match="row 1: is not a JSON object"):
        list(read_examples([tmp_path / "data.json"]))
