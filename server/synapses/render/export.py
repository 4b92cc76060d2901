"""The whole graph as rows for other programs. Nothing in them depends on the order in which files were indexed."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO

from synapses.function_values.calls import all_value_calls
from synapses.graph.graph import Graph
from synapses.graph.namesakes import Namesakes
from synapses.model.graph import CONSTRUCTOR, POSSIBLE, Edge, EdgeKind, Outcome
from synapses.render.graphml import write_rows

Row = dict[str, Any]


def write_jsonl(graph: Graph, output: BinaryIO) -> None:
    # ASCII only, so that no reader takes U+2028 in a name for the end of a line.
    lines = map(json.JSONEncoder(separators=(",", ":"), check_circular=False).encode, exported_rows(graph))
    while batch := list(islice(lines, 2000)):
        output.write("\n".join([*batch, ""]).encode())


def write_graphml(graph: Graph, output: BinaryIO) -> None:
    write_rows(exported_rows(graph), output)


def exported_rows(graph: Graph) -> Iterator[Row]:
    """Every node, then every edge."""
    ids, namesakes = _public_ids(graph), Namesakes(graph)
    folders = sorted({path[:at] for path in graph.files for at, character in enumerate(path) if character == "/"})
    for folder in folders:
        yield _node_row(f"{folder}/", "package", folder.rpartition("/")[2], folder, folder, 1, 1, "", True)
    for node in graph.all_nodes():
        yield _node_row(
            ids[node.id],
            node.kind,
            node.name,
            node.qualified_name,
            node.file,
            node.line,
            node.end_line,
            node.language,
            node.exported,
        )
    for folder in folders:
        if "/" in folder:
            yield _edge_row("CONTAINS", _folder_id(folder), f"{folder}/", folder, 1)
    passed_at: dict[str, dict[Edge, str]] = defaultdict(dict)
    for call in graph.derived(all_value_calls).calls:
        passed_at[graph.path_of(call.edge.source)].setdefault(call.edge, call.passed_at)
    for path in graph.files:
        for node in graph.nodes_in(path):
            if container := ids.get(node.parent) or _folder_id(path):
                yield _edge_row("CONTAINS", container, ids[node.id], path, node.line)
        sites = sorted(
            (edge.line, edge.column, edge.kind.name, ids[source], ids[edge.target], edge.possible, edge.manual)
            for edge in _edges_in(graph, path, namesakes)
            if (source := edge.origin if edge.kind is EdgeKind.DATA_FLOWS else edge.source) in ids
            and edge.target in ids
        )
        for line, _, kind, source_id, target_id, possible, manual in sites:
            row = _edge_row(kind, source_id, target_id, path, line, possible)
            yield row | {"manual": True} if manual else row
        for edge, place in sorted(
            passed_at[path].items(), key=lambda item: (item[0].line, item[0].column, ids[item[0].target])
        ):
            yield _edge_row("CALLS", ids[edge.source], ids[edge.target], path, edge.line, True) | {"passed_at": place}


def _public_ids(graph: Graph) -> dict[int, str]:
    """`file::qualified.name`. Overloads and redefinitions after the first add `#2`, `#3` and so on."""
    ids: dict[int, str] = {}
    uses: Counter[str] = Counter()
    for node in graph.all_nodes():
        key = public_id = node.key
        while uses[public_id]:
            uses[key] += 1
            public_id = f"{key}#{uses[key]}"
        uses[public_id] += 1
        ids[node.id] = public_id
    return ids


def _edges_in(graph: Graph, path: str, namesakes: Namesakes) -> Iterator[Edge]:
    edges = graph.edges_in(path)
    yield from edges
    yield from _calls_of_inherited_constructors(graph, edges)
    yield from (edge for edge in graph.manual_edges if graph.path_of(edge.source) == path)
    for call in graph.loose_ends_in(path):
        if call.outcome >= Outcome.UNTYPED:
            yield from namesakes.possible_targets(call)


def _calls_of_inherited_constructors(graph: Graph, edges: list[Edge]) -> Iterator[Edge]:
    """The graph has a call of the class there, and only a reference to the constructor that runs."""
    calls = {(edge.line, edge.column) for edge in edges if edge.kind is EdgeKind.CALLS}
    named = [edge for edge in edges if edge.kind is EdgeKind.REFERENCES and (edge.line, edge.column) in calls]
    targets = graph.nodes(edge.target for edge in named)
    for edge in named:
        if edge.target in targets and targets[edge.target].flags & CONSTRUCTOR:
            yield edge._replace(kind=EdgeKind.CALLS, flags=edge.flags | POSSIBLE)


def _folder_id(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _node_row(*values: str | int) -> Row:
    fields = ("type", "id", "kind", "name", "qualified_name", "file", "line", "end_line", "language", "exported")
    return dict(zip(fields, ("node", *values), strict=True))


def _edge_row(kind: str, source: str, target: str, file: str, line: int, possible: bool = False) -> Row:
    certainty = "possible" if possible else "resolved"
    return {
        "type": "edge",
        "kind": kind,
        "from": source,
        "to": target,
        "file": file,
        "line": line,
        "certainty": certainty,
    }
