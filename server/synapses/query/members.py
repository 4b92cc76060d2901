"""What belongs to a node, wherever the language lets it be declared."""

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, TYPE_KINDS, EdgeKind, Node, file_node_id
from synapses.query.folders import files_under


def with_members(graph: Graph, node: Node) -> list[Node]:
    """The node and all that is defined inside it. A type also has the methods that name it as their receiver."""
    if node.kind == "package":
        return [member for path in files_under(graph, node.file) for member in graph.nodes_in(path)]
    found = {node.id: node}
    for other in graph.nodes_in(node.file):
        if other.parent in found:
            found[other.id] = other
    if node.kind in TYPE_KINDS:
        found |= graph.nodes(edge.source for edge in graph.incoming(node.id) if edge.kind == EdgeKind.RECEIVES)
    return list(found.values())


def outermost_function(graph: Graph, node: Node) -> Node:
    """The function that a closure is written in; else the node itself."""
    while node.parent and node.parent != file_node_id(graph.files[node.file].id):
        parent = graph.node(node.parent)
        if parent.kind not in CALLABLE_KINDS:
            break
        node = parent
    return node
