"""The layers that one worker holds: the site's, and those of the users who were active last."""

from collections import OrderedDict
from contextlib import suppress

from spamodds.features import Kind, Matrix
from spamodds.feedback.calibration import Calibration
from spamodds.feedback.layer import Layer, Layers
from spamodds.feedback.reports import SITE, Report
from spamodds.feedback.store import Removal

USER_BYTES = 24 << 20
"""Past this much memory in users' layers, those unused for longest are let go."""
_BYTES_PER_USER = 2048


class Memory:
    """One thread changes it. Any thread may call `layers`, and score with them."""

    def __init__(self) -> None:
        self.site: Layers = {}
        self.users: OrderedDict[str, Layers] = OrderedDict()
        self._sizes: dict[str, int] = {}
        self._size = 0
        self._changed: set[str] = set()

    def layers(self, owner: str) -> Layers | None:
        """The owner's layers, if they are held."""
        if owner == SITE:
            return self.site
        with suppress(KeyError):
            self.users.move_to_end(owner)
        return self.users.get(owner)

    def holds(self, owner: str) -> bool:
        return owner == SITE or owner in self.users

    def hold(self, user: str, layers: Layers) -> None:
        self.users[user] = layers
        self._changed.add(user)

    def release(self, user: str) -> None:
        self.users.pop(user, None)
        self._changed.discard(user)
        self._size -= self._sizes.pop(user, 0)

    def add(self, report: Report, features: Matrix) -> None:
        if (layers := self._to_change(report.owner)) is not None:
            add(layers, report, features)

    def subtract(self, seq: int, report: Report | Removal, features: Matrix) -> None:
        if (layers := self._to_change(report.owner)) is not None:
            layer = layers[report.kind]
            layer.count(report.id, features, report.spam, -report.amount)
            layer.calibrations.pop(seq, None)
            layer.set_dials()
            if not any(layer.reports):
                del layers[report.kind]

    def replace(self, site: Layers) -> None:
        """Start again from these layers. The dictionary stays, since classifiers hold it."""
        gone: set[Kind] = self.site.keys() - site.keys()
        self.site.update(site)
        for kind in gone:
            del self.site[kind]
        for user in list(self.users):
            self.release(user)

    def trim(self) -> None:
        while self._changed:
            user = self._changed.pop()
            tables = [table for layer in self.users[user].values() for table in (layer.counts, layer.marks)]
            size = _BYTES_PER_USER + sum(table.rows.nbytes for table in tables)
            self._size += size - self._sizes.get(user, 0)
            self._sizes[user] = size
        while self._size > USER_BYTES and len(self.users) > 1:
            self.release(self.users.popitem(last=False)[0])

    def _to_change(self, owner: str) -> Layers | None:
        if owner in self.users:
            self._changed.add(owner)
        return self.site if owner == SITE else self.users.get(owner)


def add(layers: Layers, report: Report, features: Matrix) -> None:
    layer = layers.get(report.kind) or Layer(report.owner, report.kind)
    layer.count(report.id, features, report.spam, report.amount)
    if report.calibration:
        layer.calibrations[report.seq] = Calibration.parse(report.calibration)
    layer.set_dials()
    layers[report.kind] = layer
