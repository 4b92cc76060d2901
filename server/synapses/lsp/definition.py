"""Go to Definition on a URL, an event or a template's name. Names in code are left to the language's own server."""

from lsprotocol import types

from synapses.editor.wiring import other_ends, string_at
from synapses.graph.graph import Graph
from synapses.lsp.folder import Standing
from synapses.lsp.server import Server
from synapses.model.errors import IndexBusy


def register(server: Server) -> None:
    @server.urgent_request(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.LocationLink] | None:
        cursor = server.cursor(params.text_document.uri, params.position)
        # An editor waits for every provider, so this one must not hold up the language's own.
        if not cursor or not cursor[0].is_indexed:
            return None
        folder, spot = cursor
        positions = server.positions(folder)
        if not (string := string_at(positions.line(spot.file, spot.line), spot)):
            return None
        origin, text = string

        def find(graph: Graph, standing: Standing) -> list[types.LocationLink] | None:
            return [
                types.LocationLink(end.uri, end.range, end.range, positions.range(origin))
                for end in map(positions.location, other_ends(graph, origin, text))
            ] or None

        try:
            return await folder.ask_without_delay(spot.file, find)
        except IndexBusy:
            return None
