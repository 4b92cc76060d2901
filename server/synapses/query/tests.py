"""Finds the tests that exercise a piece of code."""

from collections.abc import Sequence

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, EdgeKind, Node
from synapses.query.dependants import Dependant, dependants_by_distance
from synapses.query.members import outermost_function, with_members

DEPTH = 6
NODE_LIMIT = 400


def tests_reaching(graph: Graph, node: Node, *, depth: int = DEPTH, limit: int = NODE_LIMIT) -> list[Node]:
    """Tests with a proven chain of uses to the node, nearest first. The walk stops after about `limit` nodes."""
    rings = dependants_by_distance(graph, with_members(graph, node), depth=depth, limit=limit)
    return [test.node for test in tests_among(graph, [found for ring, _ in rings for found in ring])]


def tests_among(graph: Graph, dependants: Sequence[Dependant]) -> list[Dependant]:
    """Those that a test runner would run: not helpers that other test code calls, nor a file with a listed test."""
    in_tests = [found for found in dependants if found.node.is_test]
    helpers = {edge.target for found in in_tests for edge in found.edges if edge.kind == EdgeKind.CALLS}
    tests: dict[int, Dependant] = {}
    for found in in_tests:
        node = outermost_function(graph, found.node)
        if node.id not in helpers:
            tests.setdefault(node.id, found._replace(node=node))
    with_functions = {test.node.file for test in tests.values() if test.node.kind in CALLABLE_KINDS}
    return [test for test in tests.values() if test.node.kind in CALLABLE_KINDS or test.node.file not in with_functions]
