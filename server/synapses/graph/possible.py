"""Calls that cannot be proved, matched to plausible targets by name.

They are worked out when asked for, not stored: one new method would otherwise change edges all over the project.
"""

from collections import Counter

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.graph import POSSIBLE, TEST, Edge, EdgeKind, LooseEnd, Node, Outcome
from synapses.model.paths import project_of, shared_folders

MAX_TARGETS = 5
_METHOD_KINDS = ("method",)


def possible_callers(graph: Graph, node: Node) -> list[Edge]:
    """Every call on a value of unknown type that could reach the method, nearest first."""
    if node.kind not in _METHOD_KINDS:
        return []
    calls = [call for call in graph.loose_ends_named(node.name) if _could_reach(graph, call, node)]
    calls.sort(key=lambda call: _distance(graph.path_of(call.source), node.file))
    return [_edge(call, node) for call in calls]


def possible_targets(graph: Graph, call: LooseEnd) -> list[Edge]:
    """The most plausible targets of one call: production code before tests, the much used and the near first."""
    if call.outcome < Outcome.UNTYPED:
        return []
    path = graph.path_of(call.source)
    methods = [
        node for node in graph.nodes_named(call.name) if node.kind in _METHOD_KINDS and _could_reach(graph, call, node)
    ]
    if len(methods) > 1:
        methods.sort(
            key=lambda node: (
                node.file != path,
                node.flags & TEST,
                _distance(path, node.file) - len(graph.incoming(node.id)).bit_length(),
            )
        )
    return [_edge(call, node) for node in methods[:MAX_TARGETS]]


def call_counts(graph: Graph) -> dict[str, int]:
    """How the calls in saved files ended: resolved, possible, external or unknown."""
    counts = Counter(resolved=graph.reader.resolved_call_count(), possible=0, external=0, unknown=0)
    for outcome, has_namesake, calls in graph.reader.loose_call_counts(_METHOD_KINDS):
        from_library = outcome in (Outcome.EXTERNAL, Outcome.OPAQUE)
        counts["possible" if has_namesake else "external" if from_library else "unknown"] += calls
    return dict(counts)


def _could_reach(graph: Graph, call: LooseEnd, node: Node) -> bool:
    caller = graph.files[graph.path_of(call.source)]
    if call.outcome < Outcome.UNTYPED or language_named(caller.language).family != language_named(node.language).family:
        return False
    projects = project_of(caller.path), project_of(node.file)
    return projects[0] == projects[1] or (not node.is_test and projects in graph.derived(_project_imports))


def _project_imports(graph: Graph) -> set[tuple[str, str]]:
    imports = graph.edges_of_kind(EdgeKind.IMPORTS)
    return {(project_of(graph.path_of(edge.source)), project_of(graph.path_of(edge.target))) for edge in imports}


def _distance(path: str, other: str) -> int:
    return path.count("/") + other.count("/") + 2 - 2 * shared_folders(path, other)


def _edge(call: LooseEnd, node: Node) -> Edge:
    return Edge(call.source, EdgeKind.CALLS, node.id, call.line, call.column, call.length, call.flags | POSSIBLE)
