"""The page at `/`, and the files it loads."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

router = APIRouter(include_in_schema=False)

_FOLDER = Path(__file__).with_name("static")
# Not left to `mimetypes`, whose answers depend on the machine: a browser refuses a mistyped script.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {
    file.name: (file.read_bytes(), _TYPES[suffix]) for suffix in _TYPES for file in _FOLDER.glob(f"*{suffix}")
}

# The page shows hostile mail beside the token. Even a slip in its code must not run or load any of it.
_POLICY = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
]
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


@router.get("/")
async def page() -> Response:
    return await static("index.html")


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    body, media_type = _FILES[name]
    return Response(body, headers=_HEADERS, media_type=media_type)
