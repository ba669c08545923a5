"""The options that say which feedback store a command uses."""

import os
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spamodds.cli.progress import track
from spamodds.defaults import STORE_FILE
from spamodds.errors import StoreError, StoreVersionError
from spamodds.settings import Settings

if TYPE_CHECKING:
    from spamodds import Classifier
    from spamodds.cli.local import Local
    from spamodds.cli.remote import Remote

StateDir = Annotated[Path | None, typer.Option(help="The state folder, as for serve.")]
DatabaseUrl = Annotated[str | None, typer.Option(help="A postgresql:// URL, as for serve.")]
Url = Annotated[
    str | None, typer.Option(help="Go through this running server, such as http://127.0.0.1:8000.")
]
User = Annotated[str | None, typer.Option(help="This user's own learning, on top of the site's.")]


def destination(url: str | None, state_dir: Path | None, database_url: str | None) -> "Local | Remote":
    settings = Settings.read(state_dir=state_dir, database_url=database_url)
    if url:
        from spamodds.cli.remote import Remote

        return Remote(url, settings)
    from spamodds.cli.local import Local

    return Local(settings)


def with_feedback(base: "Classifier", state_dir: Path | None, user: str | None) -> "Classifier":
    """`base` with what the store has learned, if there is one. A store that is down stops no verdict."""
    settings = Settings.read(state_dir=state_dir)
    if not settings.database_url and not os.path.exists(settings.state_dir / STORE_FILE):  # noqa: PTH110
        return base
    from spamodds import Learner

    try:
        with Learner(base, settings.store, read_only=True) as learner:
            return learner.for_user(user)
    except StoreVersionError:
        raise
    except StoreError as error:
        print(f"spamodds: scoring without feedback: {error}", file=sys.stderr)
        return base


def print_outcome(statuses: Iterable[str], description: str) -> None:
    counts = Counter(track(statuses, description))
    shown = ["learned", "relabelled", "unchanged", *counts.keys() & {"skipped"}]
    print(", ".join(f"{counts[status]:,} {status}" for status in shown))
