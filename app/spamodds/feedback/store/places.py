"""Where a store is, to the database that holds it."""

import os
from pathlib import Path

from spamodds.errors import InputError
from spamodds.feedback.store.log import Store
from spamodds.feedback.store.sqlite import Sqlite

Place = str | os.PathLike[str] | None
"""A PostgreSQL URL, a state folder, or `None` for a store in memory."""


def connect(place: Place, *, read_only: bool = False) -> Store:
    """Nothing is opened until the store is first used."""
    if not isinstance(place, str) or "://" not in place:
        return Store(Sqlite(None if place is None else Path(place), read_only), read_only)
    try:
        from spamodds.feedback.store.postgres import Postgres
    except ImportError:
        raise InputError("PostgreSQL needs its driver; install spamodds with its [postgres] extra") from None
    return Store(Postgres(place), read_only)
