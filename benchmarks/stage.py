"""What the groups of the speed benchmark share. Each thing is made when it is first asked for."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks import inputs
from benchmarks.bench import Bench
from benchmarks.corpora import as_folders, as_table
from benchmarks.peers import recipe, rspamd
from benchmarks.peers.asgi import serving_app
from benchmarks.peers.bogofilter import Bogofilter
from benchmarks.processes import Daemon, run
from benchmarks.product import train
from benchmarks.table import Row
from benchmarks.timing import best_of

Measure = Callable[[], float]

LEAD = 2
"""The ratio that is wanted over any peer, unless the row has a target of its own."""


@dataclass
class Stage:
    bench: Bench
    servers: ExitStack
    """Stops what it holds when the benchmark ends."""

    def compare(
        self,
        work: str,
        unit: str,
        ours: Measure,
        peer: str,
        theirs: Measure,
        target: float | None = LEAD,
        *,
        shipped: Measure | None = None,
        repeats: int = 3,
    ) -> Iterator[Row]:
        """The best figure of each side. A `unit` with a slash is a rate, and any other is a cost."""
        is_rate = "/" in unit
        sides = {work: ours} | ({f"{work}, shipped models": shipped} if shipped else {})
        repeats = 1 if self.bench.quick else repeats
        peers, *figures = best_of(repeats, theirs, *sides.values(), best=max if is_rate else min)
        for name, figure in zip(sides, figures, strict=True):
            yield Row(name, unit, figure, peer, peers, target, lower_is_better=not is_rate)

    @cached_property
    def texts(self) -> dict[str, list[str]]:
        return inputs.texts(self.bench)

    @cached_property
    def mails(self) -> dict[str, list[Path]]:
        return inputs.mails(self.bench)

    @cached_property
    def large_mail(self) -> Path:
        return inputs.large_mail(self.bench)

    @cached_property
    def _table(self) -> Path:
        return as_table(inputs.learned_texts(self.bench), self.bench.folder())

    @cached_property
    def text_model(self) -> Path:
        return train(self._table)

    @cached_property
    def mail_model(self) -> Path:
        return train(as_folders(inputs.learned_mails(self.bench), self.bench.folder()))

    @cached_property
    def recipe_model(self) -> Path:
        model = self._table.with_suffix(".joblib")
        run([sys.executable, "-m", recipe.TRAINING, self._table, model])
        return model

    def serving_recipe(self) -> AbstractContextManager[Daemon]:
        return serving_app(recipe.APP, RECIPE_MODEL=str(self.recipe_model))

    @cached_property
    def bogofilter(self) -> Bogofilter:
        peer = Bogofilter(self.bench.folder())
        peer.learn(inputs.learned_mails(self.bench))
        # With an empty word list it would give every mail one score, and quickly.
        scores, _ = peer.scan(self.mails[inputs.MAIL][:100])
        if max(scores) - min(scores) < 0.9:
            raise RuntimeError("bogofilter does not tell spam from ham")
        return peer

    @cached_property
    def rspamd(self) -> rspamd.Rspamd:
        peer = self.servers.enter_context(rspamd.serving(milter=True))
        peer.learn(inputs.learned_mails(self.bench))
        return peer
