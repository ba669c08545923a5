"""The ledger for an event loop: a thread does the waiting, and writes that arrive together share a commit."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from spamodds.errors import StoreError, StoreVersionError
from spamodds.feedback.layers import Layers
from spamodds.feedback.ledger import GROUP, Ledger, Summary
from spamodds.feedback.reports import is_user
from spamodds.feedback.writer import Writer

_Result = TypeVar("_Result")

_POLL_SECONDS = 0.1
_READ_SECONDS = 3
_WRITE_SECONDS = 30

_log = logging.getLogger("spamodds.feedback")


class AsyncLedger:
    def __init__(self, ledger: Ledger) -> None:
        """A store that is down is waited for in the background. One of a newer version is an error."""
        self._ledger = ledger
        self.site = ledger.memory.site
        self.summary = Summary()
        """As of the last `summarise`."""
        self._faults: set[str] = set()
        self._thread = ThreadPoolExecutor(1, "spamodds-store")
        self._waiting: SimpleQueue[tuple[Callable[[Writer], Any], Future[Any]]] = SimpleQueue()
        try:
            ledger.refresh()
        except StoreVersionError:
            raise
        except StoreError as error:
            self._note("read", error)

    @property
    def available(self) -> bool:
        """Whether the last read and the last write both went through."""
        return not self._faults

    @property
    def has_reports(self) -> bool:
        return self._ledger.has_reports

    def close(self) -> None:
        self._ledger.close()

    @asynccontextmanager
    async def following(self) -> AsyncIterator[None]:
        """Take in other workers' reports for as long as this lasts."""
        task = asyncio.create_task(self._follow())
        try:
            yield
        finally:
            task.cancel()
            await self._read(self.close)

    async def write(self, change: Callable[[Writer], _Result]) -> _Result:
        """Return once the change is on disk."""
        done: Future[_Result] = Future()
        self._waiting.put((change, done))
        self._thread.submit(self._write_waiting)
        try:
            async with asyncio.timeout(_WRITE_SECONDS):
                return await asyncio.wrap_future(done)
        except TimeoutError:
            raise StoreError("the feedback store did not answer in time; send the request again") from None

    async def layers(self, user: str) -> Layers:
        """A user's layers. They are empty if they are not in memory and the store cannot be read."""
        layers = self._ledger.memory.held(user)
        if layers is None and is_user(user) and "read" not in self._faults:
            layers = await self._read(lambda: self._ledger.layers(user))
        return layers or {}

    async def summarise(self) -> Summary:
        if "read" not in self._faults:
            self.summary = await self._read(self._ledger.summary) or self.summary
        return self.summary

    async def _follow(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                await self._in_thread(self._ledger.refresh)
                self._note("read", None)
            except Exception as error:
                self._note("read", error)

    async def _read(self, work: Callable[[], _Result]) -> _Result | None:
        with suppress(StoreError, TimeoutError):
            return await self._in_thread(work)
        return None

    async def _in_thread(self, work: Callable[[], _Result]) -> _Result:
        return await asyncio.wait_for(asyncio.wrap_future(self._thread.submit(work)), _READ_SECONDS)

    def _write_waiting(self) -> None:
        taken = [self._waiting.get() for _ in range(min(self._waiting.qsize(), GROUP))]
        group = [(change, done) for change, done in taken if done.set_running_or_notify_cancel()]
        if not group:
            return
        try:
            with self._ledger.writing() as writer:
                results = [change(writer) for change, _ in group]
        except Exception as error:
            self._note("write", error)
            for _, done in group:
                done.set_exception(error)
        else:
            self._note("write", None)
            for (_, done), result in zip(group, results, strict=True):
                done.set_result(result)

    def _note(self, action: str, error: Exception | None) -> None:
        """Log when a fault starts and ends, and not at every try."""
        if error is None and action in self._faults:
            # A store that is back gets the benefit of the doubt until the next write.
            self._faults -= {action, "write"}
            _log.warning("can %s feedback again", action)
        elif error is not None and action not in self._faults:
            self._faults.add(action)
            # Only our own errors are sure to hold no message text.
            cause = error if isinstance(error, StoreError) else type(error).__name__
            _log.warning("cannot %s feedback, and scoring goes on: %s", action, cause)
