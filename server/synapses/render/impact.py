"""The answer of get_impact: every direct site, a line for each thing further out, and the rest of the name's lines."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from synapses.graph.graph import Graph
from synapses.query.impact import NODE_LIMIT, Impact
from synapses.query.usage import Usage
from synapses.render.allowance import Allowance
from synapses.render.mentions import account_lines
from synapses.render.places import by_file_on_one_line, fit_lists, nodes_by_file
from synapses.render.tests_to_run import test_lines
from synapses.render.text import Page, counted, size_of
from synapses.render.usage import import_lines, use_lists, verdict_lines
from synapses.render.wiring import entry_point_lines, other_lines

_FOR_A_RING = 220
_FOR_ENTRY_POINTS = 900
_FOR_IMPORTS = 220
_FOR_TESTS = 220
_FOR_OVERRIDES = 900
_FOOTER = 60


def add_impact(
    graph: Graph,
    page: Page,
    usage: Usage,
    impact: Impact,
    allowance: Allowance,
    left_behind: Collection[tuple[int, int]],
) -> None:
    """`left_behind` has the file's id and the line of each site that the page already lists."""
    for line in verdict_lines(usage):
        page.add_shortened(line)
    lists = use_lists(graph, usage, where=" besides those left behind" * bool(left_behind), listed_above=left_behind)
    room = page.room - _FOOTER
    # The sites' numbers come first, but cannot take the room in which the rest is counted.
    for_closing = min(max((room - sum(each.size_of_numbers for each in lists)) * 3 // 4, room // 4), room * 3 // 5)
    closing = _closing(graph, usage, impact, allowance, for_closing if any(map(len, lists)) else room)
    fit_lists(lists, room - size_of(closing))
    page.add(*(line for each in lists for line in each.lines()))
    if hidden := sum(each.hidden for each in lists):
        page.add_shortened(f"Left out: {counted(hidden, 'site')}. Raise token_budget.")
    page.add(*closing)


def _closing(graph: Graph, usage: Usage, impact: Impact, allowance: Allowance, room: int) -> list[str]:
    further = Page(max(room * 2 // 5 if usage.account else room, 0))
    further.add(*test_lines(impact.tests, min(allowance.for_side_list(_FOR_TESTS), further.room // 2)))
    before_tests = Page(further.room)
    for lines in _further_lines(graph, usage, impact, allowance, before_tests):
        before_tests.add(*lines)
    body = before_tests.lines + further.lines
    closing = ["## Further out", *body] if body else []
    if usage.inside and usage.inside[0].kind == "route":
        return closing + other_lines(graph, usage, allowance, min(room - size_of(closing), _FOR_A_RING))
    return closing + (account_lines(graph, usage.account, allowance, room - size_of(closing)) if usage.account else [])


def _further_lines(
    graph: Graph, usage: Usage, impact: Impact, allowance: Allowance, page: Page
) -> Iterator[Sequence[str]]:
    """Each is made when the one before it is on the page, and leaves half of the room to those after it."""

    def room(usual: int) -> int:
        return min(allowance.for_side_list(usual), max(page.room // 2, min(page.room, 50)))

    yield entry_point_lines(impact.entry_points, room(_FOR_ENTRY_POINTS))
    for label, nodes in (("Overrides or implements", impact.overridden), ("Implementations", impact.implementations)):
        yield by_file_on_one_line(label, nodes_by_file(nodes), room(_FOR_OVERRIDES))
    yield import_lines(graph, usage, room(_FOR_IMPORTS))
    further = [found for found in impact.proven if found.distance > 1 and found.node.kind != "route"]
    for distance, count in Counter(found.distance for found in further).items():
        ring = nodes_by_file(found.node for found in further if found.distance == distance)
        yield by_file_on_one_line(f"At distance {distance} ({count:,})", ring, room(_FOR_A_RING))
    if impact.stopped_early:
        yield [f"- The walk stopped at {NODE_LIMIT:,} definitions, so more lie further out."]
