"""Reads the public corpora, and lays out parts of them as the programs take them."""

import json
import os
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class Text(NamedTuple):
    text: str
    is_spam: bool


class Mail(NamedTuple):
    path: Path
    is_spam: bool

    @property
    def raw(self) -> bytes:
        return self.path.read_bytes()


@dataclass(frozen=True)
class Corpora:
    root: Path
    scratch: Path

    def texts(self, name: str) -> list[Text]:
        with (self.root / "text" / f"{name}.jsonl").open("rb") as lines:
            return [Text(row["text"], row["label"] == "spam") for row in map(json.loads, lines)]

    def mails(self, name: str) -> list[Mail]:
        """In date order, which the number that starts each file's name gives."""
        if not (self.scratch / name).exists():
            with tarfile.open(self.root / "mail" / f"{name}.tar.xz") as archive:
                archive.extractall(self.scratch, filter="data")
        paths = sorted((self.scratch / name).glob("*/*.eml"), key=lambda path: path.name)
        return [Mail(path, path.parent.name == "spam") for path in paths]


def label(is_spam: bool) -> str:
    return "spam" if is_spam else "ham"


def as_table(texts: Iterable[Text], folder: Path) -> Path:
    table = folder / "texts.jsonl"
    with table.open("w") as lines:
        lines.writelines(
            json.dumps({"label": label(is_spam), "text": text}) + "\n" for text, is_spam in texts
        )
    return table


def as_folders(mails: Iterable[Mail], folder: Path) -> Path:
    """Link the mails, in order, into `spam/` and `ham/` under `folder`. A mail may come many times."""
    for is_spam in (True, False):
        (folder / label(is_spam)).mkdir()
    for number, mail in enumerate(mails):
        os.link(mail.path, folder / label(mail.is_spam) / f"{number:07}.eml")
    return folder
