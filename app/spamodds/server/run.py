"""Starts uvicorn."""

import gc
import logging
import resource
import socket
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn

from spamodds.access import Access
from spamodds.api import App
from spamodds.classifier import Classifier
from spamodds.errors import InputError
from spamodds.feedback import AsyncLedger, open_ledger
from spamodds.heap import share_heap, trim_heap
from spamodds.mail_servers.listeners import listening
from spamodds.server.kernels import shed_compiler, warm_up
from spamodds.server.logs import start_logging
from spamodds.server.models import ModelFiles, reloading
from spamodds.server.shortcut import Connection
from spamodds.server.supervisor import Supervisor, stop_with_parent
from spamodds.settings import Settings

UVICORN_OPTIONS: dict[str, Any] = {
    "access_log": False,
    "proxy_headers": False,
    "server_header": False,
    "date_header": False,
    "ws": "none",
    "log_level": "warning",
    "log_config": None,
}

_SWITCH_SECONDS = 0.0003
"""The loop gives up the GIL several times for a request. Beside a busy thread, each costs it this long."""
_HUNG_SECONDS = 30

_log = logging.getLogger("spamodds")

MailSockets = dict[str, socket.socket]


def serve(settings: Settings) -> None:
    """SIGHUP must be blocked already, in every thread."""
    share_heap()
    start_logging(settings)
    _allow_more_files()
    if settings.workers == 1:
        _serve_alone(settings)
    else:
        _supervise(settings)


def _serve_alone(settings: Settings) -> None:
    files = ModelFiles(settings)
    warm_up(base := files.load())
    shed_compiler()
    mail_sockets = _listen_for_mail(settings)
    app = _create_app(settings, base, None, mail_sockets)
    # A reload must be able to free the first models.
    del base
    uvicorn.Server(_configure(app, settings)).run([_listen_for_http(settings, mail_sockets)])


def _supervise(settings: Settings) -> None:
    # A bad model file or store is reported once, here, and the workers find the kernels already compiled.
    warm_up(ModelFiles(settings).load())
    shed_compiler()
    Access(settings)
    AsyncLedger(open_ledger(settings)).close()
    mail_sockets = _listen_for_mail(settings)
    with tempfile.TemporaryDirectory(prefix="spamodds-") as name:
        ModelFiles(settings, Path(name)).load()
        factory = partial(_start_worker, settings, Path(name), mail_sockets)
        config = _configure(factory, settings, factory=True, timeout_worker_healthcheck=_HUNG_SECONDS)
        trim_heap()
        Supervisor(config, [_listen_for_http(settings, mail_sockets)]).run()


def _start_worker(settings: Settings, folder: Path, mail_sockets: MailSockets) -> App:
    share_heap()
    start_logging(settings)
    stop_with_parent()
    warm_up(base := ModelFiles(settings, folder).load_copies())
    return _create_app(settings, base, folder, mail_sockets)


def _create_app(settings: Settings, base: Classifier, folder: Path | None, mail_sockets: MailSockets) -> App:
    app = App(settings, base, folder)
    app.service.companions += [
        partial(reloading, app.service, ModelFiles(settings, folder)),
        partial(listening, app.service, mail_sockets),
    ]
    sys.setswitchinterval(_SWITCH_SECONDS)
    # What start-up made lives for good, so the garbage collector need not walk it again.
    gc.freeze()
    trim_heap()
    return app


def _configure(app: Any, settings: Settings, **options: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        http=Connection,
        lifespan="on",
        workers=settings.workers,
        timeout_lame_duck=settings.drain_seconds,
        timeout_graceful_shutdown=settings.stop_timeout,
        **UVICORN_OPTIONS,
        **options,
    )


def _allow_more_files() -> None:
    """The usual soft limit of 1,024 is below the bounds on connections."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard if hard > 0 else max(soft, 10_240), hard))


def _listen_for_mail(settings: Settings) -> MailSockets:
    return {
        protocol: _listen(settings.mail_host, port, f"--mail-host or --{protocol}-port")
        for protocol, port in settings.mail_ports.items()
    }


def _listen_for_http(settings: Settings, mail_sockets: MailSockets) -> socket.socket:
    listener = _listen(settings.host, settings.port, "--host or --port")
    for protocol, bound in mail_sockets.items():
        _log.info("Speaking %s on %s", protocol, _address(bound))
    _log.info("Serving on http://%s", _address(listener))
    return listener


def _listen(host: str, port: int, options: str) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=2048)
    except UnicodeError:
        cause = "that is not a host name"
    except OSError as error:
        cause = str(error.strerror).partition(" (while attempting")[0]
    raise InputError(f"cannot listen on {host}:{port}: {cause}; choose another {options}")


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"{f'[{host}]' if ':' in host else host}:{port}"
