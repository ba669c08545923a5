"""`spamodds serve`, with an option for each setting."""

import inspect
import signal
import sys
from dataclasses import Field
from typing import Annotated, Any

import typer

from spamodds.lazy import lasting_imports
from spamodds.settings import MEANING, OPTIONS, TYPES, Settings


def serve(**options: Any) -> None:
    """Serve over HTTP. Each option is also an environment variable, such as SPAMODDS_STATE_DIR."""
    settings = Settings.read(**options)
    # Both come before the slow imports. The server looks for a pending SIGHUP, so it stays blocked for good.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    # uvicorn raises the signal again once it has stopped, unless it has workers.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: sys.exit(0))
    with lasting_imports():
        from spamodds import server

    server.serve(settings)


def compile_kernels() -> None:
    """Compile the server's code ahead of its first start, as when building an image."""
    from spamodds import server

    server.fill_cache()


def _option(field: Field[Any], kind: Any) -> inspect.Parameter:
    """An option that is `None` unless given, which leaves the environment and the default to `Settings`."""
    has_default = isinstance(field.default, str | int | float)
    option = typer.Option(
        help=field.metadata[MEANING], show_default=str(field.default) if has_default else False
    )
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
    )


serve.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [_option(field, TYPES[name]) for name, field in OPTIONS.items()]
)
