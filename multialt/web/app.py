"""The routes of a served model."""

import asyncio
import contextlib
import logging
import math
import tempfile
import traceback
from collections.abc import AsyncIterator, Callable, Iterator
from functools import partial
from importlib import resources
from pathlib import Path
from typing import Any

import anyio
from anyio import to_process, to_thread
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from multialt.cohort.site_map import SiteMap
from multialt.errors import CohortError, ConfigError, MultialtError
from multialt.model.files import Asking, absent_tests
from multialt.model.fitted import FittedModel
from multialt.notices import on_page
from multialt.tables.table import Request as Reading
from multialt.web import answers, limits
from multialt.web.access import SAFE_HEADERS, Access
from multialt.web.description import describe
from multialt.web.limits import Refusal
from multialt.web.options import FORMATS, READING, read_options
from multialt.web.site import Site
from multialt.web.uploads import diagnose_upload, explain_upload

Answer = Callable[[FittedModel, bytes, Asking], bytes]

_MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_SMALL_BYTES, _SMALL_PATIENTS = 200_000, 50
_WORKERS = 2
_log = logging.getLogger(__name__)


def create_app(model: FittedModel, name: str, access: Access, map: SiteMap | None = None) -> Starlette:
    """The page and the API for a fitted model, which the page calls `name`, in a site's own terms."""
    site = Site(model, map)
    described = describe(model, name, site)
    service = _Service(model, site)
    page = _page_routes()
    routes = [
        Route("/diagnose", service.diagnose, methods=["POST"]),
        Route("/diagnose/file", service.diagnose_file, methods=["POST"]),
        Route("/explain", service.explain, methods=["POST"]),
        Route("/explain/file", service.explain_file, methods=["POST"]),
        _fixed("/model", answers.as_json(described), "application/json"),
        _fixed("/health", answers.as_json({"status": "ok"}), "application/json"),
        *page,
    ]
    app = Starlette(
        routes=routes,
        middleware=[Middleware(_Gate, access, {route.path for route in page}, described["edition"])],
        exception_handlers={HTTPException: _no_such_route},
    )
    app.router.redirect_slashes = False
    return app


class _Service:
    """Small requests share a thread. Large ones get processes, or they would hold the interpreter's lock."""

    def __init__(self, model: FittedModel, site: Site) -> None:
        self._model = model
        self._site = site
        self._exam_options = ["unavailable"] if model.orders_exams else []
        self._large = 0
        self._thread, self._processes = anyio.CapacityLimiter(1), anyio.CapacityLimiter(_WORKERS)

    async def diagnose(self, request: Request) -> Response:
        return await self._answer(request, answers.diagnose)

    async def explain(self, request: Request) -> Response:
        return await self._answer(request, answers.explain)

    async def diagnose_file(self, request: Request) -> Response:
        options = read_options(request.query_params, *self._exam_options, *READING, "format")
        suffix = options.pop("format", "csv")
        download = await self._answer_file(request, options, partial(diagnose_upload, suffix=suffix))
        headers = {
            "content-disposition": f'attachment; filename="diagnoses.{suffix}"',
            "multialt-summary": download.summary,
        }
        return Response(download.content, headers=headers, media_type=FORMATS[suffix])

    async def explain_file(self, request: Request) -> Response:
        options = read_options(request.query_params, *self._exam_options, *READING)
        content = await self._answer_file(request, options, explain_upload)
        return Response(content, media_type="application/json")

    async def _answer_file(self, request: Request, options: dict[str, Any], work: Callable[..., Any]) -> Any:
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise Refusal("Send the file itself as the body, not a form: curl --data-binary @FILE.", 415)
        asking = self._asking(options)
        given = {name: options[name] for name in READING if name in options}
        reading = Reading(**given, needed=[asking.id] if asking.id else [], name="the file")
        with self._room(), tempfile.TemporaryDirectory(prefix="multialt-") as folder:
            upload = Path(folder, "upload")
            upload.touch(mode=0o600)
            with upload.open("wb") as stream:
                async for chunk in _body(request, limits.FILE_MEGABYTES):
                    stream.write(chunk)
            return await self._in_process(request, work, self._model, upload, reading, asking)

    async def _answer(self, request: Request, answer: Answer) -> Response:
        asking = self._asking(read_options(request.query_params, *self._exam_options))
        model = self._model
        body = b"".join([chunk async for chunk in _body(request, limits.JSON_MEGABYTES)])
        patients = body.count(b"{") if len(body) <= _SMALL_BYTES else math.inf
        if patients <= 1 and answer is answers.diagnose and not asking.explain:
            content = answer(model, body, asking)  # handing it to a thread would take longer than the work
        elif patients <= _SMALL_PATIENTS:
            content = await to_thread.run_sync(answer, model, body, asking, limiter=self._thread)
        else:
            with self._room():
                content = await self._in_process(request, answer, model, body, asking)
        return Response(content, media_type="application/json")

    def _asking(self, options: dict[str, Any]) -> Asking:
        """A request's options in the model's names. A test that the site does not do is never advised."""
        site = self._site
        absent = absent_tests(self._model, site.map)
        return Asking(
            id=options.get("id"),
            explain=options.get("explain", False),
            unavailable=[*site.model_names(options.get("unavailable", ())), *absent],
            trust=site.model_names(options.get("trust", ())),
            map=site.map,
        )

    async def _in_process(self, request: Request, work: Callable[..., Any], *arguments: Any) -> Any:
        """Work on a request whose body has been read. The worker is killed if the client leaves."""
        with anyio.CancelScope() as scope:
            departure = asyncio.ensure_future(request.receive())
            departure.add_done_callback(lambda _: scope.cancel())
            try:
                return await to_process.run_sync(work, *arguments, cancellable=True, limiter=self._processes)
            finally:
                departure.cancel()
        raise ClientDisconnect

    @contextlib.contextmanager
    def _room(self) -> Iterator[None]:
        if self._large >= limits.LARGE_REQUESTS:
            raise Refusal(f"The server has {self._large} large requests in hand. Try again shortly.", 503)
        self._large += 1
        try:
            yield
        finally:
            self._large -= 1


