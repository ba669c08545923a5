"""Finds raw mails in files, folders, Maildirs and mboxes."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO

from spamodds.errors import InputError

_OnFailure = Callable[[InputError], None]

_is_folder = os.path.isdir
"""`Path.is_dir` raises where it may not look. Opening the path will name that failure."""

_BLOCK = 1 << 16
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_MAILDIR_PARTS = frozenset({"cur", "new", "tmp"})
_MAILDIR_NAME = re.compile(r"\b(?:cur|new)[/\\][0-9]{9,}\.[^/\\]*$")
_NOT_MAIL = re.compile(
    r"""\.|~\$|dovecot[-.]|courierimap|cyrus\.
    |(?:__MACOSX|thumbs\.db|desktop\.ini|icon\r|cmds|subscriptions|maildirfolder|maildirsize
       |msgFilterRules\.dat|popstate\.dat|filterlog\.html|table_of_contents|info\.plist)$""",
    re.VERBOSE | re.IGNORECASE,
)
_NOT_MAIL_ENDINGS = (".msf", ".cmeta", ".ibex.index", ".ibex.index.data", ".lock", ":Zone.Identifier", "~")
_PACKED_ENDINGS = (".gz", ".tgz", ".bz2", ".xz", ".zst", ".zip", ".7z")
_NUMBER = re.compile(r"[0-9]+")

_MBOX_START = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,64}From ")
# Many writers leave "From " unescaped in bodies, so a separator must also look like an envelope line
# (a date, a lone address, or nothing, as Thunderbird writes it) and be followed by a header.
_SEPARATOR = re.compile(
    rb"\nFrom (?:.{0,320} (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? .{1,30}\d:\d\d.{0,60}"
    rb"|(?:\S{0,64}@\S{0,255}|-|MAILER-DAEMON) ?|)"
    rb"\r?\n(?=[!-9;-~]{1,200}:|>From )"
)
_LONGEST_SEPARATOR = 1024
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")
_EMLX_LENGTH = re.compile(rb"([0-9]{1,10}) *\n")
# Thunderbird keeps a moved or deleted mail until it compacts the folder. IMAP servers keep a record as one.
_NOT_IN_MAILBOX = re.compile(
    rb"^(?:X-Mozilla-Status: [0-9a-f]{3}[89a-f]|Subject: DON'T DELETE THIS MESSAGE -- FOLDER INTERNAL DATA)",
    re.MULTILINE,
)
_STATUS_WITHIN = 400


def read_mails(path: Path, failures: list[InputError]) -> Iterator[tuple[str, bytes]]:
    """The source name and bytes of each mail in a file, a folder, a Maildir or an mbox.

    A file or folder that cannot be read is added to `failures`, and the others are still read.
    """
    for file in find_mail_files(path, failures.append):
        try:
            yield from read_mail_file(file, file)
        except InputError as error:
            failures.append(error)


def split_mails(stream: BinaryIO, name: str) -> Iterator[tuple[str, bytes]]:
    """One mail, unchanged and called `name`; or each mail of an mbox of several, called `name:N`.

    An empty stream holds no mail.
    """
    try:
        yield from _split(partial(stream.read, _BLOCK), name)
    except OSError as error:
        raise unreadable(name, error) from error


def _raise(error: InputError) -> None:
    raise error


def find_mail_files(path: Path, on_failure: _OnFailure = _raise) -> Iterator[str]:
    """The file itself, or the files below a folder that may hold mail, in natural order."""
    return _walk(str(path), frozenset(), on_failure) if _is_folder(path) else iter([str(path)])


def read_mail_file(file: str, name: str) -> Iterator[tuple[str, bytes]]:
    """The mails of one file, under the source name `name`. An empty file holds none."""
    if file.endswith(_PACKED_ENDINGS):
        raise InputError(f"{name}: is compressed; unpack it first")
    try:
        # A file object would cost as much again as the system calls.
        descriptor = os.open(file, _READ_BYTES)
        try:
            yield from _split(partial(os.read, descriptor, _BLOCK), name)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise unreadable(name, error) from error


def natural_order(name: str) -> str:
    """A sort key that puts 9.eml before 10.eml: each number is led by its length."""
    return _NUMBER.sub(_led_by_length, name)


def _led_by_length(number: re.Match[str]) -> str:
    digits = number[0].lstrip("0")
    return f"\0{chr(len(digits))}{digits}"


def unreadable(name: str, error: OSError) -> InputError:
    return InputError(f"{name}: cannot be read ({error.strerror}); check the path and its permissions")


def _walk(folder: str, ancestors: frozenset[str], on_failure: _OnFailure) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in ancestors:
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=attrgetter("name"))
    except OSError as error:
        on_failure(unreadable(folder, error))
        return
    entries.sort(key=lambda entry: natural_order(entry.name))
    in_maildir = _is_maildir(folder)
    for entry in entries:
        name = entry.name
        wanted = not (_NOT_MAIL.match(name) or name.endswith(_NOT_MAIL_ENDINGS))
        try:
            is_file, is_folder = entry.is_file(), entry.is_dir()
        except OSError as error:  # a link that cannot be followed
            if wanted:
                on_failure(unreadable(entry.path, error))
            continue
        # A Maildir keeps only its bookkeeping beside cur/ and new/.
        if is_file and wanted and not in_maildir:
            yield entry.path
        elif is_folder and not (in_maildir and name == "tmp") and (wanted or _is_maildir(entry.path)):
            yield from _walk(entry.path, ancestors | {real}, on_failure)


def _is_maildir(folder: str) -> bool:
    # Two of the three will do, since copying often drops an empty one.
    return sum(_is_folder(Path(folder, part)) for part in _MAILDIR_PARTS) >= 2


def _split(read: Callable[[], bytes], name: str) -> Iterator[tuple[str, bytes]]:
    head = read()
    if not head:
        return
    if name.endswith(".emlx") and (length := _EMLX_LENGTH.match(head)):
        # Apple Mail writes the length, the mail, and then its own notes.
        yield name, b"".join([head[length.end() :], *iter(read, b"")])[: int(length[1])]
        return
    # An mbox may be quoted in the body of a file whose name says that it holds one mail.
    if name.endswith(".eml") or not (start := _MBOX_START.match(head)) or _MAILDIR_NAME.search(name):
        yield name, b"".join([head, *iter(read, b"")])
        return
    pending, count, searched = bytearray(head), 0, start.end()
    while True:
        if separator := _SEPARATOR.search(pending, searched):
            count += 1
            end = separator.start() + 1
            yield from _unwrap(f"{name}:{count}", bytes(pending[:end]))
            del pending[:end]
            searched = 0
        elif block := read():
            searched = max(searched, len(pending) - _LONGEST_SEPARATOR)
            pending += block
        else:
            break
    yield from _unwrap(f"{name}:{count + 1}", bytes(pending)) if count else [(name, bytes(pending))]


def _unwrap(source: str, entry: bytes) -> Iterator[tuple[str, bytes]]:
    """An mbox entry's mail, if any, without its envelope line, its closing blank line and its escapes."""
    mail = entry[entry.find(b"\n", entry.find(b"From ")) :]
    mail = (_ESCAPED_FROM.sub(rb"\n\1", mail) if b">From " in mail else mail)[1:]
    header = mail[:_STATUS_WITHIN].partition(b"\n\n")[0].partition(b"\n\r\n")[0]
    if not _NOT_IN_MAILBOX.search(header):
        yield source, mail[:-2] if mail.endswith(b"\n\r\n") else mail[:-1] if mail.endswith(b"\n\n") else mail
