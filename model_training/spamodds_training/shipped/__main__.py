"""Rebuilds the shipped models, and prints their left-out figures."""

from pathlib import Path
from typing import Annotated, Any

import typer

from spamodds.features import Kind
from spamodds.model import SHIPPED, Card, save
from spamodds.verdict import LABELS
from spamodds_training.shipped.build import Recipe, build
from spamodds_training.shipped.sources import EMAIL_SOURCES, TEXT_SOURCES, Folders

_FEATURES: dict[Kind, list[str]] = {
    "text": ["words", "pairs", "trigrams"],
    "email": [
        "content-words",
        "content-pairs",
        "opening-trigrams",
        "sender-words",
        "link-host-words",
        "signs",
    ],
}


def _card(kind: Kind) -> Card:
    # A hard message ends up counted many times, so the smoothing has to be strong too.
    return Card(kind=kind, variant="multinomial", features=_FEATURES[kind], alpha=25, general=True)


RECIPES = [
    Recipe(_card("text"), TEXT_SOURCES, spam_share=0.15, muted_say=0),
    Recipe(_card("email"), EMAIL_SOURCES, spam_share=0.075, muted_say=0.1),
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
