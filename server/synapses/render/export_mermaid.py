"""The graph as a Mermaid flowchart, at the finest level that Mermaid will draw with its default limits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import BinaryIO

from synapses.graph.graph import Graph
from synapses.model.edge_kinds import EdgeFamily
from synapses.model.graph import CALLABLE_KINDS, TYPE_KINDS, EdgeKind

MAX_EDGES = 500
MAX_CHARACTERS = 50_000
_MAX_BOXES = 150
_SYMBOL_EDGES = [
    kind for kind in EdgeKind if kind.is_use and kind.family not in (EdgeFamily.REFERENCE, EdgeFamily.TYPE)
]


def write_mermaid(graph: Graph, output: BinaryIO) -> None:
    text = next(text for lines in _diagrams(graph) if len(text := "\n".join([*lines, ""])) < MAX_CHARACTERS)
    output.write(text.encode())


def _diagrams(graph: Graph) -> Iterator[list[str]]:
    if graph.node_count <= 10 * _MAX_BOXES and (symbols := _symbols(graph)):
        yield symbols
    deepest = max((path.count("/") + 1 for path in graph.files), default=1)
    for depth in range(deepest, 0, -1):
        arrows: Counter[tuple[str, str]] = Counter()
        for (source, target), count in graph.file_dependencies.items():
            if target in graph.files and (pair := (_box(source, depth), _box(target, depth)))[0] != pair[1]:
                arrows[pair] += count
        if len(arrows) <= MAX_EDGES and len({box for pair in arrows for box in pair}) <= _MAX_BOXES:
            yield _dependencies(arrows, len(arrows))
    for shown in (MAX_EDGES, 50, 0):
        yield _dependencies(arrows, shown)


def _symbols(graph: Graph) -> list[str] | None:
    edges = [edge for path in graph.files for edge in graph.edges_in(path) if edge.kind in _SYMBOL_EDGES]
    linked = {end for edge in edges for end in (edge.source, edge.target)}
    nodes = [node for node in graph.all_nodes() if node.id in linked or node.kind in CALLABLE_KINDS | TYPE_KINDS]
    names = {node.id: f"n{number}" for number, node in enumerate(nodes)}
    arrows = dict.fromkeys(
        f"  {names[edge.source]} {'-.->' if edge.possible else '-->'}|{edge.kind.name.lower()}| {names[edge.target]}"
        for edge in edges
        if edge.target in names
    )
    if len(nodes) > _MAX_BOXES or len(arrows) > MAX_EDGES:
        return None
    members: dict[str, list[str]] = defaultdict(list)
    for node in nodes:
        members[node.file] += [f"    {names[node.id]}[{_label(node.qualified_name)}]"] if node.parent else []
    lines = ["flowchart LR"]
    for number, (path, boxes) in enumerate(members.items()):
        name = names.get(graph.file_node(path).id, f"f{number}")
        lines += [f"  subgraph {name}[{_label(path)}]", *boxes, "  end"] if boxes else [f"  {name}[{_label(path)}]"]
    return [*lines, *arrows]


def _dependencies(arrows: Counter[tuple[str, str]], shown: int) -> list[str]:
    heaviest = sorted(arrows.most_common(shown))
    names = {box: f"n{number}" for number, box in enumerate(sorted({box for pair, _ in heaviest for box in pair}))}
    return [
        "flowchart LR",
        "  %% Too many symbols to draw. An arrow counts the edges from one file or folder to another.",
        *([f"  %% The {len(arrows) - shown:,} lightest arrows are left out."] if len(arrows) > shown else []),
        *(f"  {name}[{_label(box)}]" for box, name in names.items()),
        *(f"  {names[source]} -->|{count}| {names[target]}" for (source, target), count in heaviest),
    ]


def _box(path: str, depth: int) -> str:
    parts = path.split("/")
    return path if len(parts) <= depth else "/".join(parts[:depth]) + "/"


def _label(text: str) -> str:
    """Entity codes keep a name from being read as syntax, Markdown or HTML."""
    return '"' + re.sub(r"__|[^\w ./-]", lambda found: "".join(f"#{ord(c)};" for c in found[0]), text) + '"'
