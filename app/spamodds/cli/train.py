"""`spamodds train`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from spamodds.atomic import write_atomically
from spamodds.cli.progress import track
from spamodds.cli.workbench import (
    AsJson,
    DataFlags,
    MethodFlags,
    Report,
    WorkerFlags,
    check_outputs,
    workbench_command,
)
from spamodds.lazy import lasting_imports


@workbench_command
def train(
    source: DataFlags,
    method: MethodFlags,
    work: WorkerFlags,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    as_json: AsJson = False,
    report: Report = None,
) -> None:
    """Train a model, print its held-out figures and write it to a file."""
    check_outputs([out, report], source.paths)
    with lasting_imports():
        from spamodds_training import training

    trained = training.train(source.examples(), method.options(), workers=work.workers(), progress=track)
    name, evaluation = trained.model.name, trained.evaluation
    if as_json:
        figures = json.dumps({"model": name, **evaluation.as_dict()}, indent=2)
    else:
        from spamodds_training.report.terminal import in_outline

        figures = f"{in_outline(evaluation)}\n\nWrote {name} to {out}"
    if report:
        from spamodds_training.report.page import render

        write_atomically(report, render([evaluation]))
    trained.save(out)
    print(figures)
