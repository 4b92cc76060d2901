"""Finds where two agents' scopes overlap, by path and through the graph, and which scopes nearby are free."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.knowledge.store.model import Claim
from synapses.model.edge_kinds import EdgeFamily
from synapses.model.graph import CALLABLE_KINDS, TYPE_KINDS, Node
from synapses.query.folders import ROOT, files_under, folder_of, package_node
from synapses.query.members import with_members

_FAMILIES_THAT_JOIN_SCOPES = (EdgeFamily.CALL, EdgeFamily.REFERENCE, EdgeFamily.INHERITANCE)
_SUGGESTIONS = 3
_SCOPES_TRIED = 40


class Overlap(NamedTuple):
    claim: Claim
    link: str
    """The edge that joins the two scopes, in words; empty if one holds the other."""


def overlaps(graph: Graph, scope: Node, held: Sequence[Claim]) -> list[Overlap]:
    found = []
    for claim in held:
        if shares_code(scope.key, claim.scope):
            found.append(Overlap(claim, ""))
        elif link := _link_between(graph, scope.key, claim.scope):
            found.append(Overlap(claim, link))
    return found


def free_scopes(graph: Graph, scope: Node, held: Sequence[Claim]) -> list[str]:
    """Parts of the scope, or else its neighbours, that overlap with no claim."""
    nearby = islice(_scopes_around(graph, scope), _SCOPES_TRIED)
    return list(islice((node.key for node in nearby if not overlaps(graph, node, held)), _SUGGESTIONS))


def shares_code(key: str, other: str) -> bool:
    return holds(key, other) or holds(other, key)


def holds(scope: str, key: str) -> bool:
    inside = (f"{scope}.",) if "::" in scope else (f"{scope}/", f"{scope}::")
    return scope in (ROOT, key) or key.startswith(inside)


def _link_between(graph: Graph, ours: str, theirs: str) -> str:
    # Every edge between the two has an end in each, so it is enough to look around the smaller.
    smaller, larger = sorted((ours, theirs), key=lambda scope: ("::" not in scope, len(_files_of(graph, scope))))
    files = set(_files_of(graph, larger))
    # Definitions come before their file, whose imports say less about why the two are linked.
    for node in _nodes_of(graph, smaller):
        for edge in sorted((*graph.outgoing(node.id), *graph.incoming(node.id)), key=lambda edge: edge.kind):
            other = edge.target if edge.source == node.id else edge.source
            is_use = edge.kind.family in _FAMILIES_THAT_JOIN_SCOPES and not edge.possible
            if is_use and graph.path_of(other) in files and holds(larger, graph.node(other).key):
                return f"{graph.node(edge.source).key} {edge.kind.verb}s {graph.node(edge.target).key}"
    return ""


def _files_of(graph: Graph, scope: str) -> list[str]:
    path = scope.partition("::")[0]
    return [path] if path in graph.files else files_under(graph, path)


def _nodes_of(graph: Graph, scope: str) -> Iterator[Node]:
    for path in _files_of(graph, scope):
        yield from (node for node in reversed(graph.nodes_in(path)) if holds(scope, node.key))


def _scopes_around(graph: Graph, scope: Node) -> Iterator[Node]:
    """Its own parts, then its siblings, then those of each thing that it is in."""
    yield from _parts(graph, scope)
    while scope.key != ROOT:
        inner, scope = scope, graph.node(scope.parent) if scope.parent else package_node(folder_of(scope.file))
        yield from (part for part in _parts(graph, scope) if part.key != inner.key)


def _parts(graph: Graph, scope: Node) -> Iterable[Node]:
    if scope.kind != "package":
        members = with_members(graph, scope) if scope.kind not in CALLABLE_KINDS else []
        return [node for node in members if node.parent == scope.id and node.kind in CALLABLE_KINDS | TYPE_KINDS]
    prefix = "" if scope.file == ROOT else f"{scope.file}/"
    paths = dict.fromkeys(prefix + path[len(prefix) :].partition("/")[0] for path in files_under(graph, scope.file))
    nodes = (graph.file_node(path) if path in graph.files else package_node(path) for path in paths)
    return (node for node in nodes if not node.file.startswith("@") and next(iter(_parts(graph, node)), None))
