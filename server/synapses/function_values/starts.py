"""Whether a function is ever a value. The graph alone tells, so most questions parse nothing."""

import re

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, IMPLIED, WIRED, WRITE, Edge, EdgeKind, Node
from synapses.query.decorators import decorators_of
from synapses.query.dependants import overridden_by

_PROPERTY_DECORATOR = re.compile(r"(?:property|reify|\.setter|\.getter)$")


def is_mention_as_value(edge: Edge) -> bool:
    return edge.kind == EdgeKind.REFERENCES and not (
        edge.is_import or edge.manual or edge.flags & (WIRED | IMPLIED | WRITE)
    )


def is_read_like_a_field(graph: Graph, function: Node) -> bool:
    """Naming such a method gives its result, and not the method."""
    if function.kind != "method":
        return False
    is_accessor = re.search(rf"\b[gs]et {re.escape(function.name)}\(", function.signature)
    return bool(is_accessor) or any(map(_PROPERTY_DECORATOR.search, decorators_of(graph, function)))


def mentions_as_value(graph: Graph, function: Node) -> list[Edge]:
    """Of the function, and of the methods that it overrides. Product code comes before tests."""
    if function.flags & CONSTRUCTOR:  # a subclass that inherits it refers to it, but never as a value
        return []
    ids = function.id, *overridden_by(graph, function)
    edges = [edge for node_id in ids for edge in graph.incoming(node_id) if is_mention_as_value(edge)]
    if edges and is_read_like_a_field(graph, function):
        return []
    sources = graph.nodes(edge.source for edge in edges)
    return sorted(edges, key=lambda edge: sources[edge.source].is_test)


def is_decorated(graph: Graph, function: Node) -> bool:
    """By a function of the project, in the one language whose decorators are given the function itself."""
    if function.language != "python":
        return False
    edges = (
        edge for line in range(function.start_line, function.line) for edge in graph.edges_on_line(function.file, line)
    )
    return any(
        edge.kind in (EdgeKind.CALLS, EdgeKind.REFERENCES)
        and graph.node(edge.target).kind in CALLABLE_KINDS
        and not edge.flags & WIRED
        for edge in edges
    )


def is_local_value(graph: Graph, function: Node) -> bool:
    """Naming a function that is local to another leaves no edge in some languages, so the text is asked."""
    if function.kind != "function" or (around := graph.node(function.parent)).kind not in CALLABLE_KINDS:
        return False
    lines = graph.lines(function.file)
    others = lines[around.line - 1 : function.line - 1] + lines[function.line : around.end_line]
    return bool(re.search(rf"(?<![\w$]){re.escape(function.name)}(?![\w$(])", "\n".join(others)))


def is_value(graph: Graph, node: Node) -> bool:
    return node.kind in CALLABLE_KINDS and bool(
        mentions_as_value(graph, node) or is_decorated(graph, node) or is_local_value(graph, node)
    )
