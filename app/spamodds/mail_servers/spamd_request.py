"""Reads one request of the spamd protocol."""

import re
from contextlib import suppress
from typing import NamedTuple

from spamodds.errors import FramingError, IdleError, TooLargeError
from spamodds.mail_servers.connections import Connection

_FIRST_LINE = re.compile(rb"([A-Z_]{1,20}) (R?SPAMC)/(\d)\.(\d{1,2})")
_MAX_HEAD_BYTES = 256 << 10
_MAX_HEADERS = 2000
_MAX_TRAILING_BYTES = 4
"""Some clients end the mail with a line break that they do not count."""
_SETTLE_SECONDS = 0.05


class Opening(NamedTuple):
    command: str
    dialect: str
    """SPAMC, or RSPAMC from Exim's `variant=rspamd`."""
    version: tuple[int, int]

    @property
    def is_exims(self) -> bool:
        return self.dialect == "RSPAMC" or (self.command, self.version) == ("REPORT", (1, 2))


async def read_opening(connection: Connection) -> Opening:
    if not (line := _FIRST_LINE.fullmatch(await _read_line(connection))):
        raise FramingError("the first line should be like CHECK SPAMC/1.5")
    return Opening(line[1].decode(), line[2].decode(), (int(line[3]), int(line[4])))


async def read_headers(connection: Connection) -> dict[str, str]:
    """By lower-case name."""
    headers, count, size = {}, 0, 0
    while line := await _read_line(connection):
        # Two user names that differ only in bytes that are not UTF-8 must not become one.
        name, colon, value = line.decode(errors="surrogateescape").partition(":")
        count, size = count + 1, size + len(line)
        if not colon or count > _MAX_HEADERS or size > _MAX_HEAD_BYTES:
            raise FramingError("the headers should be a few lines like Name: value, then a blank line")
        headers[name.lower()] = value.strip()
    return headers


async def read_body(connection: Connection, headers: dict[str, str], limit: int, whole: bool) -> bytes:
    """With no Content-length, read to the end. If it must be `whole`, make sure that no more follows."""
    declared = _declared_length(headers)
    wanted = limit + 1 if declared is None else declared
    while (declared or 0) <= limit and len(connection.pending) < wanted and await connection.fill():
        pass
    length = len(connection.pending) if declared is None else declared
    if length > limit:
        raise TooLargeError(f"the mail is over {limit:,} bytes; raise --max-body-bytes")
    if whole:
        # spamc half-closes at once. Only a client that does not is kept waiting.
        with suppress(IdleError):
            await connection.fill(_SETTLE_SECONDS)
    extra = len(connection.pending) - length
    if not 0 <= extra <= _MAX_TRAILING_BYTES or connection.pending[length:].strip(b"\r\n"):
        raise FramingError("the mail's length differs from its Content-length")
    return connection.take(length)


def _declared_length(headers: dict[str, str]) -> int | None:
    if (given := headers.get("content-length")) is None:
        return None
    if not re.fullmatch("[0-9]{1,18}", given):
        raise FramingError("Content-length should be a number of bytes")
    return int(given)


async def _read_line(connection: Connection) -> bytes:
    while (end := connection.pending.find(b"\n")) < 0:
        if len(connection.pending) > _MAX_HEAD_BYTES or not await connection.fill():
            raise FramingError("a line of the request has no end")
    return connection.take(end + 1).rstrip(b"\r\n")
