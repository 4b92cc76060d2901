"""The routes, jobs and pages through which a change can be seen from outside."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.edge_kinds import EdgeFamily, EdgeKind
from synapses.model.graph import CALLABLE_KINDS, TYPE_KINDS, Edge, Node
from synapses.query.dependants import uses_of
from synapses.query.library_bases import library_bases

NODE_LIMIT = 5000


class EntryPoint(NamedTuple):
    node: Node
    """A route, an event, or a template that is rendered."""
    distance: int
    is_by_convention: bool
    """Somewhere on the way, a library is taken to use an otherwise unused member, or a callback to be the one given."""


class EntryPoints(NamedTuple):
    found: list[EntryPoint]
    """Nearest first."""
    stopped_early: bool = False


def entry_points(graph: Graph, changed: Sequence[Node]) -> EntryPoints:
    """The walk goes back through product code only, and ends at routes. It goes on from an event to its senders."""
    if not graph.wired_nodes:
        return EntryPoints([])
    seen, found = {node.id for node in changed}, []
    bases_followed: set[int] = set()
    users_by_convention = cache(partial(_users_by_convention, graph))
    # What only a convention leads to waits until all that is proven has been walked.
    frontier, by_convention = [(node, 0) for node in changed if node.kind != "route"], list[tuple[int, int]]()
    for is_by_convention in (False, True):
        while frontier and len(seen) < NODE_LIMIT:
            following: dict[int, int] = {}
            for node, distance in frontier:
                edges = [edge for edge in uses_of(graph, node, bases_followed) if _leads_on(node, edge)]
                is_closure = node.kind in CALLABLE_KINDS and graph.node(node.parent).kind in CALLABLE_KINDS
                if is_closure and not is_by_convention:
                    # Most who call a callback's interface were given some other callback.
                    by_convention += [(edge.source, distance + 1) for edge in edges if edge.target != node.id]
                    edges = [edge for edge in edges if edge.target == node.id]
                hooks = [] if is_by_convention else _hooks_of_its_class(node, edges)
                by_convention += [(edge.source, distance + 1) for edge in hooks]
                following.update(
                    (edge.source, distance + 1) for edge in edges if edge not in hooks and edge.source not in seen
                )
                if is_closure:
                    following.setdefault(node.parent, distance + 1)
                elif node.parent and all(user.is_test for user in graph.nodes(e.source for e in edges).values()):
                    users = [(user, distance + 1) for user in users_by_convention(node.parent)]
                    following.update(users if is_by_convention else ())
                    by_convention += users
                if distance and any(edge.kind == EdgeKind.RENDERS for edge in edges):
                    found.append(EntryPoint(node, distance, is_by_convention))
            frontier = _newly_reached(graph, following, seen, found, is_by_convention)
        if not is_by_convention and not frontier:
            frontier = _newly_reached(graph, dict(reversed(by_convention)), seen, found, True)
    return EntryPoints(
        sorted(found, key=lambda one: (one.is_by_convention, one.distance, one.node.name)), bool(frontier)
    )


def _newly_reached(
    graph: Graph, distances: dict[int, int], seen: set[int], found: list[EntryPoint], is_by_convention: bool
) -> list[tuple[Node, int]]:
    nodes = [node for node in graph.nodes(distances.keys() - seen).values() if not node.is_test]
    seen.update(distances)
    found += [EntryPoint(one, distances[one.id], is_by_convention) for one in nodes if one.kind in ("route", "event")]
    return sorted((node, distances[node.id]) for node in nodes if node.kind != "route")


def _leads_on(node: Node, edge: Edge) -> bool:
    """A file passes a change on to what renders or serves it, and not to all that import it."""
    return not edge.possible and not edge.is_import and (bool(node.parent) or edge.kind.runs_target)


def _hooks_of_its_class(node: Node, edges: Sequence[Edge]) -> list[Edge]:
    """A class's body names a method for a library to call, as `after_create :notify` does. Few users set it off."""
    return [edge for edge in edges if edge.source == node.parent] if node.kind == "method" else []


def _users_by_convention(graph: Graph, owner_id: int) -> list[int]:
    """A library calls `get_queryset` for every route of its class, and `validate` for every user of a form."""
    owners, met = [graph.node(owner_id)], {owner_id}
    # An unused method of a plain class is just unused.
    if owners[0].kind not in TYPE_KINDS or not library_bases(graph, owners[0]):
        return []
    for owner in owners:
        subtypes = [edge.source for edge in graph.incoming(owner.id) if edge.kind.family == EdgeFamily.INHERITANCE]
        owners += graph.nodes(subtype for subtype in subtypes if subtype not in met).values()
        met.update(subtypes)
    served = [node for owner in owners for node in (owner, *graph.children(owner))]
    routes = [edge.source for node in served for edge in graph.incoming(node.id) if edge.kind == EdgeKind.HANDLED_BY]
    return routes or [owner_id]
