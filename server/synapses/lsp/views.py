"""The requests behind the side bar, the search boxes and the graph view."""

import asyncio
from collections.abc import Callable
from functools import partial

from lsprotocol import types

from synapses.editor.card import spots_of_group
from synapses.editor.card_markdown import label_of
from synapses.editor.changes import change_items
from synapses.editor.copied_context import context_to_copy
from synapses.editor.drawings import neighbourhood
from synapses.editor.items import Item
from synapses.editor.knowledge_views import agent_items, knowledge_items, task_items
from synapses.editor.package_map import package_map
from synapses.editor.symbols import Spot, mention_at, symbol_around
from synapses.editor.views import context_items, route_items, search_items, violation_items
from synapses.graph.graph import Graph
from synapses.lsp.folder import Folder
from synapses.lsp.parameters import AtCursor, ContextRequest, DrawingRequest, GroupRequest, ViewRequest
from synapses.lsp.server import Server
from synapses.model.errors import UserError
from synapses.workspace.workspace import Workspace

_PROJECT_VIEWS: dict[str, Callable[[Workspace, Graph], list[Item]]] = {
    "changes": change_items,
    "violations": violation_items,
    "tasks": task_items,
    "knowledge": knowledge_items,
    "agents": agent_items,
}


def register(server: Server) -> None:
    @server.own_request("symbol", AtCursor)
    async def symbol(params: AtCursor) -> dict[str, str]:
        """The cursor's symbol, as the tools take it."""
        cursor = _cursor(server, params)
        node = await cursor[0].ask(partial(symbol_around, cursor=cursor[1])) if cursor else None
        if not cursor or not node:
            raise UserError(
                "This file is not in the graph: it is ignored, skipped, or in no language that Synapses reads."
            )
        return {"project": str(cursor[0].root), "target": node.key, "name": label_of(node)}

    @server.own_request("group", GroupRequest)
    async def group(params: GroupRequest) -> list[types.Location]:
        """The places behind a hover's "+15"."""
        if not (cursor := _cursor(server, params)):
            return []
        folder, positions = cursor[0], server.positions(cursor[0])

        def find(graph: Graph) -> list[types.Location]:
            mention = mention_at(graph, cursor[1])
            spots = spots_of_group(folder.workspace, graph, mention.node, params.title) if mention else []
            return list(map(positions.location, spots))

        return await folder.ask(find)

    @server.own_request("contextToCopy", ContextRequest)
    async def copy_context(params: ContextRequest) -> str:
        workspace = server.folder_for(params.project).workspace
        return await asyncio.to_thread(context_to_copy, workspace, params.target, params.intent)

    @server.own_request("view", ViewRequest)
    async def view(params: ViewRequest) -> object:
        if params.view == "context":
            return await _context(server, params)
        if params.view in ("search", "routes"):
            folder = server.folder_for(params.project)
            if params.view == "routes":
                return await _as_json(server, folder, await folder.ask(partial(route_items, folder.workspace)))
            return await _as_json(server, folder, await asyncio.to_thread(search_items, folder.workspace, params.query))
        if params.view not in _PROJECT_VIEWS:
            raise UserError(f"`view` must be one of: context, search, routes, {', '.join(_PROJECT_VIEWS)}.")
        items = []
        for folder in list(server.folders.values()):
            own = await folder.ask(partial(_PROJECT_VIEWS[params.view], folder.workspace))
            if own and len(server.folders) > 1:
                own = [Item(folder.root.name, icon="root-folder", children=own)]
            items += await _as_json(server, folder, own)
        return items

    @server.own_request("drawing", DrawingRequest)
    async def drawing(params: DrawingRequest) -> object:
        folder = server.folder_for(params.project)
        workspace, positions = folder.workspace, server.positions(folder)

        def draw(graph: Graph) -> object:
            if params.target:
                return positions.as_json(neighbourhood(workspace, graph, params.target, params.intent, params.trace))
            return positions.as_json(package_map(workspace, graph, params.folder))

        return await folder.ask(draw)


async def _context(server: Server, params: AtCursor) -> list[object]:
    cursor = _cursor(server, params)
    if not cursor:
        return []
    folder, spot = cursor

    def describe(graph: Graph) -> list[Item]:
        node = symbol_around(graph, spot)
        return context_items(folder.workspace, graph, node) if node else []

    return await _as_json(server, folder, await folder.ask(describe))


def _cursor(server: Server, params: AtCursor) -> tuple[Folder, Spot] | None:
    at = params.position
    return server.cursor(params.uri, types.Position(max(at.line, 0), max(at.character, 0))) if at else None


async def _as_json(server: Server, folder: Folder, items: list[Item]) -> list[object]:
    """In a thread, because columns are converted by reading the files."""
    positions = server.positions(folder)
    return await asyncio.to_thread(lambda: [positions.as_json(item, project=str(folder.root)) for item in items])
