"""A store, and this process's memory of it."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice

from spamodds.errors import StoreError
from spamodds.features import Kind
from spamodds.feedback.layers import Layers, columns, snapshot
from spamodds.feedback.lesson import Lesson
from spamodds.feedback.memory import Memory
from spamodds.feedback.reports import Limits, Receipt
from spamodds.feedback.store import Log, State, Store, connect
from spamodds.feedback.writer import Writer
from spamodds.settings import Settings

SNAPSHOT_INTERVAL = 4096
"""A worker that starts reads the snapshot, and at most about this many records after it."""
GROUP = 128
"""At most this many changes share a commit."""

ReportCounts = dict[Kind, dict[str, int]]


def _no_reports() -> ReportCounts:
    return {kind: {"ham": 0, "spam": 0} for kind in columns.FAMILY_BITS}


@dataclass(slots=True)
class Summary:
    """What the store holds."""

    site_reports: ReportCounts = field(default_factory=_no_reports)
    user_reports: ReportCounts = field(default_factory=_no_reports)
    users: int = 0
    bytes: int = 0
    """The size of the messages that are kept."""


class Ledger:
    """Its calls wait for the store, one at a time. Scoring reads `memory`, and never waits."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self._store, self._limits = store, limits
        self.memory = Memory()
        self._lock = threading.RLock()
        self._state: State | None = None
        self._summarised: State | None = None
        self._summary = Summary()
        self._snapshot_tried = 0
        self._scrubbed = True

    @property
    def has_reports(self) -> bool:
        return bool(self.memory.site or (self._state and self._state.reports))

    @contextmanager
    def _reading(self) -> Iterator[Log]:
        with self._lock, self._store.transaction() as log:
            self.memory.catch_up(log)
            self._state = log.state
            yield log
            self.memory.users.trim()

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """All that is written is on disk at the end, or else none of it counts."""
        with self._lock:
            if self._state is None:
                # The first catch-up is the long one, and should not keep other writers waiting.
                self.refresh()
            writer = None
            try:
                with self._store.transaction(write=True) as log:
                    self.memory.catch_up(log)
                    yield (writer := Writer(log, self.memory, self._limits))
            except BaseException:
                if writer:
                    writer.undo()
                raise
            self.memory.note_written(log.state.head)
            self._state = log.state
            self.memory.users.trim()
            self._scrub(writer.erased)
            if log.state.head - max(log.state.snapshot, self._snapshot_tried) >= SNAPSHOT_INTERVAL:
                self._snapshot_tried = log.state.head
                self._take_snapshot()

    def learn(self, lessons: Iterable[Lesson]) -> Iterator[Receipt]:
        """Yield each receipt once its report is on disk."""
        lessons = iter(lessons)
        while group := list(islice(lessons, GROUP)):
            with self.writing() as writer:
                receipts = [writer.learn(lesson) for lesson in group]
            yield from receipts

    def refresh(self) -> None:
        with self._lock:
            with self._reading():
                pass
            self._scrub(False)

    def layers(self, owner: str) -> Layers:
        if (layers := self.memory.held(owner)) is not None:
            return layers
        with self._reading() as log:
            return self.memory.load(log, owner)

    def summary(self) -> Summary:
        with self._reading() as log:
            if log.state != self._summarised:
                summary = Summary(users=log.users(), bytes=log.state.bytes)
                for of_site, kind, spam, count in log.totals():
                    counts = summary.site_reports if of_site else summary.user_reports
                    counts[kind]["spam" if spam else "ham"] = count
                self._summary, self._summarised = summary, log.state
            return self._summary

    def close(self) -> None:
        with self._lock:
            self._store.close()

    def _scrub(self, erased: bool) -> None:
        """A long read, such as an export, keeps erased text in the files. It is cleared when that ends."""
        if erased or not self._scrubbed:
            self._scrubbed = self._store.database.scrub(wait=erased)

    def _take_snapshot(self) -> None:
        # The reports are safe already. Without a snapshot, a start is only slower.
        with suppress(StoreError), self._store.transaction(write=True) as log:
            if log.state.head - log.state.snapshot >= SNAPSHOT_INTERVAL:
                self.memory.catch_up(log)
                log.replace_snapshot(snapshot.dump(self.memory.site))


def open_ledger(settings: Settings, *, read_only: bool = False) -> Ledger:
    limits = Limits(settings.max_reports, settings.max_store_bytes, settings.max_user_reports)
    return Ledger(connect(settings.store, read_only=read_only), limits)
