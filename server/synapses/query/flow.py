"""The functions to read in order to follow what some code does."""

from collections.abc import Iterator, Sequence

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS, WIRED_KINDS, EdgeKind, Node
from synapses.query.dependants import overriders_of
from synapses.query.endpoints import code_that_serves
from synapses.query.links import use_counts
from synapses.query.members import outermost_function, with_members
from synapses.query.targets import is_product_code

_MOST_IMPLEMENTATIONS = 2
_MOST_USES_OF_A_HELPER = 3
_LONGEST_HELPER = 30
_LONGEST_CONSTANT = 8


def functions_in(graph: Graph, target: Node) -> list[Node]:
    """The target itself, or the handlers of a route, or the functions of a class or a file."""
    holders = code_that_serves(graph, target) if target.kind in WIRED_KINDS else [target]
    members = (member for holder in holders for member in with_members(graph, holder))
    functions = [node for node in members if node.kind in CALLABLE_KINDS or node.kind == "property"]
    outermost = [node for node in functions if node == target or outermost_function(graph, node) == node]
    if target.kind in WIRED_KINDS:
        # Of a class that serves a route, some methods serve other routes.
        outermost = [node for node in outermost if node in holders or not _is_a_handler(graph, node)]
    return [target] * (target.kind in WIRED_KINDS and target in holders) + outermost


def classes_named_by_fields(graph: Graph, owner: Node) -> list[Node]:
    """A library's method finds the project's code through them, as a view's does its serializer."""
    fields = [node for node in with_members(graph, owner) if node.kind in DATA_KINDS]
    edges = (edge for node in (owner, *fields) for edge in graph.outgoing(node.id) if edge.kind == EdgeKind.REFERENCES)
    return [node for node in graph.nodes(edge.target for edge in edges).values() if node.kind == "class"]


def callees_of(graph: Graph, function: Node) -> list[Node]:
    """The project's functions that it calls, in the order of the calls. An interface's method yields to its code."""
    inside = with_members(graph, function)
    edges = [edge for node in inside for edge in graph.outgoing(node.id) if edge.kind == EdgeKind.CALLS]
    called = graph.nodes(edge.target for edge in sorted(edges, key=lambda edge: (edge.line, edge.column))).values()
    found = (each for node in called for each in _implementations(graph, node) if each.kind in CALLABLE_KINDS)
    return [node for node in dict.fromkeys(found) if node not in inside]


def helpers_among(graph: Graph, callees: Sequence[Node], caller: Node) -> list[Node]:
    """Short, little used and in the same file: such a function is a part of its caller that was given a name."""
    near = [node for node in callees if node.file == caller.file and node.end_line - node.line < _LONGEST_HELPER]
    uses = use_counts(graph, (node.id for node in near))
    return [node for node in near if uses[node.id] <= _MOST_USES_OF_A_HELPER]


def constants_read_by(graph: Graph, function: Node) -> list[Node]:
    """Those that are short enough to quote."""
    edges = (edge for node in with_members(graph, function) for edge in graph.outgoing(node.id))
    read = graph.nodes(edge.target for edge in edges if edge.kind == EdgeKind.REFERENCES).values()
    return [
        node
        for node in read
        if node.kind in DATA_KINDS
        and (node.kind == "constant" or node.name.isupper())
        and node.end_line - node.line < _LONGEST_CONSTANT
        and "=" in node.signature
    ]


def _is_a_handler(graph: Graph, function: Node) -> bool:
    return any(edge.kind == EdgeKind.HANDLED_BY for edge in graph.incoming(function.id))


def _implementations(graph: Graph, method: Node) -> Iterator[Node]:
    others = [node for node in graph.nodes(overriders_of(graph, method)).values() if is_product_code(node)]
    has_code = method.end_line > method.line and graph.node(method.parent or method.id).kind != "interface"
    if has_code or not 0 < len(others) <= _MOST_IMPLEMENTATIONS:
        yield method
    yield from others if len(others) <= _MOST_IMPLEMENTATIONS else ()
