"""`spamodds export` and `import`."""

import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from spamodds.atomic import write_atomically
from spamodds.cli.stores import DatabaseUrl, StateDir, print_outcome
from spamodds.errors import InputError
from spamodds.settings import Settings


def export(
    out: Annotated[Path | None, typer.Option(help="The file to write. By default, standard output.")] = None,
    kind: Annotated[Literal["text", "email"] | None, typer.Option(help="Only reports of this kind.")] = None,
    user: Annotated[str | None, typer.Option(help="Only this user's reports.")] = None,
    site: Annotated[bool, typer.Option("--site", help="Only the reports that name no user.")] = False,
    state_dir: StateDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Write the stored reports as JSON Lines, which import and train read."""
    from spamodds.feedback import transfer
    from spamodds.feedback.reports import owner_of
    from spamodds.feedback.store import connect

    if site and user is not None:
        raise InputError("--site and --user rule each other out; give one")
    settings = Settings.read(state_dir=state_dir, database_url=database_url)
    owner = owner_of(user) if site or user is not None else None
    store = connect(settings.store, read_only=True)
    with closing(store), closing(transfer.export(store, kind, owner)) as lines:
        if out:
            _write_privately(out, lines)
        else:
            sys.stdout.buffer.writelines(lines)


def import_(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="What export wrote; - is standard input.")],
    state_dir: StateDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Add exported reports to the store. It is safe to run twice."""
    from spamodds.cli.local import Local
    from spamodds.feedback.transfer import read_export

    store = Local(Settings.read(state_dir=state_dir, database_url=database_url))
    print_outcome(store.teach(read_export(file, file.name)), "Importing")


def _write_privately(path: Path, lines: Iterator[bytes]) -> None:
    """An earlier export stays until the new one is whole and on disk."""
    try:
        if not (path.is_fifo() or path.is_char_device()):
            return write_atomically(path, lines, private=True)
        with path.open("wb") as pipe:
            return pipe.writelines(lines)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
