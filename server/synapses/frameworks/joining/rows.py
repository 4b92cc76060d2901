"""Collects the nodes and edges that joining makes, by file."""

from collections import defaultdict
from collections.abc import Iterable
from zlib import crc32

from synapses.graph.graph import Graph
from synapses.model.edge_kinds import EdgeKind
from synapses.model.facts import NodeRow
from synapses.model.graph import (
    EXPORTED,
    FIRST_WIRED_LOCAL_ID,
    GENERATED,
    POSSIBLE,
    TEST,
    WIRED,
    EdgeRow,
    file_id_of,
    file_node_id,
    unpack_place,
)
from synapses.model.wiring import FileWiring


class Rows:
    def __init__(self, graph: Graph, sources: Iterable[int]) -> None:
        """`sources` are the nodes that ends start from."""
        self._sources = graph.nodes(set(sources))
        self._nodes: dict[int, NodeRow] = {}
        self._edges: set[EdgeRow] = set()

    def path_of(self, source: int) -> str:
        return self._sources[source].file

    def is_test(self, source: int) -> bool:
        return self._sources[source].is_test

    def node(
        self, kind: str, name: str, source: int, place: int, end_line: int = 0, signature: str = "", summary: str = ""
    ) -> int:
        """Makes a node at that place in the source's file, unless the file has one of that name. Gives its id."""
        file_node = file_node_id(file_id_of(source))
        hashed = probe = crc32(f"{kind}{name}".encode(errors="replace"))
        while (node_id := file_node + FIRST_WIRED_LOCAL_ID + probe % FIRST_WIRED_LOCAL_ID) in self._nodes:
            if self._nodes[node_id][2:4] == (kind, name):
                return node_id
            probe += 1
        line, column, _, _ = unpack_place(place)
        flags = self._sources[source].flags & (TEST | GENERATED) | EXPORTED
        span = line, column, line, max(line, end_line)
        self._nodes[node_id] = (node_id, file_node, kind, name, name, *span, flags, signature or name, summary, hashed)
        return node_id

    def edge(self, source: int, kind: EdgeKind | int, target: int, place: int, *, possible: bool = False) -> None:
        self._edges.add((source, int(kind), target, place | WIRED | (POSSIBLE if possible else 0), 0))

    def by_file(self) -> dict[int, FileWiring]:
        found: dict[int, FileWiring] = defaultdict(lambda: FileWiring([], []))
        for node_id in sorted(self._nodes):
            found[file_id_of(node_id)].nodes.append(self._nodes[node_id])
        for row in sorted(self._edges):
            source, kind, target, place, origin = row
            if not place & POSSIBLE or (source, kind, target, place ^ POSSIBLE, origin) not in self._edges:
                found[file_id_of(source)].edges.append(row)
        return dict(found)
