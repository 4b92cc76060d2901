"""What particular intents want to know beyond the ranked neighbours."""

from collections import Counter
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, ERROR_PATH, IMPLIED, EdgeKind, Node, Outcome
from synapses.query.carve import Carving
from synapses.query.dependants import uses_of
from synapses.query.folders import files_under, folder_of
from synapses.query.links import Relation, use_counts

_CHAINS = 3
_CHAIN_LENGTH = 6
_CALLERS_COMPARED = 30


class Site(NamedTuple):
    node: Node
    line: int


class Boundaries(NamedTuple):
    """Counts of sites by folder, and of imports by library; most first."""

    used_from: list[tuple[str, int]]
    file_uses: list[tuple[str, int]]
    libraries: list[tuple[str, int]]


def call_chains(graph: Graph, carving: Carving) -> list[list[Site]]:
    """Some ways in which control gets to the target, outermost call first. Each ends with a direct caller."""
    chains = []
    callers = [found for found in carving.neighbours if found.relation == Relation.CALLER and not found.node.is_test]
    for caller in callers[:_CHAINS]:
        chain, seen = [Site(caller.node, caller.edges[0].line)], {carving.target.id, caller.node.id}
        while len(chain) < _CHAIN_LENGTH and (site := _busiest_caller(graph, chain[0].node, seen)):
            chain.insert(0, site)
            seen.add(site.node.id)
        if len(chain) > 1:
            chains.append(chain)
    return chains


def error_sites(graph: Graph, carving: Carving) -> list[Site]:
    """The lines that raise or handle an error, in the target and then in what it calls and what calls it."""
    around = [found.node for found in carving.neighbours if found.relation in (Relation.CALLEE, Relation.CALLER)]
    sites = []
    for node in [carving.target, *around[:12]]:
        lines = {edge.line for edge in graph.outgoing(node.id) if edge.flags & ERROR_PATH}
        lines |= {call.line for call in graph.loose_ends(node.id) if call.flags & ERROR_PATH}
        # A run of lines is one statement or one handler.
        sites += [Site(node, line) for line in sorted(lines) if not {line - 1, line - 2} & lines][:3]
    return sites


def boundaries(graph: Graph, target: Node) -> Boundaries:
    """Which folders use the target, and which folders and libraries its file uses."""
    users = (graph.path_of(edge.source) for edge in uses_of(graph, target) if not edge.flags & IMPLIED)
    used = (graph.path_of(edge.target) for edge in graph.edges_in(target.file) if not edge.flags & IMPLIED)
    used_from = Counter(map(folder_of, users))
    file_uses = Counter(folder_of(path) for path in used if path != target.file)
    libraries = Counter(
        end.name.partition(".")[0] if "/" not in end.name else end.name
        for end in graph.loose_ends_in(target.file)
        if end.kind == EdgeKind.IMPORTS and end.outcome == Outcome.EXTERNAL
    )
    return Boundaries(used_from.most_common(), file_uses.most_common(), libraries.most_common())


def sibling_files(graph: Graph, target: Node) -> list[str]:
    """The other files of its folder, those that its own file uses most first."""
    folder = folder_of(target.file)
    paths = [path for path in files_under(graph, folder) if folder_of(path) == folder and path != target.file]
    related = Counter(graph.path_of(edge.target) for edge in graph.edges_in(target.file))
    return sorted(paths, key=lambda path: -related[path])


def _busiest_caller(graph: Graph, node: Node, seen: set[int]) -> Site | None:
    calls = [edge for edge in uses_of(graph, node) if edge.kind == EdgeKind.CALLS and edge.source not in seen]
    lines = {edge.source: edge.line for edge in calls[:_CALLERS_COMPARED]}
    callers = [found for found in graph.nodes(lines).values() if found.kind in CALLABLE_KINDS and not found.is_test]
    uses = use_counts(graph, lines)
    best = max(callers, key=lambda caller: uses[caller.id], default=None)
    return Site(best, lines[best.id]) if best else None
