"""Measures a training method on a split, or finished models on messages that they have not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from spamodds import Classifier
from spamodds.errors import InputError
from spamodds.model import VARIANTS, Model
from spamodds.model.scoring import Floats
from spamodds.model.variants import WORD_VARIANTS
from spamodds_training.fitting.fit import fit
from spamodds_training.fitting.outcomes import confusion
from spamodds_training.measuring.leave_one_out import leave_each_out
from spamodds_training.measuring.results import Evaluation
from spamodds_training.measuring.splits import Fold, Split
from spamodds_training.method import Method
from spamodds_training.options import Options
from spamodds_training.progress import Progress, silent
from spamodds_training.reading.intake import Chunk, Data, Intake
from spamodds_training.reading.records import Records, join, read_records, readers
from spamodds_training.reading.rows import Places, take
from spamodds_training.reading.sample import Sample
from spamodds_training.workers import Workers


def evaluate(
    data: Data,
    options: Options | None = None,
    split: Split | None = None,
    *,
    workers: Workers | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Each fold is scored by the model that `train` makes of the rest, calibrator and all."""
    return compare(data, [options or Options()], split, workers=workers, progress=progress)[0]


def every_variant(options: Options) -> list[Options]:
    if options.variant or options.recipe or options.features:
        raise InputError("--compare tries every variant; leave out --variant, --recipe and --features")
    # Each variant takes those of the options that mean something to it.
    return [
        replace(
            options,
            variant=variant,
            min_count=options.min_count if variant in WORD_VARIANTS else None,
            **({"m": None, "p": None} if variant == "gaussian" else {}),
        )
        for variant in VARIANTS
    ]


def compare(
    data: Data,
    candidates: Sequence[Options] | None = None,
    split: Split | None = None,
    *,
    workers: Workers | None = None,
    progress: Progress = silent,
) -> list[Evaluation]:
    """Measure several methods on the same folds: by default, every variant."""
    intake, split, workers = Intake(data), split or Split(), workers or Workers()
    candidates = candidates or every_variant(Options())
    methods = [options.method(intake.kind) for options in candidates]
    if len({method.keep_duplicates for method in methods}) > 1:
        raise InputError("methods that share folds must agree on duplicates; set keep_duplicates on each")
    feature_sets = list(dict.fromkeys(method.features for method in methods))
    reading = readers(workers, intake.kind, feature_sets)
    chunks = intake.chunks(methods[0].keep_duplicates)
    records = join(list(read_records(chunks, feature_sets, reading, with_origins=True)))
    intake.warn_if_mixed(candidates[0].kind)
    folds, how = split.divide(records)
    evaluations = []
    for method in methods:
        scored, trained = [], []
        for fold in progress(folds, f"Testing {method.title}"):
            model = _train(records, fold.learned, method, workers)
            scored.append(_test(records, fold, model, split))
            learned = take(records.matrices[method.features], fold.learned)
            trained.append(confusion(records.labels[fold.learned], model.probabilities(learned)).accuracy)
        by_fold = [
            confusion(records.labels[fold.tested], one).accuracy
            for fold, one in zip(folds, scored, strict=True)
        ]
        evaluations.append(
            Evaluation(
                method.title,
                f"{split.name}: {how}",
                intake,
                records,
                np.concatenate([fold.tested for fold in folds]),
                np.concatenate(scored),
                [model],
                float(np.mean(trained)),
                [] if split.name == "leave-one-out" else by_fold,
            )
        )
    return evaluations


def _train(records: Records, places: Places, method: Method, workers: Workers) -> Model:
    own = records._replace(matrices={method.features: records.matrices[method.features]})
    distinct, times = np.unique(places, return_counts=True)
    if times.max() == 1:
        sample = Sample(method)
        sample.add(own.take(distinct))
        chosen, rest = sample.settle()
        rows = chosen.rows(method.features)
    else:
        # As copies, a bootstrap's repeats would stand on both sides of the calibrator's folds.
        rows, rest = own.take(distinct).rows(method.features)._replace(worth=times.astype(np.float64)), None
    return fit(rows, method, rest=rest, measured=False, threads=workers.threads).model


def _test(records: Records, fold: Fold, model: Model, split: Split) -> Floats:
    matrix = take(records.matrices[model.extractor.names], fold.tested)
    if split.name == "leave-one-out":
        return leave_each_out(model, matrix, records.labels[fold.tested])
    return model.probabilities(matrix)


def evaluate_model(data: Data, classifier: Classifier, *, keep_duplicates: bool = False) -> Evaluation:
    """Measure finished models. The figures flatter them if they learned from any of the data."""
    intake, scored = Intake(data), []

    def scoring() -> Iterator[Chunk]:
        for chunk in intake.chunks(keep_duplicates):
            scored.append(classifier.predict_many(chunk.contents).probabilities)
            yield chunk

    records = join(list(read_records(scoring(), [], Workers(jobs=1))))
    name = " and ".join(model.name for model in classifier.models)
    tested = np.arange(len(records.labels))
    return Evaluation(
        name,
        "none: every message is tested",
        intake,
        records,
        tested,
        np.concatenate(scored),
        classifier.models,
    )
