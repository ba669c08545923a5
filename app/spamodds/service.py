"""What one worker holds, and every protocol shares."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from prometheus_client.core import GaugeMetricFamily, Metric

from spamodds.classifier import Classifier
from spamodds.message import warm_up
from spamodds.metrics import Meters
from spamodds.settings import Settings

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")

INLINE_BYTES = 256 << 10
"""Input up to this size takes a few milliseconds at most, and is scored on the event loop."""


def load_classifier(settings: Settings) -> Classifier:
    """Load the models and run every kernel once, so that no request waits for the compiler."""
    classifier = Classifier.load(
        *settings.model, spam_cutoff=settings.spam_cutoff, ham_cutoff=settings.ham_cutoff
    )
    warm_up()
    classifier.predict_many(["Olá", b"Subject: hello"] * 2)
    classifier.explain("Olá")
    return classifier


class Service:
    def __init__(self, settings: Settings, routes: Sequence[str], shared_folder: Path | None) -> None:
        self.settings = settings
        self.classifier = load_classifier(settings)
        self.meters = Meters(routes, shared_folder)
        # Python runs one thread at a time, so a second would only take turns away from the event loop.
        self._thread = ThreadPoolExecutor(1, "spamodds-large")

    async def run(
        self, size: int, work: Callable[[*_Arguments], _Result], *arguments: *_Arguments
    ) -> _Result:
        """Do `work` on input of `size` bytes, where it does not hold up other requests."""
        if size <= INLINE_BYTES:
            return work(*arguments)
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    def collect(self) -> Iterator[Metric]:
        """The metrics, as prometheus-client asks a collector for them."""
        yield from self.meters.collect()
        models = GaugeMetricFamily(
            "spamodds_model_info", "The models in use.", labels=["model", "kind", "variant"]
        )
        for model in self.classifier.models:
            models.add_metric([model.name, model.card.kind, model.card.variant], 1)
        yield models
