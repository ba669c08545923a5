"""The changes of one transaction, made in the log and in memory together."""

from collections.abc import Callable
from functools import partial

import numpy as np

from spamodds.feedback import reports
from spamodds.feedback.layers import Layer, Layers, calibration, columns
from spamodds.feedback.lesson import Lesson, features_of
from spamodds.feedback.memory import Memory
from spamodds.feedback.reports import SITE, Limits, Receipt, Report
from spamodds.feedback.store import Log
from spamodds.model import UNIT
from spamodds.model.counts import HAM, SPAM

CALIBRATION_WINDOW = 400
"""A calibration is fitted on this many of the newest reports of each label."""
_FEWEST_TO_CALIBRATE = 5
_GROWTH = 1.3
_USUAL_INTERVAL = 1024
_MOST_DISPLACED = 2
"""A report displaces at most this many, or this many times its size. A bound that was lowered, or that a
command was not told, then takes effect gradually."""


class Writer:
    def __init__(self, log: Log, memory: Memory, limits: Limits) -> None:
        self._log, self._memory, self._limits = log, memory, limits
        self._undo: list[Callable[[], None]] = []
        self.erased = False

    def learn(self, lesson: Lesson) -> Receipt:
        report, features = lesson
        if not len(features.indices):
            return Receipt(report.id, "skipped")
        earlier = self._log.find(report.id)
        if earlier and earlier.spam == report.spam:
            return Receipt(report.id, "unchanged")
        layers = self._memory.load(self._log, report.owner)
        if earlier:
            self._remove(earlier)
        self._make_room(report, layers)
        # An imported report brings its amount and calibration along.
        is_new, layer = not report.amount, layers.get(report.kind)
        if is_new:
            report = report._replace(amount=layer.amount_for(features, report.spam) if layer else UNIT)
        report = self._log.add(report)
        self._memory.add(report, features)
        self._undo.append(partial(self._memory.subtract, report, features))
        if is_new and layer and _needs_calibration(layer, report):
            self._calibrate(layer, report)
        return Receipt(report.id, "relabelled" if earlier else "learned")

    def forget(self, id: str) -> bool:
        report = self._log.find(id) if reports.is_id(id) else None
        if report:
            self._remove(report)
        return report is not None

    def erase(self, user: str) -> int:
        self._memory.users.release(reports.checked_user(user))
        self._undo.append(partial(self._memory.users.release, user))
        self.erased = True
        return self._log.erase(user)

    def undo(self) -> None:
        """Put the memory back as it was, because the transaction failed."""
        while self._undo:
            self._undo.pop()()

    def _remove(self, report: Report) -> None:
        features = features_of(report)
        self._log.remove(report, columns.pack(features))
        self._memory.subtract(report, features)
        self._undo.append(partial(self._memory.add, report, features))

    def _make_room(self, report: Report, layers: Layers) -> None:
        """The oldest of the commoner label goes first, so that a flood of spam leaves the ham in place."""
        log, state, limits = self._log, self._log.state, self._limits
        own = layers.values()
        for _ in range(_MOST_DISPLACED):
            if report.owner != SITE and sum(sum(one.reports) for one in own) >= limits.user_reports:
                _, kind, label = max((one.reports[x], one.kind, x) for one in own for x in (HAM, SPAM))
                self._remove(log.oldest_of(report.owner, kind, label))
        size = len(report.content)
        most_reports = max(limits.reports - 1, state.reports - _MOST_DISPLACED)
        most_bytes = max(limits.bytes - size, state.bytes - _MOST_DISPLACED * size)
        while state.reports and (state.reports > most_reports or state.bytes > most_bytes):
            self._remove(log.oldest(SPAM if 2 * state.spam >= state.reports else HAM))

    def _calibrate(self, layer: Layer, carrier: Report) -> None:
        """Score the newest reports, each with its own counts left out, and fit the slopes to that."""
        evidence, labels = [], []
        for label in (HAM, SPAM):
            for report in self._log.reports_of(layer.owner, layer.kind, label, CALIBRATION_WINDOW):
                evidence.append(layer.evidence(features_of(report), label, report.amount))
                labels.append(label == SPAM)
        fitted = calibration.fit(layer.kind, np.array(evidence), np.array(labels), layer.reports)
        layer.calibrations[carrier.seq] = fitted
        layer.set_dials()
        self._log.set_calibration(carrier.seq, fitted.text())


def _needs_calibration(layer: Layer, report: Report) -> bool:
    """When a label's reports have grown or shrunk by a share, and now and then in a store that is full."""
    if min(layer.reports) < _FEWEST_TO_CALIBRATE:
        return False
    pairs = zip(layer.reports, layer.calibration.reports, strict=True)
    moved = any(max(pair) >= _GROWTH * min(pair) for pair in pairs)
    return moved or int(report.id[-8:], 16) % _USUAL_INTERVAL == 0
