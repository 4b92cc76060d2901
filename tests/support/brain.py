"""Short ways to ask a workspace's brain."""


def summary(workspace, name):
    with workspace.reading() as graph:
        (node,) = graph.nodes_named(name)
        return workspace.brain.summaries(graph, [node]).get(node.id)


def insight(workspace, name):
    with workspace.reading() as graph:
        return workspace.brain.insight(graph, graph.nodes_named(name)[0])


def explanation(workspace, violation):
    with workspace.reading() as graph:
        return workspace.brain.explanations(graph, [violation])[0]


def nearest(workspace, text, required=True):
    vector = workspace.brain.embed_query(text, required=required)
    with workspace.reading() as graph:
        return [node.name for node in workspace.brain.nearest(graph, vector, 10)]


def long_function(name, parameters="rows"):
    return f"def {name}({parameters}):\n" + "".join(f"    print({number})\n" for number in range(30))


def all_bytes_under(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
