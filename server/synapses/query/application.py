"""What a folder is as an application: where it starts, what it serves, stores and runs, and whom it talks to."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.edge_kinds import EdgeKind
from synapses.model.graph import CALLABLE_KINDS, GENERATED, TEST, Node
from synapses.model.paths import project_of
from synapses.query.endpoints import handlers_of
from synapses.query.folders import ROOT, files_under

_STARTING_FILE = re.compile(
    r"(^|/)(manage\.py|[aw]sgi\.py|__main__\.py|(main|server|app)\.(py|[cm]?[jt]sx?)|Program\.cs|config\.ru)$"
)
_MANIFEST = re.compile(r"(^|/)(package\.json|project\.json|pyproject\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?"
                       r"|Cargo\.toml|Gemfile|composer\.json|Dockerfile|manage\.py|[^/]+\.csproj)$")  # fmt: skip
_MODEL = re.compile(
    r"^class \w+\s*\((.*(\bmodels\.Model\b|\bdb\.Model\b|\btable=True)|Model\b)"
    r"|< (ApplicationRecord|ActiveRecord::Base)|\bextends (Model|Authenticatable|BaseEntity)\b|^model \w+|@Entity\b"
)
_MODEL_HINTS = ("Model", "table=True", "Record", "Authenticatable", "Entity", "model ")
_LARGEST_GROUP = 0.5


class Application(NamedTuple):
    starts: list[Node]
    routes: dict[str, list[Node]]
    """By the start of their paths; the largest group first."""
    models: list[Node]
    """The most used first."""
    jobs: list[tuple[Node, list[Node]]]
    """Events, each with its handlers."""
    settings: int
    links: list[tuple[str, str, int]]
    """One part sends to another at so many places."""


def application_in(graph: Graph, folder: str) -> Application | None:
    """None unless the folder has routes or jobs of its own, or sends to some."""
    paths = set(files_under(graph, folder)) if graph.wired_nodes else set()
    wired = [node for node in graph.wired_nodes if node.file in paths and not node.is_test]
    routes = [node for node in wired if node.kind == "route"]
    jobs = [(node, handlers_of(graph, node)) for node in wired if node.kind == "event"]
    links = _links(graph, paths) if paths else []
    if not routes and not links:
        return None
    return Application(
        _starts(graph, paths),
        _grouped(routes),
        _models(graph, paths),
        [(event, handlers) for event, handlers in jobs if handlers],
        sum(node.kind == "setting" for node in wired),
        links,
    )


def _starts(graph: Graph, paths: set[str]) -> list[Node]:
    mains = [node for name in ("main", "Main") for node in graph.nodes_named(name) if node.kind in CALLABLE_KINDS]
    mains = [node for node in mains if node.name == "main" or node.kind == "method"]
    files = [graph.file_node(path) for path in paths if _STARTING_FILE.search(path)]
    # A module that product code imports is a part, whatever it is called.
    imported = {target for source, target in graph.file_dependencies if not graph.file_node(source).is_test}
    found = {node.file: node for node in (*(one for one in files if one.file not in imported), *mains)}
    own = [node for node in found.values() if node.file in paths and not node.flags & (TEST | GENERATED)]
    return sorted(own, key=lambda node: (not _STARTING_FILE.search(node.file), node.file.count("/"), node.file))


def _grouped(routes: list[Node]) -> dict[str, list[Node]]:
    """By the first segment, and by further ones where that would put most routes together."""
    groups, open_prefixes = {"": routes}, [""]
    while open_prefixes:
        prefix = open_prefixes.pop()
        parts = defaultdict(list)
        for route in groups.pop(prefix):
            segments = route.name.partition(" ")[2].split("/")[1:]
            parts["/" + "/".join(segments[: prefix.count("/") + 1])].append(route)
        groups |= parts
        large = (name for name, part in parts.items() if len(part) > max(_LARGEST_GROUP * len(routes), 5))
        open_prefixes += [name for name in large if name not in (prefix, "/")]
    return dict(sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])))


def _models(graph: Graph, paths: set[str]) -> list[Node]:
    declared = [node for node in graph.types_with_signature_holding(_MODEL_HINTS) if _MODEL.search(node.signature)]
    for model in declared:
        subtypes = (edge.source for edge in graph.incoming(model.id) if edge.kind == EdgeKind.EXTENDS)
        declared += [node for node in graph.nodes(subtypes).values() if node not in declared]
    own = [node for node in declared if node.file in paths and not node.flags & (TEST | GENERATED)]
    return sorted(own, key=lambda node: (-len(graph.incoming(node.id)), node.name))


def _links(graph: Graph, paths: set[str]) -> list[tuple[str, str, int]]:
    parts = {path.rpartition("/")[0] for path in graph.files if _MANIFEST.search(path)}

    def part_of(path: str) -> str:
        """The nearest folder that is built by itself; else the top one."""
        folder = path.rpartition("/")[0]
        while "/" in folder and folder not in parts:
            folder = folder.rpartition("/")[0]
        return f"{folder or project_of(path) or ROOT}/"

    sites = defaultdict(set)
    edges = graph.edges_of_kind(EdgeKind.SENDS)
    nodes = graph.nodes(end for edge in edges for end in (edge.source, edge.target))
    for edge in edges:
        sender, target = nodes[edge.source], nodes[edge.target]
        for receiver in handlers_of(graph, target) or [target] if not sender.is_test else ():
            if part_of(sender.file) != part_of(receiver.file) and (sender.file in paths or receiver.file in paths):
                sites[part_of(sender.file), part_of(receiver.file)].add((sender.file, edge.line))
    counts = Counter({pair: len(lines) for pair, lines in sorted(sites.items())})
    return [(sender, receiver, count) for (sender, receiver), count in counts.most_common()]
