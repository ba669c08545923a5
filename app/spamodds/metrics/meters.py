"""What the service counts."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from prometheus_client.core import GaugeMetricFamily, Metric

from spamodds.metrics.board import Board
from spamodds.verdict import LABELS, Verdict, Verdicts

OTHER = "other"
_STATUSES = ("400", "401", "403", "404", "405", "408", "413", "415", "422", "431", "500", "503", OTHER)
_OUTCOMES = ("learned", "relabelled", "unchanged", "forgotten")
_SECONDS = (0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
_SIZES = (1, 10, 100, 1000, 10_000)
_PROBABILITIES = (0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999)

_log = logging.getLogger("spamodds.requests")


class Meters:
    def __init__(self, routes: Sequence[str], folder: Path | None, log_requests: bool) -> None:
        self._log_requests = log_requests
        self._board = board = Board(folder)
        routes = [*routes, OTHER]
        requests = board.declare("spamodds_requests", "Requests answered.", route=routes)
        latency = board.declare("spamodds_request_seconds", "Time taken to answer.", _SECONDS, route=routes)
        self._routes = {route: (requests[route,], latency[route,]) for route in routes}
        self._errors = board.declare("spamodds_errors", "Requests refused or failed.", status=_STATUSES)
        verdicts = board.declare("spamodds_verdicts", "Messages scored.", label=LABELS)
        self._verdicts = {label: verdicts[label,] for label in LABELS}
        self._batch_sizes = board.declare("spamodds_batch_size", "Messages in a batch.", _SIZES)[()]
        self._probabilities = board.declare(
            "spamodds_spam_probability", "Probabilities given.", _PROBABILITIES
        )[()]
        self._feedback = board.declare("spamodds_feedback", "Reports taken or taken back.", status=_OUTCOMES)
        self._reloads = board.declare("spamodds_reloads", "Reloads, by each worker.", result=("ok", "failed"))
        self._reload_failed = False
        board.declare("spamodds_worker_starts", "Workers started, replacements included.")[()].add()

    def request(self, route: str, status: int, seconds: float) -> None:
        requests, latency = self._routes.get(route) or self._routes[OTHER]
        requests.add()
        latency.observe(seconds)
        if status >= 400:
            self.error(status)
        if self._log_requests:
            # A path or a query may hold a user's name, or anything else.
            _log.info("%s %d %.2f ms", route if route in self._routes else OTHER, status, seconds * 1000)

    def error(self, status: int) -> None:
        self._errors.get((str(status),), self._errors[OTHER,]).add()

    def reload(self, failed: bool) -> None:
        self._reload_failed = failed
        self._reloads["failed" if failed else "ok",].add()

    def verdict(self, verdict: Verdict) -> None:
        self._verdicts[verdict.label].add()
        self._probabilities.observe(verdict.spam_probability)

    def batch(self, verdicts: Verdicts) -> None:
        self._batch_sizes.observe(len(verdicts))
        self._probabilities.observe_all(verdicts.probabilities)
        counts = np.bincount(verdicts.ranks, minlength=len(LABELS))
        for label, count in zip(LABELS, counts.tolist(), strict=True):
            self._verdicts[label].add(count)

    def feedback(self, status: str, count: int = 1) -> None:
        self._feedback[status,].add(count)

    def collect(self) -> Iterator[Metric]:
        yield from self._board.collect()
        meaning = "Whether the last reload left the old models serving."
        yield GaugeMetricFamily("spamodds_reload_failed", meaning, self._reload_failed)
