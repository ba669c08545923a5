"""`spamodds learn`, `forget` and `erase`."""

import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from spamodds.cli.stores import DatabaseUrl, StateDir, Url, User, destination, print_outcome
from spamodds.errors import InputError, NotFoundError

_STANDARD_INPUT = Path("-")


class ManyPaths(TyperCommand):
    """Lets `--spam` and `--ham` take every path that follows, as a shell's wildcard gives them."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled: list[str] = []
        option = ""
        for argument in args:
            if argument.startswith("--"):
                option = argument.partition("=")[0]
            elif option in ("--spam", "--ham") and spelled[-1] != option:
                spelled.append(option)
            spelled.append(argument)
        return super().parse_args(ctx, spelled)


def learn(
    data: Annotated[
        list[Path] | None,
        typer.Argument(help="Labelled tables or folders, as for train.", metavar="[DATA]..."),
    ] = None,
    spam: Annotated[
        list[Path] | None,
        typer.Option(help="Spam: mail files, folders, Maildirs or mboxes; - is standard input."),
    ] = None,
    ham: Annotated[list[Path] | None, typer.Option(help="Real mail, likewise.")] = None,
    user: User = None,
    url: Url = None,
    state_dir: StateDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Send corrections in bulk, to the local store or to a running server."""
    if not (data or spam or ham):
        raise InputError("there is nothing to learn from; give --spam PATH, --ham PATH or a labelled table")
    from spamodds.feedback.reports import owner_of

    owner_of(user)
    labelled = _labelled(data or [], spam or [], ham or [])
    print_outcome(destination(url, state_dir, database_url).learn(labelled, user), "Learning")


def forget(
    ids: Annotated[list[str], typer.Argument(help="The reports' ids.", metavar="ID...")],
    url: Url = None,
    state_dir: StateDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Take reports back."""
    store = destination(url, state_dir, database_url)
    unknown = [id for id in ids if not store.forget(id)]
    print(f"{len(ids) - len(unknown):,} forgotten")
    if unknown:
        raise NotFoundError(f"no report has the id {', '.join(unknown)}; `spamodds export` lists the ids")


def erase(
    user: Annotated[str, typer.Argument(help="The user's name.")],
    url: Url = None,
    state_dir: StateDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Forget all of one user's reports."""
    print(f"{destination(url, state_dir, database_url).erase(user):,} forgotten")


def _labelled(data: list[Path], spam: list[Path], ham: list[Path]) -> Iterator[tuple[str | bytes, str]]:
    from spamodds.message.mailboxes import split_mails
    from spamodds.message.plain import text_or_mail
    from spamodds_training.datasets import read_examples

    if list(chain(spam, ham)).count(_STANDARD_INPUT) > 1:
        raise InputError("standard input can have one label only; give - once")
    files = ([path for path in paths if path != _STANDARD_INPUT] for paths in (spam, ham))
    for example in read_examples(data, next(files), next(files)):
        yield example.content, "spam" if example.is_spam else "ham"
    if _STANDARD_INPUT in chain(spam, ham):
        for _, raw in split_mails(sys.stdin.buffer, "-"):
            yield text_or_mail(raw), "spam" if _STANDARD_INPUT in spam else "ham"
