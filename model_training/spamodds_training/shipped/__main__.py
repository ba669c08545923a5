"""Rebuilds the shipped models, and prints their left-out figures."""

from pathlib import Path
from typing import Annotated, Any

import typer

from spamodds.model import SHIPPED, Card, save
from spamodds.verdict import LABELS
from spamodds_training.shipped.build import Recipe, build
from spamodds_training.shipped.sources import EMAIL_SOURCES, TEXT_SOURCES, Folders

_TEXT_FEATURES = ["words", "pairs", "trigrams"]
_EMAIL_FEATURES = [
    "content-words",
    "content-pairs",
    "opening-trigrams",
    "sender-words",
    "link-host-words",
    "signs",
]

RECIPES = [
    Recipe(
        Card(kind="text", variant="multinomial", features=_TEXT_FEATURES, alpha=10),
        TEXT_SOURCES,
        10,
        False,
        0.2,
    ),
    Recipe(
        Card(kind="email", variant="multinomial", features=_EMAIL_FEATURES, alpha=3),
        EMAIL_SOURCES,
        5,
        False,
        0.2,
    ),
]


def rebuild(
    corpora: Annotated[Path, typer.Argument(exists=True, help="The folder that holds text/ and mail/.")],
    model_written: Annotated[Path, typer.Option(exists=True)] = Path("model_training/model_written"),
) -> None:
    """Rebuild both shipped models in place. Run it from the root of a clone."""
    for recipe in RECIPES:
        model = build(recipe, Folders(corpora, model_written))
        save(model, SHIPPED[recipe.card.kind])
        print(f"\n{model.name}\n\n| source left out | truth | messages | {' | '.join(LABELS)} |")
        print("|---|---|--:|--:|--:|--:|")
        rows: Any = model.card.evaluation["left_out"]
        for row in rows:
            total = sum(row[label] for label in LABELS)
            shares = " | ".join(f"{row[label] / total:.1%}" for label in LABELS)
            print(f"| {row['source']} | {row['truth']} | {total:,} | {shares} |")


if __name__ == "__main__":
    typer.run(rebuild)
