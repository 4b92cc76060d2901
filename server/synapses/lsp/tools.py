"""Every MCP tool, as the request `synapses/<tool>`."""

import asyncio
from typing import Any

from synapses.lsp.server import Server
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.workspace.catalog import TOOL_NAMES, tool_named
from synapses.workspace.conversion import unstructure

_PERSON = Caller("editor", is_agent=False)


def register(server: Server) -> None:
    for name in TOOL_NAMES:
        _register_tool(server, name)


def _register_tool(server: Server, name: str) -> None:
    def run(arguments: dict[str, Any]) -> dict[str, Any]:
        answer = server.projects.run(tool_named(name), _PERSON, arguments)
        return {"markdown": answer.markdown, "data": unstructure(answer.data)}

    @server.request(f"synapses/{name}")
    async def call(arguments: Any) -> dict[str, Any]:
        if not isinstance(arguments, dict):
            raise UserError(f"The parameters of synapses/{name} must be an object.")
        answer = await asyncio.to_thread(run, arguments)
        # Even a tool that only reads has checked the disk, and may have found changes.
        server.folder_for(arguments.get("project")).refresh_within()
        return answer
