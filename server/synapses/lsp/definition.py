"""Go to Definition on a URL, an event or a template's name. Names in code are left to the language's own server."""

from lsprotocol import types

from synapses.editor.wiring import other_ends
from synapses.graph.graph import Graph
from synapses.lsp.server import Server
from synapses.model.errors import IndexBusy


def register(server: Server) -> None:
    @server.request(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.LocationLink] | None:
        cursor = server.cursor(params.text_document.uri, params.position)
        # An editor waits for every provider, so this one must not hold up the language's own.
        if not cursor or not cursor[0].is_indexed:
            return None
        folder, spot = cursor
        positions = server.positions(folder)

        def find(graph: Graph) -> list[types.LocationLink] | None:
            origin, ends = other_ends(graph, spot)
            return [
                types.LocationLink(end.uri, end.range, end.range, positions.range(origin))
                for end in map(positions.location, ends)
            ] or None

        try:
            return await folder.ask_without_delay(find)
        except IndexBusy:
            return None
