"""What is under the cursor, and where it is used: the questions behind hovers, lenses and the call hierarchy."""

from collections.abc import Iterable
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.graph.possible import possible_targets
from synapses.model.graph import CONSTRUCTOR, IMPLIED, MANUAL, TYPE_KINDS, WIRED_KINDS, Edge, EdgeKind, Node
from synapses.query.dependants import uses_of

# For what follows typing. The next edit waits behind it, and the whole search from a hub takes seconds.
TEST_WALK_LIMIT = 300


class Spot(NamedTuple):
    """A piece of one line. Lines count from 1; the column and the length are in UTF-8 bytes."""

    file: str
    line: int = 1
    column: int = 0
    length: int = 0


class Mention(NamedTuple):
    node: Node
    spot: Spot
    possible: bool = False


def mention_at(graph: Graph, cursor: Spot) -> Mention | None:
    """The symbol that is defined or used by the name under the cursor."""
    if cursor.file not in graph.files:
        return None
    nodes = graph.nodes_in(cursor.file)
    around = [node for node in nodes if not node.parent or node.start_line <= cursor.line <= node.end_line]
    for node in around:
        if node.parent and _touches(spot_of(node), cursor):
            return Mention(node, spot_of(node))
    edges = [
        edge
        for edge in graph.edges_on_line(cursor.file, cursor.line)
        if edge.kind.names_target and not edge.flags & (MANUAL | IMPLIED) and _touches(site_of(graph, edge), cursor)
    ] or [
        edge
        for node in around
        for call in graph.loose_ends(node.id)
        if _touches(Spot(cursor.file, call.line, call.column, call.length), cursor)
        for edge in possible_targets(graph, call)[:1]
    ]
    if not edges:
        return None
    edge = min(edges, key=lambda edge: (edge.length, edge.kind == EdgeKind.IMPORTS, edge.kind))
    target = graph.node(edge.target)
    if target.flags & CONSTRUCTOR and _text_at(graph, site_of(graph, edge)) == graph.node(target.parent).name:
        target = graph.node(target.parent)
    return Mention(target, site_of(graph, edge), edge.possible)


def symbol_around(graph: Graph, cursor: Spot) -> Node | None:
    """The symbol that the cursor is on, else the definition that it is in."""
    if cursor.file not in graph.files:
        return None
    mention = mention_at(graph, cursor)
    return mention.node if mention and not mention.possible else graph.node_at(cursor.file, cursor.line)


def with_constructors(graph: Graph, node: Node) -> list[Node]:
    """A call that constructs a type leads to its constructor, but people think of it as a use of the type."""
    if node.kind not in TYPE_KINDS:
        return [node]
    return [node, *(child for child in graph.children(node) if child.flags & CONSTRUCTOR)]


def calls_to(graph: Graph, node: Node) -> list[Edge]:
    return [edge for edge in uses_to(graph, node) if edge.kind.runs_target]


def uses_to(graph: Graph, node: Node) -> list[Edge]:
    return [edge for part in with_constructors(graph, node) for edge in uses_of(graph, part) if not edge.possible]


def spot_of(node: Node) -> Spot:
    if node.kind in WIRED_KINDS:
        return Spot(node.file, node.line, node.column)
    return Spot(node.file, node.line, node.column, len(node.name.encode())) if node.parent else Spot(node.file)


def site_of(graph: Graph, edge: Edge) -> Spot:
    return Spot(graph.path_of(edge.source), edge.line, edge.column, edge.length)


def sites_of(graph: Graph, edges: Iterable[Edge]) -> list[Spot]:
    return list(dict.fromkeys(site_of(graph, edge) for edge in edges))


def _touches(name: Spot, cursor: Spot) -> bool:
    return name.line == cursor.line and name.column <= cursor.column <= name.column + name.length


def _text_at(graph: Graph, spot: Spot) -> str:
    line = "".join(graph.lines(spot.file)[spot.line - 1 : spot.line])
    return line.encode(errors="replace")[spot.column : spot.column + spot.length].decode(errors="replace")
