"""PostgreSQL, which several replicas can share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from spamodds.errors import InputError
from spamodds.feedback.store.database import WAIT_SECONDS

# Sequence values can commit out of order, so writers take turns and number the records themselves.
# The settings are the transaction's own, since a reader such as an export may rightly sit idle.
_BEGIN_WRITE = f"""
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = '{WAIT_SECONDS}s';
    SET LOCAL idle_in_transaction_session_timeout = '30s';
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
    SELECT pg_advisory_xact_lock({int.from_bytes(b"spamodds")})
"""
_BEGIN_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# Without these, a server that vanishes would be waited for for hours. The URL can override them.
_OPTIONS = {
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "tcp_user_timeout": 1000 * WAIT_SECONDS,
    "application_name": "spamodds",
    "client_encoding": "utf8",
}


def _read_url(url: str) -> dict[str, Any]:
    # The driver's messages would show the password, or the parts of it that it took for a host or a name.
    with suppress(psycopg.Error):
        options = conninfo_to_dict(url)
        if not any("@" in str(options.get(part, ""))[1:] for part in ("host", "port", "dbname")):
            return options
    raise InputError(
        "the database URL must be like postgresql://USER:PASSWORD@HOST/NAME, "
        "with signs such as @, / and % in the password percent-encoded"
    )


class Postgres:
    errors: tuple[type[Exception], ...] = (psycopg.Error,)
    find_table = "SELECT 1 WHERE to_regclass(?) IS NOT NULL"

    def __init__(self, url: str) -> None:
        self.types = {"key": "BIGINT", "bytes": "BYTEA"}
        self._connection: psycopg.Connection[Any] | None = None
        self._options: dict[str, Any] = {**_OPTIONS, **_read_url(url)}

    @contextmanager
    def transaction(self, write: bool) -> Iterator[None]:
        connection = self._begin(_BEGIN_WRITE if write else _BEGIN_READ)
        try:
            yield
            connection.commit()
        except BaseException:
            with suppress(psycopg.Error):
                connection.rollback()
            raise

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        assert self._connection
        cursor = self._connection.execute(sql.replace("?", "%s"), values, binary=True)
        return [] if cursor.rownumber is None else cursor.fetchall()

    def scrub(self, wait: bool) -> bool:
        """Autovacuum does this."""
        return True

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _begin(self, statement: str) -> psycopg.Connection[Any]:
        if self._connection:
            try:
                self._connection.execute(statement)
                return self._connection
            except psycopg.OperationalError:
                # A restart of the server since the last transaction is no reason to fail this one.
                if not self._connection.broken:
                    raise
        self._connection = psycopg.connect(autocommit=True, **self._options)
        self._connection.execute(statement)
        return self._connection
