"""Keeps pages of other sites, open in the operator's browser, away from the server.

Only browsers are held to this. Other clients may send any `Host`, or none.
"""

from collections.abc import Container, Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit

from spamodds.access import Headers
from spamodds.api.statuses import OtherSiteError

GUARDS = {b"x-frame-options": b"DENY", b"x-content-type-options": b"nosniff"}
_OPEN_TO_ALL = ("/health", "/ping")
_PROXIED = frozenset([b"forwarded", b"x-forwarded-for", b"x-forwarded-proto"])


def require_own_site(method: str, path: str, headers: Headers, names: Container[str]) -> None:
    if not _is_from_browser(method, headers) or path in _OPEN_TO_ALL:
        return
    if _is_cross_site(method, headers, names):
        raise OtherSiteError("a page of another site sent this request; use this server's own page, or curl")
    # Under a public name, browsers send Sec-Fetch-Site only over TLS, where DNS rebinding fails.
    over_tls = b"sec-fetch-site" in headers and not _PROXIED.isdisjoint(headers)
    if not over_tls and not _is_own(name := _name(b"//" + headers.get(b"host", b"")), names):
        raise OtherSiteError(
            "browsers may not use this host name; use localhost or an IP address, or if the name is yours, "
            f"add {name or 'it'} to --allowed-host or SPAMODDS_ALLOWED_HOST"
        )


def with_guards(headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    """A reply's headers, with those that forbid other sites to frame it or to run it as a script."""
    return list((GUARDS | dict(headers)).items())


def _is_from_browser(method: str, headers: Headers) -> bool:
    if b"origin" in headers or b"sec-fetch-site" in headers:
        return True
    # A page that reads from its own, rebound, name sends neither. A script can only change these two.
    return method in ("GET", "HEAD") and (
        b"accept-language" in headers or headers.get(b"user-agent", b"").startswith(b"Mozilla/")
    )


def _is_cross_site(method: str, headers: Headers, names: Container[str]) -> bool:
    if site := headers.get(b"sec-fetch-site"):
        follows_link = method == "GET" and headers.get(b"sec-fetch-dest") == b"document"
        return site not in (b"same-origin", b"none") and not follows_link
    origin = headers.get(b"origin")
    if origin is None or origin.partition(b"://")[2] == headers.get(b"host"):
        return False
    # A proxy may have replaced the Host.
    return _name(origin) not in names


def _name(url: bytes) -> str:
    try:
        return (urlsplit(url.decode()).hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _is_own(name: str, names: Container[str]) -> bool:
    """Nobody else's DNS can point these here."""
    try:
        ip_address(name)
    except ValueError:
        return name in names or name.rpartition(".")[2] == "localhost"
    return True
