"""SQLite, in the state folder."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from spamodds.defaults import STORE_FILE
from spamodds.feedback.store.database import WAIT_SECONDS

_WRITER_SETTINGS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    # On macOS, a plain sync leaves the data in the drive's cache.
    "fullfsync = ON",
    "secure_delete = ON",
    f"journal_size_limit = {16 << 20}",
)
_SCRUB_SECONDS = 2


class Sqlite:
    errors: tuple[type[Exception], ...] = (sqlite3.Error, OSError)
    find_table = "SELECT 1 FROM sqlite_master WHERE name = ?"

    def __init__(self, folder: Path | None, read_only: bool) -> None:
        self.types = {"key": "INTEGER", "bytes": "BLOB"}
        self._file = folder and folder.absolute() / STORE_FILE
        self._read_only = read_only
        self._connection: sqlite3.Connection | None = None
        self._writes = self._frozen = False
        self._inode = 0
        self._turn: AbstractContextManager[object] = nullcontext()
        if self._file:
            # Before 3.51.3, a checkpoint that meets another connection's commit can corrupt a WAL database
            # (sqlite.org/wal.html#walresetbug). Both happen only under this lock.
            self._turn = FileLock(f"{self._file}.lock", WAIT_SECONDS, mode=0o600, poll_interval=0.001)

    @contextmanager
    def transaction(self, write: bool) -> Iterator[None]:
        # A connection may date from when the folder could not be written.
        if self._frozen or (write and not self._writes):
            self.close()
        connection = self._connection = self._connection or self._open(write)
        # SQLite would go on committing to a deleted file, which no restart could find.
        if self._file and not (self._file.exists() and self._file.stat().st_ino == self._inode):
            raise FileNotFoundError("its file was deleted or replaced")
        with self._turn if write else nullcontext():
            if write and not self._writes:
                for setting in _WRITER_SETTINGS:
                    connection.execute(f"PRAGMA {setting}")
                self._writes = True
            with connection:
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        assert self._connection
        return self._connection.execute(sql, values).fetchall()

    def scrub(self, wait: bool) -> bool:
        with suppress(*self.errors), self._turn:
            if self._connection:
                # Readers hold this up, and it holds up every writer meanwhile.
                self.run(f"PRAGMA busy_timeout = {1000 * _SCRUB_SECONDS * wait}")
                try:
                    return not self.run("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
                finally:
                    self.run(f"PRAGMA busy_timeout = {1000 * WAIT_SECONDS}")
        return False

    def close(self) -> None:
        if self._connection and self._file:
            self._connection.close()
            self._connection, self._writes = None, False

    def _open(self, write: bool) -> sqlite3.Connection:
        address = self._address(self._file, write) if self._file else ":memory:"
        return sqlite3.connect(
            address, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )

    def _address(self, file: Path, write: bool) -> str:
        if not file.exists():
            if self._read_only:
                raise FileNotFoundError(f"there is no {file}")
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            # SQLite gives its other files the mode of this one.
            with suppress(FileExistsError):
                file.touch(0o600, exist_ok=False)
        self._inode = file.stat().st_ino
        # Where no WAL file can be made, only a database that is declared immutable can be read.
        self._frozen = not (write or os.access(file.parent, os.W_OK) or Path(f"{file}-wal").exists())
        return f"{file.as_uri()}?{'immutable=1' if self._frozen else 'mode=rw'}"
