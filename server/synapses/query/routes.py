"""How one piece of code reaches another. The shortest route is often the wrong branch, so others are found too."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import islice, pairwise
from typing import NamedTuple

from synapses.function_values.calls import ValueCall, ValueCallSearch
from synapses.graph.graph import Graph
from synapses.graph.possible import possible_callers, possible_targets
from synapses.model.graph import Edge, EdgeKind, Node, Outcome
from synapses.query.members import with_members

MAX_NODES_VISITED = 30_000
MAX_ROUTES = 3
_VISITED_BEFORE_WALKING_BACK = 200
_MOST_ANCESTORS = 1_000
_BATCH = 200
# How far the search goes on after it has arrived: in hops, and in definitions whose steps are read.
_LONGEST_DETOUR = 5
_VISITED_FOR_OTHER_ROUTES = 600
# What a step costs, in hops, for each earlier route that took it.
_COST_OF_REUSE = 3
_MOST_POSSIBLE_HOPS = 8
_MOST_HOPS_BY_NAME = 3
# Each is tried only if those before it find nothing, so a proven chain of calls wins over a shorter guess.
_CALLS, _VALUES, _ANY_USE, _GUESSES = range(4)

_Steps = dict[int, dict[int, Edge]]
"""From each node that was visited, the first edge to each node that follows it."""

_ValueCalls = Mapping[int, Mapping[int, ValueCall]]
"""By caller, then by the function that it calls."""


class Hop(NamedTuple):
    node: Node
    edge: Edge | None
    """What leads on from the node; None at the end. OVERRIDES stands for dispatch, and so is followed backwards."""
    passed_at: str = ""
    """Of a call through a function value, where the function was passed."""


class Routes(NamedTuple):
    found: list[list[Hop]]
    """A shortest first. Each of the others shares as little with those before it as a short detour allows."""
    exhaustive: bool = True
    """Where none was found, whether all was searched."""


def find_routes(graph: Graph, start: Node, end: Node) -> Routes:
    """From anything in `start` to anything in `end`."""
    ends = {node.id for node in with_members(graph, end)}
    starts = [node.id for node in with_members(graph, start) if node.id not in ends] or [start.id]
    starts, exhaustive = [node_id for node_id in starts if node_id], True
    values: _ValueCalls = {}
    for reach in (_CALLS, _VALUES, _ANY_USE, _GUESSES):
        if reach == _VALUES and not (values := _value_calls_towards(graph, ends)):
            continue
        steps, arrived, searched_all = _breadth_first(graph, starts, ends, reach, values)
        routes = [_hops(graph, steps, ids, values) for ids in _different_routes(steps, starts, ends)] if arrived else []
        if credible := list(filter(_is_credible, routes)):
            return Routes(credible)
        exhaustive = exhaustive and (searched_all or arrived)
    return Routes([], exhaustive)


def _is_credible(route: Sequence[Hop]) -> bool:
    """With enough guesses, anything reaches anything."""
    guesses = [hop for hop in route if hop.edge and hop.edge.possible]
    return len(guesses) <= _MOST_POSSIBLE_HOPS and sum(not hop.passed_at for hop in guesses) <= _MOST_HOPS_BY_NAME


def _value_calls_towards(graph: Graph, ends: set[int]) -> _ValueCalls:
    """The calls through function values among the nearest of the code that leads to the ends."""
    search, found, frontier = ValueCallSearch(graph), set(ends), ends
    calls: dict[int, dict[int, ValueCall]] = defaultdict(dict)
    while frontier and len(found) <= _MOST_ANCESTORS:
        before: set[int] = set()
        for node in sorted(graph.nodes(frontier).values(), key=lambda node: (node.is_test, node.file, node.line)):
            search.add(node)
            before.update(_leading_to(graph, node, _CALLS))
        for call in search.found():
            calls[call.edge.source].setdefault(call.edge.target, call)
        before.update(caller for caller, targets in calls.items() if not found.isdisjoint(targets))
        frontier = before - found
        found |= frontier
    return calls


def _breadth_first(
    graph: Graph, starts: list[int], ends: set[int], reach: int, values: _ValueCalls
) -> tuple[_Steps, bool, bool]:
    """The steps that were seen, whether one arrives, and whether nothing was left to visit."""
    ancestors, walked_back = None, False
    steps: _Steps = defaultdict(dict)
    distances, queue = dict.fromkeys(starts, 0), deque(starts)
    fetched: dict[int, Node] = {}
    shortest, visits_left = 0, _VISITED_FOR_OTHER_ROUTES
    while queue and len(distances) < MAX_NODES_VISITED and visits_left:
        if not walked_back and len(distances) > _VISITED_BEFORE_WALKING_BACK:
            walked_back = True
            if ancestors := _ancestors(graph, ends, reach, values):
                queue = deque(node_id for node_id in queue if node_id in ancestors)
                continue
        if queue[0] not in fetched:
            fetched = graph.nodes(islice(queue, _BATCH))
        current = queue.popleft()
        if shortest and distances[current] >= shortest + _LONGEST_DETOUR:
            break
        visits_left -= bool(shortest)
        for following, edge in _steps(graph, current, reach, values):
            steps[current].setdefault(following, edge)
            if following in ends:
                shortest = shortest or distances[current] + 1
            elif following not in distances and (ancestors is None or following in ancestors):
                distances[following] = distances[current] + 1
                queue.append(following)
    return steps, bool(shortest), not queue


def _different_routes(steps: _Steps, starts: list[int], ends: set[int]) -> list[tuple[int, ...]]:
    taken: Counter[tuple[int, int]] = Counter()
    routes: list[tuple[int, ...]] = []
    for _ in range(MAX_ROUTES + 2):
        route = _cheapest(steps, starts, ends, taken)
        taken.update(pairwise(route))
        if route not in routes and len(routes) < MAX_ROUTES:
            routes.append(route)
    return routes


def _cheapest(steps: _Steps, starts: list[int], ends: set[int], taken: Counter[tuple[int, int]]) -> tuple[int, ...]:
    """Dijkstra's. Of equal routes, the first in the code wins."""
    heap: list[tuple[int, int, tuple[int, ...]]] = [(0, order, (start,)) for order, start in enumerate(starts)]
    order, settled = len(heap), set()
    while True:
        cost, _, route = heappop(heap)
        if len(route) > 1 and route[-1] in ends:
            return route
        if route[-1] not in settled:
            settled.add(route[-1])
            for following in steps.get(route[-1], ()):
                if following in ends or (following in steps and following not in settled):
                    order += 1
                    heappush(
                        heap, (cost + 1 + _COST_OF_REUSE * taken[route[-1], following], order, (*route, following))
                    )


