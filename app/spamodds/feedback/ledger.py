"""A store, and this process's memory of it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from spamodds.errors import StoreError
from spamodds.features import Kind
from spamodds.feedback import snapshot
from spamodds.feedback.follower import Follower
from spamodds.feedback.layer import Layers
from spamodds.feedback.reports import Limits
from spamodds.feedback.store import Log, State, Store, connect
from spamodds.feedback.traces import LEARNED_FEATURES
from spamodds.feedback.writer import Writer
from spamodds.settings import Settings

SNAPSHOT_INTERVAL = 4096
"""A worker that starts reads the snapshot, and at most about this many records after it."""

ReportCounts = dict[Kind, dict[str, int]]


def _no_reports() -> ReportCounts:
    return {kind: {"ham": 0, "spam": 0} for kind in LEARNED_FEATURES}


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
        self._follower = Follower()
        self._lock = threading.RLock()
        self._state: State | None = None
        self._summarised: State | None = None
        self._summary = Summary()
        self._snapshot_tried = 0
        self._scrubbed = True
        self.memory = self._follower.memory

    @property
    def has_reports(self) -> bool:
        return bool(self.memory.site or (self._state and self._state.reports))

    @contextmanager
    def reading(self) -> Iterator[Log]:
        with self._lock, self._store.transaction() as log:
            self._follower.catch_up(log)
            self._state = log.state
            yield log
            self.memory.trim()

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
                    self._follower.catch_up(log)
                    yield (writer := Writer(log, self._follower, self._limits))
            except BaseException:
                if writer:
                    writer.undo()
                raise
            self._follower.note_written(log.state.head)
            self._state = log.state
            self.memory.trim()
            self._scrub(writer.erased)
            if log.state.head - max(log.state.snapshot, self._snapshot_tried) >= SNAPSHOT_INTERVAL:
                self._snapshot_tried = log.state.head
                self._take_snapshot()

    def refresh(self) -> None:
        with self._lock:
            with self.reading():
                pass
            self._scrub(False)

    def layers(self, owner: str) -> Layers:
        if (layers := self.memory.layers(owner)) is not None:
            return layers
        with self.reading() as log:
            return self._follower.layers(log, owner)

    def summary(self) -> Summary:
        with self.reading() as log:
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
                self._follower.catch_up(log)
                log.replace_snapshot(snapshot.dump(self.memory.site))


def open_ledger(settings: Settings, *, read_only: bool = False) -> Ledger:
    limits = Limits(settings.max_reports, settings.max_store_bytes, settings.max_user_reports)
    return Ledger(connect(settings.store, read_only=read_only), limits)
