"""The tests to run for some code, the likeliest to run it first."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import ABSTRACT, CALLABLE_KINDS, TYPE_KINDS, Node
from synapses.query.dependants import uses_of
from synapses.query.library_bases import library_bases
from synapses.query.members import with_members
from synapses.query.reach.flow import Bounds, ReachingTest, reach_of
from synapses.query.reach.instances import inheritors_of
from synapses.query.reach.likelihood import judged_tests
from synapses.query.reach.suite import may_have_tests, share_of_test_functions

# Applications with thousands of tests take half of this. Where tests are rare, a long search seldom meets one.
_MOST_WAYS = 12_000
_SHARE_OF_A_FULL_SUITE = 0.2
_WAYS_WITH_RARE_TESTS = 300
# In a kernel, proven calls alone lead from one function to a hundred thousand.
_MOST_DEFINITIONS = 100_000
_DEFINITIONS_WITH_RARE_TESTS = 3000
# With no more tests than this, there is little to save by choosing among them.
_FEW_TESTS = 50
_ALWAYS_LISTED = 20
_READ_AT_A_GLANCE = 10
# Each costs a walk. For a larger change, all the tests that reach it are listed.
_MOST_JUDGED_APART = 12


class Selection(NamedTuple):
    tests: list[ReachingTest]
    unlikely: list[ReachingTest]
    """They can reach the code too, but only by doubtful ways, and nothing in them speaks of it."""
    stopped_early: bool = False
    """The walk met a bound, so there may be more."""


def select_tests(
    graph: Graph,
    code: Sequence[Node],
    broken: Sequence[Node] = (),
    limit: int | None = None,
    *,
    is_thorough: bool = False,
) -> Selection:
    """`code` has its members with it. `broken` still uses what is gone, so its tests come before all others.

    The search ends after `limit` definitions. Unless it `is_thorough`, it has bounds of its own too.
    """
    if not graph.derived(may_have_tests):
        return Selection([], [])
    how_well_tested = min(graph.derived(share_of_test_functions) / _SHARE_OF_A_FULL_SUITE, 1)
    ways = max(_MOST_WAYS * how_well_tested, _WAYS_WITH_RARE_TESTS)
    points = max(_MOST_DEFINITIONS * how_well_tested, _DEFINITIONS_WITH_RARE_TESTS)
    bounds = Bounds(limit or inf, inf) if is_thorough else Bounds(limit or points, ways)
    own = {node.id for node in code}
    outermost = [node for node in code if node.parent not in own]
    functions = [node for node in outermost if node.kind in CALLABLE_KINDS and not node.is_test]
    functions = functions if len(functions) <= _MOST_JUDGED_APART else []
    judged = [with_members(graph, function) for function in functions]
    inside = {node.id for members in judged for node in members}
    rest = [node for node in code if node.id not in inside]
    parts = [_of_function(graph, members, bounds) for members in judged]
    parts += [_ranked(graph, rest, bounds, may_choose=False)] if rest else []
    # Each part's likeliest come before any part's second.
    in_turn = sorted((item for part in parts for item in enumerate(part.tests)), key=lambda item: item[0])
    if broken:
        parts.append(_ranked(graph, broken, bounds, may_choose=False))
    first = sorted(parts[-1].tests, key=lambda test: test.distance) if broken else []
    tests = _each_once([*first, *(test for _, test in in_turn)])
    every = _each_once([*tests, *(test for part in parts for test in part.unlikely)])
    likely, unlikely = ([run for test in some for run in _as_run(graph, test)] for some in (tests, every[len(tests) :]))
    return Selection(likely, unlikely, any(part.stopped_early for part in parts))


def _of_function(graph: Graph, members: Sequence[Node], bounds: Bounds) -> Selection:
    """A function has all the tests of its only caller."""
    tests, unlikely, stopped_early = _ranked(graph, members, bounds, may_choose=True)
    chain = [members[0]]
    while unlikely and (caller := _only_caller(graph, chain[-1])) and caller not in chain:
        chain.append(caller)
        of_caller = {
            test.node.id for test in _ranked(graph, with_members(graph, caller), bounds, may_choose=True).tests
        }
        tests += [test for test in unlikely if test.node.id in of_caller]
        unlikely = [test for test in unlikely if test.node.id not in of_caller]
    return Selection(tests, unlikely, stopped_early)


def _ranked(graph: Graph, code: Sequence[Node], bounds: Bounds, *, may_choose: bool) -> Selection:
    reach = reach_of(graph, code, bounds)
    if len(reach.tests) <= _READ_AT_A_GLANCE:
        nearest = sorted(reach.tests, key=lambda test: (test.possible, test.distance, test.node.file, test.node.line))
        return Selection(nearest, [], reach.stopped_early)
    selection = Selection([], [], reach.stopped_early)
    for position, (test, is_likely) in enumerate(judged_tests(graph, code[0], reach)):
        is_kept = not may_choose or len(reach.tests) <= _FEW_TESTS or position < _ALWAYS_LISTED
        (selection.tests if is_kept or is_likely else selection.unlikely).append(test)
    return selection


def _only_caller(graph: Graph, function: Node) -> Node | None:
    uses = [edge for edge in uses_of(graph, function) if not edge.is_import and edge.source != function.id]
    if len({edge.source for edge in uses}) != 1 or not any(
        edge.kind.runs_target and edge.target == function.id for edge in uses
    ):
        return None
    return caller if (caller := graph.node(uses[0].source)).kind in CALLABLE_KINDS else None


def _each_once(tests: Sequence[ReachingTest]) -> list[ReachingTest]:
    found: dict[int, ReachingTest] = {}
    for test in tests:
        found.setdefault(test.node.id, test)
    return list(found.values())


def _as_run(graph: Graph, test: ReachingTest) -> Iterator[ReachingTest]:
    """A test that classes inherit runs once in each, and not in a base that is only there to be inherited."""
    node = test.node
    if not node.parent or (owner := graph.node(node.parent)).kind not in TYPE_KINDS or node.language == "go":
        yield test
        return
    inheritors = inheritors_of(graph, node, owner)
    for each in inheritors:
        is_mixin = each.language == "python" and not each.name.startswith("Test") and len(inheritors) > 1
        if each.flags & ABSTRACT or (is_mixin and not library_bases(graph, each)):
            continue
        inherited = node._replace(parent=each.id, qualified_name=f"{each.qualified_name}.{node.name}", file=each.file)
        placed = inherited._replace(line=each.line, column=each.column, start_line=each.line, end_line=each.line)
        yield test if each is owner else test._replace(node=placed)
