"""Brings a worker's memory up to the head of the log."""

from spamodds.features import Matrix
from spamodds.feedback import memory, snapshot, traces
from spamodds.feedback.layer import Layers
from spamodds.feedback.memory import Memory
from spamodds.feedback.reports import SITE, Report, decode
from spamodds.feedback.store import Log, Removal, owner_digest
from spamodds.model.counts import HAM, SPAM


def features_of(report: Report) -> Matrix:
    return traces.trace(report.kind, [decode(report.content)])


class Follower:
    """Counts are whole numbers, so the order of additions and removals makes no difference to the result."""

    def __init__(self) -> None:
        self.memory = Memory()
        self._store_name = ""
        # With a place in each table, a catch-up that is cut short can be taken up again.
        self._added = self._removed = 0

    def catch_up(self, log: Log) -> None:
        state = log.state
        if state.name != self._store_name or state.head < self._added or self._removed < state.horizon:
            self.memory.replace(snapshot.load(log.snapshot()))
            self._store_name, self._added, self._removed = state.name, state.snapshot, state.snapshot
        if self._added == self._removed == state.head:
            return
        for removal in log.removals_after(self._removed):
            self._take_back(removal)
            self._removed = removal.seq
        self._removed = state.head
        for report in log.reports_after(self._added, None if self.memory.users else SITE):
            if self.memory.holds(report.owner):
                self.memory.add(report, features_of(report))
            self._added = report.seq
        self._added = state.head

    def note_written(self, head: int) -> None:
        """The memory already holds what this worker wrote, up to `head`."""
        self._added = self._removed = head

    def layers(self, log: Log, owner: str) -> Layers:
        """The owner's layers, read from the log if they are not held. Catch up first."""
        layers = self.memory.layers(owner)
        if layers is None:
            layers = {}
            for kind in traces.LEARNED_FEATURES:
                for label in (HAM, SPAM):
                    for report in log.reports_of(owner, kind, label):
                        memory.add(layers, report, features_of(report))
            self.memory.hold(owner, layers)
        return layers

    def _take_back(self, removal: Removal) -> None:
        if not removal.report:
            for user in list(self.memory.users):
                if owner_digest(user) == removal.owner:
                    self.memory.release(user)
        elif removal.report <= self._added:
            self.memory.subtract(removal.report, removal, traces.unpack(removal.kind, removal.features))
