"""Learning and forgetting in the library."""

import os
from collections.abc import Iterable
from typing import Self

from spamodds.classifier import Classifier
from spamodds.features import Content
from spamodds.feedback.corrected import Corrected
from spamodds.feedback.ledger import Ledger, Summary
from spamodds.feedback.lesson import Lesson
from spamodds.feedback.reports import Limits, Receipt, identify, owner_of, read
from spamodds.feedback.store import Place, connect


class Learner(Corrected):
    """A classifier that learns from corrections. Safe to share between threads.

    `store` is a state folder or a PostgreSQL URL. Without one, what is learned stays in memory.
    """

    def __init__(
        self, base: Classifier, store: Place = None, *, limits: Limits | None = None, read_only: bool = False
    ) -> None:
        self._ledger = Ledger(connect(store, read_only=read_only), limits or Limits())
        self._ledger.refresh()
        super().__init__(base, self._ledger.memory.site)

    @classmethod
    def load(cls, *paths: str | os.PathLike[str], store: Place = None, **cutoffs: float) -> Self:
        """A learner on what `Classifier.load` gives."""
        return cls(Classifier.load(*paths, **cutoffs), store)

    def for_user(self, user: str | None) -> Classifier:
        """A classifier with the user's own learning on top of the site's. Ask for it anew for each use."""
        if user is None:
            return self
        return Corrected(self, self._ledger.memory.site, self._ledger.layers(owner_of(user)))

    def learn(self, message: Content, label: str, *, user: str | None = None) -> Receipt:
        """Learn that a message is `spam` or `ham`. The report is in the store when this returns."""
        return next(self._ledger.learn([Lesson.of(message, label, user)]))

    def learn_many(
        self, labelled: Iterable[tuple[Content, str]], *, user: str | None = None
    ) -> list[Receipt]:
        """The same as `learn` on each message and label in turn, but faster. Empty messages are skipped."""
        lessons = (Lesson.of(message, label, user, bulk=True) for message, label in labelled)
        return list(self._ledger.learn(lessons))

    def forget(self, id: str) -> bool:
        """Take a report back. Return whether there was one."""
        with self._ledger.writing() as writer:
            return writer.forget(id)

    def forget_message(self, message: Content, *, user: str | None = None) -> bool:
        return self.forget(identify(read(message), owner_of(user)))

    def erase(self, user: str) -> int:
        """Forget all of a user's reports, and return their number."""
        with self._ledger.writing() as writer:
            return writer.erase(user)

    def refresh(self) -> None:
        """Take in what other processes have written to the store."""
        self._ledger.refresh()

    def summary(self) -> Summary:
        return self._ledger.summary()

    def close(self) -> None:
        self._ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
