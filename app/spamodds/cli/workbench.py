"""The options and the manners that `train` and `evaluate` share."""

import functools
import inspect
import os
import signal
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from spamodds.cli.interrupts import INTERRUPTED, is_ctrl_c
from spamodds.cli.progress import track
from spamodds.errors import InputError

if TYPE_CHECKING:
    from spamodds_training.datasets import Example
    from spamodds_training.options import Options
    from spamodds_training.workers import Workers

Variant = Literal["multinomial", "bernoulli", "complement", "gaussian", "categorical"]

AsJson = Annotated[bool, typer.Option("--json", help="Print every figure, as one JSON object.")]
Report = Annotated[Path | None, typer.Option(help="Also write an HTML report.", metavar="FILE.html")]


def panel(name: str) -> Callable[..., Any]:
    return lambda text, *flags, **more: typer.Option(*flags, help=text, rich_help_panel=name, **more)


_data, _method, _work = panel("Data"), panel("Method"), panel("Workers")


@dataclass
class DataFlags:
    data: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Labelled tables, folders that hold spam/ and ham/, or archives.", metavar="[DATA]..."
        ),
    ] = None
    spam: Annotated[list[Path] | None, _data("Spam: a mail file, folder, Maildir or mbox.")] = None
    ham: Annotated[list[Path] | None, _data("Real mail, likewise.")] = None
    label_column: Annotated[str | None, _data("The labels' column, by name or number.")] = None
    text_column: Annotated[str | None, _data("The messages' column, or several with commas.")] = None
    date_column: Annotated[str | None, _data("The dates' column, for --split time.")] = None
    group_column: Annotated[str | None, _data("The groups' column, for --split group-kfold.")] = None
    spam_label: Annotated[str | None, _data("The label that means spam, or several with commas.")] = None

    @property
    def paths(self) -> list[Path]:
        return [*(self.data or ()), *(self.spam or ()), *(self.ham or ())]

    def examples(self) -> Iterable["Example"]:
        from spamodds_training.datasets import Columns, read_examples

        if not self.paths:
            raise InputError("there are no messages to read; give DATA, or --spam and --ham")
        columns = Columns(
            self.label_column, self.text_column, self.date_column, self.group_column, self.spam_label
        )
        return track(read_examples(self.data or [], self.spam or [], self.ham or [], columns), "Reading")


@dataclass
class MethodFlags:
    variant: Annotated[Variant | None, _method("The kind of naive Bayes.", show_default="multinomial")] = None
    recipe: Annotated[
        Literal["word-counts", "word-presence"] | None, _method("A tutorial's steps, uncalibrated.")
    ] = None
    kind: Annotated[Literal["text", "email"] | None, _method("By default, that of the data.")] = None
    features: Annotated[str | None, _method("Feature families, with commas between them.")] = None
    alpha: Annotated[float | None, _method("Additive smoothing; 0 for none.")] = None
    m: Annotated[float | None, _method("Smooth by the m-estimate, (n_c + m*p) / (n + m).")] = None
    p: Annotated[float | None, _method("The m-estimate's p. By default it is uniform.")] = None
    prior: Annotated[float | None, _method("The share of spam to expect, if not the data's.")] = None
    min_count: Annotated[int | None, _method("Ignore words that were counted less often.")] = None
    calibrated: Annotated[
        bool | None, _method("Uncalibrated is plain naive Bayes.", "--calibrated/--uncalibrated")
    ] = None
    keep_duplicates: Annotated[
        bool | None,
        _method("Whether a repeated message counts again.", "--keep-duplicates/--drop-duplicates"),
    ] = None
    sample_mib: Annotated[float | None, _method("Memory for the messages that calibrate the model.")] = None

    def options(self) -> "Options":
        from spamodds_training.options import Options

        features = None if self.features is None else self.features.replace(",", " ").split()
        return Options(**{**vars(self), "features": features})


@dataclass
class WorkerFlags:
    jobs: Annotated[int | None, _work("How many cores to use.", show_default="all")] = None
    scheduler: Annotated[str | None, _work("The address of a Dask scheduler.", metavar="ADDRESS")] = None

    def workers(self) -> "Workers":
        from spamodds_training.workers import Workers

        return Workers(self.jobs, self.scheduler)


def workbench_command(command: Callable[..., None]) -> Callable[..., None]:
    """Give the command line an option for each field of a dataclass parameter, and end Ctrl-C in one line."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: one.annotation for name, one in own.items() if is_dataclass(one.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(command)
    def run(**given: Any) -> None:
        grouped = {name: groups[name](**{key: given.pop(key) for key in fields[name]}) for name in groups}
        from spamodds.heap import reuse_heap

        reuse_heap()
        # Large arrays are short-lived here, and on a virtual machine huge pages cost more than they save.
        os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
        try:
            command(**given, **grouped)
        except BaseException as error:
            if not is_ctrl_c(error):
                raise
            # A second one would break into the winding up of the workers, which then never ends.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            print("spamodds: interrupted; no partial file was written", file=sys.stderr)
            raise typer.Exit(INTERRUPTED) from None

    parameters = [part for name, one in own.items() for part in fields.get(name, {name: one}).values()]
    run.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    )
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    """Fail before the long work, not after it."""
    taken = {os.path.realpath(path) for path in inputs}
    for path in filter(None, outputs):
        target = os.path.realpath(path)
        folder = Path(target).parent
        if target in taken:
            raise InputError(f"cannot write {path}: this command already uses it; choose another name")
        if not os.access(folder, os.W_OK | os.X_OK) or not folder.is_dir():
            raise InputError(f"cannot write {path}: the folder {folder} is missing or read-only")
        if os.access(target, os.F_OK) and not Path(target).is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        taken.add(target)
