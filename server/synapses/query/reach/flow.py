"""Every test that can reach some code.

A walk goes backwards from the code, surest way first, and gathers all that can lead to it. Then the set of tests that
reach each point flows forwards over what was gathered, so that a way with a condition lets through only the tests
that meet it. Such a set is an integer: a row of bits, one for each test, for each amount of doubt.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.cancellation import stop_if_cancelled
from synapses.model.graph import EdgeKind, Node
from synapses.query.reach.suite import is_named_as_a_test, is_test_case, tests_in
from synapses.query.reach.ways import Way, Ways

_MOST_DOUBT = 6
# In the order of the walk, a step counts as this much doubt.
_PER_STEP = 0.5
# Every point holds bits for all the tests that flow together, which for a whole large suite would take gigabytes.
_TESTS_AT_ONCE = 4096

_WaysOut = dict[int, list[tuple[int, Way]]]
"""From each point: the points that it leads to, and by which way."""


class ReachingTest(NamedTuple):
    node: Node
    distance: int
    doubt: int
    possible: bool
    """Its surest way to the code has a step that is matched by name or by convention."""


class Reach(NamedTuple):
    tests: list[ReachingTest]
    nearest: list[Node]
    """The product code on the way, nearest first."""
    ways_from_product: int
    """How many lead straight into the first of the code."""
    stopped_early: bool


class Bounds(NamedTuple):
    points: float
    ways_in_doubt: float
    """After so many ways, the walk goes on only along chains of proven steps that start at the code."""


class _Arrival(NamedTuple):
    cost: float
    distance: int
    is_guess: bool
    point: int
    is_proven: bool = True
    """No step on the way is a guess, or has a condition."""


def reach_of(graph: Graph, code: Sequence[Node], bounds: Bounds) -> Reach:
    ways = graph.derived(Ways)
    ways.refresh()
    starts = [_Arrival(0, 0, False, node.id) for node in code]
    importers = (way for node in code if not node.parent for way in ways.importing(node))
    starts += [_Arrival(way.doubt, 1, False, way.source) for way in importers]
    arrivals, stopped_early = _walk_back(ways, starts, bounds)
    nodes = graph.nodes(point for point in arrivals if point > 0).values()
    tests = [node for node in nodes if is_test_case(graph, node)]
    leading_on = _leading_on(ways, arrivals)
    for file, points in _run_by_no_known_test(graph, arrivals, leading_on, tests).items():
        tests.append(file)
        leading_on[file.id] += [(point, Way(file.id, 0)) for point in points]
        arrivals[file.id] = arrivals[points[0]]
    batches = (tests[at : at + _TESTS_AT_ONCE] for at in range(0, len(tests), _TESTS_AT_ONCE))
    doubts = (each for batch in batches for each in zip(batch, _doubts(leading_on, starts, batch), strict=True))
    return Reach(
        [
            ReachingTest(test, arrivals[test.id].distance, doubt, arrivals[test.id].is_guess)
            for test, doubt in doubts
            if doubt >= 0
        ],
        sorted((node for node in nodes if not node.is_test), key=lambda node: arrivals[node.id].distance),
        sum(not graph.node(abs(way.source)).is_test for way in ways.into(code[0].id)),
        stopped_early,
    )


def _walk_back(ways: Ways, starts: Sequence[_Arrival], bounds: Bounds) -> tuple[dict[int, _Arrival], bool]:
    waiting, arrivals = list(starts), dict[int, _Arrival]()
    heapify(waiting)
    ways_left, passed_over, proven = bounds.ways_in_doubt, set[int](), set[int]()
    while waiting:
        cost, distance, is_guess, point, is_proven = arrival = heappop(waiting)
        # A point that a guess led to first is walked again, so that the chain of proven steps goes on through it.
        if point in (proven if is_proven else arrivals):
            continue
        if len(arrivals) >= bounds.points + len(starts):
            return arrivals, True
        if ways_left < 0 and not is_proven:
            passed_over.add(point)
            continue
        stop_if_cancelled()
        into = ways.into(point)
        if point not in arrivals:
            arrivals[point] = arrival
            ways_left -= len(into) * bool(distance)
        if is_proven:
            proven.add(point)
        for source, doubt, condition, is_by_guess in into:
            stays_proven = is_proven and not (is_by_guess or condition)
            if source not in (proven if stays_proven else arrivals):
                steps = source > 0
                further = cost + doubt + _PER_STEP * steps
                heappush(waiting, _Arrival(further, distance + steps, is_guess or is_by_guess, source, stays_proven))
            if condition and condition not in arrivals:
                further = cost + doubt + _PER_STEP
                heappush(waiting, _Arrival(further, distance + 1, is_guess or is_by_guess, condition, False))
    return arrivals, not passed_over <= arrivals.keys()


def _leading_on(ways: Ways, points: Iterable[int]) -> _WaysOut:
    leading_on: _WaysOut = defaultdict(list)
    for point in points:
        for way in ways.into(point):
            leading_on[way.source].append((point, way))
            if way.condition:
                leading_on[way.condition].append((point, way))
    return leading_on


def _run_by_no_known_test(
    graph: Graph, arrivals: dict[int, _Arrival], leading_on: _WaysOut, tests: Sequence[Node]
) -> dict[Node, list[int]]:
    """The points in each file of tests that none of them leads to, nearest first. Some unknown framework runs those."""
    reached = [test.id for test in tests]
    left = arrivals.keys() - reached
    for source in reached:
        further = left & {point for point, _ in leading_on[source]}
        left -= further
        reached += further
    found: dict[str, list[int]] = defaultdict(list)
    for point in sorted(left, key=arrivals.__getitem__):
        if (node := graph.node(abs(point))).is_test and is_named_as_a_test(node.file):
            found[node.file].append(point)
    by_file = {}
    for path, points in found.items():
        file = graph.file_node(path)
        has_helpers = tests_in(graph, path) or any(edge.kind == EdgeKind.IMPORTS for edge in graph.incoming(file.id))
        # A fake is mostly called in ways that are not seen, so only plain uses count where there may be some.
        if kept := [point for point in points if not has_helpers or (point > 0 and arrivals[point].is_proven)]:
            by_file[file] = kept
    return by_file


def _doubts(leading_on: _WaysOut, starts: Sequence[_Arrival], tests: Sequence[Node]) -> list[int]:
    """The least with which each test reaches the code; -1 if it does not."""
    reaching, bits = _tests_by_point(leading_on, tests), 0
    for start in starts:
        bits |= reaching[start.point]
    rows = f"{bits:b}"[::-1]
    return [rows[position :: len(tests)].find("1") for position in range(len(tests))]


def _tests_by_point(leading_on: _WaysOut, tests: Sequence[Node]) -> dict[int, int]:
    """A test that is in one row is in all the later ones. The last row takes any doubt."""
    stop_if_cancelled()
    width = len(tests)
    in_every_row = sum(1 << width * row for row in range(_MOST_DOUBT + 1))
    all_rows = (1 << width * (_MOST_DOUBT + 1)) - 1
    last_row = all_rows >> width * _MOST_DOUBT << width * _MOST_DOUBT
    reaching = defaultdict(int, {test.id: in_every_row << position for position, test in enumerate(tests)})
    waiting, is_waiting = deque(reaching), set(reaching)
    while waiting:
        is_waiting.remove(changed := waiting.popleft())
        for point, (source, doubt, condition, _) in leading_on[changed]:
            arriving = reaching[source] & reaching[condition] if condition else reaching[source]
            if doubt:
                arriving = arriving << width * doubt & all_rows | arriving & last_row
            if (joined := reaching[point] | arriving) != reaching[point]:
                reaching[point] = joined
                if point not in is_waiting:
                    is_waiting.add(point)
                    waiting.append(point)
    return reaching
