"""The requests behind the side bar, the search box and the graph view."""

import asyncio
from functools import partial
from typing import Any

from lsprotocol import types

from synapses.editor.card_markdown import label_of
from synapses.editor.drawings import neighbourhood, package_map
from synapses.editor.symbols import Spot, symbol_around
from synapses.editor.views import PROJECT_VIEWS, Item, context_items, search_items
from synapses.graph.graph import Graph
from synapses.lsp.folder import Folder
from synapses.lsp.server import Server
from synapses.model.errors import UserError


def register(server: Server) -> None:
    @server.request("synapses/symbol")
    async def symbol(params: dict[str, Any]) -> dict[str, str]:
        """The cursor's symbol, as the tools take it."""
        cursor = _cursor(server, params)
        node = await cursor[0].ask(partial(symbol_around, cursor=cursor[1])) if cursor else None
        if not cursor or not node:
            raise UserError(
                "This file is not in the graph: it is ignored, skipped, or in no language that Synapses reads."
            )
        return {"project": str(cursor[0].root), "target": node.key, "name": label_of(node)}

    @server.request("synapses/view")
    async def view(params: dict[str, Any]) -> list[Any]:
        name = params.get("view")
        if name == "context":
            return await _context(server, params)
        if name == "search":
            folder = server.folder_for(params.get("project"))
            found = await asyncio.to_thread(search_items, folder.workspace, str(params.get("query", "")))
            return _as_json(server, folder, found)
        if name not in PROJECT_VIEWS:
            raise UserError(f"`view` must be one of: context, search, {', '.join(PROJECT_VIEWS)}.")
        items: list[Any] = []
        for folder in list(server.folders.values()):
            own = await folder.ask(partial(PROJECT_VIEWS[name], folder.workspace))
            if own and len(server.folders) > 1:
                own = [Item(folder.root.name, icon="root-folder", children=own)]
            items += await asyncio.to_thread(_as_json, server, folder, own)
        return items

    @server.request("synapses/drawing")
    async def drawing(params: dict[str, Any]) -> Any:
        folder = server.folder_for(params.get("project"))
        workspace, positions = folder.workspace, server.positions(folder)

        def draw(graph: Graph) -> Any:
            if target := params.get("target"):
                intent: Any = str(params.get("intent") or "understand")
                return positions.as_json(neighbourhood(workspace, graph, str(target), intent))
            return positions.as_json(package_map(workspace, graph, str(params.get("folder") or "")))

        return await folder.ask(draw)


async def _context(server: Server, params: dict[str, Any]) -> list[Any]:
    cursor = _cursor(server, params)
    if not cursor:
        return []
    folder, spot = cursor

    def describe(graph: Graph) -> list[Any]:
        node = symbol_around(graph, spot)
        return _as_json(server, folder, context_items(folder.workspace, graph, node)) if node else []

    return await folder.ask(describe)


def _cursor(server: Server, params: dict[str, Any]) -> tuple[Folder, Spot] | None:
    match params:
        case {"uri": str(uri), "position": {"line": int(line), "character": int(character)}}:
            return server.cursor(uri, types.Position(line, character))
    return None


def _as_json(server: Server, folder: Folder, items: list[Item]) -> list[Any]:
    project = str(folder.root)
    converted: list[Any] = server.positions(folder).as_json(items)
    pending = converted.copy()
    for item in pending:
        item["project"] = project
        pending += item["children"]
    return converted
