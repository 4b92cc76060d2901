"""Finds what the project does not know about itself: heavily used code that has no test or no description."""

from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import CONSTRUCTOR, GENERATED, TEST, TYPE_KINDS, Node, file_id_of
from synapses.query.dependants import dependants_by_distance
from synapses.query.members import with_members
from synapses.query.tests import test_file_ids

HEAVY_USE = 5
"""Distinct callers."""
TEST_DEPTH = 3
_NODES_WALKED = 40
_MEMBERS_WALKED = 15
_HUBS_EXAMINED = 200


class Gap(NamedTuple):
    node: Node
    callers: int
    lacks: tuple[str, ...]
    """`test`, `description`, or both."""


class TestReach(NamedTuple):
    files: list[str]
    """Of the nearest tests that were found."""
    complete: bool
    """Whether everything within TEST_DEPTH steps was looked at."""


def detected_gaps(graph: Graph) -> list[Gap]:
    """The most used first."""
    callers, test_files = graph.callers_by_target(), graph.derived(test_file_ids)
    hubs = graph.nodes(target for target, sources in callers.items() if len(sources) >= HEAVY_USE).values()
    own = [node for node in hubs if not node.flags & (TEST | GENERATED) and node.file in graph.files]
    own = [node for node in own if not node.file.startswith("@")]
    gaps = []
    for node in sorted(own, key=lambda node: (-len(callers[node.id]), node.key))[:_HUBS_EXAMINED]:
        called_by_a_test = any(file_id_of(caller) in test_files for caller in callers[node.id])
        untested = not called_by_a_test and tests_near(graph, node) == TestReach([], complete=True)
        lacks = ("test",) * untested + ("description",) * (not is_described(graph, node))
        if lacks:
            gaps.append(Gap(node, len(callers[node.id]), lacks))
    return gaps


def tests_near(graph: Graph, node: Node) -> TestReach:
    """A short walk, because every context pays for it. It stops at the first distance that has a test."""
    start = with_members(graph, node) if node.kind in TYPE_KINDS else [node]
    complete = len(start) <= _MEMBERS_WALKED
    for ring, stopped in dependants_by_distance(graph, start[:_MEMBERS_WALKED], depth=TEST_DEPTH, limit=_NODES_WALKED):
        if files := sorted({found.node.file for found in ring if found.node.is_test and not found.possible}):
            return TestReach(files, False)
        complete &= not stopped
    return TestReach([], complete)


def is_described(graph: Graph, node: Node) -> bool:
    return bool(node.summary or (node.flags & CONSTRUCTOR and graph.node(node.parent).summary))
