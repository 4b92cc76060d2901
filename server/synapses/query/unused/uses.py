"""All the definitions of a project and what each uses, read in one go."""

import re
from collections import defaultdict
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.edge_kinds import EdgeFamily
from synapses.model.graph import IN_IMPORT, LINE_SHIFT, LOCAL_ID_BITS, LOCAL_ID_MASK, EdgeKind, Node
from synapses.store.whole_graph import every_edge, every_node_id

_USES = frozenset(int(kind) for kind in EdgeKind if kind.is_use and kind != EdgeKind.IMPORTS)
_INHERITS = frozenset(int(kind) for kind in EdgeKind if kind.family == EdgeFamily.INHERITANCE and kind.is_use)
_RECEIVES, _OVERRIDES = int(EdgeKind.RECEIVES), int(EdgeKind.OVERRIDES)
_WORD = re.compile(r"[A-Za-z0-9_]+")


class ProjectUses(NamedTuple):
    nodes: dict[int, Node]
    used_by: dict[int, list[int]]
    """What each node uses. To import something is not to use it."""
    imported_by: dict[int, list[int]]
    """The definitions that each file imports by name."""
    owners: dict[int, int]
    """The type of each method, wherever it is declared."""
    overrides: dict[int, list[int]]
    """In both directions."""
    subtypes: dict[int, list[int]]
    explained: dict[int, list[tuple[int, int]]]
    """By file, the line and target of each site."""


def project_uses(graph: Graph) -> ProjectUses:
    connection, overlay = graph.reader.connection, graph.overlay
    nodes = graph.nodes([*every_node_id(connection), *(row[0] for row in overlay.nodes)])
    rows = every_edge(connection)
    if overlay.hidden_edges:
        rows = [row for row in rows if row[0] >> LOCAL_ID_BITS not in overlay.hidden_edges]
    rows += (row for row in overlay.edges if not row[4])
    rows += ((edge.source, edge.kind, edge.target, 0, 0) for edge in graph.manual_edges)
    found = ProjectUses(
        nodes, defaultdict(list), defaultdict(list), {}, defaultdict(list), defaultdict(list), defaultdict(list)
    )
    _, used_by, imported_by, owners, overrides, subtypes, explained = found
    for source, kind, target, place, _ in rows:
        if kind in _USES:
            explained[source >> LOCAL_ID_BITS].append((place >> LINE_SHIFT, target))
            if place & IN_IMPORT:
                imported_by[source & ~LOCAL_ID_MASK].append(target)
            else:
                used_by[source].append(target)
            if kind in _INHERITS:
                subtypes[target].append(source)
        elif kind == _RECEIVES:
            owners[source] = target
        elif kind == _OVERRIDES:
            overrides[source].append(target)
            overrides[target].append(source)
    return found


def word_of(name: str) -> str:
    """What stands for the name in a search by whole words: `valid` for `valid?`. Empty if nothing can."""
    return name if name.isascii() and name.isidentifier() else max(_WORD.findall(name), key=len, default="")
