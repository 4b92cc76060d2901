"""Walks backwards from code to what uses it, through overrides and interfaces."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, Edge, EdgeKind, Node


class Dependant(NamedTuple):
    node: Node
    distance: int
    edges: tuple[Edge, ...]
    """Its sites that lead towards the start. Their target is a method that was overridden if `dispatched`."""
    dispatched: bool = False

    @property
    def possible(self) -> bool:
        return self.edges[0].possible


def dependants_by_distance(
    graph: Graph, start: Sequence[Node], *, depth: int, limit: int
) -> Iterator[tuple[list[Dependant], bool]]:
    """The proven users at each distance, and whether the walk stopped early because it had met `limit` nodes."""
    seen = {node.id for node in start}
    frontier, bases_followed = list(start), set[int]()
    for distance in range(1, depth + 1):
        sites: dict[int, list[Edge]] = defaultdict(list)
        own, stopped = {node.id for node in frontier}, False
        for node in frontier:
            if stopped := distance > 1 and len(seen) + len(sites) > limit:
                break
            for edge in uses_of(graph, node, bases_followed):
                if edge.source not in seen:
                    sites[edge.source].append(edge)
            if node.kind in CALLABLE_KINDS and node.parent not in seen and _is_closure(graph, node):
                sites[node.parent].append(Edge(node.parent, EdgeKind.CONTAINS, node.id, node.line, node.column, 0, 0))
        if not sites and not stopped:
            return
        nodes = graph.nodes(sites)
        seen.update(sites)
        ring = [
            Dependant(nodes[i], distance, tuple(edges), all(edge.target not in own for edge in edges))
            for i, edges in sites.items()
        ]
        yield ring, stopped
        if stopped:
            return
        # A file that uses something at its top level does not pass that on to all that import it.
        frontier = [node for node in nodes.values() if node.parent]
        # What lies behind a request is another program, or another page. Only a test's helper leads on.
        routes = {node.id for node in graph.nodes(own).values() if node.kind == "route" and distance > 1}
        if routes:
            frontier = [one for one in frontier if one.is_test or any(e.target not in routes for e in sites[one.id])]


def uses_of(graph: Graph, node: Node, bases_followed: set[int] | None = None) -> list[Edge]:
    """The edges to the node, and the calls of the methods that it overrides, which may end up in it.

    Hundreds of methods can override one base, so a walk passes a set in which to keep those that it has had.
    """
    found = [edge for edge in graph.incoming(node.id) if edge.kind.is_use]
    bases_followed = set() if bases_followed is None else bases_followed
    for base in overridden_by(graph, node):
        if base not in bases_followed:
            bases_followed.add(base)
            calls = [edge for edge in graph.incoming(base) if edge.kind.is_dispatched]
            callers = graph.nodes(edge.source for edge in calls)
            found += [edge for edge in calls if callers[edge.source].name != node.name or not _is_of_super(graph, edge)]
    return found


def possible_dependants(graph: Graph, guesses: Iterable[Edge], known: Iterable[int]) -> list[Dependant]:
    """The users that match only by name, apart from those already known."""
    skipped = set(known)
    sites: dict[int, list[Edge]] = defaultdict(list)
    for edge in guesses:
        if edge.source not in skipped:
            sites[edge.source].append(edge)
    return [Dependant(node, 1, tuple(sites[i])) for i, node in graph.nodes(sites).items()]


def overridden_by(graph: Graph, node: Node) -> list[int]:
    """The methods that this one overrides or implements, at any remove."""
    found = [node.id] if node.kind in ("method", "property") else []
    for method in found:
        bases = (edge.target for edge in graph.outgoing(method) if edge.kind == EdgeKind.OVERRIDES)
        found += [base for base in dict.fromkeys(bases) if base not in found]
    return found[1:]


def overriders_of(graph: Graph, node: Node) -> list[int]:
    """The methods that override or implement this one, at any remove."""
    found, seen = [node.id] if node.kind in ("method", "property") else [], {node.id}
    for method in found:
        for edge in graph.incoming(method):
            if edge.kind == EdgeKind.OVERRIDES and edge.source not in seen:
                seen.add(edge.source)
                found.append(edge.source)
    return found[1:]


def _is_of_super(graph: Graph, call: Edge) -> bool:
    """An override that calls what it overrides does so through `super`, which never reaches another override."""
    before = graph.lines(graph.path_of(call.source))[call.line - 1].encode()[: call.column]
    return b"super" in before or before.endswith(b"base.")


def _is_closure(graph: Graph, node: Node) -> bool:
    return graph.node(node.parent).kind in CALLABLE_KINDS
