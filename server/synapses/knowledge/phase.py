"""Which phase of development a piece of code belongs to, and how tangled it is."""

import re
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import GENERATED, EdgeKind, Node

_PHASES = {
    "deployment": re.compile(
        r"(^|/)(\.github|\.ci|\.circleci|deploy|deployment|helm|k8s|terraform)/|Dockerfile|docker-compose|\.tf$|Jenkinsfile"
    ),
    "migration": re.compile(r"(^|/)(migrations?|migrate|alembic/versions)/V?\d[^/]*$"),
    "documentation": re.compile(r"(^|/)(docs?|examples?)/|\.(md|mdx|rst|adoc)$"),
    "configuration": re.compile(r"\.(jsonc?|ya?ml|toml|ini|cfg|properties)$|(^|/)(Makefile|CMakeLists\.txt)$"),
}


class Fan(NamedTuple):
    users: frozenset[int]
    used: frozenset[int]

    @property
    def complexity(self) -> float:
        return (len(self.users) + len(self.used)) * (1 + len(self.used) / 10)


def phase_of(node: Node) -> str:
    if node.flags & GENERATED:
        return "generated"
    if node.is_test:
        return "testing"
    path = node.file + "/" * (node.kind == "package")
    return next((phase for phase, pattern in _PHASES.items() if pattern.search(path)), "development")


def complexity(graph: Graph, node: Node) -> float:
    return fan_of(graph, node).complexity


def fan_of(graph: Graph, node: Node) -> Fan:
    """The distinct nodes that are proven to use this one, and that it uses. To import a definition is not to use it."""
    ignored = (EdgeKind.DATA_FLOWS, EdgeKind.RECEIVES)
    incoming = (edge for edge in graph.incoming(node.id) if not (node.parent and edge.is_import))
    users = {edge.source for edge in incoming if edge.kind not in ignored and not edge.possible}
    used = {edge.target for edge in graph.outgoing(node.id) if edge.kind not in ignored and not edge.possible}
    return Fan(frozenset(users - {node.id}), frozenset(used - {node.id}))
