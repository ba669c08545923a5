"""`spamodds evaluate`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from spamodds.cli.progress import track
from spamodds.cli.workbench import (
    AsJson,
    DataFlags,
    MethodFlags,
    Report,
    WorkerFlags,
    check_outputs,
    panel,
    workbench_command,
)
from spamodds.errors import InputError
from spamodds.lazy import lasting_imports

if TYPE_CHECKING:
    from spamodds_training.measuring.results import Evaluation
    from spamodds_training.measuring.splits import Split

SplitName = Literal[
    "holdout", "stratified", "kfold", "stratified-kfold", "time", "leave-one-out", "group-kfold", "bootstrap"
]

_split = panel("Split")


@dataclass
class SplitFlags:
    split: Annotated[
        SplitName | None, _split("How to hold messages out.", show_default="stratified-kfold")
    ] = None
    test_size: Annotated[float | None, _split("The share held out by one cut.", show_default="0.2")] = None
    folds: Annotated[int | None, _split("How many folds or resamples.", show_default="5 or 10")] = None
    seed: Annotated[int | None, _split("Seeds the shuffle.", show_default="0")] = None
    group_by: Annotated[
        Literal["column", "sender", "near-duplicates"] | None, _split("What group-kfold keeps together.")
    ] = None

    def chosen(self, has_groups: bool) -> "Split":
        from spamodds_training.measuring.splits import Split

        name = self.split
        if name is None and (self.group_by or has_groups):
            name = "group-kfold"
        name = name or ("stratified-kfold" if self.test_size is None else "holdout")
        return Split(name, self.test_size, self.folds, self.seed or 0, self.group_by)


@workbench_command
def evaluate(
    source: DataFlags,
    method: MethodFlags,
    cut: SplitFlags,
    work: WorkerFlags,
    model: Annotated[
        list[Path] | None, typer.Option(help="Measure this model file on all the data, and train nothing.")
    ] = None,
    shipped: Annotated[bool, typer.Option("--shipped", help="Likewise, for the shipped models.")] = False,
    compare: Annotated[bool, typer.Option("--compare", help="Try every variant on the same folds.")] = False,
    as_json: AsJson = False,
    report: Report = None,
) -> None:
    """Measure a training method on held-out messages, or a finished model."""
    check_outputs([report], [*source.paths, *(model or ())])
    with lasting_imports():
        from spamodds import Classifier
        from spamodds_training import evaluation

    if model or shipped:
        given = {
            **vars(method),
            **vars(cut),
            "compare": compare or None,
            "shipped": (model and shipped) or None,
        }
        _refuse_training_options(given, "--model" if model else "--shipped")
        classifier, keep = Classifier.load(*model or ()), bool(method.keep_duplicates)
        results = [evaluation.evaluate_model(source.examples(), classifier, keep_duplicates=keep)]
    else:
        candidates = evaluation.every_variant(method.options()) if compare else [method.options()]
        split = cut.chosen(has_groups=bool(source.group_column))
        results = evaluation.compare(
            source.examples(), candidates, split, workers=work.workers(), progress=track
        )
    figures = _as_json(results) if as_json else _as_text(results)
    if report:
        from spamodds_training.report.page import write_report

        write_report(results, report)
    print(figures)


def _refuse_training_options(given: dict[str, object], option: str) -> None:
    flags = [
        "--uncalibrated" if (name, value) == ("calibrated", False) else f"--{name.replace('_', '-')}"
        for name, value in given.items()
        if value is not None and name != "keep_duplicates"
    ]
    if flags:
        raise InputError(f"{option} measures a finished model on all the data; leave out {', '.join(flags)}")


def _as_json(results: list["Evaluation"]) -> str:
    others = {"variants": {one.name: one.as_dict() for one in results}} if len(results) > 1 else {}
    return json.dumps({**results[0].as_dict(), **others}, indent=2)


def _as_text(results: list["Evaluation"]) -> str:
    from spamodds_training.report.terminal import in_full

    return in_full(results)
