"""`spamodds train`."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from spamodds.cli.progress import track
from spamodds.errors import DataError


def train(
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    data: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Labelled tables, folders that hold spam/ and ham/, or archives.", metavar="[DATA]..."
        ),
    ] = None,
    spam: Annotated[
        list[Path] | None, typer.Option(help="Spam: a mail file, folder, Maildir or mbox.")
    ] = None,
    ham: Annotated[list[Path] | None, typer.Option(help="Real mail, likewise.")] = None,
    variant: Annotated[Literal["multinomial", "bernoulli"], typer.Option(help="The model.")] = "multinomial",
    kind: Annotated[
        Literal["text", "email"] | None, typer.Option(help="By default, that of the data.")
    ] = None,
    label_column: Annotated[str | None, typer.Option(help="The labels' column, by name or number.")] = None,
    text_column: Annotated[str | None, typer.Option(help="The messages' column, by name or number.")] = None,
    spam_label: Annotated[str | None, typer.Option(help="The label that means spam.")] = None,
) -> None:
    """Train a model, print its held-out figures and write it to a file."""
    from spamodds.features import kind_of
    from spamodds.model import save
    from spamodds_training.datasets import Columns, read_examples
    from spamodds_training.fit import fit
    from spamodds_training.method import Method
    from spamodds_training.rows import distinct, extract

    columns = Columns(label=label_column, text=text_column, spam_label=spam_label)
    examples = distinct(track(read_examples(data or [], spam or [], ham or [], columns), "Reading"))
    first = next(examples, None)
    if first is None:
        raise DataError("there are no messages to train on; give DATA, or --spam and --ham")
    method = replace(Method.default(kind or kind_of(first.content)), variant=variant)
    model = fit(extract(chain([first], examples), method), method, lambda folds: track(folds, "Fitting"))
    save(model, out)
    print(f"Wrote {model.name} to {out}")
    for name, value in {**model.card.messages, **model.card.evaluation}.items():
        print(f"{name.replace('_', ' '):<20}{value}")
