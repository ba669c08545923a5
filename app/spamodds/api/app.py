"""The HTTP application."""

from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope, Send

from spamodds.api import feedback, openapi, page, rspamd, scoring, status
from spamodds.api.lean import deliver, refusal
from spamodds.api.room import Room
from spamodds.api.sites import require_own_site, with_guards
from spamodds.classifier import Classifier
from spamodds.errors import SpamoddsError
from spamodds.service import Service
from spamodds.settings import Settings

_METHODS = {"GET": ("GET", "HEAD"), "POST": ("POST",)}
_ROUTES = [*scoring.ROUTES, *feedback.ROUTES, *rspamd.ROUTES, *status.ROUTES]
# uvicorn leaves the body out of the reply to a HEAD.
_LEAN = {(method, route.path): route for route in _ROUTES for method in _METHODS[route.method]}
_COUNTED = [*(route.path for route in _ROUTES), "spamd", "milter"]


class App:
    """Counts every request, answers the lean routes itself, and passes the rest to FastAPI."""

    def __init__(self, settings: Settings, base: Classifier, shared_folder: Path | None = None) -> None:
        self.service = Service(settings, base, _COUNTED, shared_folder)
        self.fastapi = _build_fastapi(self.service)
        self.shortcuts = {
            (route.method.encode(), route.path.encode()): route for route in _ROUTES if route.is_quick
        }
        self.room = Room(settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.fastapi(scope, receive, send)
            return
        started, path, answered = perf_counter(), scope["path"], 500
        try:
            if route := _LEAN.get((scope["method"], path)):
                answered = await route.answer(self.service, self.room, scope, receive, send)
            else:
                answered = await self._pass_on(scope, receive, send)
        finally:
            self.service.meters.request(path, answered, perf_counter() - started)

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send) -> int:
        names = self.service.settings.allowed_host
        try:
            require_own_site(scope["method"], scope["path"], dict(scope["headers"]), names)
        except SpamoddsError as error:
            return await deliver(refusal(error), send)
        answered = 500

        async def note_status(event: Message) -> None:
            nonlocal answered
            if event["type"] == "http.response.start":
                answered, event["headers"] = event["status"], with_guards(event["headers"])
            await send(event)

        await self.fastapi(scope, receive, note_status)
        return answered


def _build_fastapi(service: Service) -> FastAPI:
    app = FastAPIOffline(
        title="spamodds",
        version=version("spamodds"),
        summary="Tells spam from ham, in raw e-mail and short texts.",
        redoc_url=None,
        # Behind a proxy, a redirect would lead from HTTPS to HTTP.
        redirect_slashes=False,
        exception_handlers={404: _no_such_route, 405: _no_such_route, SpamoddsError: _refuse},
        lifespan=lambda _: service.running(),
    )
    app.state.service = service
    for route in _ROUTES:
        name, description = route.handler.__name__, route.handler.__doc__
        # `App` answers these. FastAPI holds them for their documentation, and to refuse other methods.
        app.add_api_route(
            route.path,
            lambda: None,
            methods=[route.method],
            name=name,
            description=description,
            **route.documentation,
        )
    app.include_router(feedback.router)
    app.include_router(page.router)

    def document() -> dict[str, Any]:
        return openapi.completed(FastAPI.openapi(app))

    app.openapi = document  # type: ignore[method-assign]
    return app


async def _refuse(request: Request, error: SpamoddsError) -> Response:
    body, status, headers = refusal(error)
    return Response(body, status, {name.decode(): value.decode() for name, value in headers})


async def _no_such_route(request: Request, error: HTTPException) -> JSONResponse:
    if allowed := (error.headers or {}).get("Allow"):
        detail = f"this route takes {allowed}, not {request.method}"
    elif request.scope["path"].endswith("/"):
        detail = "no route ends in a closing slash; leave it out, or see /docs"
    else:
        detail = "no such route; /docs lists them"
    return JSONResponse({"detail": detail}, error.status_code, error.headers)
