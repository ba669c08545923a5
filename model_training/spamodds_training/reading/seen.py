"""Remembers which messages have been read, exactly, in a fixed amount of memory."""

import hashlib
import sqlite3
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from spamodds.errors import DataError

DIGEST_BYTES = 16
RECENT = 1 << 17
"""So many digests wait in memory, since sorted batches go into SQLite several times faster."""

_FILTER_BITS = 28
# SQLite cuts the rows out of two blobs twice as fast as Python can hand them over one by one.
_STORE = f"""
    WITH RECURSIVE places(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM places WHERE n + 1 < length(:labels))
    INSERT OR REPLACE INTO seen
    SELECT substr(:digests, n * {DIGEST_BYTES} + 1, {DIGEST_BYTES}), substr(:labels, n + 1, 1) FROM places
"""


def digest(content: str | bytes) -> bytes:
    raw = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return hashlib.sha256(raw).digest()[:DIGEST_BYTES]


class Seen:
    """Older digests lie in a temporary database. A Bloom filter only spares most look-ups there."""

    def __init__(self) -> None:
        self._recent: dict[bytes, int] = {}
        self._filter = np.zeros(1 << _FILTER_BITS - 3, np.uint8)
        self._has_stored = False

    def add(self, digests: Sequence[bytes], labels: Sequence[bool]) -> list[int]:
        """For each message, the labels that it had before: bit 0 for ham and bit 1 for spam."""
        recent, before = self._recent, []
        for key, is_spam, may_be_stored in zip(digests, labels, self._may_be_stored(digests), strict=True):
            known = recent.get(key) or (self._stored(key) if may_be_stored else 0)
            recent[key] = known | 1 << is_spam
            before.append(known)
        if len(recent) >= RECENT:
            self._store()
        return before

    def close(self) -> None:
        if self._has_stored:
            self._database.close()

    @cached_property
    def _database(self) -> sqlite3.Connection:
        # A database with no name is a temporary file that not even a crash leaves behind.
        database = sqlite3.connect("")
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("CREATE TABLE seen (digest BLOB PRIMARY KEY, labels BLOB) WITHOUT ROWID")
        return database

    def _may_be_stored(self, digests: Sequence[bytes]) -> list[bool]:
        if not self._has_stored:
            return [False] * len(digests)
        places, bits = _marks(b"".join(digests))
        return list((self._filter[places] & bits).all(axis=1).tolist())

    def _stored(self, key: bytes) -> int:
        row = self._database.execute("SELECT labels FROM seen WHERE digest = ?", (key,)).fetchone()
        return ord(row[0]) if row else 0

    def _store(self) -> None:
        digests, self._has_stored = b"".join(self._recent), True
        np.bitwise_or.at(self._filter, *_marks(digests))
        words = np.frombuffer(digests, ">u8").reshape(len(self._recent), -1)
        labels, order = np.fromiter(self._recent.values(), np.uint8), np.argsort(words[:, 0])
        try:
            with self._database as database:
                database.execute(
                    _STORE, {"digests": words[order].tobytes(), "labels": labels[order].tobytes()}
                )
        except sqlite3.OperationalError as error:
            raise DataError(
                f"cannot note the messages read ({error}); set TMPDIR to a disk with room"
            ) from None
        self._recent.clear()


def _marks(digests: bytes) -> tuple[np.ndarray, np.ndarray]:
    """The filter's byte and bit for each of a digest's first two words."""
    words = np.frombuffer(digests, np.uint32).reshape(-1, DIGEST_BYTES // 4)[:, :2]
    marks = words >> 32 - _FILTER_BITS
    return marks >> 3, (1 << (marks & 7)).astype(np.uint8)
