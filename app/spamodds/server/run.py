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
from spamodds.mail_servers.listeners import listening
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


def _create_app(
    settings: Settings, shared_folder: Path | None, mail_sockets: dict[str, socket.socket]
) -> App:
    app = App(settings, shared_folder)
    app.service.companions.append(partial(listening, app.service, mail_sockets))
    # What start-up made lives for good, so the garbage collector need not walk it again.
    gc.freeze()
    return app


def _listen(host: str, port: int, options: str = "--host or --port") -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port}: {error.strerror}; choose another {options}"
        ) from None


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"{f'[{host}]' if ':' in host else host}:{port}"


def _announce(listener: socket.socket, mail_sockets: dict[str, socket.socket]) -> None:
    for protocol, bound in mail_sockets.items():
        print(f"Speaking {protocol} on {_address(bound)}", file=sys.stderr)
    print(f"Serving on http://{_address(listener)}", file=sys.stderr)


def serve(settings: Settings) -> None:
    mail_sockets = {
        protocol: _listen(settings.mail_host, port, f"--mail-host or --{protocol}-port")
        for protocol, port in settings.mail_ports.items()
    }
    if settings.workers == 1:
        app = _create_app(settings, None, mail_sockets)
        listener = _listen(settings.host, settings.port)
        _announce(listener, mail_sockets)
        uvicorn.Server(uvicorn.Config(app, **UVICORN_OPTIONS)).run([listener])
        return
    # A bad model file or store is reported once, here, and the workers find the kernels already compiled.
    Service(settings, [], None).clerk.ledger.close()
    listener = _listen(settings.host, settings.port)
    with tempfile.TemporaryDirectory(prefix="spamodds-") as folder:
        factory = partial(_create_app, settings, Path(folder), mail_sockets)
        config = uvicorn.Config(factory, factory=True, workers=settings.workers, **UVICORN_OPTIONS)
        _announce(listener, mail_sockets)
        Multiprocess(config, [listener]).run()
