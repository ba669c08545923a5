"""Results as a Markdown table."""

import os
import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Row:
    work: str
    unit: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    target: float | None = None
    """The least ratio that is wanted."""
    lower_is_better: bool = False
    limit: float | None = None
    """A bound on our own figure, for a target that is no ratio."""
    strict: bool = False
    """Whether a ratio that equals the target misses it."""

    @property
    def ratio(self) -> float | None:
        """How many times better than the peer spamodds is."""
        return None if self.theirs is None else self._lead_over(self.theirs)

    @property
    def margin(self) -> float | None:
        """1 at the target, and less when short of it."""
        if self.limit is not None:
            return self._lead_over(self.limit)
        return None if self.target is None or self.ratio is None else self.ratio / self.target

    @property
    def met(self) -> bool | None:
        if self.margin is None:
            return None
        return bool(self.margin > 1 if self.strict else self.margin >= 1)

    def _lead_over(self, other: float) -> float:
        more, less = (other, self.ours) if self.lower_is_better else (self.ours, other)
        return more / less if less else float("inf") if more else 1.0

    def cells(self) -> list[str]:
        target = "" if self.target is None else f"{'over ' * self.strict}{self.target:g}x"
        if self.limit is not None:
            target = f"at {'most' if self.lower_is_better else 'least'} {self.limit:g}"
        return [
            self.work,
            f"{_number(self.ours)} {self.unit}".strip(),
            "" if self.theirs is None else f"{_number(self.theirs)} ({self.peer})",
            "" if self.ratio is None else f"{_number(self.ratio)}x",
            target,
            {True: "yes", False: "**no**", None: ""}[self.met],
        ]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Python {platform.python_version()}"
    )


def print_table(title: str, rows: Iterable[Row]) -> list[Row]:
    """Print each row as soon as it is measured, and return them all."""
    print(f"\n### {title}\n\n{hardware()}. A ratio above 1 favours spamodds.\n")
    print("| work | spamodds | peer | ratio | target | met |\n|---|--:|--:|--:|--:|---|", flush=True)
    printed = []
    for row in rows:
        print(f"| {' | '.join(row.cells())} |", flush=True)
        printed.append(row)
    return printed
