"""An application's routes, each with what serves it."""

import re
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.edge_kinds import EdgeKind
from synapses.model.graph import Node
from synapses.model.wiring import guards_of
from synapses.query.text_lines import line_around, lines_with_word

_PARAMETER = re.compile(r"\{[^}]*\}")
_IMPORT = re.compile(r"""\b(?:from|import|require\()\s*["']""")
_LINES_OF_A_REQUEST = 4


class OtherLines(NamedTuple):
    fragment: str
    lines: dict[str, list[int]]
    unsearched: dict[str, str]


class Endpoint(NamedTuple):
    route: Node
    method: str
    path: str
    handlers: list[Node]
    """None where the handler is written at the route, or is a library's."""
    guards: list[str]


def endpoints(graph: Graph) -> list[Endpoint]:
    """In order of path."""
    found = [endpoint_of(graph, node) for node in graph.wired_nodes if node.kind == "route"]
    return sorted(found, key=lambda one: (one.path, one.method, one.route.file))


def endpoint_of(graph: Graph, route: Node) -> Endpoint:
    method, _, path = route.name.partition(" ")
    return Endpoint(route, method, path, handlers_of(graph, route), guards_of(route))


def handlers_of(graph: Graph, node: Node) -> list[Node]:
    """Of a route or an event."""
    targets = dict.fromkeys(edge.target for edge in graph.outgoing(node.id) if edge.kind == EdgeKind.HANDLED_BY)
    return [graph.node(target) for target in targets]


def code_that_serves(graph: Graph, node: Node) -> list[Node]:
    """The handlers of a route or an event, and the node itself if a handler is written in its place."""
    handlers = handlers_of(graph, node)
    if node.kind == "route":
        return handlers or [node]
    has_own_code = any(edge.kind != EdgeKind.HANDLED_BY for edge in graph.outgoing(node.id))
    return [node] * (has_own_code or (not handlers and node.end_line > node.line)) + handlers


def other_lines_with_path(graph: Graph, route: Node) -> OtherLines:
    """The lines that hold the end of a route's path, and neither declare a route nor send to one."""
    literal = [run for run in _PARAMETER.split(route.name.partition(" ")[2]) if run.strip("/.")]
    fragment = literal[-1].strip("/").rpartition("/")[2] if literal else ""
    if not fragment:
        return OtherLines("", {}, {})
    fragment = fragment if fragment.startswith(".") else f"/{fragment}"
    files, unsearched, _ = lines_with_word(graph, fragment)
    found: dict[str, list[int]] = {}
    for path, (text, matches) in files.items():
        sites = (
            [edge.line for edge in graph.edges_in(path) if edge.kind == EdgeKind.SENDS] if path in graph.files else []
        )
        sites += [node.line for node in graph.wired_nodes if node.file == path and node.kind == "route"]
        lines = [
            match.line
            for match in matches
            if not any(abs(match.line - site) <= _LINES_OF_A_REQUEST for site in sites)
            and not _IMPORT.search(line_around(text, match.offset)[0])
        ]
        found |= {path: lines} if lines else {}
    return OtherLines(fragment, found, unsearched)
