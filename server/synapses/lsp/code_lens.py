"""Counts and a summary above each function, type and route. A count opens what it counts."""

from collections.abc import Iterator

from lsprotocol import types

from synapses.editor.lenses import COUNTERS, Count, kinds_of_lens, nodes_with_lenses, spot_of_lens
from synapses.graph.graph import Graph
from synapses.lsp.actions import show_locations
from synapses.lsp.folder import Folder
from synapses.lsp.server import Server
from synapses.model.errors import UserError
from synapses.model.graph import WIRED_KINDS
from synapses.render.text import one_line, shorten

MAX_LOCATIONS = 1000
_SUMMARY_LENGTH = 80


def register(server: Server) -> None:
    @server.request(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensOptions(resolve_provider=True))
    async def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        located = server.locate(params.text_document.uri)
        if not located:
            return []
        folder, path = located
        # VS Code puts each later request off by as long as earlier ones took, so none may wait for an index.
        if (not folder.is_indexed or folder.in_long_update) and server.can("workspace.code_lens.refresh_support"):
            folder.lenses_outdated = True
            folder.refresh_within()
            return []
        return await folder.ask(lambda graph: list(_lenses(server, folder, graph, path)))

    @server.request(types.CODE_LENS_RESOLVE)
    async def resolve(lens: types.CodeLens) -> types.CodeLens:
        """Counting is left until a lens is on screen."""
        if lens.command:
            return lens
        match lens.data:
            case {"kind": str(kind), "uri": str(uri), "node": int(node_id)} if located := server.locate(uri):
                folder = located[0]
            case _:
                raise UserError("This lens belongs to no open project.")
        positions = server.positions(folder)

        def count(graph: Graph) -> types.Command:
            node = graph.nodes([node_id]).get(node_id)
            title, spots = COUNTERS[kind](graph, node) if node else Count("…", [])
            title += f" (opens the first {MAX_LOCATIONS:,})" * (len(spots) > MAX_LOCATIONS)
            return show_locations(title, uri, lens.range.start, list(map(positions.location, spots[:MAX_LOCATIONS])))

        lens.command = await folder.ask(count)
        return lens


def _lenses(server: Server, folder: Folder, graph: Graph, path: str) -> Iterator[types.CodeLens]:
    nodes, positions = nodes_with_lenses(graph, path), server.positions(folder)
    summaries = folder.workspace.brain.summaries(graph, [node for node in nodes if node.kind not in WIRED_KINDS])
    uri = positions.uri(path)
    for node in nodes:
        span = positions.range(spot_of_lens(graph, node))
        for kind in kinds_of_lens(graph, node):
            yield types.CodeLens(span, data={"kind": kind, "uri": uri, "node": node.id})
        if summary := summaries.get(node.id):
            title = summary._replace(text=shorten(summary.text, _SUMMARY_LENGTH)).marked
            yield types.CodeLens(span, types.Command(title, ""), {"kind": "modelSummary"})
        elif node.summary and server.options.doc_summaries:
            title = shorten(one_line(node.summary), _SUMMARY_LENGTH)
            yield types.CodeLens(span, types.Command(title, ""), {"kind": "summary"})
