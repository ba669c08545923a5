"""Sends each path to the reader for what it holds."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from spamodds.errors import DataError, InputError
from spamodds_training.datasets.archives import is_archive, is_workbook, unpacked
from spamodds_training.datasets.delimited import read_delimited
from spamodds_training.datasets.example import Columns, Example
from spamodds_training.datasets.folders import MailPlace, find_classes, find_tables, read_places
from spamodds_training.datasets.json_lines import read_json_array, read_json_lines
from spamodds_training.datasets.text_files import open_text
from spamodds_training.datasets.workbooks import read_workbook

_NO_CHOICES = Columns()
_ARCHIVE_DEPTH = 2
_JSON_LINES = re.compile(r'\s*\{\s*["}]')
_JSON_ARRAY = re.compile(r'\s*\[\s*(?:\{\s*"|\]\s*$)')
# Header lines, with one among them that no table's title would have.
_MAIL = re.compile(
    r"(?:From .*\n)?(?:[\w-]+:.*\n|[ \t].*\n)*(?:Received|Return-Path|Message-ID|MIME-Version|From): ",
    re.IGNORECASE,
)


def read_examples(
    data: Sequence[Path], spam: Sequence[Path] = (), ham: Sequence[Path] = (), columns: Columns = _NO_CHOICES
) -> Iterator[Example]:
    """Every labelled message: each of `data` in turn, then `spam` and `ham` together by file name.

    Empty texts and duplicates are kept. Whatever cannot be read for certain raises `DataError`.
    """
    try:
        # A mistyped last path should not wait for all the others to be read.
        for path in (*data, *spam, *ham):
            path.stat()
        for path in data:
            yield from _read_data(path, str(path), columns, depth=0)
        with ExitStack() as scratch:
            classes = [(path, True) for path in spam] + [(path, False) for path in ham]
            yield from read_places([_place(path, is_spam, scratch) for path, is_spam in classes])
    except OSError as error:
        raise DataError(
            f"{error.filename or 'the data'}: cannot be read ({error.strerror}); "
            "check the path and its permissions"
        ) from error
    except DataError:
        raise
    except InputError as error:
        raise DataError(str(error)) from error


def _place(path: Path, is_spam: bool, scratch: ExitStack) -> MailPlace:
    packed = path.is_file() and is_archive(path)
    return MailPlace(scratch.enter_context(unpacked(path, str(path))) if packed else path, str(path), is_spam)


def _read_data(path: Path, name: str, columns: Columns, depth: int) -> Iterator[Example]:
    if path.is_dir():
        if places := find_classes(path, name):
            yield from read_places(places)
        else:
            for table in find_tables(path, name):
                yield from _read_data(table, str(name / table.relative_to(path)), columns, depth)
    elif not path.is_file():
        raise DataError(f"{name}: is a pipe or a device, which cannot be read twice; save the data to a file")
    elif is_workbook(path, name):
        yield from read_workbook(path, name, columns)
    elif not is_archive(path):
        yield from _read_text(path, name, columns)
    elif depth < _ARCHIVE_DEPTH:
        with unpacked(path, name) as content:
            yield from _read_data(content, name, columns, depth + 1)
    else:
        raise DataError(f"{name}: holds archives within archives; unpack it yourself and give the result")


def _read_text(path: Path, name: str, columns: Columns) -> Iterator[Example]:
    with open_text(path) as stream:
        start = stream.tell()
        head = stream.read(4096)
        stream.seek(start)
        if head.count("\0") > 1 + len(head) // 20:
            raise DataError(
                f"{name}: is not a table or an archive; save it as CSV (UTF-8), xlsx or JSON Lines"
            )
        if _MAIL.match(head):
            raise DataError(f"{name}: is mail, not a labelled table; give it with --spam or --ham")
        if _JSON_ARRAY.match(head):
            yield from read_json_array(stream, name, columns)
        elif _JSON_LINES.match(head) or name.endswith((".json", ".jsonl", ".ndjson")):
            yield from read_json_lines(stream, name, columns)
        else:
            yield from read_delimited(stream, name, columns)
