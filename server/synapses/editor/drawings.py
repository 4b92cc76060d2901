"""What the graph view draws, and the drawing of a symbol's carved neighbourhood."""

from collections import Counter
from typing import NamedTuple, cast

from synapses.editor.card_markdown import label_of
from synapses.editor.file_labels import file_labels
from synapses.editor.symbols import TEST_WALK_LIMIT, Spot, site_of, spot_of
from synapses.graph.graph import Graph
from synapses.model.graph import TYPE_KINDS, WIRED_KINDS, Edge, EdgeKind, Node
from synapses.query.intents import Intent
from synapses.query.targets import find_target
from synapses.query.tests import tests_reaching
from synapses.render.text import counted, shorten
from synapses.workspace.context import carve_in
from synapses.workspace.workspace import Workspace

MAX_NEIGHBOURS = 18
LABEL_LENGTH = 44
TESTS = "::tests"
"""The id of the one node that stands for all tests. No key or path is spelt so."""
_MAX_INDIRECT = 4
_DETAIL_LENGTH = 200


class DrawnNode(NamedTuple):
    id: str
    label: str
    detail: str
    role: str
    spot: Spot
    folder: str = ""
    target: str = ""
    """What to draw when it is entered: the map of `folder`, or the neighbourhood of `target`."""


class DrawnEdge(NamedTuple):
    source: str
    target: str
    label: str
    spot: Spot | None = None
    weight: int = 1
    possible: bool = False
    carries_data: bool = False
    violation: bool = False
    minor: bool = False
    """Drawn only when all arrows are asked for."""


class Drawing(NamedTuple):
    title: str
    note: str
    nodes: list[DrawnNode]
    edges: list[DrawnEdge]
    above: str = ""
    """The folder whose map holds this one."""
    target: str = ""
    trace: str = ""
    """With the next request for `target`, it lets the drawing follow a rename."""


def neighbourhood(workspace: Workspace, graph: Graph, target: str, intent: str, trace: str = "") -> Drawing:
    focus = _followed(graph, target, trace)
    # Carving refuses an intent that it does not know.
    carving = carve_in(workspace, graph, focus, cast(Intent, intent))
    nodes = {focus.key: _drawn(focus)._replace(role="focus")}
    edges: dict[tuple[str, str], DrawnEdge] = {}
    broken = {(found.file, found.line) for found in workspace.rules.report(graph).violations}
    joined = [found for found in carving.neighbours if found.edges and (focus.is_test or not found.node.is_test)]
    joined = [found for found in joined if not focus.parent or not all(edge.is_import for edge in found.edges)]
    indirect = [found for found in joined if found.via][:_MAX_INDIRECT]
    for found in [found for found in joined if not found.via or found in indirect][:MAX_NEIGHBOURS]:
        # An indirect neighbour needs the node through which it was reached.
        step = [other for other in joined if other.node == found.via]
        for neighbour in (*step, found):
            inner = neighbour.via.key if neighbour.via and neighbour.via.key in nodes else focus.key
            if neighbour.via and inner == focus.key:
                continue
            nodes.setdefault(neighbour.node.key, _drawn(neighbour.node))
            edge = neighbour.edges[0]
            start = edge.origin if edge.kind == EdgeKind.DATA_FLOWS else edge.source
            ends = (neighbour.node.key, inner) if start == neighbour.node.id else (inner, neighbour.node.key)
            edges.setdefault(ends, _arrow(graph, edge, ends, nodes, broken))
    note = (
        f"The {counted(len(nodes) - 1, 'symbol')} most relevant to “{intent}”. Click to open, double-click to centre."
    )
    if not focus.is_test and focus.kind != "package" and (tests := tests_reaching(graph, focus, limit=TEST_WALK_LIMIT)):
        nodes[TESTS] = _drawn_tests(tests)
        edges[TESTS, focus.key] = DrawnEdge(TESTS, focus.key, f"Tests reach {label_of(focus)}")
    note = note if edges else "No code in the project is proven to be joined to it."
    drawn = _told_apart(list(nodes.values()))
    return Drawing(label_of(focus), note, drawn, list(edges.values()), "", focus.key, _trace_of(focus))


def _told_apart(nodes: list[DrawnNode]) -> list[DrawnNode]:
    """Namesakes get their file as a further line."""
    counts = Counter(node.label for node in nodes)
    files = file_labels(node.spot.file for node in nodes if counts[node.label] > 1)
    return [
        node._replace(label=f"{node.label}\n{files[node.spot.file]}") if counts[node.label] > 1 else node
        for node in nodes
    ]


def _followed(graph: Graph, target: str, trace: str) -> Node:
    """A symbol that was renamed is found again by its body, or else by its line."""
    path = target.partition("::")[0]
    nodes = graph.nodes_in(path)[1:] if trace and path in graph.files else []
    if nodes and all(node.key != target for node in nodes) and target != path:
        for part, wanted in enumerate(trace.split(":")[:2]):
            if len(found := [node for node in nodes if _trace_of(node).split(":")[part] == wanted]) == 1:
                return found[0]
    return find_target(graph, target)


def _trace_of(node: Node) -> str:
    return "" if node.kind in WIRED_KINDS else f"{node.fingerprint}:{node.kind} {node.line}"


def _drawn_tests(tests: list[Node]) -> DrawnNode:
    label = label_of(tests[0]) if len(tests) == 1 else counted(len(tests), "near test")
    detail = shorten(", ".join(map(label_of, tests)), _DETAIL_LENGTH)
    return DrawnNode(TESTS, shorten(label, LABEL_LENGTH), detail, "test", spot_of(tests[0]))


def _drawn(node: Node) -> DrawnNode:
    role = "test" if node.is_test else "type" if node.kind in TYPE_KINDS else "code"
    role = "entry" if node.kind in ("route", "event") else role
    detail = f"{node.kind} in {node.file}:{node.line}. {node.summary}"
    return DrawnNode(node.key, shorten(label_of(node), LABEL_LENGTH), detail, role, spot_of(node), target=node.key)


def _arrow(
    graph: Graph, edge: Edge, ends: tuple[str, str], nodes: dict[str, DrawnNode], broken: set[tuple[str, int]]
) -> DrawnEdge:
    site = site_of(graph, edge)
    flows = edge.kind == EdgeKind.DATA_FLOWS
    verb = "flows to" if flows else f"{edge.kind.verb}s"
    label = f"{nodes[ends[0]].label} {'possibly ' if edge.possible else ''}{verb} {nodes[ends[1]].label}"
    return DrawnEdge(*ends, label, site, possible=edge.possible, carries_data=flows, violation=site[:2] in broken)
