"""Why the sites on one line have the edges that they have."""

from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.graph.possible import possible_targets
from synapses.model.forms import FROM_IMPORT, TAG
from synapses.model.graph import Edge, EdgeKind, LooseEnd, unpack_place
from synapses.resolve.program import Program
from synapses.resolve.trace import Trace, trace_site


class ExplainedSite(NamedTuple):
    kind: EdgeKind
    column: int
    length: int
    trace: Trace
    edges: list[Edge]
    """As the graph has them, possible ones too."""
    loose_ends: list[LooseEnd]


def explain_line(graph: Graph, path: str, line: int) -> list[ExplainedSite]:
    """From left to right."""
    file_id = graph.files[path].id
    overlaid = graph.overlay.files.get(file_id)
    stored_files = {file.id: file for file in graph.reader.files()}
    edges, loose_ends = graph.edges_in(path), graph.loose_ends_in(path)
    explained = []
    for site in overlaid.sites if overlaid else graph.reader.sites(file_id):
        kind, expr, _, place = site
        site_line, column, length, _ = unpack_place(place)
        if site_line != line:
            continue
        positions = {(line, column)}
        if expr and expr[TAG] == FROM_IMPORT:
            _, _, place_of_module = expr
            positions.add(unpack_place(place_of_module)[:2])
        own_ends = [end for end in loose_ends if (end.line, end.column) == (line, column)]
        own_edges = [edge for edge in edges if (edge.line, edge.column) in positions and not edge.manual]
        own_edges += [edge for end in own_ends for edge in possible_targets(graph, end)]
        program = Program(graph.reader, stored_files, graph.overlay, {})
        trace = trace_site(program, file_id, site)
        if expr or own_edges or trace.faults:
            explained.append(ExplainedSite(EdgeKind(kind), column, length, trace, own_edges, own_ends))
    return sorted(explained, key=lambda site: site.column)
