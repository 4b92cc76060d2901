from synapses.graph.possible import possible_targets


def snapshot(graph):
    """All that a graph holds, without the ids that differ from one database to the next."""

    def named(node_id):
        node = graph.node(node_id)
        return node.key, node.line, node.column

    found = {}
    for path in graph.files:
        ends = graph.loose_ends_in(path)
        edges = [*graph.edges_in(path), *(edge for end in ends for edge in possible_targets(graph, end))]
        wired = [node for node in graph.wired_nodes if node.file == path]
        found[path] = (
            sorted((named(node.parent) if node.parent else (), *node[2:]) for node in [*graph.nodes_in(path), *wired]),
            sorted(
                (named(e.source), e.kind, named(e.target), *e[3:7], named(e.origin) if e.origin else ()) for e in edges
            ),
            sorted((named(end.source), *end[1:]) for end in ends),
        )
    return found


def callers(graph, name):
    """The qualified names of what calls the nodes of that name."""
    edges = [edge for node in graph.nodes_named(name) for edge in graph.incoming(node.id) if edge.kind.name == "CALLS"]
    return sorted(graph.node(edge.source).qualified_name for edge in edges)
