"""Why a listener gave no verdict."""

import logging
import os
from typing import NamedTuple

from spamodds.errors import AccessError, FramingError, IdleError, InputError, SpamoddsError, TooLargeError


class Fault(NamedTuple):
    status: int
    """Its nearest HTTP status, under which the metrics count it."""
    exit_code: int
    """From sysexits.h, as spamd answers."""
    name: str


_EX_TIMEOUT = 79
_FAULTS: dict[type, Fault] = {
    FramingError: Fault(400, os.EX_PROTOCOL, "EX_PROTOCOL"),
    AccessError: Fault(403, os.EX_NOPERM, "EX_NOPERM"),
    IdleError: Fault(408, _EX_TIMEOUT, "EX_TIMEOUT"),
    TooLargeError: Fault(413, os.EX_DATAERR, "EX_DATAERR"),
    InputError: Fault(422, os.EX_DATAERR, "EX_DATAERR"),
    SpamoddsError: Fault(503, os.EX_TEMPFAIL, "EX_TEMPFAIL"),
    ConnectionError: Fault(400, os.EX_IOERR, "EX_IOERR"),
}
_BUG = Fault(500, os.EX_SOFTWARE, "EX_SOFTWARE")


def fault_of(error: Exception) -> Fault:
    """An unforeseen error is also logged."""
    fault = next((_FAULTS[kind] for kind in type(error).__mro__ if kind in _FAULTS), _BUG)
    if fault is _BUG:
        logging.getLogger("spamodds").error("A mail listener failed", exc_info=error)
    return fault
