"""Errors to HTTP statuses."""

from spamodds.errors import (
    AccessError,
    FramingError,
    IdleError,
    InputError,
    NotFoundError,
    SpamoddsError,
    TooLargeError,
)


class UnsupportedBodyError(InputError):
    """The body is of a media type or an encoding that is not taken."""


class OtherSiteError(SpamoddsError):
    """A browser sent the request for a page of another site."""


class LongHeadError(InputError):
    """The request line and the headers are past their limit."""


STATUS_HEADERS = {
    401: [(b"www-authenticate", b"Bearer")],
    503: [(b"retry-after", b"1")],
}

_STATUSES: dict[type, int] = {
    FramingError: 400,
    AccessError: 401,
    OtherSiteError: 403,
    NotFoundError: 404,
    IdleError: 408,
    TooLargeError: 413,
    UnsupportedBodyError: 415,
    InputError: 422,
    LongHeadError: 431,
    SpamoddsError: 503,
}


def status_of(error: SpamoddsError) -> int:
    return next(_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES)
