"""What a change to some definitions can affect."""

from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.graph import CALLABLE_KINDS, EdgeKind, LooseEnd, Node, Outcome
from synapses.query.dependants import (
    Dependant,
    dependants_by_distance,
    overridden_by,
    overriders_of,
    possible_dependants,
)
from synapses.query.entry_points import EntryPoints, entry_points
from synapses.query.reach.selection import Selection, select_tests
from synapses.query.usage import Usage

DEFAULT_DEPTH = 3
NODE_LIMIT = 3000


class Impact(NamedTuple):
    proven: list[Dependant]
    """Nearest first. Test code is in `tests` instead, unless it uses the target directly."""
    possible: list[Dependant]
    implementations: list[Node]
    overridden: list[Node]
    tests: Selection
    unresolved: list[LooseEnd]
    """Calls of the same name that could not be matched to anything."""
    stopped_early: bool
    entry_points: EntryPoints


def impact_of(graph: Graph, usage: Usage, depth: int = DEFAULT_DEPTH, tests: Selection | None = None) -> Impact:
    """A diff brings its own `tests`."""
    changed = usage.inside
    rings = list(dependants_by_distance(graph, changed, depth=depth, limit=NODE_LIMIT))
    reached = [found for ring, _ in rings for found in sorted(ring, key=lambda found: found.dispatched)]
    known = [*(found.node.id for found in reached if found.distance == 1), *(node.id for node in changed)]
    guesses = [*(call.edge for call in usage.uses.through_values), *usage.uses.possible]
    possible = possible_dependants(graph, guesses, known)
    tests_to_run = tests or select_tests(graph, changed)
    listed = {found.node.id for found in tests_to_run.tests}
    own = {node.id for node in changed}
    names = dict.fromkeys(node.name for node in changed if node.kind in CALLABLE_KINDS)
    methods = {node.name for node in changed if node.kind == "method"}
    families = {_family(node.language) for node in changed}
    return Impact(
        proven=[
            found
            for found in reached
            if not all(edge.is_import for edge in found.edges)
            and (not found.node.is_test or (found.distance == 1 and found.node.id not in listed))
        ],
        possible=[found for found in possible if found.node.id not in listed],
        implementations=_nodes(graph, [i for node in changed for i in overriders_of(graph, node) if i not in own]),
        overridden=_nodes(graph, [i for node in changed for i in overridden_by(graph, node) if i not in own]),
        tests=tests_to_run,
        unresolved=[
            end
            for name in names
            for end in graph.loose_ends_named(name)
            if end.kind == EdgeKind.CALLS
            and (end.outcome == Outcome.UNKNOWN or name not in methods)
            and _family(graph.files[graph.path_of(end.source)].language) in families
        ],
        stopped_early=any(stopped for _, stopped in rings),
        entry_points=entry_points(graph, changed),
    )


def _family(language: str) -> str:
    return language_named(language).family


def _nodes(graph: Graph, ids: list[int]) -> list[Node]:
    return list(graph.nodes(ids).values())
