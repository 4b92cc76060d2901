"""The state that the features share: the open folders and documents, and how to reach the graph from a request."""

import asyncio
import functools
import logging
import os
from collections.abc import Awaitable, Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TypeVar

import cattrs
from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage

from synapses import __version__
from synapses.editor.symbols import Spot
from synapses.index.spelling import composed
from synapses.lsp.folder import Folder
from synapses.lsp.parameters import ClientOptions
from synapses.lsp.positions import Document, Positions
from synapses.model.errors import UserError
from synapses.model.files import true_path
from synapses.model.priority import ahead_of_others
from synapses.project.roots import path_from_text
from synapses.workspace.conversion import checked_arguments
from synapses.workspace.projects import Projects

if TYPE_CHECKING:
    from synapses.mcp.endpoint import Endpoint

# pygls would pass the server to a handler whose parameter is annotated as `object`.
JsonObject = dict[str, object]
Params = TypeVar("Params")
Handler = Callable[[Params], Awaitable[object]]
log = logging.getLogger(__name__)


class Server(LanguageServer):
    def __init__(self) -> None:
        # pygls would apply edits to its own copy of each document, and splits lines where editors don't.
        # Leaving its handlers out lets documents.py keep the text.
        super().__init__("synapses", __version__, converter_factory=_converter)
        for method in (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE):
            del self.protocol.fm.builtin_features[method]
        self.projects = Projects(link_together=True)
        self.folders: dict[Path, Folder] = {}
        self.refused_folders: dict[Path, str] = {}
        self.documents: dict[Path, Document] = {}
        self.endpoint: Endpoint | None = None
        self.launcher: Path | None = None
        self.options = ClientOptions()
        self._tasks: set[asyncio.Task[None]] = set()

    def request(self, method: str, options: object = None) -> Callable[[Handler[Params]], Handler[Params]]:
        """Registers a request's handler. A UserError reaches the client as its message, with no traceback."""

        def register(handler: Handler[Params]) -> Handler[Params]:
            @functools.wraps(handler)
            async def answer(params: Params) -> object:
                try:
                    return await handler(params)
                except UserError as error:
                    raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None

            self.feature(method, options)(answer)
            return handler

        return register

    def urgent_request(self, method: str) -> Callable[[Handler[Params]], Handler[Params]]:
        """As `request`, for what follows the pointer: other work pauses while it is answered."""

        def register(handler: Handler[Params]) -> Handler[Params]:
            @self.request(method)
            @functools.wraps(handler)
            async def answer(params: Params) -> object:
                with ahead_of_others():
                    return await handler(params)

            return handler

        return register

    def own_request(self, name: str, kind: type[Params]) -> Callable[[Handler[Params]], Handler[Params]]:
        """Registers the handler of `synapses/<name>`, which gets its parameters checked and as a `kind`."""

        def register(handler: Handler[Params]) -> Handler[Params]:
            @self.request(f"synapses/{name}")
            async def answer(given: JsonObject) -> object:
                return await handler(checked_arguments(f"synapses/{name}", kind, given))

            return handler

        return register

    def locate(self, uri: str) -> tuple[Folder, str] | None:
        """The innermost open folder that holds a document, and the document's path in it."""
        location = location_of(uri)
        if location is None:
            return None
        around = [folder for folder in self.folders.values() if location.is_relative_to(folder.root)]
        folder = max(around, key=lambda folder: len(folder.root.parts), default=None)
        return (folder, composed(folder.root, location.relative_to(folder.root).as_posix())) if folder else None

    def cursor(self, uri: str, position: types.Position) -> tuple[Folder, Spot] | None:
        located = self.locate(uri)
        return located and (located[0], self.positions(located[0]).spot(located[1], position))

    def folder_for(self, project: object) -> Folder:
        return self.folders[self.projects.choose(project)]

    def positions(self, folder: Folder) -> Positions:
        spellings = {other.root: other.spelling for other in self.folders.values()}
        return Positions(folder.workspace.index.locate, self.encoding, self.documents.copy(), spellings)

    @property
    def encoding(self) -> str:
        return str(types.PositionEncodingKind(self.workspace.position_encoding).value)

    def can(self, capability: str) -> bool:
        """Whether the client has a capability, by its dotted name."""
        found: object = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return bool(found)

    def start_task(self, work: Coroutine[object, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finish_task)
        return task

    def report_server_error(self, error: Exception, source: object) -> None:
        expected = (types.LSPErrorCodes.RequestFailed.value, types.ErrorCodes.MethodNotFound.value)
        if getattr(error, "code", None) not in expected:
            details = getattr(error, "data", None)
            traceback = details.get("traceback", ()) if isinstance(details, dict) else ()
            log.error("%s%s: %s", "".join(traceback), type(error).__name__, error)

    def exit(self, status: int) -> NoReturn:
        """Ends the process without waiting for its threads, which may be in the middle of indexing."""
        try:
            if self.endpoint:
                self.endpoint.withdraw()
            self.projects.close()
        finally:
            os._exit(status)

    def _finish_task(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("Background work failed.", exc_info=error)


def location_of(uri: str) -> Path | None:
    """The one real path of a file, however its URI is spelled. None for a document that is no file."""
    return true_path(path_from_text(uri)) if uri.startswith("file:") else None


def _converter() -> cattrs.Converter:
    """Leaves the parameters of our own requests as JSON, which pygls would turn into named tuples."""
    converter: cattrs.Converter = converters.get_converter()
    for message in (JsonRPCRequestMessage, JsonRPCNotification):
        converter.register_structure_hook(
            message, lambda given, kind: kind(**given | {"params": given.get("params") or {}})
        )
    return converter