class _Gate:
    """Check every request, put the safe headers on every reply, and let no error reach a log."""

    def __init__(self, app: ASGIApp, access: Access, open_paths: set[str], edition: str) -> None:
        self._app = app
        self._access = access
        self._open_paths = open_paths
        self._edition = edition

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SAFE_HEADERS)
            await send(message)

        try:
            headers = Headers(scope=scope)
            self._access.check_site(headers)
            if scope["path"] not in self._open_paths:
                self._access.check_token(headers)
            if headers.get("multialt-edition", self._edition) != self._edition:
                raise Refusal("The server now has another model. Reload the page, or GET /model again.", 409)
            await self._app(scope, receive, send_safely)
        except ClientDisconnect:
            pass
        except Exception as error:
            await _refuse(_as_refusal(error))(scope, receive, send_safely)
        return None


async def _body(request: Request, megabytes: int) -> AsyncIterator[bytes]:
    too_large = f"The request is past the limit of {megabytes} MB. Split it, or use 'multialt diagnose'."
    stated, size, chunks = request.headers.get("content-length", ""), 0, request.stream()
    if stated.isdecimal() and int(stated) > megabytes * 1e6:
        raise Refusal(too_large, 413)
    while True:
        with anyio.move_on_after(limits.SILENT_SECONDS) as wait:
            chunk = await anext(chunks, None)
        if wait.cancelled_caught:
            raise Refusal(f"The request stopped arriving for {limits.SILENT_SECONDS} s. Send it again.", 408)
        if chunk is None:
            return
        if (size := size + len(chunk)) > megabytes * 1e6:
            raise Refusal(too_large, 413)
        yield chunk


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, CohortError | ConfigError):
        return Refusal(on_page(error))
    # An error's text may quote a patient, so only its kind and place are logged.
    place = traceback.extract_tb(error.__traceback__)[-1]
    _log.error(
        "A request failed: %s in %s, line %s.", type(error).__name__, Path(place.filename).name, place.lineno
    )
    cause = str(error) if isinstance(error, MultialtError) else f"The server failed ({type(error).__name__})."
    return Refusal(f"{cause} No diagnosis was made.", 500)


def _refuse(refusal: Refusal, headers: Any = None) -> Response:
    headers = {"www-authenticate": "Bearer"} if refusal.status == 401 else headers
    return Response(answers.as_json(refusal.as_json()), refusal.status, headers, "application/json")


async def _no_such_route(request: Request, error: Any) -> Response:
    routes = "GET /, /model and /health, and POST /diagnose, /diagnose/file, /explain and /explain/file"
    return _refuse(Refusal(f"{error.detail}. This server has {routes}.", error.status_code), error.headers)


def _page_routes() -> list[Route]:
    """The page's files are the same for every model, so they need no token."""
    return [
        _fixed("/" if file.name == "index.html" else f"/static/{file.name}", file.read_bytes(), media)
        for file in resources.files("multialt.web").joinpath("static").iterdir()
        if (media := _MEDIA.get(Path(file.name).suffix))
    ]


def _fixed(path: str, content: bytes, media_type: str) -> Route:
    async def reply(_: Request) -> Response:
        return Response(content, media_type=media_type)

    return Route(path, reply)
