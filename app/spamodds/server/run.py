"""Starts uvicorn."""

import gc
import socket
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn
from uvicorn.supervisors import Multiprocess

from spamodds.api import App
from spamodds.errors import InputError
from spamodds.service import Service
from spamodds.settings import Settings

UVICORN_OPTIONS: dict[str, Any] = {
    "access_log": False,
    "proxy_headers": False,
    "server_header": False,
    "date_header": False,
    "ws": "none",
    "log_level": "warning",
}


def _create_app(settings: Settings, shared_folder: Path | None) -> App:
    app = App(settings, shared_folder)
    # What start-up made lives for good, so the garbage collector need not walk it again.
    gc.freeze()
    return app


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port}: {error.strerror}; choose another --host or --port"
        ) from None


def _announce(listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    print(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}", file=sys.stderr)


def serve(settings: Settings) -> None:
    if settings.workers == 1:
        app = _create_app(settings, None)
        listener = _listen(settings.host, settings.port)
        _announce(listener)
        uvicorn.Server(uvicorn.Config(app, **UVICORN_OPTIONS)).run([listener])
        return
    # A bad model file or store is reported once, here, and the workers find the kernels already compiled.
    Service(settings, [], None).clerk.ledger.close()
    listener = _listen(settings.host, settings.port)
    with tempfile.TemporaryDirectory(prefix="spamodds-") as folder:
        factory = partial(_create_app, settings, Path(folder))
        config = uvicorn.Config(factory, factory=True, workers=settings.workers, **UVICORN_OPTIONS)
        _announce(listener)
        Multiprocess(config, [listener]).run()
