"""The log: plain lines or JSON on standard error, and never an exception's own words."""

import json
import logging
import sys
import threading
import traceback
from datetime import UTC, datetime
from typing import Any

from spamodds.settings import Settings

_log = logging.getLogger("spamodds")


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = record.getMessage().strip()
        if record.name == "asyncio":
            # It goes on to show a callback's arguments, or a task's result.
            message = message.partition("\n")[0].partition("(")[0]
        if record.exc_info and (error := record.exc_info[1]):
            message += f"\n{_trace(error)}"
        if not self._as_json:
            return f"{time} {record.levelname} [{record.process}] {message}"
        fields = {"time": time, "level": record.levelname, "pid": record.process, "logger": record.name}
        return json.dumps({**fields, "message": message})


def _trace(error: BaseException) -> str:
    """Where an error arose, and its type. Its words may quote a message or the token."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return "\n".join(
        f"Traceback:\n{''.join(traceback.format_tb(one.__traceback__))}{type(one).__qualname__}"
        for one in reversed(chain)
    )


def _log_uncaught(event: Any) -> None:
    _log.error("Uncaught error", exc_info=event.exc_value)


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(settings.log_format == "json"))
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    _log.setLevel(logging.INFO)
    threading.excepthook = sys.unraisablehook = _log_uncaught
    sys.excepthook = lambda _, error, __: _log.critical("Uncaught error", exc_info=error)
