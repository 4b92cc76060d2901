"""The functions to read in order to follow what some code does."""

import re
from collections.abc import Iterator, Sequence

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS, OUTLINE_KINDS, WIRED_KINDS, EdgeKind, Node
from synapses.query.condensed_code import Statement, condensed
from synapses.query.dependants import overridden_by, overriders_of
from synapses.query.endpoints import code_that_serves
from synapses.query.links import use_counts
from synapses.query.members import outermost_function, with_members
from synapses.query.targets import is_product_code

_MOST_IMPLEMENTATIONS = 2
_MOST_USES_OF_A_HELPER = 3
_LONGEST_HELPER = 30
_LONGEST_CONSTANT = 8
_NUMBER = re.compile(r"(?<![\w.\"'-])[1-9]")


def functions_in(graph: Graph, target: Node) -> list[Node]:
    """The target itself, or the handlers of a route, or the functions of a class or a file."""
    holders = code_that_serves(graph, target) if target.kind in WIRED_KINDS else [target]
    members = (member for holder in holders for member in with_members(graph, holder))
    functions = [node for node in members if is_function(node)]
    outermost = [node for node in functions if node == target or outermost_function(graph, node) == node]
    if target.kind in WIRED_KINDS:
        # Of a class that serves a route, some methods serve other routes.
        outermost = [node for node in outermost if node in holders or not _is_a_handler(graph, node)]
    return [target] * (target.kind in WIRED_KINDS and target in holders) + outermost


def code_in(graph: Graph, target: Node) -> list[Node]:
    """Its functions, after the class, file or value itself where that has statements outside them."""
    holders = code_that_serves(graph, target) if target.kind in WIRED_KINDS else [target]
    with_statements = [node for node in holders if _is_code(node) and statements_of(graph, node)]
    return list(dict.fromkeys(with_statements + functions_in(graph, target)))


def statements_of(graph: Graph, node: Node) -> list[Statement]:
    """Of a class or a file, those outside its functions."""
    return condensed(graph, node, () if is_function(node) else _functions_within(graph, node))


def is_function(node: Node) -> bool:
    return node.kind in CALLABLE_KINDS or node.kind == "property"


def other_implementations(graph: Graph, base: Node, taken: Node) -> list[Node]:
    """A call of `base` may end in one of these instead, or pass through one that wraps `taken`."""
    others = graph.nodes(overriders_of(graph, base)).values()
    return [node for node in others if node != taken and is_product_code(node)]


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
    # A method that calls what it overrides means just that one.
    bases = overridden_by(graph, function)
    found = (each for node in called for each in ([node] if node.id in bases else _implementations(graph, node)))
    return [node for node in dict.fromkeys(found) if node.kind in CALLABLE_KINDS and node not in inside]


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
        and (node.kind == "constant" or node.name.isupper() or _is_a_setting_of_its_file(graph, node, function))
        and node.end_line - node.line < _LONGEST_CONSTANT
        and "=" in graph.lines(node.file)[node.line - 1]
    ]


def _is_code(node: Node) -> bool:
    if node.kind in WIRED_KINDS | OUTLINE_KINDS | {"package"} or node.language == "notebook" or is_function(node):
        return False
    language = language_named(node.language)
    return language.tier < 2 and not language.holds_secrets


def _functions_within(graph: Graph, holder: Node) -> list[Node]:
    """Not the methods that name a type as their receiver, which stand outside it."""
    lines = range(holder.start_line, holder.end_line + 1)
    return [node for node in functions_in(graph, holder) if node.file == holder.file and node.line in lines]


def _is_a_setting_of_its_file(graph: Graph, value: Node, function: Node) -> bool:
    """Such as `const timeout = 30_000`, which no capitals mark as a constant."""
    if value.file != function.file or graph.node(value.parent).parent:
        return False
    return any(map(_NUMBER.search, graph.lines(value.file)[value.line - 1 : value.end_line]))


def _is_a_handler(graph: Graph, function: Node) -> bool:
    return any(edge.kind == EdgeKind.HANDLED_BY for edge in graph.incoming(function.id))


def _implementations(graph: Graph, method: Node) -> Iterator[Node]:
    others = [node for node in graph.nodes(overriders_of(graph, method)).values() if is_product_code(node)]
    has_code = method.end_line > method.line and graph.node(method.parent or method.id).kind != "interface"
    if has_code or not 0 < len(others) <= _MOST_IMPLEMENTATIONS:
        yield method
    yield from others if len(others) <= _MOST_IMPLEMENTATIONS else ()
