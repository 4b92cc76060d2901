"""Routes, events and templates as the editor shows them, and the way from one end of such a link to the other."""

import re

from synapses.editor.card_markdown import label_of
from synapses.editor.items import Item, node_item
from synapses.editor.symbols import Spot, sites_of, spot_of
from synapses.graph.graph import Graph
from synapses.model.graph import WIRED, Edge, EdgeKind, Node
from synapses.query.endpoints import handlers_of

_STRING = re.compile(rb"""(["'`])(?:\\.|(?!\1).)*\1""")
# How far below the name of a call its first arguments may be written.
_LINES_OF_A_CALL = 4


def served_by(graph: Graph, handler: Node) -> list[Node]:
    """The routes and events that a definition handles."""
    sources = [edge.source for edge in graph.incoming(handler.id) if edge.kind == EdgeKind.HANDLED_BY]
    return list(graph.nodes(sources).values())


def senders_to(graph: Graph, node: Node) -> list[Edge]:
    return [edge for edge in graph.incoming(node.id) if edge.kind == EdgeKind.SENDS]


def route_item(graph: Graph, route: Node) -> Item:
    """Of a route, an event or a page. It opens the handler."""
    handlers = handlers_of(graph, route)
    item = node_item(route, spot_of(handlers[0]) if handlers else None)
    return item._replace(description=", ".join(map(label_of, handlers)) or item.description)


def other_ends(graph: Graph, origin: Spot, text: str) -> list[Spot]:
    """Where a string leads: from a sender to the handlers, and from a route to senders."""
    if origin.file not in graph.files:
        return []
    for line in range(origin.line, max(origin.line - _LINES_OF_A_CALL, 0), -1):
        edges = [edge for edge in graph.edges_on_line(origin.file, line) if edge.flags & WIRED]
        linked = [edge for edge in edges if edge.kind.names_target]
        targets = graph.nodes(edge.target for edge in linked if _is_meant(graph, edge, origin, text)).values()
        if ends := [end for target in targets for end in _handlers_or_itself(graph, target)]:
            return list(dict.fromkeys(map(spot_of, ends)))
        declared = [node for node in graph.wired_nodes if (node.file, node.line) == (origin.file, line)]
        declared += graph.nodes(edge.source for edge in edges if edge.kind == EdgeKind.HANDLED_BY).values()
        meant = [node for node in declared if line == origin.line or _shares_a_word(text, node)]
        if senders := [edge for node in meant for edge in senders_to(graph, node)]:
            return sites_of(graph, senders)
    return []


def string_at(line: str, cursor: Spot) -> tuple[Spot, str] | None:
    for match in _STRING.finditer(line.removeprefix("\ufeff").encode(errors="replace")):
        if match.start() <= cursor.column < match.end():
            return cursor._replace(column=match.start(), length=len(match[0])), match[0].decode(errors="replace")
    return None


def _is_meant(graph: Graph, edge: Edge, origin: Spot, text: str) -> bool:
    """An edge's site is the string itself, or the name of the call that it is passed to."""
    is_inside = edge.line == origin.line and origin.column <= edge.column < origin.column + origin.length
    return is_inside or (edge.kind.runs_target and _shares_a_word(text, graph.node(edge.target)))


def _shares_a_word(text: str, node: Node) -> bool:
    return not set(re.findall(r"\w\w+", text)).isdisjoint(re.findall(r"\w\w+", node.name.split(" ")[-1]))


def _handlers_or_itself(graph: Graph, node: Node) -> list[Node]:
    return handlers_of(graph, node) or [node]
