"""What the graph view draws: a symbol's carved neighbourhood, or the map of a folder."""

from collections import Counter
from itertools import pairwise
from posixpath import commonpath, dirname
from typing import NamedTuple

from synapses.editor.card_markdown import label_of
from synapses.editor.symbols import Spot, site_of, spot_of
from synapses.graph.graph import Graph
from synapses.model.graph import TYPE_KINDS, Edge, EdgeKind, Node
from synapses.query.folders import ROOT
from synapses.query.intents import Intent
from synapses.query.overview import Package, packages_of
from synapses.query.targets import find_target
from synapses.render.text import counted, shorten
from synapses.rules.violation import Violation
from synapses.workspace.context import carve_in
from synapses.workspace.workspace import Workspace

MAX_NEIGHBOURS = 18
_MAX_INDIRECT = 4
MAX_PACKAGES = 20
_PACKAGES_WANTED = 12
_LABEL_LENGTH = 44
# A real project's packages nearly all touch each other. Past this many arrows, each keeps its heaviest in and out.
_MAIN_ARROWS = 16


class DrawnNode(NamedTuple):
    id: str
    label: str
    detail: str
    role: str
    spot: Spot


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
    """Shown only while one of its ends is pointed at."""


class Drawing(NamedTuple):
    title: str
    note: str
    nodes: list[DrawnNode]
    edges: list[DrawnEdge]
    above: str = ""
    """The folder whose map holds this one."""


def neighbourhood(workspace: Workspace, graph: Graph, target: str, intent: Intent) -> Drawing:
    focus = find_target(graph, target)
    carving = carve_in(workspace, graph, focus, intent)
    nodes = {focus.key: _drawn(focus)._replace(role="focus")}
    edges: dict[tuple[str, str], DrawnEdge] = {}
    broken = {(found.file, found.line) for found in workspace.rules.report(graph).violations}
    joined = [found for found in carving.neighbours if found.edges]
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
        f"The {counted(len(nodes) - 1, 'symbol')} most relevant to “{intent}”. Dashed is unproven; amber is data. "
        "Click to open, double-click to centre."
    )
    alone = "Nothing in the project is joined to it."
    return Drawing(label_of(focus), note if edges else alone, list(nodes.values()), list(edges.values()))


def package_map(workspace: Workspace, graph: Graph, folder: str) -> Drawing:
    packages = packages_of(graph, folder or ROOT, _PACKAGES_WANTED)
    owner = {path: package.name for package in packages for path in package.files}
    names = {package.name for package in packages}
    weights = Counter(
        {(package.name, used): count for package in packages for used, count in package.uses if used in names}
    )
    edges: dict[tuple[str, str], DrawnEdge] = {}
    for found in workspace.rules.report(graph).violations:
        for site, target in _broken_links(graph, found):
            ends = owner.get(site.file, ""), owner.get(target, "")
            if ends in weights:
                edges.setdefault(ends, DrawnEdge(*ends, f"{found.rule}: {found.message}", site, violation=True))

    joined = {name for ends in weights for name in ends}
    central = [package.name for package in packages if package.name in joined or not joined][:MAX_PACKAGES]
    shown = {*central, *(name for ends in edges for name in ends)}
    left, reached = set(), set()
    for (source, target), weight in weights.most_common():
        if source in shown and target in shown:
            is_first = source not in left or target not in reached
            minor = len(edges) >= _MAIN_ARROWS and (not is_first or weights[target, source] > weight)
            if not minor:
                left.add(source)
                reached.add(target)
            label = f"{source} uses {target} {counted(weight, 'time')}"
            edges.setdefault((source, target), DrawnEdge(source, target, label, weight=weight, minor=minor))

    top = commonpath([dirname(name.rstrip("/")) for name in shown] or [folder])
    nodes = [_drawn_package(package, top) for package in packages if package.name in shown]
    note = (
        f"{len(shown)} of {counted(len(packages), 'package')}. Red breaks a rule. "
        "Point at one for all of its arrows, click to open, double-click to go inside."
    )
    return Drawing(top or workspace.name, note, nodes, list(edges.values()), dirname(folder))


def _drawn_package(package: Package, top: str) -> DrawnNode:
    name, label = package.name, shorten(package.name.removeprefix(f"{top}/"), _LABEL_LENGTH)
    if not name.endswith(("/", "*")):
        return DrawnNode(name, label, name, "code", Spot(name))
    return DrawnNode(name, label, f"{name}: {counted(len(package.files), 'file')}", "package", Spot(name.rstrip("/*")))


def _broken_links(graph: Graph, violation: Violation) -> list[tuple[Spot, str]]:
    """Each site of a violation, with the file that it depends on."""
    sites = [Spot(*step[:4]) for step in violation.chain] or [Spot(violation.file, violation.line, violation.column)]
    links = [(site, following.file) for site, following in pairwise(sites)]
    last = sites[-1]
    edges = graph.edges_on_line(last.file, last.line) if last.file in graph.files else []
    if at_line := [edge for edge in edges if edge.kind != EdgeKind.DATA_FLOWS]:
        nearest = min(at_line, key=lambda edge: abs(edge.column - last.column))
        links.append((last, graph.path_of(nearest.target)))
    return links


def _drawn(node: Node) -> DrawnNode:
    role = "test" if node.is_test else "type" if node.kind in TYPE_KINDS else "code"
    detail = f"{node.kind} in {node.file}:{node.line}. {node.summary}"
    return DrawnNode(node.key, shorten(label_of(node), _LABEL_LENGTH), detail, role, spot_of(node))


def _arrow(
    graph: Graph, edge: Edge, ends: tuple[str, str], nodes: dict[str, DrawnNode], broken: set[tuple[str, int]]
) -> DrawnEdge:
    site = site_of(graph, edge)
    flows = edge.kind == EdgeKind.DATA_FLOWS
    verb = "flows to" if flows else edge.kind.name.lower()
    label = f"{nodes[ends[0]].label} {'possibly ' if edge.possible else ''}{verb} {nodes[ends[1]].label}"
    return DrawnEdge(*ends, label, site, possible=edge.possible, carries_data=flows, violation=site[:2] in broken)
