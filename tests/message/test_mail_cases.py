"""Each mail in `mail/` lies beside a JSON file of what must be read from it.

`words` and `not_words` are looked for in the subject, text and file names. Any other key is a field of
the Message, and must be equal.
"""

import dataclasses
import json
from pathlib import Path

import pytest

from spamodds.message import parse

CASES = sorted((Path(__file__).parent / "mail").glob("*.eml"))


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"], ids=["lf", "crlf", "cr"])
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_mail_is_read_as_expected(path, line_end):
    expected = json.loads(path.with_suffix(".json").read_bytes())
    what = expected.pop("what")
    message = parse(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", line_end))

    seen = " ".join([message.subject, message.text, *message.attachments]).lower()
    assert [word for word in expected.pop("words", []) if word not in seen] == [], what
    assert [word for word in expected.pop("not_words", []) if word in seen] == [], what
    fields = json.loads(json.dumps(dataclasses.asdict(message)))
    assert {name: fields[name] for name in expected} == expected, what
