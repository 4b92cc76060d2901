"""`synapses/status`: how each project is doing and where MCP is served, for clients that ask for it."""

from pathlib import Path

from synapses import __version__
from synapses.editor.local_summaries import SummariesStatus, summaries_status
from synapses.lsp.folder import Counts, Folder
from synapses.lsp.server import Server


def send_status(server: Server) -> None:
    if not server.options.status_notifications:
        return
    projects = [_of_folder(folder) for folder in server.folders.values()]
    projects += [
        _of_project(path, "failed", problem, Counts(), SummariesStatus())
        for path, problem in server.refused_folders.items()
    ]
    status: dict[str, object] = {"projects": projects, "launcher": server.launcher and str(server.launcher)}
    if endpoint := server.endpoint:
        status["mcp"] = {"url": endpoint.url, "token": endpoint.token, "version": __version__}
    server.protocol.notify("synapses/status", status)


def _of_folder(folder: Folder) -> dict[str, object]:
    state = "failed" if folder.failure else "indexing" if folder.in_long_update or not folder.is_indexed else "ready"
    return _of_project(folder.spelling, state, folder.failure, folder.counts, summaries_status(folder.workspace))


def _of_project(root: Path, state: str, problem: str, counts: Counts, summaries: SummariesStatus) -> dict[str, object]:
    described = {"name": root.name, "root": str(root), "state": state, "problem": problem}
    return {**described, **counts._asdict(), "brain": summaries._asdict()}
