"""An application's routes, each with what serves it."""

from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.edge_kinds import EdgeKind
from synapses.model.graph import Node
from synapses.model.wiring import guards_of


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
