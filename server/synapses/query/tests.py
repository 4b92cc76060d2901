"""Finds the tests that exercise a piece of code."""

from collections.abc import Iterable

from synapses.graph.graph import Graph
from synapses.model.graph import LOCAL_ID_MASK, Node, file_id_of, file_node_id
from synapses.query.carve import Carving, Neighbour
from synapses.query.links import Relation
from synapses.query.members import with_members
from synapses.query.reach.selection import select_tests

_DISTANT_TESTS = 6
_LIMIT_FOR_A_FEW = 400


def tests_reaching(graph: Graph, node: Node, *, limit: int | None = None) -> list[Node]:
    """The likeliest first. Whoever needs only a few can stop the walk after `limit` nodes."""
    selection = select_tests(graph, with_members(graph, node), limit=limit)
    return [test.node for test in selection.tests]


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
        distant = tests_reaching(graph, carving.target, limit=_LIMIT_FOR_A_FEW)
        distant = [node for node in distant if node.parent and node.id not in direct][:_DISTANT_TESTS]
        neighbours = [found for found in neighbours if found.node not in distant]
        neighbours[_DISTANT_TESTS:_DISTANT_TESTS] = [Neighbour(node, 0, Relation.TEST, 2) for node in distant]
    return Carving(carving.target, neighbours, carving.direct | dict.fromkeys(tests, Relation.TEST))


def test_file_ids(graph: Graph) -> set[int]:
    """Get it with `graph.derived`."""
    return _test_files_among(graph, (file.id for file in graph.files.values()))


def _test_files_among(graph: Graph, file_ids: Iterable[int]) -> set[int]:
    return {file_id_of(node.id) for node in graph.nodes(map(file_node_id, file_ids)).values() if node.is_test}