def _hops(graph: Graph, steps: _Steps, ids: tuple[int, ...], values: _ValueCalls) -> list[Hop]:
    hops = []
    for one, other in pairwise(ids):
        edge, call = steps[one][other], values.get(one, {}).get(other)
        hops.append(Hop(graph.node(one), edge, call.passed_at if call and call.edge == edge else ""))
    return [*hops, Hop(graph.node(ids[-1]), None)]


def _ancestors(graph: Graph, ends: set[int], reach: int, values: _ValueCalls) -> set[int] | None:
    """All from which `_steps` could lead to the ends; None if that is a lot.

    Most code is reached from little, and reaches much, so this spares the search nearly all of its work.
    """
    found, frontier = set(ends), ends
    while frontier:
        before: set[int] = set()
        for node in graph.nodes(frontier).values():
            if len(found) + len(before) > _MOST_ANCESTORS:
                return None
            before.update(_leading_to(graph, node, reach))
        before.update(caller for caller, targets in values.items() if not frontier.isdisjoint(targets))
        frontier = before - found
        found |= frontier
    return found


def _leading_to(graph: Graph, node: Node, reach: int) -> Iterator[int]:
    yield from (edge.source for edge in graph.incoming(node.id) if _is_followed(edge, reach))
    yield from (edge.target for edge in graph.outgoing(node.id) if edge.kind == EdgeKind.OVERRIDES)
    if reach == _GUESSES:
        yield from (edge.source for edge in possible_callers(graph, node))


def _is_followed(edge: Edge, reach: int) -> bool:
    return edge.kind.runs_target or (reach >= _ANY_USE and (edge.kind.is_use or edge.kind == EdgeKind.RECEIVES))


def _steps(graph: Graph, node_id: int, reach: int, values: _ValueCalls) -> Iterator[tuple[int, Edge]]:
    for edge in graph.outgoing(node_id):
        if _is_followed(edge, reach):
            yield edge.target, edge
    yield from ((target, call.edge) for target, call in values.get(node_id, {}).items())
    node = graph.node(node_id)
    if node.kind in ("method", "property"):
        yield from ((edge.source, edge) for edge in graph.incoming(node_id) if edge.kind == EdgeKind.OVERRIDES)
    if reach == _GUESSES:
        for call in graph.loose_ends(node_id):
            if call.outcome == Outcome.UNTYPED:
                yield from ((edge.target, edge) for edge in possible_targets(graph, call))
