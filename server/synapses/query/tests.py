"""Finds the tests that exercise a piece of code."""

from collections.abc import Iterable, Sequence

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, LOCAL_ID_MASK, Edge, EdgeKind, Node, file_id_of, file_node_id
from synapses.query.carve import Carving, Neighbour
from synapses.query.dependants import Dependant, dependants_by_distance
from synapses.query.links import Relation
from synapses.query.members import outermost_function, with_members

DEPTH = 6
NODE_LIMIT = 400
_DISTANT_TESTS = 6


def tests_reaching(graph: Graph, node: Node, *, depth: int = DEPTH, limit: int = NODE_LIMIT) -> list[Node]:
    """Tests with a proven chain of uses to the node, nearest first. The walk stops after about `limit` nodes."""
    rings = dependants_by_distance(graph, with_members(graph, node), depth=depth, limit=limit)
    return [test.node for test in tests_among(graph, [found for ring, _ in rings for found in ring])]


def with_tests(graph: Graph, carving: Carving, *, far: bool) -> Carving:
    """The carving with the test code that uses its target set apart. `far` adds tests that reach it indirectly."""
    if carving.target.is_test:
        return carving
    users = (Relation.CALLER, Relation.USER)
    test_files = _test_files_among(graph, set(map(file_id_of, carving.direct)))
    # The many that were not ranked are known by their files. Only the ranked have their nodes loaded.
    tests = {found.node.id for found in carving.neighbours if found.node.is_test and found.node.parent}
    tests |= {i for i in carving.direct if file_id_of(i) in test_files and i & LOCAL_ID_MASK}
    tests = {i for i in tests if carving.direct.get(i) in users}
    neighbours = [
        found._replace(relation=Relation.TEST) if found.node.id in tests else found for found in carving.neighbours
    ]
    if far:
        direct = {found.node.id for found in neighbours if found.distance == 1}
        distant = [node for node in tests_reaching(graph, carving.target) if node.id not in direct]
        distant = [node for node in distant if node.parent][:_DISTANT_TESTS]
        neighbours = [found for found in neighbours if found.node not in distant]
        neighbours[_DISTANT_TESTS:_DISTANT_TESTS] = [Neighbour(node, 0, Relation.TEST, 2) for node in distant]
    return Carving(carving.target, neighbours, carving.direct | dict.fromkeys(tests, Relation.TEST))


def test_file_ids(graph: Graph) -> set[int]:
    """Get it with `graph.derived`."""
    return _test_files_among(graph, (file.id for file in graph.files.values()))


def _test_files_among(graph: Graph, file_ids: Iterable[int]) -> set[int]:
    return {file_id_of(node.id) for node in graph.nodes(map(file_node_id, file_ids)).values() if node.is_test}


def tests_among(graph: Graph, dependants: Sequence[Dependant]) -> list[Dependant]:
    """Those that a test runner would run: not helpers that other test code calls, nor a file with a listed test."""
    in_tests = [found for found in dependants if found.node.is_test]
    helpers = {edge.target for found in in_tests for edge in found.edges if _uses_as_helper(found.node, edge)}
    graph.nodes({found.node.parent for found in in_tests if found.node.parent})  # In one query, for the closures.
    tests: dict[int, Dependant] = {}
    for found in in_tests:
        node = outermost_function(graph, found.node)
        if node.id not in helpers:
            tests.setdefault(node.id, found._replace(node=node))
    with_functions = {test.node.file for test in tests.values() if test.node.kind in CALLABLE_KINDS}
    with_helpers = {found.node.file for found in in_tests if found.node.id in helpers}

    def runs_by_itself(test: Dependant) -> bool:
        """As a file of anonymous tests does, but not one that only imports something for its helpers."""
        calls = any(edge.kind.runs_target for edge in test.edges)
        return test.node.file not in with_functions and (calls or test.node.file not in with_helpers)

    return [test for test in tests.values() if test.node.kind in CALLABLE_KINDS or runs_by_itself(test)]


def _uses_as_helper(user: Node, edge: Edge) -> bool:
    """A test may call a helper or be decorated by it. A file that names a test is only listing it for the runner."""
    return edge.kind.runs_target or (edge.kind == EdgeKind.REFERENCES and bool(user.parent))
