"""Calls that cannot be proved, matched to plausible targets by name.

They are worked out when asked for, not stored: one new method would otherwise change edges all over the project.
"""

import re
from collections import Counter
from posixpath import dirname

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.edge_kinds import EdgeFamily
from synapses.model.graph import POSSIBLE, TEST, Edge, EdgeKind, LooseEnd, Node, Outcome, file_id_of, file_node_id
from synapses.model.paths import project_of, shared_folders

MAX_TARGETS = 5
_METHOD_KINDS = ("method",)
_PRIVATE = re.compile(r"\bprivate\b(?! protected)")


def possible_callers(graph: Graph, node: Node) -> list[Edge]:
    """Every call on a value of unknown type that could reach the method, nearest first."""
    if node.kind not in _METHOD_KINDS:
        return []
    calls = [call for call in graph.loose_ends_named(node.name) if could_reach(graph, call, node)]
    calls.sort(key=lambda call: _distance(graph.path_of(call.source), node.file))
    return [_edge(call, node) for call in calls]


def possible_targets(graph: Graph, call: LooseEnd, among: list[Node] | None = None) -> list[Edge]:
    """The most plausible targets of one call: production code before tests, the much used and the near first."""
    if call.outcome < Outcome.UNTYPED:
        return []
    path = graph.path_of(call.source)
    candidates = methods_named(graph, call.name) if among is None else among
    methods = [node for node in candidates if could_reach(graph, call, node)]
    if len(methods) > 1:
        methods.sort(key=lambda node: rank_as_target(graph, path, node))
    return [_edge(call, node) for node in methods[:MAX_TARGETS]]


def methods_named(graph: Graph, name: str) -> list[Node]:
    return [node for node in graph.nodes_named(name) if node.kind in _METHOD_KINDS]


def rank_as_target(graph: Graph, path: str, method: Node) -> tuple[bool, int, int]:
    """For a call in that file. The lowest is the most plausible."""
    remoteness = _distance(path, method.file) - len(graph.incoming(method.id)).bit_length()
    return method.file != path, method.flags & TEST, remoteness


def call_counts(graph: Graph) -> dict[str, int]:
    """How the calls in saved files ended: resolved, possible, external or unknown."""
    counts = Counter(resolved=graph.reader.resolved_call_count(), possible=0, external=0, unknown=0)
    for outcome, has_namesake, calls in graph.reader.loose_call_counts(_METHOD_KINDS):
        from_library = outcome in (Outcome.EXTERNAL, Outcome.FROM_LIBRARY)
        counts["possible" if has_namesake else "external" if from_library else "unknown"] += calls
    return dict(counts)


def is_private(member: Node) -> bool:
    """Whether the language keeps code outside the member's class from naming it."""
    if member.name.startswith(("#", "__")):
        return member.name.startswith("#") or (member.language == "python" and not member.name.endswith("__"))
    return not member.exported and bool(_PRIVATE.search(member.signature.partition(f" {member.name}")[0]))


def is_visible_from(graph: Graph, member: Node, user_id: int) -> bool:
    """Whether that code could name the member: it is in a language that can, and has access."""
    path = graph.path_of(user_id)
    family = language_named(member.language).family
    if language_named(graph.files[path].language).family != family:
        return False
    projects = project_of(path), project_of(member.file)
    if projects[0] != projects[1] and (member.is_test or projects not in graph.derived(_project_imports)):
        return False
    if family == "go":
        return member.name[:1].isupper() or dirname(path) == dirname(member.file)
    # Nested classes share their private members, and the parts of a partial class have one name.
    return not is_private(member) or _outermost_name(graph.node(user_id)) == _outermost_name(member)


def could_reach(graph: Graph, call: LooseEnd, node: Node) -> bool:
    if call.outcome < Outcome.UNTYPED or not is_visible_from(graph, node, call.source):
        return False
    # A method of Objective-C is not inside its class's node, and may be a category's, on a library's class.
    if node.language == "objc" and node.parent == file_node_id(file_id_of(node.id)):
        return True
    # A library gives back one of the project's objects where it is handed the class, as in `find(User, id)`.
    return call.outcome != Outcome.FROM_LIBRARY or file_id_of(call.source) in _files_naming(graph, node.parent)


def _files_naming(graph: Graph, type_id: int) -> set[int]:
    """The files that use the type or one that extends it, other than by defining their members."""
    known = graph.derived(_no_types_yet)
    if type_id not in known:
        types, files = [type_id], set()
        for each in types:
            for edge in graph.incoming(each):
                if edge.kind.family == EdgeFamily.INHERITANCE:
                    types += [edge.source] * (edge.source not in types)
                elif edge.kind.is_use:
                    files.add(file_id_of(edge.source))
        known[type_id] = files
    return known[type_id]


def _no_types_yet(graph: Graph) -> dict[int, set[int]]:
    return {}


def _outermost_name(node: Node) -> str:
    return node.qualified_name.partition(".")[0]


def _project_imports(graph: Graph) -> set[tuple[str, str]]:
    imports = graph.edges_of_kind(EdgeKind.IMPORTS)
    return {(project_of(graph.path_of(edge.source)), project_of(graph.path_of(edge.target))) for edge in imports}


def _distance(path: str, other: str) -> int:
    return path.count("/") + other.count("/") + 2 - 2 * shared_folders(path, other)


def _edge(call: LooseEnd, node: Node) -> Edge:
    return Edge(call.source, EdgeKind.CALLS, node.id, call.line, call.column, call.length, call.flags | POSSIBLE)
