"""Every MCP tool, as the request `synapses/<tool>`."""

import asyncio
import getpass
from pathlib import Path

from synapses.index.git import run_git
from synapses.lsp.server import JsonObject, Server
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.workspace.catalog import TOOL_NAMES, tool_named
from synapses.workspace.conversion import unstructure


def register(server: Server) -> None:
    for name in TOOL_NAMES:
        _register_tool(server, name)


def _register_tool(server: Server, name: str) -> None:
    def run(arguments: dict[str, object]) -> dict[str, object]:
        tool = tool_named(name)
        person = "editor" if tool.read_only else _name_of_person(server.projects.choose(arguments.get("project")))
        answer = server.projects.run(tool, Caller(person, is_agent=False), arguments)
        return {"markdown": answer.markdown, "data": unstructure(answer.data)}

    @server.request(f"synapses/{name}")
    async def call(arguments: JsonObject | list[object]) -> dict[str, object]:
        if not isinstance(arguments, dict):
            raise UserError(f"The parameters of synapses/{name} must be an object.")
        answer = await asyncio.to_thread(run, arguments)
        # Even a tool that only reads has checked the disk, and may have found changes.
        server.folder_for(arguments.get("project")).refresh_within()
        return answer


def _name_of_person(root: Path) -> str:
    """As in their commits, else as they log in."""
    try:
        return (run_git(root, "config", "user.name") or b"").decode(errors="replace").strip() or getpass.getuser()
    except (OSError, KeyError):
        return "editor"
