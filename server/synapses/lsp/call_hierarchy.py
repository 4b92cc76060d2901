"""The call hierarchy. A call that matches only by name is listed after the proven ones, and says so."""

from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from lsprotocol import types

from synapses.editor.card_markdown import label_of
from synapses.editor.symbols import calls_to, sites_of, spot_of, symbol_around
from synapses.graph.graph import Graph
from synapses.graph.possible import possible_callers
from synapses.lsp.positions import Positions
from synapses.lsp.server import Server
from synapses.model.errors import UserError
from synapses.model.graph import CALLABLE_KINDS, TYPE_KINDS, Edge, Node

Call = TypeVar("Call")

_SYMBOL_KINDS = {kind.name.lower(): kind for kind in types.SymbolKind} | {
    "trait": types.SymbolKind.Interface,
    "type": types.SymbolKind.Class,
}


def register(server: Server) -> None:
    @server.request(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
    async def prepare(params: types.CallHierarchyPrepareParams) -> list[types.CallHierarchyItem] | None:
        cursor = server.cursor(params.text_document.uri, params.position)
        if not cursor:
            return None
        folder, spot = cursor
        node = await folder.ask(lambda graph: symbol_around(graph, spot))
        if not node or node.kind not in CALLABLE_KINDS | TYPE_KINDS:
            return None
        return [_item(node, server.positions(folder), str(folder.root))]

    @server.request(types.CALL_HIERARCHY_INCOMING_CALLS)
    async def incoming(params: types.CallHierarchyIncomingCallsParams) -> list[types.CallHierarchyIncomingCall]:
        def callers(graph: Graph, node: Node) -> list[tuple[int, Edge]]:
            return [(edge.source, edge) for edge in calls_to(graph, node) + possible_callers(graph, node)]

        return await _calls(server, params.item, callers, types.CallHierarchyIncomingCall)

    @server.request(types.CALL_HIERARCHY_OUTGOING_CALLS)
    async def outgoing(params: types.CallHierarchyOutgoingCallsParams) -> list[types.CallHierarchyOutgoingCall]:
        def callees(graph: Graph, node: Node) -> list[tuple[int, Edge]]:
            return [(edge.target, edge) for edge in graph.outgoing(node.id) if edge.kind.runs_target]

        return await _calls(server, params.item, callees, types.CallHierarchyOutgoingCall)


async def _calls(
    server: Server,
    item: types.CallHierarchyItem,
    follow: Callable[[Graph, Node], list[tuple[int, Edge]]],
    make: Callable[[types.CallHierarchyItem, list[types.Range]], Call],
) -> list[Call]:
    data = item.data
    if not isinstance(data, dict):
        raise UserError("This item did not come from Synapses.")
    folder = server.folder_for(data.get("project"))
    positions = server.positions(folder)

    def find(graph: Graph) -> list[Call]:
        sites: dict[int, list[Edge]] = defaultdict(list)
        for node in graph.nodes([data["node"]]).values():
            for other, edge in follow(graph, node):
                sites[other].append(edge)
        return [
            make(
                _item(node, positions, str(folder.root), possible=all(edge.possible for edge in sites[node.id])),
                [positions.range(site) for site in sites_of(graph, sites[node.id])],
            )
            for node in graph.nodes(sites).values()
        ]

    return await folder.ask(find)


def _item(node: Node, positions: Positions, project: str, *, possible: bool = False) -> types.CallHierarchyItem:
    return types.CallHierarchyItem(
        name=label_of(node),
        kind=_SYMBOL_KINDS.get(node.kind, types.SymbolKind.Function),
        uri=positions.uri(node.file),
        range=types.Range(types.Position(max(node.start_line - 1, 0), 0), types.Position(node.end_line, 0)),
        selection_range=positions.range(spot_of(node)),
        detail=f"possible · {node.file}" if possible else node.file,
        data={"project": project, "node": node.id},
    )
