"""Errors to HTTP statuses."""

from spamodds.errors import AccessError, InputError, NotFoundError, SpamoddsError, TooLargeError


class UnsupportedBodyError(InputError):
    """The body is of a media type or an encoding that is not taken."""


_STATUSES: dict[type, int] = {
    AccessError: 401,
    NotFoundError: 404,
    TooLargeError: 413,
    UnsupportedBodyError: 415,
    InputError: 422,
    SpamoddsError: 503,
}


def status_of(error: SpamoddsError) -> int:
    return next(_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES)
