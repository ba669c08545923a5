"""Loads the model files, at the start and again on SIGHUP."""

import asyncio
import logging
import signal
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from spamodds.atomic import write_atomically
from spamodds.classifier import Classifier
from spamodds.errors import SpamoddsError
from spamodds.heap import trim_heap
from spamodds.model import SHIPPED, file
from spamodds.service import Service
from spamodds.settings import Settings

_POLL_SECONDS = 0.1

_log = logging.getLogger("spamodds")


class ModelFiles:
    """With a `folder`, the last good files are copied there.

    A worker starts from the copies, so it serves what the others do, whatever became of the files.
    """

    def __init__(self, settings: Settings, folder: Path | None = None) -> None:
        self._settings = settings
        self._paths = settings.model or list(SHIPPED.values())
        self._copies = [folder / f"{number}.model" for number in range(len(self._paths))] if folder else []

    def load(self) -> Classifier:
        return self._load(self._paths, self._copies)

    def load_copies(self) -> Classifier:
        return self._load(self._copies, [])

    def _load(self, paths: Sequence[Path], copies: Sequence[Path]) -> Classifier:
        contents = list(map(file.read, paths))
        classifier = Classifier(
            [file.parse(content, path).for_scoring() for content, path in zip(contents, paths, strict=True)],
            spam_cutoff=self._settings.spam_cutoff,
            ham_cutoff=self._settings.ham_cutoff,
        )
        for copy, content in zip(copies, contents, strict=False):
            write_atomically(copy, content)
        return classifier


def take_hangup() -> bool:
    """Whether a SIGHUP has come. It is blocked, so one that comes during start-up or a reload waits."""
    return signal.SIGHUP in signal.sigpending() and bool(signal.sigwait([signal.SIGHUP]))


@asynccontextmanager
async def reloading(service: Service, files: ModelFiles) -> AsyncIterator[None]:
    task = asyncio.create_task(_follow_hangups(service, files))
    try:
        yield
    finally:
        task.cancel()


async def _follow_hangups(service: Service, files: ModelFiles) -> None:
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        if take_hangup():
            reloaded = await _reload(service, files)
            await asyncio.to_thread(trim_heap)
            service.meters.reload(failed=not reloaded)


async def _reload(service: Service, files: ModelFiles) -> bool:
    try:
        service.use(await asyncio.to_thread(files.load))
    except SpamoddsError as error:
        _log.error("The reload failed, and the old models serve on: %s", error)
    except Exception:
        _log.exception("The reload failed, and the old models serve on")
    else:
        _log.info("Reloaded %s", " and ".join(model.name for model in service.classifier.models))
        return True
    return False
