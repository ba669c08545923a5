"""The tables and queries, which are the same in both databases."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from typing import Any, NamedTuple

from spamodds.errors import StoreError, StoreVersionError
from spamodds.features import Kind
from spamodds.feedback.reports import Report
from spamodds.feedback.store.database import Database

VERSION = 1

_SCHEMA = """
CREATE TABLE spamodds_state (
    version BIGINT NOT NULL, name TEXT NOT NULL, head BIGINT NOT NULL, snapshot BIGINT NOT NULL,
    horizon BIGINT NOT NULL, reports BIGINT NOT NULL, spam BIGINT NOT NULL, bytes BIGINT NOT NULL
);
CREATE TABLE spamodds_reports (
    seq {key} PRIMARY KEY, id TEXT NOT NULL UNIQUE, owner TEXT NOT NULL, kind TEXT NOT NULL,
    spam INTEGER NOT NULL, amount INTEGER NOT NULL, calibration TEXT, created BIGINT NOT NULL,
    content {bytes} NOT NULL
);
CREATE INDEX spamodds_reports_by_owner ON spamodds_reports (owner, kind, spam, seq);
CREATE INDEX spamodds_reports_by_label ON spamodds_reports (spam, seq);
CREATE TABLE spamodds_removals (
    seq {key} PRIMARY KEY, report BIGINT NOT NULL, id TEXT NOT NULL, owner TEXT NOT NULL, kind TEXT NOT NULL,
    spam INTEGER NOT NULL, amount INTEGER NOT NULL, features {bytes} NOT NULL
);
CREATE TABLE spamodds_snapshot (part {key} PRIMARY KEY, content {bytes} NOT NULL)
"""
_PAGE = 64


@dataclass(slots=True)
class State:
    """The one row that every writer updates."""

    version: int
    name: str
    """It is random, and tells a worker that the store was replaced."""
    head: int = 0
    """The number of the last report or removal."""
    snapshot: int = 0
    """The head when the snapshot was taken."""
    horizon: int = 0
    """Removals up to this number are gone."""
    reports: int = 0
    spam: int = 0
    bytes: int = 0


class Removal(NamedTuple):
    """What other workers need to take a report back. It holds hashed features, and no text."""

    seq: int
    report: int
    id: str
    owner: str
    kind: Kind
    spam: int
    amount: int
    features: bytes

    def of_report(self) -> Report:
        """The report that was removed, as far as it is known."""
        return Report(self.report, self.id, self.owner, self.kind, self.spam, self.amount, None, 0, b"")


class Total(NamedTuple):
    of_site: bool
    kind: Kind
    spam: int
    reports: int


class Log:
    """The store during one transaction."""

    def __init__(self, database: Database) -> None:
        self._run = database.run
        row = self._run("SELECT * FROM spamodds_state")[0]
        if row[0] > VERSION:
            raise StoreVersionError(
                f"the feedback store is of version {row[0]}, newer than this version's {VERSION}; "
                "upgrade spamodds, or give it another store"
            )
        self.state = State(*row)

    def find(self, id: str) -> Report | None:
        return next(iter(self._reports("id = ?", id)), None)

    def reports_after(self, seq: int, owner: str | None = None) -> Iterator[Report]:
        """In order, everyone's or one owner's."""
        # Joining with nothing keeps the owner index out: it would have each page sort all their reports.
        whose, owners = ("", ()) if owner is None else ("AND owner || '' = ?", (owner,))
        while page := self._reports(f"seq > ? {whose} ORDER BY seq LIMIT {_PAGE}", seq, *owners):
            yield from page
            seq = page[-1].seq

    def reports_of(self, owner: str, kind: Kind, spam: int, most: int | None = None) -> Iterator[Report]:
        """The newest first."""
        which = "owner = ? AND kind = ? AND spam = ? AND seq < ? ORDER BY seq DESC LIMIT ?"
        before, left = self.state.head + 1, most or self.state.reports
        while page := self._reports(which, owner, kind, spam, before, min(left, _PAGE)):
            yield from page
            before, left = page[-1].seq, left - len(page)

    def oldest(self, spam: int) -> Report:
        return self._reports("spam = ? ORDER BY seq LIMIT 1", spam)[0]

    def oldest_of(self, owner: str, kind: Kind, spam: int) -> Report:
        return self._reports("owner = ? AND kind = ? AND spam = ? ORDER BY seq LIMIT 1", owner, kind, spam)[0]

    def removals_after(self, seq: int) -> Iterator[Removal]:
        query = f"SELECT * FROM spamodds_removals WHERE seq > ? ORDER BY seq LIMIT {_PAGE}"
        while page := list(map(Removal._make, self._run(query, (seq,)))):
            yield from page
            seq = page[-1].seq

    def totals(self) -> list[Total]:
        query = "SELECT owner = '', kind, spam, COUNT(*) FROM spamodds_reports GROUP BY 1, 2, 3"
        return list(map(Total._make, self._run(query)))

    def users(self) -> int:
        return int(self._run("SELECT COUNT(DISTINCT owner) FROM spamodds_reports WHERE owner > ''")[0][0])

    def add(self, report: Report) -> Report:
        """Append it, and return it with its number."""
        report = report._replace(seq=self._next())
        self._insert("reports", report)
        self._count(1, report.spam, len(report.content))
        return report

    def set_calibration(self, seq: int, calibration: str) -> None:
        self._run("UPDATE spamodds_reports SET calibration = ? WHERE seq = ?", (calibration, seq))

    def remove(self, report: Report, features: bytes) -> None:
        self._run("DELETE FROM spamodds_reports WHERE seq = ?", (report.seq,))
        what = report.id, report.owner, report.kind, report.spam, report.amount
        self._insert("removals", Removal(self._next(), report.seq, *what, features))
        self._count(-1, -report.spam, -len(report.content))

    def erase(self, owner: str) -> int:
        """Delete every row that names the owner, and return how many reports there were."""
        sums = "COUNT(*), COALESCE(SUM(spam), 0), COALESCE(SUM(LENGTH(content)), 0)"
        reports, spam, size = self._run(f"SELECT {sums} FROM spamodds_reports WHERE owner = ?", (owner,))[0]
        for table in ("reports", "removals"):
            self._run(f"DELETE FROM spamodds_{table} WHERE owner = ?", (owner,))
        self._count(-reports, -spam, -size)
        self._insert("removals", Removal(self._next(), 0, "", owner_digest(owner), "text", 0, 0, b""))
        return int(reports)

    def snapshot(self) -> Iterator[bytes]:
        for (part,) in self._run("SELECT part FROM spamodds_snapshot ORDER BY part"):
            yield self._run("SELECT content FROM spamodds_snapshot WHERE part = ?", (part,))[0][0]

    def replace_snapshot(self, parts: Iterator[bytes]) -> None:
        """A worker that is behind even the old snapshot will start again from the new one."""
        self._run("DELETE FROM spamodds_snapshot")
        for row in enumerate(parts):
            self._insert("snapshot", row)
        self._run("DELETE FROM spamodds_removals WHERE seq <= ?", (self.state.snapshot,))
        self.state.horizon, self.state.snapshot = self.state.snapshot, self.state.head

    def _reports(self, condition: str, *values: object) -> list[Report]:
        return list(map(Report._make, self._run(f"SELECT * FROM spamodds_reports WHERE {condition}", values)))

    def _insert(self, table: str, row: tuple[Any, ...]) -> None:
        self._run(f"INSERT INTO spamodds_{table} VALUES ({', '.join('?' * len(row))})", row)

    def _next(self) -> int:
        self.state.head += 1
        return self.state.head

    def _count(self, reports: int, spam: int, size: int) -> None:
        self.state.reports += reports
        self.state.spam += spam
        self.state.bytes += size


def owner_digest(owner: str) -> str:
    """How the record of an erasure names its user."""
    return hashlib.sha256(owner.encode()).hexdigest()


class Store:
    """One connection. It is for one thread at a time."""

    def __init__(self, database: Database, read_only: bool) -> None:
        self.database = database
        self._read_only = read_only
        self._checked = False

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Log]:
        """What was written is on disk when this ends without an error."""
        if write and self._read_only:
            raise StoreError("the feedback store was opened read-only")
        database = self.database
        try:
            if not self._checked:
                self._check()
            with database.transaction(write):
                log = Log(database)
                before = replace(log.state)
                yield log
                if log.state != before:
                    changing = "head = ?, snapshot = ?, horizon = ?, reports = ?, spam = ?, bytes = ?"
                    database.run(f"UPDATE spamodds_state SET {changing}", astuple(log.state)[2:])
        except database.errors as error:
            self.close()
            cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
            raise StoreError(
                f"the feedback store is unavailable ({cause}); check its disk or database, and try again"
            ) from None

    def close(self) -> None:
        self.database.close()
        self._checked = False

    def _check(self) -> None:
        """Look before writing, so that a newer version's store is not touched. Set up an empty one."""
        database = self.database
        for write in (False, True):
            with database.transaction(write):
                if database.run(database.find_table, ("spamodds_state",)):
                    Log(database)
                    break
                if self._read_only:
                    raise StoreError("there is no feedback store here yet; `spamodds learn` makes one")
                if write:
                    for statement in _SCHEMA.format(**database.types).split(";"):
                        database.run(statement)
                    first = astuple(State(VERSION, secrets.token_hex(8)))
                    database.run("INSERT INTO spamodds_state VALUES (?, ?, ?, ?, ?, ?, ?, ?)", first)
        self._checked = True
