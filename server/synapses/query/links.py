"""One hop of carving: a node's neighbours in the graph, how each is related to it, and how strongly."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.graph.possible import possible_callers, possible_targets
from synapses.model.edge_kinds import EdgeFamily
from synapses.model.graph import ERROR_PATH, Edge, EdgeKind, Node, Outcome, file_id_of
from synapses.query.dependants import overridden_by, uses_of
from synapses.query.intents import Profile
from synapses.store import use_counts as stored_counts

_MOST_USES_COUNTED = 300
# With more namesakes than this, a call on a value of unknown type points nowhere in particular.
_MOST_NAMESAKES = 3
_POSSIBLE = 0.6


class Relation(StrEnum):
    """What a neighbour is to the target. Where several hold, the first wins."""

    LINKED = "linked"
    BASE = "base"
    CALLER = "caller"
    IMPLEMENTATION = "implementation"
    CALLEE = "callee"
    USER = "user"
    USED = "used"
    IMPORTER = "importer"
    IMPORTED = "imported"
    POSSIBLE_CALLER = "possible_caller"
    POSSIBLE_CALLEE = "possible_callee"
    DATA_SOURCE = "data_source"
    DATA_SINK = "data_sink"
    TEST = "test"
    INDIRECT = "indirect"
    NEARBY = "nearby"
    SIMILAR = "similar"


class Link(NamedTuple):
    other: int
    relation: Relation
    strength: float
    edges: list[Edge]


_FORWARDS_AND_BACKWARDS = {
    EdgeFamily.CALL: (Relation.CALLEE, Relation.CALLER),
    EdgeFamily.IMPORT: (Relation.IMPORTED, Relation.IMPORTER),
    EdgeFamily.REFERENCE: (Relation.USED, Relation.USER),
    EdgeFamily.TYPE: (Relation.USED, Relation.USER),
    EdgeFamily.INHERITANCE: (Relation.BASE, Relation.IMPLEMENTATION),
}
_FORWARDS = {Relation.POSSIBLE_CALLEE, Relation.DATA_SINK, *(pair[0] for pair in _FORWARDS_AND_BACKWARDS.values())}


def links_of(graph: Graph, node: Node, profile: Profile, *, with_guesses: bool) -> Iterator[Link]:
    """A link is weaker the more there are of its sort, and the more else uses what it leads to."""
    groups: dict[Relation, dict[int, list[Edge]]] = defaultdict(lambda: defaultdict(list))
    for relation, other, edge in _sites(graph, node, with_guesses):
        groups[relation][other].append(edge)
    uses = use_counts(graph, (other for relation in _FORWARDS & groups.keys() for other in groups[relation]))
    for relation in Relation:
        forwards, group = relation in _FORWARDS, groups.get(relation, {})
        for other, edges in group.items():
            weight = 1.0 if relation == Relation.LINKED else profile.weights[edges[0].kind][not forwards]
            if edges[0].possible:
                weight *= _POSSIBLE
            if profile.error_paths != 1 and any(edge.flags & ERROR_PATH for edge in edges):
                weight *= profile.error_paths
            crowd = max(uses[other] / len(edges), 1) * len(group) ** 0.5 if forwards else len(group)
            if weight:
                yield Link(other, relation, weight / crowd**0.5, edges)


def use_counts(graph: Graph, ids: Iterable[int]) -> dict[int, int]:
    """Roughly how many sites use each node: enough to tell a hub, at no cost in edges loaded."""
    counts = stored_counts.use_counts(graph.reader.connection, ids, _MOST_USES_COUNTED)
    unsaved = graph.overlay.edges_by_target
    return {i: max(count, len(unsaved.get(i, ()))) for i, count in counts.items()} if unsaved else counts


def site_counts(graph: Graph, ids: Iterable[int]) -> dict[int, int]:
    """How much each node does. Unlike its length, this is not swollen by comments and layout."""
    counts = stored_counts.site_counts(graph.reader.connection, ids)
    unsaved = [i for i in counts if file_id_of(i) in graph.overlay.hidden_edges]
    return counts | {i: len(graph.outgoing(i)) + len(graph.loose_ends(i)) for i in unsaved}


def _sites(graph: Graph, node: Node, with_guesses: bool) -> Iterator[tuple[Relation, int, Edge]]:
    for edge in graph.outgoing(node.id):
        if edge.manual:
            yield Relation.LINKED, edge.target, edge
        elif edge.kind.family in _FORWARDS_AND_BACKWARDS:
            yield _FORWARDS_AND_BACKWARDS[edge.kind.family][0], edge.target, edge
    for edge in graph.incoming(node.id):
        if edge.manual:
            yield Relation.LINKED, edge.source, edge
        elif edge.kind == EdgeKind.DATA_FLOWS:
            if edge.origin:
                yield Relation.DATA_SOURCE, edge.origin, edge
        elif edge.kind.family in _FORWARDS_AND_BACKWARDS:
            yield _FORWARDS_AND_BACKWARDS[edge.kind.family][1], edge.source, edge
    if not with_guesses:
        return
    for edge in graph.flows_from(node.id):
        yield Relation.DATA_SINK, edge.target, edge
    if overridden_by(graph, node):
        for edge in uses_of(graph, node):
            if edge.target != node.id:
                yield _FORWARDS_AND_BACKWARDS[edge.kind.family][1], edge.source, edge
    for edge in possible_callers(graph, node):
        yield Relation.POSSIBLE_CALLER, edge.source, edge
    for call in {call.name: call for call in graph.loose_ends(node.id) if call.outcome == Outcome.UNTYPED}.values():
        if len(graph.nodes_named(call.name)) <= _MOST_NAMESAKES:
            for edge in possible_targets(graph, call):
                yield Relation.POSSIBLE_CALLEE, edge.target, edge
