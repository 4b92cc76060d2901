"""What belongs to a node, wherever the language lets it be declared."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

from synapses.graph.graph import Graph
from synapses.model.edge_kinds import EdgeFamily
from synapses.model.graph import CALLABLE_KINDS, TYPE_KINDS, EdgeKind, Node, file_node_id
from synapses.query.folders import files_under


def with_members(graph: Graph, node: Node) -> list[Node]:
    """The node and all that is defined inside it. A type also has the methods that name it as their receiver."""
    if node.kind == "package":
        return [member for path in files_under(graph, node.file) for member in graph.nodes_in(path)]
    if not node.parent:
        return graph.nodes_in(node.file)
    children = defaultdict(list)
    for other in graph.nodes_in(node.file):
        children[other.parent].append(other)
    inside = [node]
    for member in inside:
        inside += children[member.id]
    found = {member.id: member for member in [node, *sorted(inside[1:], key=lambda member: member.line)]}
    if node.kind in TYPE_KINDS:
        found |= graph.nodes(edge.source for edge in graph.incoming(node.id) if edge.kind == EdgeKind.RECEIVES)
    return list(found.values())


def with_bases(graph: Graph, types: Sequence[Node]) -> list[int]:
    """Those of the nodes that are types, then all that they inherit from, nearest first."""
    found = [node.id for node in types if node.kind in TYPE_KINDS]
    for type_id in found:
        bases = (edge.target for edge in graph.outgoing(type_id) if edge.kind.family == EdgeFamily.INHERITANCE)
        found += [base for base in dict.fromkeys(bases) if base not in found]
    return found


def own_lines(graph: Graph, node: Node) -> list[int]:
    """A function's lines; of anything else, those that no smaller definition has."""
    numbers = set(range(node.start_line, min(node.end_line, len(graph.lines(node.file))) + 1))
    if node.kind not in CALLABLE_KINDS:
        nodes, after = graph.nodes_in(node.file), node.line if node.parent else 0
        first, last = (bisect_right(nodes, line, 1, key=attrgetter("line")) for line in (after, node.end_line))
        for other in nodes[first:last]:
            numbers.difference_update(range(other.start_line, other.end_line + 1))
    return sorted(numbers)


def outermost_function(graph: Graph, node: Node) -> Node:
    """The function that a closure is written in; else the node itself."""
    while node.parent and node.parent != file_node_id(graph.files[node.file].id):
        parent = graph.node(node.parent)
        if parent.kind not in CALLABLE_KINDS:
            break
        node = parent
    return node
