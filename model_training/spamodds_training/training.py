"""Labelled messages to a model, in memory that does not grow with their number."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spamodds import Classifier
from spamodds.heap import trim_heap
from spamodds.model import Model, save
from spamodds_training.fitting.calibrator import MIN_MESSAGES, are_enough
from spamodds_training.fitting.fit import fit
from spamodds_training.fitting.outcomes import confusion
from spamodds_training.measuring.results import Evaluation
from spamodds_training.options import Options
from spamodds_training.progress import Progress, silent
from spamodds_training.reading.intake import Data, Intake
from spamodds_training.reading.records import read_records, readers
from spamodds_training.reading.sample import Sample
from spamodds_training.workers import Workers


@dataclass(frozen=True)
class Trained:
    model: Model
    evaluation: Evaluation

    def classifier(self) -> Classifier:
        return Classifier([self.model])

    def save(self, path: str | os.PathLike[str]) -> None:
        save(self.model, Path(path))


def train(
    data: Data, options: Options | None = None, *, workers: Workers | None = None, progress: Progress = silent
) -> Trained:
    """The same messages and kind give the same model, in any order and on any workers."""
    intake, options, workers = Intake(data), options or Options(), workers or Workers()
    method = options.method(intake.kind)
    sample = Sample(method)
    reading = readers(workers, intake.kind, [method.features])
    for part in read_records(intake.chunks(method.keep_duplicates), [method.features], reading):
        sample.add(part)
    intake.warn_if_mixed(options.kind)
    records, rest = sample.settle()
    del sample
    # The fit's tables are too large for the gaps that reading has left.
    trim_heap()
    rows = records.rows(method.features)
    model, held_out, folds = fit(
        rows, method, rest=rest, threads=workers.threads, track=lambda folds: progress(folds, "Fitting")
    )
    if method.calibrated and not are_enough(rows.labels):
        logging.getLogger("spamodds").warning(
            "With fewer than %d messages of one label%s, the model's probabilities are only a guess.",
            MIN_MESSAGES,
            " in the sample (see --sample-mib)" if rest else "",
        )
    probabilities = np.empty(0) if held_out is None else held_out
    split = f"stratified-kfold: {folds} folds" + (f" of a sample of {len(rows.labels):,}" if rest else "")
    evaluation = Evaluation(
        method.title,
        "none: too few messages to hold any out" if held_out is None else split,
        intake,
        records,
        np.arange(len(probabilities)),
        probabilities,
        [model],
        confusion(rows.labels, model.probabilities(rows.matrix)).accuracy,
    )
    return Trained(model, evaluation)
