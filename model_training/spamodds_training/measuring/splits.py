"""The ways of dividing messages into those to learn from and those to test on."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parseaddr, parsedate_to_datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import model_selection
from sklearn.utils import resample

from spamodds.errors import DataError, InputError
from spamodds_training.measuring.near_duplicates import clusters
from spamodds_training.reading.records import Records
from spamodds_training.reading.rows import Places

_CUTS = ("holdout", "stratified", "time")
_FOLDED = ("kfold", "stratified-kfold", "group-kfold", "leave-one-out", "bootstrap", "time")
_GROUPINGS = ("column", "sender", "near-duplicates")
_TEST_SIZE, _FOLDS, _RESAMPLES = 0.2, 5, 10


class Fold(NamedTuple):
    learned: Places
    """In a bootstrap, a place may stand here several times."""
    tested: Places


@dataclass(frozen=True)
class Split:
    name: str = "stratified-kfold"
    test_size: float | None = None
    folds: int | None = None
    seed: int = 0
    group_by: str | None = None
    """By default the table's group column, or else near-duplicates."""

    def __post_init__(self) -> None:
        if self.name not in _CUTS + _FOLDED:
            raise InputError(
                f"the split {self.name!r} is unknown; use {', '.join(sorted({*_CUTS, *_FOLDED}))}"
            )
        if self.test_size is not None and (self.name not in _CUTS or self.folds):
            raise InputError(f"--test-size is for one cut, by --split {', '.join(_CUTS)}; folds take --folds")
        if self.test_size is not None and not 0 < self.test_size < 1:
            raise InputError(f"--test-size is a share between 0 and 1, such as 0.2, not {self.test_size:g}")
        if self.folds is not None and self.name not in _FOLDED:
            raise InputError(f"--split {self.name} makes one cut; give --test-size instead of --folds")
        if self.folds is not None and self.folds < 2:
            raise InputError(f"--folds must be 2 or more, not {self.folds}")
        if not 0 <= self.seed < 1 << 32:
            raise InputError(f"--seed must be from 0 to {(1 << 32) - 1}, not {self.seed}")
        if self.group_by and (self.name != "group-kfold" or self.group_by not in _GROUPINGS):
            raise InputError(
                f"--group-by goes with --split group-kfold, and is one of {', '.join(_GROUPINGS)}"
            )

    def divide(self, records: Records) -> tuple[list[Fold], str]:
        """The folds, and how they were made, in words. Leave-one-out gets those of its calibrators."""
        spam, ham = int(records.labels.sum()), int((~records.labels).sum())
        if not spam or not ham:
            raise DataError(
                f"a split needs both labels, and the data has {spam:,} spam and {ham:,} ham messages"
            )
        too_few = DataError(
            f"{spam:,} spam and {ham:,} ham messages are too few for --split {self.name}; "
            "add data, or change --split, --folds or --test-size"
        )
        if self.name == "stratified-kfold" and min(spam, ham) < (self.folds or _FOLDS):
            raise too_few
        try:
            pairs, how = self._pairs(records)
            folds = [Fold(*pair) for pair in pairs if len(pair[1])]
        except DataError:
            raise
        except ValueError:
            raise too_few from None
        if folds and all(len(np.unique(records.labels[fold.learned])) == 2 for fold in folds):
            return folds, how
        if self.name in ("time", "group-kfold") and min(spam, ham) > 1:
            raise DataError(
                f"--split {self.name} ({how}) leaves one label to learn from; choose another split"
            )
        raise too_few

    def _pairs(self, records: Records) -> tuple[Iterable[tuple[Places, Places]], str]:
        labels, folds, test_size = records.labels, self.folds or _FOLDS, self.test_size or _TEST_SIZE
        shuffled = {"shuffle": True, "random_state": self.seed}
        if self.name == "time":
            return self._in_time(records)
        if self.name in _CUTS:
            stratify = labels if self.name == "stratified" else None
            cut = model_selection.train_test_split(
                np.arange(len(labels)), test_size=test_size, stratify=stratify, **shuffled
            )
            return [cut], f"{test_size * 100:g}% held out, seed {self.seed}"
        if self.name == "bootstrap":
            resamples = self.folds or _RESAMPLES
            return _resamples(len(labels), resamples, self.seed), f"{resamples} resamples, seed {self.seed}"
        if self.name == "leave-one-out":
            return model_selection.KFold(min(folds, len(labels)), **shuffled).split(
                labels
            ), "each message in turn"
        how = f"{folds} folds, seed {self.seed}"
        if self.name == "group-kfold":
            groups, by = _groups(records, self.group_by)
            if (found := groups.max() + 1) < folds:
                raise DataError(f"{folds} folds need {folds} groups, and {by} gives {found}; lower --folds")
            splitter = model_selection.GroupKFold(folds, **shuffled)
            return splitter.split(labels, groups=groups), f"{found:,} groups by {by}, {how}"
        kind = model_selection.KFold if self.name == "kfold" else model_selection.StratifiedKFold
        return kind(folds, **shuffled).split(labels, labels), how

    def _in_time(self, records: Records) -> tuple[Iterable[tuple[Places, Places]], str]:
        times = np.array([_timestamp(date) for date in records.dates])
        undated = int(np.isinf(times).sum())
        if 2 * undated > len(times):
            order, by = np.arange(len(times)), "in file order"
        else:
            order, by = np.argsort(times, kind="stable"), "by date"
            by += f", {undated:,} undated first" if undated else ""
        if self.folds:
            pairs = model_selection.TimeSeriesSplit(self.folds).split(order)
            return [(order[past], order[next_]) for past, next_ in pairs], f"{self.folds} steps, {by}"
        test_size = self.test_size or _TEST_SIZE
        cut = model_selection.train_test_split(order, test_size=test_size, shuffle=False)
        return [cut], f"the last {test_size * 100:g}% held out, {by}"


def _resamples(size: int, resamples: int, seed: int) -> Iterable[tuple[Places, Places]]:
    places, chance = np.arange(size), np.random.RandomState(seed)
    for _ in range(resamples):
        bag = resample(places, random_state=chance)
        yield bag, np.setdiff1d(places, bag)


def _timestamp(date: datetime | str | None) -> float:
    with suppress(ValueError, OverflowError):
        if date:
            parsed = parsedate_to_datetime(date) if isinstance(date, str) else date
            return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
    return -np.inf


def _groups(records: Records, by: str | None) -> tuple[NDArray[np.int64], str]:
    by = by or ("column" if any(records.groups) else "near-duplicates")
    if by == "near-duplicates":
        return clusters(records.excerpts.tolist()), by
    names = records.groups if by == "column" else [_address(sender) for sender in records.senders]
    if not any(names):
        missing = "names a group" if by == "column" else "is a mail with a From address"
        raise DataError(
            f"no message {missing}; name a table's column with --group-column, or change --group-by"
        )
    # A message with no name is a group of its own.
    numbers: dict[str | int, int] = {}
    return np.array([numbers.setdefault(name or place, len(numbers)) for place, name in enumerate(names)]), by


def _address(sender: str | None) -> str | None:
    return sender and (parseaddr(sender)[1] or sender).lower()
