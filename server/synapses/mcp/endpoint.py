"""MCP over HTTP on the caller's event loop, for the language server and the daemon."""

import asyncio
import errno
import gc
import logging
import os
import secrets
import socket
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from synapses.mcp import addresses
from synapses.mcp.addresses import Address, Kind
from synapses.mcp.sdk import load_sdk
from synapses.model.errors import UserError
from synapses.workspace.projects import Projects

if TYPE_CHECKING:
    from starlette.routing import Route

    from synapses.mcp.sdk_server import AfterCall

_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_log = logging.getLogger(__name__)


class Endpoint:
    """It listens and publishes its address at once. Clients that come before `start` is done wait for it."""

    def __init__(
        self,
        projects: Projects,
        *,
        after_call: "AfterCall | None" = None,
        kind: Kind = "editor",
        host: str = "127.0.0.1",
        port: int = 0,
        token: str = "",
    ) -> None:
        self._projects = projects
        self._after_call = after_call
        self._socket = _listening_socket(host, port)
        host, port = self._socket.getsockname()[:2]
        self._on_loopback = host.startswith("127.") or host == "::1"
        self.token = token or secrets.token_urlsafe(32)
        self._address = Address(kind, os.getpid(), _LOOPBACK_FOR.get(host, host), port, self.token, ())
        self.url = self._address.url
        self._stopping = asyncio.Event()
        self._serving: asyncio.Task[None] | None = None
        projects.root_listeners.append(self._publish)
        self._publish()

    async def start(self, routes: "Sequence[Route]" = ()) -> None:
        """Returns once it is serving. `routes` are served beside the tools, behind the same token."""
        await asyncio.to_thread(_load)
        from synapses.mcp.http import build_app, serve

        if not self._stopping.is_set():
            app = build_app(self._projects, self._address, self._on_loopback, self._after_call, routes)
            self._serving = asyncio.create_task(serve(app, self._socket, self._stopping))

    async def stop(self) -> None:
        """Gives the calls in progress a moment to finish."""
        self.withdraw()
        self._stopping.set()
        if self._serving:
            await self._serving
        self._socket.close()

    def withdraw(self) -> None:
        """Removes the address, so that relays stop coming."""
        if self._publish in self._projects.root_listeners:
            self._projects.root_listeners.remove(self._publish)
        addresses.withdraw(self._address)

    def _publish(self) -> None:
        try:
            addresses.publish(self._address._replace(roots=self._projects.roots))
        except OSError as error:
            _log.warning("`synapses mcp` will not find this server, because its address cannot be saved: %s", error)


def _load() -> None:
    load_sdk()
    import_module("synapses.mcp.http")
    import_module("synapses.workspace.catalog").tools()
    # Every full collection would otherwise walk the protocols' classes, and stall a hover for as long.
    gc.freeze()
    addresses.withdraw_those_of_dead_processes()


def _listening_socket(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=512)
    except OSError as error:
        if error.errno in (errno.EADDRINUSE, getattr(errno, "WSAEADDRINUSE", errno.EADDRINUSE)):
            raise UserError(f"Port {port} is already in use. Choose another with --port.") from error
        raise UserError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    # Only on a socket that names its protocol does asyncio turn off Nagle's delay, 40 ms a call.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, listener.detach())
