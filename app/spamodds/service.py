"""What one worker holds, and every protocol shares."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from prometheus_client.core import GaugeMetricFamily, Metric

from spamodds.access import Access
from spamodds.classifier import Classifier
from spamodds.features import Content
from spamodds.feedback import AsyncLedger, Corrected, Lesson, Receipt, open_ledger
from spamodds.feedback.gauges import gauges
from spamodds.feedback.reports import identify, owner_of, read
from spamodds.heap import trim_heap
from spamodds.message import Message
from spamodds.metrics import Meters
from spamodds.settings import Settings
from spamodds.verdict import Verdict

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")
_Verdict = TypeVar("_Verdict", bound=Verdict)

INLINE_BYTES = 256 << 10
"""Input up to this size takes a few milliseconds at most, and is scored on the event loop."""
EXPLAIN_COST = 30
"""Explaining takes about this many times as long as scoring."""
_HUGE_BYTES = 32 << 20
_QUIET_SECONDS = 1


def _size(content: Content) -> int:
    return len(content.text if isinstance(content, Message) else content)


class Service:
    def __init__(
        self, settings: Settings, base: Classifier, routes: Sequence[str], shared_folder: Path | None
    ) -> None:
        self.settings = settings
        self.feedback = AsyncLedger(open_ledger(settings))
        self.access = Access(settings)
        self.use(base)
        self.companions: list[Callable[[], AbstractAsyncContextManager[object]]] = []
        """What else is to run for as long as the service does, such as other listeners."""
        self.meters = Meters(routes, shared_folder, settings.log_requests)
        # Python runs one thread at a time, so a second would only take turns away from the event loop.
        self._thread = ThreadPoolExecutor(1, "spamodds-large")
        self._trim: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self.feedback.following(), AsyncExitStack() as companions:
            for companion in self.companions:
                await companions.enter_async_context(companion())
            yield

    def use(self, base: Classifier) -> None:
        """Swap the base models in one step. What was learned applies to any of them."""
        self.classifier = Corrected(base, self.feedback.site)

    async def classifier_for(self, user: str | None) -> Classifier:
        if user and (layers := await self.feedback.layers(user)):
            return Corrected(self.classifier, self.feedback.site, layers)
        return self.classifier

    async def score(self, raw: bytes, user: str | None) -> Verdict:
        return await self.judge(len(raw), (await self.classifier_for(user)).predict, raw)

    async def explain(self, raw: bytes, user: str | None) -> Verdict:
        """An `Explanation`, but only until there is feedback: clues then tell of other people's messages."""
        if self.feedback.has_reports:
            return await self.score(raw, user)
        return await self.judge(len(raw) * EXPLAIN_COST, self.classifier.explain, raw)

    async def judge(
        self, size: int, work: Callable[[*_Arguments], _Verdict], *arguments: *_Arguments
    ) -> _Verdict:
        """`run` work that gives a verdict, and count that."""
        verdict = await self.run(size, work, *arguments)
        self.meters.verdict(verdict)
        return verdict

    async def learn(self, content: Content, label: str, user: str | None = None) -> Receipt:
        """The report is on disk when this returns. Check the token first, here and for forgetting."""
        lesson = await self.run(_size(content), Lesson.of, content, label, user)
        receipt = await self.feedback.write(lambda writer: writer.learn(lesson))
        self.meters.feedback(receipt.status)
        return receipt

    async def forget(self, id: str) -> bool:
        """Return whether there was such a report."""
        forgotten = await self.feedback.write(lambda writer: writer.forget(id))
        self.meters.feedback("forgotten", forgotten)
        return forgotten

    async def forget_message(self, content: Content, user: str | None = None) -> bool:
        return await self.forget(identify(await self.run(_size(content), read, content), owner_of(user)))

    async def erase(self, user: str) -> int:
        """Forget all of a user's reports, and return their number."""
        owner = owner_of(user)
        count = await self.feedback.write(lambda writer: writer.erase(owner))
        self.meters.feedback("forgotten", count)
        return count

    async def run(
        self, size: int, work: Callable[[*_Arguments], _Result], *arguments: *_Arguments
    ) -> _Result:
        """Do `work` on input of `size` bytes, where it does not hold up other requests."""
        if size <= INLINE_BYTES:
            return work(*arguments)
        if size > _HUGE_BYTES:
            self._thread.submit(trim_heap)
        loop = asyncio.get_running_loop()
        try:
            return await loop.run_in_executor(self._thread, work, *arguments)
        finally:
            # A stream of large requests is quicker for reusing its memory, so that goes back at the end.
            if self._trim:
                self._trim.cancel()
            self._trim = loop.call_later(_QUIET_SECONDS, self._thread.submit, trim_heap)

    def collect(self) -> Iterator[Metric]:
        """The metrics, as prometheus-client asks a collector for them."""
        yield from self.meters.collect()
        models = GaugeMetricFamily(
            "spamodds_model_info", "The models in use.", labels=["model", "kind", "variant"]
        )
        for model in self.classifier.models:
            models.add_metric([model.name, model.card.kind, model.card.variant], 1)
        yield models
        yield from gauges(self.feedback)
