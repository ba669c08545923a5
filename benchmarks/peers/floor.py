"""The floor: uvicorn reads the request and an ASGI application answers a constant."""

from typing import Any

APP = f"{__name__}:app"

_BODY = b'{"label":"ham","is_spam":false,"spam_probability":0.5,"model":"constant"}'
_HEADERS = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(_BODY))]


async def app(scope: dict[str, Any], receive: Any, send: Any) -> None:
    if scope["type"] == "http":
        while (await receive()).get("more_body"):
            pass
        await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
        await send({"type": "http.response.body", "body": _BODY})
