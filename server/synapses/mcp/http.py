"""The web application around the SDK's transport: who may call, the health check, and the server that runs it."""

import asyncio
import hmac
import socket
from collections.abc import Generator, Sequence
from contextlib import contextmanager

import uvicorn
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from synapses import __version__
from synapses.mcp.addresses import Address
from synapses.mcp.batches import BatchSplitter
from synapses.mcp.hook_route import hook_route
from synapses.mcp.sdk_server import AfterCall, build_server
from synapses.model.limits import MAX_REQUEST_BYTES
from synapses.workspace.projects import Projects

_LOCAL_HOSTS = ("127.0.0.1", "localhost", "[::1]")
# An editor keeps one session for as long as it is open, however rarely it calls.
_SESSION_IDLE_SECONDS = 7 * 24 * 3600
_SHUTDOWN_SECONDS = 2


def build_app(
    projects: Projects, address: Address, on_loopback: bool, after_call: AfterCall | None, routes: Sequence[Route]
) -> ASGIApp:
    app = build_server(projects, after_call).streamable_http_app(
        max_request_body_size=MAX_REQUEST_BYTES,
        session_idle_timeout=_SESSION_IDLE_SECONDS,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # _Gate does it
        custom_starlette_routes=[hook_route(projects), *routes],
    )
    return _Gate(BatchSplitter(app), address, on_loopback)


async def serve(app: ASGIApp, listener: socket.socket, stopping: asyncio.Event) -> None:
    config = uvicorn.Config(
        app,
        http="h11",
        ws="none",
        lifespan="on",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        timeout_keep_alive=600,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    await _QuietServer(config, stopping).serve(sockets=[listener])


class _Gate:
    """Every request passes here. Only the health check needs no token, and it tells nothing about the projects."""

    def __init__(self, app: ASGIApp, address: Address, on_loopback: bool) -> None:
        self._app = app
        self._address = address
        hosts = [*_LOCAL_HOSTS, address.host]
        self._hosts_and_origins = TransportSecurityMiddleware(
            TransportSecuritySettings(
                # On another interface, the names by which clients reach it cannot be known.
                validate_host=on_loopback,
                allowed_hosts=[*hosts, *(f"{host}:*" for host in hosts)],
                allowed_origins=[f"http://{host}:*" for host in hosts],
            )
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = await self._own_response(Request(scope)) if scope["type"] == "http" else None
        await (response or self._app)(scope, receive, send)

    async def _own_response(self, request: Request) -> Response | None:
        if refusal := await self._hosts_and_origins.validate_request(request):
            return refusal
        if request.scope["path"] == "/health":
            challenge = request.query_params.get("challenge")
            proof = {"proof": self._address.proof(challenge)} if challenge else {}
            return JSONResponse({"status": "ok", "version": __version__, **proof})
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(token.encode(), self._address.token.encode()):
            message = "Send the header `Authorization: Bearer TOKEN`."
            return PlainTextResponse(message, 401, headers={"WWW-Authenticate": "Bearer"})
        if request.scope["path"] == "/mcp" and request.method == "GET":
            # The server never speaks first, and an open stream would keep timers running while it is idle.
            return Response(status_code=405, headers={"Allow": "POST, DELETE"})
        return None


class _QuietServer(uvicorn.Server):
    """Leaves signals to its host, and sleeps until told to stop where uvicorn would wake ten times a second."""

    def __init__(self, config: uvicorn.Config, stopping: asyncio.Event) -> None:
        super().__init__(config)
        self._stopping = stopping

    async def main_loop(self) -> None:
        await self._stopping.wait()

    @contextmanager
    def capture_signals(self) -> Generator[None, None, None]:
        yield
