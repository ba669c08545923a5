"""Finds what a folder holds, and reads mail that is labelled by where it lies."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from spamodds.errors import DataError
from spamodds.message.mailboxes import find_mail_files, natural_order, read_mail_file
from spamodds_training.datasets.example import Example

_CLASSES = {"spam": True, "ham": False}
_NEARLY_A_CLASS = re.compile(r"(?<![a-z])(?:spam|ham)(?![a-z])", re.IGNORECASE)
_TABLE_NAME = re.compile(r"\.(?:csv|tsv|jsonl|ndjson|xls[xmb]?|ods)(?:\.(?:gz|bz2|xz))?$", re.IGNORECASE)
_NOTES = re.compile(r"readme|licen[cs]e|copying|citation|.*\.(?:md|pdf|names)$", re.IGNORECASE)


class MailPlace(NamedTuple):
    """A file or folder of one class. Its name differs from its path when it came out of an archive."""

    path: Path
    name: str
    is_spam: bool


def find_classes(folder: Path, name: str) -> list[MailPlace]:
    """The spam/ and ham/ folders, here or else one level down."""
    level = [folder]
    for _ in range(2):
        level = [child for parent in level for child in _subfolders(parent)]
        found = [path for path in level if path.name.lower() in _CLASSES]
        if not found or (len(found) == 1 and _is_wrapper(found[0])):
            continue
        for other in level:
            if other not in found and _NEARLY_A_CLASS.search(other.name):
                raise DataError(
                    f"{name}: {other.relative_to(folder)}/ is neither spam/ nor ham/ and would be left out; "
                    "give each folder with --spam or --ham"
                )
        return [
            MailPlace(path, str(name / path.relative_to(folder)), _CLASSES[path.name.lower()])
            for path in found
        ]
    return []


def find_tables(folder: Path, name: str) -> list[Path]:
    """The files named like tables, or else the only file that is not a note."""
    files = [path for path in map(Path, find_mail_files(folder)) if not _NOTES.match(path.name)]
    tables = [path for path in files if _TABLE_NAME.search(path.name)]
    if not tables and len(files) != 1:
        raise DataError(
            f"{name}: holds neither spam/ and ham/ folders nor a table; "
            "give mail of one class with --spam or --ham"
        )
    return tables or files


def read_places(places: Iterable[MailPlace]) -> Iterator[Example]:
    """The mails by file name across all places, since names are often in date order."""
    files = [
        (file, place.name + file.removeprefix(str(place.path)), place.is_spam)
        for place in places
        for file in find_mail_files(place.path)
    ]
    files.sort(key=lambda file: natural_order(file[1].rpartition(os.sep)[2]))
    for file, name, is_spam in files:
        if _TABLE_NAME.search(name):
            raise DataError(f"{name}: is a table, not mail; give it on its own, without --spam or --ham")
        for source, mail in read_mail_file(file, name):
            yield Example(mail, is_spam, source)


def _is_wrapper(folder: Path) -> bool:
    """Whether a folder called "spam" is the whole data set, not one class of it."""
    names = {path.name.lower() for path in folder.iterdir()}
    return names >= _CLASSES.keys() or any(map(_TABLE_NAME.search, names))


def _subfolders(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")) and path.is_dir()
    )
