"""What the graph knows of the lines that spell one name, unsaved text included."""

from collections.abc import Collection

from synapses.graph.graph import Graph
from synapses.model.graph import IMPLIED, EdgeKind, LooseEnd, edge_from_row, file_id_of, loose_end_from_row
from synapses.store import name_sites


def targets_by_line(graph: Graph, targets: Collection[int]) -> dict[tuple[int, int], int]:
    """For each file's id and line that names one of the targets, which."""
    hidden = graph.overlay.hidden_edges
    stored = name_sites.lines_using(graph.reader.connection, targets)
    found = {(file_id, line): target for file_id, line, target in stored if file_id not in hidden}
    for target in graph.overlay.edges_by_target.keys() & targets:
        for edge in map(edge_from_row, graph.overlay.edges_by_target[target]):
            if edge.kind.names_target and not edge.flags & IMPLIED:
                found[file_id_of(edge.source), edge.line] = target
    return found


def loose_imports_and_calls(graph: Graph, file_ids: Collection[int], name: str) -> list[LooseEnd]:
    """What those files import from outside the project, and their calls of that name that reach nothing in it."""
    unsaved = graph.overlay.resolutions
    rows = name_sites.imports_and_calls_ending_in(graph.reader.connection, set(file_ids) - unsaved.keys(), name)
    rows += (row for file_id in unsaved.keys() & file_ids for row in unsaved[file_id].loose_ends)
    return [end for end in map(loose_end_from_row, rows) if end.kind == EdgeKind.IMPORTS or end.name.endswith(name)]
