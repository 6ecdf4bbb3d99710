"""The operations as JSON routes, with an OpenAPI page."""

import secrets
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response, Security
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

import lexigraph
from lexigraph.service import limits
from lexigraph.service.lanes import Busy, Lanes, TooSlow, worded
from lexigraph.service.table import OPERATIONS, Operation

_PAGE_FILES = "/docs/files"
_STATUS_CODES = {
    lexigraph.UnknownWord: 404,
    lexigraph.InputError: 400,
    lexigraph.ModelError: 409,
    Busy: 429,
    TooSlow: 504,
    lexigraph.LexigraphError: 503,
}


class Problem(BaseModel):
    detail: str


def build_app(lanes: Lanes, hosts: Sequence[str], token: str | None, with_tools: bool) -> FastAPI:
    """It answers only to the names in `hosts`. Otherwise a web page could point its own name at this machine."""
    app = FastAPIOffline(
        title="Lexigraph",
        version=version("lexigraph"),
        description="Each reply is what the command of the same name prints as JSON.",
        redoc_url=None,
        static_url=_PAGE_FILES,
        swagger_ui_parameters={"validatorUrl": None},
        max_body_size=limits.LARGEST_BODY_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        dependencies=[Security(HTTPBearer(auto_error=False))] if token else [],  # For the page's Authorize button.
        responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
    )
    for operation in OPERATIONS:
        _add_route(app, lanes, operation)
    if with_tools:
        _add_tools(app, lanes)
    if token:
        app.add_middleware(_RequireToken, token=token)
    as_in_a_header = [f"[{host}]" if ":" in host else host for host in hosts]
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=as_in_a_header, www_redirect=False)
    return app


def _add_route(app: FastAPI, lanes: Lanes, operation: Operation) -> None:
    has_body = bool(operation.body.model_fields)

    async def respond(request: Request) -> Response:
        try:
            if has_body and "json" not in request.headers.get("content-type", ""):
                raise lexigraph.InputError("Send the body with the header `Content-Type: application/json`.")
            reply = await lanes.answer(operation, await request.body() if has_body else "{}")
        except lexigraph.LexigraphError as error:
            code = next(code for kind, code in _STATUS_CODES.items() if isinstance(error, kind))
            return JSONResponse({"detail": worded(error).encode(errors="replace").decode()}, code)
        return Response(reply, media_type="application/json")

    body = {"required": True, "content": {"application/json": {"schema": operation.body.model_json_schema()}}}
    app.add_api_route(
        f"/{operation.name}",
        respond,
        methods=["POST" if has_body else "GET"],
        operation_id=operation.name,
        summary=operation.description.partition(". ")[0],
        description=operation.description,
        openapi_extra={"requestBody": body} if has_body else None,
    )


def _add_tools(app: FastAPI, lanes: Lanes) -> None:
    from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager

    from lexigraph.service.tools import tool_server

    sessions = StreamableHTTPSessionManager(
        tool_server(lanes), json_response=True, stateless=True, max_request_body_size=limits.LARGEST_BODY_BYTES
    )
    endpoint: Any = StreamableHTTPASGIApp(sessions)
    app.router.add_route("/mcp", endpoint, include_in_schema=False)
    app.router.lifespan_context = lambda _: sessions.run()


class _RequireToken:
    """The OpenAPI page and the schema need none, since they say nothing of the workspace."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._is_allowed(scope):
            await self._app(scope, receive, send)
            return
        problem = {"detail": "Send the service's token in the header `Authorization: Bearer TOKEN`."}
        await JSONResponse(problem, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    def _is_allowed(self, scope: Scope) -> bool:
        if scope["path"] in ("/docs", "/openapi.json") or scope["path"].startswith(f"{_PAGE_FILES}/"):
            return True
        scheme, _, token = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
        return scheme.lower() == b"bearer" and secrets.compare_digest(token, self._token)
