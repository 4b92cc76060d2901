"""The hover card, on definitions and on uses."""

import json
from urllib.parse import quote

from lsprotocol import types

from synapses.editor.card import card_for
from synapses.editor.card_markdown import render_card
from synapses.editor.symbols import mention_at
from synapses.graph.graph import Graph
from synapses.lsp.folder import Standing
from synapses.lsp.server import Server
from synapses.model.errors import IndexBusy
from synapses.model.graph import CALLABLE_KINDS, TYPE_KINDS
from synapses.render.text import escape


def register(server: Server) -> None:
    @server.urgent_request(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        located = server.locate(params.text_document.uri)
        if not located:
            return None
        folder, path = located
        positions = server.positions(folder)

        def link_to_group(title: str) -> str:
            position = {"line": params.position.line, "character": params.position.character}
            arguments = json.dumps([{"uri": params.text_document.uri, "position": position, "title": title}])
            # VS Code decodes a command's address twice.
            return f"command:synapses.showGroup?{quote(quote(arguments))}" if server.options.command_links else ""

        def describe(graph: Graph, standing: Standing) -> types.Hover | None:
            mention = path in graph.files and mention_at(graph, positions.spot(path, params.position))
            if not mention:
                return None
            card = card_for(folder.workspace, graph, mention.node, in_turn=standing == Standing.IN_TURN)
            # An editor shows the diagnostics of the place beside the card.
            underlined = {problem.note_id for problem in folder.problems.get(path, ()) if problem.spot == mention.spot}
            card = card._replace(records=[each for each in card.records if each.record.id not in underlined])
            has_news = card.groups or card.records or card.claims
            if not has_news and mention.node.kind not in CALLABLE_KINDS | TYPE_KINDS:
                return None
            outdated = standing == Standing.OUTDATED
            markdown = render_card(card, positions.link, link_to_group, possible=mention.possible, outdated=outdated)
            return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, markdown), positions.range(mention.spot))

        try:
            return await folder.ask_without_delay(path, describe)
        except IndexBusy as busy:
            return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, escape(str(busy))))
