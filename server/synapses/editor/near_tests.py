"""The few tests that a card names. The whole search, which a lens makes, can take a second on a cold graph."""

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, TYPE_ONLY, Node
from synapses.query.members import with_members
from synapses.query.reach.suite import is_test_case, suite_size

_DEPTH = 3
_MOST_FOLLOWED = 40
_LEADING_ON = {*CALLABLE_KINDS, "route", "event"}


def near_tests(graph: Graph, node: Node) -> list[Node]:
    """Those with a short chain of proven uses that leads to it, the nearest first, and then those named after it."""
    ring = with_members(graph, node) if graph.derived(suite_size) else []
    seen, room = {each.id for each in ring}, _MOST_FOLLOWED
    tests: list[Node] = []
    for _ in range(_DEPTH):
        followed = ring[:room]
        room -= len(followed)
        users = graph.nodes(user for each in followed for user in _users_of(graph, each) if user not in seen)
        seen.update(users)
        cases = {user.id: user for user in users.values() if is_test_case(graph, user)}
        tests += sorted(cases.values(), key=lambda test: _squeezed(node.name) not in _squeezed(test.name))
        # Whoever imports a file or names a type does not thereby run the code in it.
        ring = [user for user in users.values() if user.kind in _LEADING_ON and user.id not in cases]
        ring.sort(key=lambda user: not user.is_test)
    return tests


def _squeezed(name: str) -> str:
    return name.lower().replace("_", "")


def _users_of(graph: Graph, node: Node) -> list[int]:
    edges = graph.incoming(node.id)
    users = [e.source for e in edges if e.kind.is_use and not (e.is_import or e.possible or e.flags & TYPE_ONLY)]
    if node.kind == "route":
        # What else sends a request is another program.
        return [user.id for user in graph.nodes(users).values() if user.is_test]
    is_closure = node.kind in CALLABLE_KINDS and graph.node(node.parent).kind in CALLABLE_KINDS
    return [node.parent, *users] if is_closure else users
