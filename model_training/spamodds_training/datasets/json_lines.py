"""Reads JSON Lines, or one JSON array, whose rows hold texts or raw mails."""

import json
import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TextIO

import orjson

from spamodds.errors import DataError
from spamodds_training.datasets.example import Columns, Example
from spamodds_training.datasets.layout import SAMPLE_ROWS
from spamodds_training.datasets.table import Table

_Record = dict[str, Any]
_MAIL_KEYS = ("email", "email_base64")
# Under "email", other tables keep an address.
_RAW_MAIL = re.compile(r"[\w-]+: |.*\n")


def read_json_lines(lines: Iterable[str], name: str, columns: Columns) -> Iterator[Example]:
    records = _records(lines, name)
    head = list(islice(records, SAMPLE_ROWS))
    if not head:
        raise DataError(f"{name}: holds no rows of data; give one JSON object a line")
    keys = list(dict.fromkeys(key for _, record in head for key in record))
    has_mail = "email_base64" in keys or any(_RAW_MAIL.match(_cell(row.get("email"))) for _, row in head)
    hidden = _MAIL_KEYS if has_mail else ()
    sample = [["" if key in hidden else _cell(record.get(key)) for key in keys] for _, record in head]
    table = Table(name, keys, sample, columns, needs_text=not has_mail)

    layout, seen_labels, new = table.layout, table.seen_labels, tuple.__new__
    *subjects, text = [keys[column] for column in layout.texts] or ["text"]
    label = keys[layout.label]
    date, group = (None if column is None else keys[column] for column in (layout.date, layout.group))
    for number, record in chain(head, records):
        cell = record.get(label)
        if type(cell) is not str:
            cell = _cell(cell)
        is_spam = seen_labels.get(cell)
        if is_spam is None:
            is_spam = table.is_spam(cell, number)
        content = record.get(text)
        if subjects or not content or type(content) is not str:
            content = _content(record, [*subjects, text], f"{name}, row {number}")
        yield new(
            Example,
            (
                content,
                is_spam,
                f"{name}:{number}",
                None if date is None else table.date(_cell(record.get(date)), number),
                None if group is None else _cell(record.get(group)).strip() or None,
            ),
        )


def read_json_array(stream: TextIO, name: str, columns: Columns) -> Iterator[Example]:
    try:
        rows = json.load(stream)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{name}: is not valid JSON ({error}); correct it, or export it again") from error
    return read_json_lines(map(json.dumps, rows), name, columns)


def _records(lines: Iterable[str], name: str) -> Iterator[tuple[int, _Record]]:
    for number, line in enumerate(lines, 1):
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            # Python's own json writes NaN and lone surrogates, which orjson refuses.
            try:
                record = json.loads(line.strip("\ufeff\x1a \t\r\n") or "{}", parse_constant=lambda _: None)
            except (ValueError, RecursionError):
                record = None
        if type(record) is not dict:
            raise DataError(
                f"{name}, row {number}: is not a JSON object; write one whole object on each line"
            )
        if record:
            yield number, record


def _content(record: _Record, texts: list[str], where: str) -> str | bytes:
    if not record.get(texts[-1]):
        if encoded := record.get("email_base64"):
            try:
                return b64decode("".join(_cell(encoded).split()), validate=True)
            except ValueError as error:
                raise DataError(f"{where}: 'email_base64' is not base64; encode the mail again") from error
        mail = _cell(record.get("email"))
        if _RAW_MAIL.match(mail):
            return mail.encode(errors="replace")
    is_absent = record.keys().isdisjoint([*texts, *_MAIL_KEYS])
    if is_absent or any(isinstance(record.get(key), list | dict) for key in texts):
        raise DataError(f"{where}: has no text under {texts[-1]!r}; add it, or check --text-column")
    return "\n".join(filter(None, (_cell(record.get(key)) for key in texts)))


def _cell(value: object) -> str:
    return "" if value is None else str(value)
