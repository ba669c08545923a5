"""The layers that one process holds, and how they follow the log."""

from spamodds.features import Matrix
from spamodds.feedback.active_users import ActiveUsers
from spamodds.feedback.layers import Layer, Layers, columns, snapshot
from spamodds.feedback.lesson import features_of
from spamodds.feedback.reports import SITE, Report
from spamodds.feedback.store import Log, Removal, owner_digest
from spamodds.model.counts import HAM, SPAM


class Memory:
    """One thread changes it. Any thread may call `held`, and score with what it gets.

    Counts are whole numbers, so the order of additions and removals makes no difference to the result.
    """

    def __init__(self) -> None:
        self.site: Layers = {}
        self.users = ActiveUsers()
        self._store_name = ""
        # With a place in each table, a catch-up that is cut short can be taken up again.
        self._added = self._removed = 0

    def held(self, owner: str) -> Layers | None:
        return self.site if owner == SITE else self.users.use(owner)

    def load(self, log: Log, owner: str) -> Layers:
        """The owner's layers, read from the log if they are not held. Catch up first."""
        layers = self.held(owner)
        if layers is None:
            layers = {}
            for kind in columns.FAMILY_BITS:
                for label in (HAM, SPAM):
                    for report in log.reports_of(owner, kind, label):
                        _add(layers, report, features_of(report))
            self.users.hold(owner, layers)
        return layers

    def add(self, report: Report, features: Matrix) -> None:
        if (layers := self._to_change(report.owner)) is not None:
            _add(layers, report, features)

    def subtract(self, report: Report, features: Matrix) -> None:
        if (layers := self._to_change(report.owner)) is not None:
            layers[report.kind].subtract(report, features)
            if not any(layers[report.kind].reports):
                del layers[report.kind]

    def catch_up(self, log: Log) -> None:
        state = log.state
        if state.name != self._store_name or state.head < self._added or self._removed < state.horizon:
            self._start_from(snapshot.load(log.snapshot()))
            self._store_name, self._added, self._removed = state.name, state.snapshot, state.snapshot
        if self._added == self._removed == state.head:
            return
        for removal in log.removals_after(self._removed):
            self._take_back(removal)
            self._removed = removal.seq
        self._removed = state.head
        for report in log.reports_after(self._added, None if self.users.held else SITE):
            if report.owner == SITE or report.owner in self.users.held:
                self.add(report, features_of(report))
            self._added = report.seq
        self._added = state.head

    def note_written(self, head: int) -> None:
        """What this process wrote, up to `head`, is held already."""
        self._added = self._removed = head

    def _to_change(self, owner: str) -> Layers | None:
        return self.site if owner == SITE else self.users.change(owner)

    def _start_from(self, site: Layers) -> None:
        # The dictionary stays, since classifiers hold it.
        self.site.update(site)
        for kind in self.site.keys() - site.keys():
            del self.site[kind]
        for user in list(self.users.held):
            self.users.release(user)

    def _take_back(self, removal: Removal) -> None:
        if not removal.report:
            for user in list(self.users.held):
                if owner_digest(user) == removal.owner:
                    self.users.release(user)
        elif removal.report <= self._added:
            self.subtract(removal.of_report(), columns.unpack(removal.kind, removal.features))


def _add(layers: Layers, report: Report, features: Matrix) -> None:
    layer = layers.get(report.kind) or Layer(report.owner, report.kind)
    layer.add(report, features)
    layers[report.kind] = layer
