"""How one piece of code reaches another."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.graph.possible import possible_callers, possible_targets
from synapses.model.graph import Edge, EdgeKind, Node, Outcome
from synapses.query.members import with_members

MAX_NODES_VISITED = 30_000
_VISITED_BEFORE_WALKING_BACK = 200
_MOST_ANCESTORS = 1_000
_BATCH = 200
# Each is tried only if those before it find nothing, so a proven chain of calls wins over a shorter guess.
_CALLS, _ANY_USE, _GUESSES = range(3)


class Hop(NamedTuple):
    node: Node
    edge: Edge | None
    """What leads on from the node; None at the end. OVERRIDES stands for dispatch, and so is followed backwards."""


class Route(NamedTuple):
    hops: list[Hop]
    """Empty if none was found."""
    exhaustive: bool = True


def find_route(graph: Graph, start: Node, end: Node) -> Route:
    """A shortest route from anything in `start` to anything in `end`."""
    ends = {node.id for node in with_members(graph, end)}
    starts = [node.id for node in with_members(graph, start) if node.id not in ends] or [start.id]
    exhaustive = True
    for reach in (_CALLS, _ANY_USE, _GUESSES):
        route = _breadth_first(graph, starts, ends, reach)
        if route.hops:
            return route
        exhaustive = exhaustive and route.exhaustive
    return Route([], exhaustive)


def _breadth_first(graph: Graph, starts: list[int], ends: set[int], reach: int) -> Route:
    ancestors, walked_back = None, False
    came_from: dict[int, tuple[int, Edge] | None] = dict.fromkeys(starts)
    queue = deque(node_id for node_id in starts if node_id)
    fetched: dict[int, Node] = {}
    while queue and len(came_from) < MAX_NODES_VISITED:
        if not walked_back and len(came_from) > _VISITED_BEFORE_WALKING_BACK:
            walked_back = True
            if ancestors := _ancestors(graph, ends, reach):
                queue = deque(node_id for node_id in queue if node_id in ancestors)
                continue
        if queue[0] not in fetched:
            fetched = graph.nodes(islice(queue, _BATCH))
        current = queue.popleft()
        for following, edge in _steps(graph, current, reach):
            if following in ends:
                hops = [Hop(graph.node(following), None), Hop(graph.node(current), edge)]
                while step := came_from[hops[-1].node.id]:
                    hops.append(Hop(graph.node(step[0]), step[1]))
                return Route(hops[::-1])
            if following not in came_from and (ancestors is None or following in ancestors):
                came_from[following] = current, edge
                queue.append(following)
    return Route([], not queue)


def _ancestors(graph: Graph, ends: set[int], reach: int) -> set[int] | None:
    """All from which `_steps` could lead to the ends; None if that is a lot.

    Most code is reached from little, and reaches much, so this spares the search nearly all of its work.
    """
    found, frontier = set(ends), ends
    while frontier:
        before: set[int] = set()
        for node in graph.nodes(frontier).values():
            if len(found) + len(before) > _MOST_ANCESTORS:
                return None
            before.update(edge.source for edge in graph.incoming(node.id) if _is_followed(edge, reach))
            before.update(edge.target for edge in graph.outgoing(node.id) if edge.kind == EdgeKind.OVERRIDES)
            if reach == _GUESSES:
                before.update(edge.source for edge in possible_callers(graph, node))
        frontier = before - found
        found |= frontier
    return found


def _is_followed(edge: Edge, reach: int) -> bool:
    return edge.kind.runs_target or (reach > _CALLS and (edge.kind.is_use or edge.kind == EdgeKind.RECEIVES))


def _steps(graph: Graph, node_id: int, reach: int) -> Iterator[tuple[int, Edge]]:
    for edge in graph.outgoing(node_id):
        if _is_followed(edge, reach):
            yield edge.target, edge
    node = graph.node(node_id)
    if node.kind in ("method", "property"):
        yield from ((edge.source, edge) for edge in graph.incoming(node_id) if edge.kind == EdgeKind.OVERRIDES)
    if reach == _GUESSES:
        for call in graph.loose_ends(node_id):
            if call.outcome == Outcome.UNTYPED:
                yield from ((edge.target, edge) for edge in possible_targets(graph, call))
