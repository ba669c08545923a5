"""Feedback to a running server."""

import base64
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import quote

import httpx

from spamodds.access import given_token
from spamodds.defaults import TOKEN_FILE
from spamodds.errors import AccessError, InputError, NotFoundError, StoreError
from spamodds.settings import Settings

_CONNECTIONS = 4


class Remote:
    def __init__(self, url: str, settings: Settings) -> None:
        self._url = url.rstrip("/")
        headers = {b"authorization": b"Bearer " + _token(settings)}
        # Without TLS, a proxy named in the environment would read the token and the mail.
        self._client = httpx.Client(headers=headers, timeout=60, trust_env=url.lower().startswith("https:"))

    def learn(self, labelled: Iterable[tuple[str | bytes, str]], user: str | None) -> Iterator[str]:
        """Yield each message's status. Requests that overlap share the server's wait for its disk."""
        whose = {} if user is None else {"user": user}

        def send(item: tuple[str | bytes, str]) -> str:
            content, label = item
            key, value = (
                ("text", content)
                if isinstance(content, str)
                else ("email_base64", base64.b64encode(content).decode())
            )
            try:
                return str(
                    self._call("POST", "/feedback", params=whose, json={key: value, "label": label})["status"]
                )
            except InputError:
                return "skipped"

        labelled = iter(labelled)
        with ThreadPoolExecutor(_CONNECTIONS) as threads:
            while group := list(islice(labelled, 8 * _CONNECTIONS)):
                yield from threads.map(send, group)

    def forget(self, id: str) -> bool:
        with suppress(NotFoundError):
            return bool(self._call("DELETE", f"/feedback/{quote(id, safe='')}"))
        return False

    def erase(self, user: str) -> int:
        return int(self._call("DELETE", "/feedback", params={"user": user})["reports"])

    def _call(self, method: str, path: str, **options: Any) -> Any:
        try:
            reply = self._client.request(method, self._url + path, **options)
            answer = reply.json()
            if reply.is_success:
                return answer
            detail = answer["detail"]
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError) as error:
            raise StoreError(
                f"no spamodds server answered at --url ({type(error).__name__}); give it like http://127.0.0.1:8000"
            ) from None
        kinds = {401: AccessError, 404: NotFoundError, 413: InputError, 422: InputError}
        raise kinds.get(reply.status_code, StoreError)(f"the server refused: {detail}")


def _token(settings: Settings) -> bytes:
    with suppress(OSError):
        return given_token(settings) or (settings.state_dir / TOKEN_FILE).read_bytes().strip()
    raise AccessError("the server's token is needed; set SPAMODDS_TOKEN, or give the server's --state-dir")
