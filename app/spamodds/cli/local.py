"""Feedback straight to the store. Servers on the same store take it in by themselves."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from spamodds.feedback import Lesson, open_ledger
from spamodds.feedback.store import connect
from spamodds.feedback.writer import Writer
from spamodds.settings import Settings


class Local:
    def __init__(self, settings: Settings) -> None:
        self._place = settings.store
        self._ledger = open_ledger(settings)

    def learn(self, labelled: Iterable[tuple[str | bytes, str]], user: str | None) -> Iterator[str]:
        """Yield a status for each message."""
        return self.teach(Lesson.of(content, label, user, bulk=True) for content, label in labelled)

    def teach(self, lessons: Iterable[Lesson]) -> Iterator[str]:
        with closing(self._ledger):
            yield from (receipt.status for receipt in self._ledger.learn(lessons))

    def forget(self, id: str) -> bool:
        with self._removing() as writer:
            return writer.forget(id)

    def erase(self, user: str) -> int:
        with self._removing() as writer:
            return writer.erase(user)

    @contextmanager
    def _removing(self) -> Iterator[Writer]:
        # With the wrong folder, making a new store would report a user as erased who is not.
        with closing(connect(self._place, read_only=True)) as store, store.transaction():
            pass
        with closing(self._ledger), self._ledger.writing() as writer:
            yield writer
