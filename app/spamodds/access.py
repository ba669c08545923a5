"""The token, and who may do what."""

import hashlib
import hmac
import logging
import os
import secrets
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from spamodds.atomic import write_atomically
from spamodds.defaults import TOKEN_FILE
from spamodds.errors import AccessError, InputError, StoreError
from spamodds.settings import Settings

Headers = Mapping[bytes, bytes]
"""A request's headers, with the names in lower case."""


class Access:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._digest = b""
        try:
            self._load_token()
        except StoreError as error:
            if settings.token_for_scoring:
                raise
            logging.getLogger("spamodds.access").warning("%s. Scoring goes on.", error)

    def require(self, headers: Headers) -> None:
        if not self._digest:
            self._load_token()
        if not self._allows(headers):
            raise AccessError(
                "the token is missing or wrong; send `Authorization: Bearer TOKEN`, "
                "where TOKEN is SPAMODDS_TOKEN or else the file `token` in the server's state folder"
            )

    def _allows(self, headers: Headers) -> bool:
        """Whether the request has the token, as a bearer token or as rspamd's password."""
        scheme, _, bearer = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() == b"bearer" and self._matches(bearer.strip()):
            return True
        return b"password" in headers and self._matches(headers[b"password"])

    def _matches(self, token: bytes) -> bool:
        # Digests are of one length, so not even the token's length shows in the time taken.
        return hmac.compare_digest(hashlib.sha256(token).digest(), self._digest)

    def _load_token(self) -> None:
        token = given_token(self._settings) or _stored_token(self._settings.state_dir)
        self._digest = hashlib.sha256(token).digest()


def given_token(settings: Settings) -> bytes:
    """Empty if none is set. Space around it, such as a file's last newline, cannot be sent in a header."""
    return os.fsencode(settings.token or "").strip()


def _stored_token(folder: Path) -> bytes:
    file = folder / TOKEN_FILE
    try:
        if not file.exists():
            folder.mkdir(0o700, parents=True, exist_ok=True)
            # Workers start together, and must all end up with one token.
            with FileLock(f"{file}.lock", mode=0o600):
                if not file.exists():
                    write_atomically(file, f"{secrets.token_hex(24)}\n".encode(), private=True)
        token = file.read_bytes().strip()
    except (OSError, InputError):
        raise StoreError(
            "no token can be kept in the state folder; make the folder writable, or set SPAMODDS_TOKEN"
        ) from None
    if not token:
        raise StoreError("the token file in the state folder is empty; delete it to have a new one made")
    return token
