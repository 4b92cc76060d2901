"""`synapses/status`: how each project is doing and where MCP is served, for clients that ask for it."""

from pathlib import Path
from typing import Any

from synapses import __version__
from synapses.lsp.folder import Folder
from synapses.lsp.server import Server


def send_status(server: Server) -> None:
    if not server.wants_status:
        return
    projects = [_of_folder(folder) for folder in server.folders.values()]
    projects += [_of_project(path, "failed", problem) for path, problem in server.refused_folders.items()]
    status: dict[str, Any] = {"projects": projects, "launcher": server.launcher and str(server.launcher)}
    if endpoint := server.endpoint:
        status["mcp"] = {"url": endpoint.url, "token": endpoint.token, "version": __version__}
    server.protocol.notify("synapses/status", status)


def _of_folder(folder: Folder) -> dict[str, Any]:
    state = "failed" if folder.failure else "indexing" if folder.in_long_update or not folder.is_indexed else "ready"
    brain = folder.workspace.brain.status()
    return _of_project(folder.spelling, state, folder.failure) | {
        "files": folder.file_counts[0],
        "skipped": folder.file_counts[1],
        "violations": folder.violation_count,
        "brain": {
            "enabled": brain.state != "off",
            "working": brain.state in ("starting", "working"),
            "summary": brain.text,
            "problem": " ".join(brain.problems),
        },
    }


def _of_project(root: Path, state: str, problem: str) -> dict[str, Any]:
    return {
        "name": root.name,
        "root": str(root),
        "state": state,
        "problem": problem,
        "files": 0,
        "skipped": 0,
        "violations": 0,
        "brain": {"enabled": False, "working": False, "summary": "", "problem": ""},
    }
