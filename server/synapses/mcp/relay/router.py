"""Sends each of the relay's requests to the best server: an editor, then the daemon, then this process."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from synapses.mcp.addresses import Address, published_addresses
from synapses.mcp.messages import Message, about_project, tool_error
from synapses.mcp.relay.local import LocalServer
from synapses.mcp.relay.project_finder import ProjectFinder
from synapses.model.cancellation import Cancellation
from synapses.model.errors import UserError

if TYPE_CHECKING:
    from synapses.mcp.relay.remote import RemoteServer

_SECONDS_TO_AVOID_A_SILENT_SERVER = 30
_WRITE_IN_DOUBT = (
    "The server went away during this call, so it may or may not have taken effect. It was not repeated. "
    "Check before you call it again; Synapses is still available."
)


class Router:
    def __init__(self, finder: ProjectFinder, notify: Callable[[Message], None]) -> None:
        self._finder = finder
        self._notify = notify
        self._local = LocalServer(notify)
        self._silent_since: dict[Address, float] = {}

    def warm_up(self) -> None:
        """If this process will have to serve, it gets ready before it is asked."""
        addresses = published_addresses()
        root = self._finder.likely_root([root for address in addresses for root in address.roots])
        if not any(self._is_alive(address) for address in addresses if root is None or root in address.roots):
            with suppress(UserError):
                if root:
                    self._local.open(root)
            self._local.loaded_server()

    def ask_about_project(
        self, request: Message, project: str | None, client_roots: Sequence[Path], cancel: Cancellation
    ) -> Message:
        addresses = published_addresses()
        if self._finder.fixed_root is None:
            # A dead editor's folders must not pass for open ones.
            addresses = [address for address in addresses if self._is_alive(address)]
        open_roots = list(dict.fromkeys(root for address in addresses for root in address.roots))
        root = self._finder.find(project, client_roots, open_roots)
        request = about_project(request, root)
        if response := self._forward(request, [address for address in addresses if root in address.roots], cancel):
            self._local.release(root)
            return response
        return self._local.exchange(request, root, cancel)

    def ask(self, request: Message, cancel: Cancellation) -> Message:
        """A request that is about no project, such as the list of tools."""
        addresses = published_addresses()
        root = self._finder.likely_root([root for address in addresses for root in address.roots])
        addresses.sort(key=lambda address: root not in address.roots)
        return self._forward(request, addresses, cancel) or self._local.exchange(request, None, cancel)

    def close(self) -> None:
        self._local.close()

    def _forward(self, request: Message, addresses: Sequence[Address], cancel: Cancellation) -> Message | None:
        for address in addresses:
            if server := self._connect(address):
                from synapses.mcp.relay.remote import ServerLost

                try:
                    with server:
                        cancel.raise_if_requested()
                        cancel.subscribe(server.hang_up)
                        return server.exchange(request, self._notify)
                except ServerLost:
                    cancel.raise_if_requested()
                    if not _can_be_repeated(request):
                        return tool_error(_WRITE_IN_DOUBT)
        return None

    def _is_alive(self, address: Address) -> bool:
        if server := self._connect(address):
            with server:
                return True
        return False

    def _connect(self, address: Address) -> "RemoteServer | None":
        from synapses.mcp.relay.remote import RemoteServer, ServerAbsent

        since = self._silent_since.get(address)
        if since is not None and time.monotonic() - since < _SECONDS_TO_AVOID_A_SILENT_SERVER:
            return None
        try:
            return RemoteServer(address)
        except ServerAbsent as absent:
            if isinstance(absent.__cause__, TimeoutError):
                self._silent_since[address] = time.monotonic()
            return None


def _can_be_repeated(request: Message) -> bool:
    from synapses.workspace.catalog import tool_named

    return request["method"] != "tools/call" or tool_named(str(request["params"].get("name"))).read_only
