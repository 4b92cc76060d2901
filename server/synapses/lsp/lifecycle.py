"""Start and end: the folders that are served, the client's file notifications, and the MCP endpoint."""

import asyncio
import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lsprotocol import types

from synapses.clients.launcher import launcher_command, refresh_launcher
from synapses.lsp import diagnostics
from synapses.lsp.documents import lay_buffers
from synapses.lsp.folder import Folder
from synapses.lsp.parameters import client_options
from synapses.lsp.progress import show_progress
from synapses.lsp.reader import TOO_LARGE
from synapses.lsp.refresh import keep_current
from synapses.lsp.server import Server
from synapses.lsp.status import send_status
from synapses.mcp.endpoint import Endpoint
from synapses.model import oversized
from synapses.model.errors import UserError
from synapses.model.files import true_path
from synapses.project.roots import path_from_text

log = logging.getLogger(__name__)
_BRAIN_NEWS_SECONDS = 1


def register(server: Server) -> None:
    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        server.options = client_options(params.initialization_options)
        if params.process_id:
            loop = asyncio.get_running_loop()
            threading.Thread(target=_exit_with, args=(params.process_id, server, loop), daemon=True).start()

    @server.feature(types.INITIALIZED)
    def initialized(params: types.InitializedParams) -> None:
        show_progress(server)
        uris = [folder.uri for folder in server.workspace.folders.values()] or [server.workspace.root_uri or ""]
        _open_folders(server, uris)
        if server.can("workspace.did_change_watched_files.dynamic_registration"):
            server.start_task(_watch_files(server))
        server.start_task(_serve_agents(server))

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def change_folders(params: types.DidChangeWorkspaceFoldersParams) -> None:
        for spelling in _paths([removed.uri for removed in params.event.removed]):
            server.refused_folders.pop(spelling, None)
            if folder := server.folders.get(true_path(spelling)):
                _close_folder(server, folder)
        _open_folders(server, [added.uri for added in params.event.added])

    @server.request(TOO_LARGE)
    async def refuse(params: dict[str, object]) -> None:
        raise UserError(oversized.REFUSAL)

    @server.request(types.SHUTDOWN)
    async def shutdown(params: None) -> None:
        for folder in server.folders.values():
            if folder.refresher:
                folder.refresher.cancel()
        if server.endpoint:
            server.endpoint.withdraw()


def _open_folders(server: Server, uris: Sequence[str]) -> None:
    is_watched = any(folder.is_watched for folder in server.folders.values())
    for spelling in _paths(uris):
        try:
            root = server.projects.add(spelling)
            workspace = server.projects.workspace(root)
        except Exception as error:
            server.projects.remove(spelling)
            server.refused_folders[spelling] = str(error)
            log.warning("%s", error, exc_info=not isinstance(error, UserError))
            if not server.options.status_notifications:
                server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, str(error)))
            continue
        if root not in server.folders:
            folder = server.folders[root] = Folder(workspace, spelling)
            folder.is_watched = is_watched
            _follow_services(folder)
            folder.refresher = server.start_task(keep_current(server, folder))
    # The folders are linked together, so each one's graph has changed.
    for folder in server.folders.values():
        # Bad settings fail here first. The refresh meets the same error, and reports it.
        with suppress(UserError):
            folder.workspace.index.take_in_scope()
        lay_buffers(server, folder)
        folder.refresh_wanted.set()
    send_status(server)


def _close_folder(server: Server, folder: Folder) -> None:
    if folder.refresher:
        folder.refresher.cancel()
    diagnostics.publish(server, folder, {})
    del server.folders[folder.root]
    server.projects.remove(folder.root)


def _follow_services(folder: Folder) -> None:
    loop = asyncio.get_running_loop()

    def on_brain_news(event: str) -> None:
        folder.lenses_outdated |= event == "summary"
        folder.refresh_within(_BRAIN_NEWS_SECONDS)

    def after_write() -> None:
        loop.call_soon_threadsafe(folder.refresh_within)

    def after_brain_work(event: str) -> None:
        loop.call_soon_threadsafe(on_brain_news, event)

    folder.workspace.knowledge.subscribe(after_write)
    folder.workspace.brain.subscribe(after_brain_work)


async def _watch_files(server: Server) -> None:
    watchers = [types.FileSystemWatcher("**/*")]
    if server.can("workspace.did_change_watched_files.relative_pattern_support"):
        # The knowledge of a linked worktree, a subfolder or a folder without git is kept outside it.
        watchers += [
            types.FileSystemWatcher(types.RelativePattern(file.parent.as_uri(), file.name))
            for folder in server.folders.values()
            for file in folder.knowledge_files
            if not file.is_relative_to(folder.root)
        ]
    options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
    watching = types.Registration("synapses-files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
    await server.client_register_capability_async(types.RegistrationParams([watching]))
    for folder in server.folders.values():
        folder.is_watched = True


async def _serve_agents(server: Server) -> None:
    def after_call(agent: str, operation: object, root: Path) -> None:
        if folder := server.folders.get(root):
            folder.refresh_within()

    refresh_launcher()
    if server.options.status_notifications:
        # The extension puts the launcher's folder on its terminals' PATH.
        with suppress(OSError):
            server.launcher = Path(launcher_command()[-1])
    server.endpoint = Endpoint(server.projects, after_call=after_call)
    send_status(server)
    await server.endpoint.start()


def _exit_with(process_id: int, server: Server, loop: asyncio.AbstractEventLoop) -> None:
    """A dead client's pipe stays open if a child of it inherited the other end."""
    import psutil

    # A client in another container has an id that means nothing here, or means a stranger.
    with suppress(psutil.Error):
        for ancestor in psutil.Process().parents():
            if ancestor.pid == process_id:
                ancestor.wait()
                loop.call_soon_threadsafe(server.exit, 1)


def _paths(uris: Sequence[str]) -> list[Path]:
    return [path_from_text(uri) for uri in uris if uri.startswith("file:")]
