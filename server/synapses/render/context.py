"""The answer of get_context for an intent: the target's source, what is known of it, its users, and what is near."""

from collections import Counter
from collections.abc import Mapping, Sequence

from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.query.carve import Carving, Neighbour
from synapses.query.links import Relation
from synapses.query.usage import Usage
from synapses.render.allowance import Allowance
from synapses.render.body import body_of
from synapses.render.entities import described, heading, name_and_line, summary_text
from synapses.render.mentions import account_lines
from synapses.render.neighbours import NeighbourList, is_user, leading_neighbours
from synapses.render.places import fit_lists
from synapses.render.source import source
from synapses.render.text import Page, counted, size_of
from synapses.render.usage import import_lines, sites_in_tests_lines, use_lists, verdict_lines

Section = tuple[str, list[str]]

_COUNTED_IF_LEFT_OUT = {Relation.IMPLEMENTATION: "implementation", Relation.CALLEE: "callee"}
_SEE_ALL = "get_impact lists them."
_FOOTER = 110
_USERS_WITH_CODE = 10
_TESTS_WITH_CODE = {"review": 6}
_FOR_USERS = 1700
_FOR_THE_NAME = 900
_FOR_IMPORTS = 160
_USERS_WITH_CODE_WHEN_READING = 4
_FOR_USERS_WHEN_READING = 800
_FOR_THE_NAME_WHEN_READING = 620
_FOR_TESTS_WHEN_READING = 170
_TEST_SITES_LISTED_WHEN_READING = 4


def neighbours_for(characters: int) -> int:
    """How many neighbours an answer of that size can use."""
    return max(60, characters // 100)


def overloads_section(graph: Graph, overloads: Sequence[Node], characters: int) -> Section:
    """The source of each where that is short, else its signature."""
    room = characters // (6 * max(len(overloads), 1))
    entries = [
        f"- {name_and_line(node)}\n{whole}" if len(whole := source(graph, node)) <= room else f"- {described(node)}"
        for node in overloads
    ]
    return "Other definitions of the same name", entries


def least_for_source(graph: Graph, target: Node) -> int:
    """The room in which an answer shows the target's source whole."""
    if target.kind == "package":
        return 0
    return (
        len(heading(target)) + size_of(graph.lines(target.file)[target.start_line - 1 : target.end_line]) + 2 * _FOOTER
    )


def render_context(
    graph: Graph,
    carving: Carving,
    usage: Usage,
    intent: str,
    allowance: Allowance,
    sections: Sequence[Section] = (),
    summaries: Mapping[int, str] | None = None,
    focus: int = 0,
) -> tuple[str, list[Neighbour]]:
    """The Markdown, and the neighbours that it shows.

    `sections` go between the source and the users. `focus` is a line that must be shown if the source is cut.
    """
    target, summaries = carving.target, summaries or {}
    page = Page(allowance.characters)
    page.add_shortened(f"# {heading(target)}")
    body = body_of(graph, target, intent, allowance, page.room - _FOOTER, focus)
    if target.id in summaries:
        page.add(summary_text(summaries[target.id]), keep=_FOOTER + len(body) + 1)
    page.add(*filter(None, [body]))
    page.add(*verdict_lines(usage), keep=_FOOTER)

    notes = Page(max(page.room - _FOOTER, 0) * 2 // 5)
    notes_left_out = sum(notes.add_section(title, lines) == len(lines) for title, lines in sections if lines)
    page.add(*notes.lines)
    neighbours = NeighbourList(graph, carving, intent, allowance, max(page.room - _FOOTER, 0) // 2)
    for_users = max(page.room - _FOOTER - neighbours.size, 0)
    if allowance.is_for_reading(intent):
        users, sites_hidden = _few_user_lines(graph, carving, usage, allowance, for_users)
    else:
        users, sites_hidden = _user_lines(graph, carving, usage, intent, allowance, for_users)
    page.add(*users)
    neighbours.add_detail(page.room - _FOOTER - neighbours.size, summaries)
    page.add(*neighbours.lines())

    missing = carving.totals - Counter(found.relation for found in neighbours.shown if found.distance == 1)
    left_out = [counted(sites_hidden, "site")] * bool(sites_hidden)
    left_out += [
        counted(missing[relation], noun) for relation, noun in _COUNTED_IF_LEFT_OUT.items() if missing[relation]
    ]
    left_out += [counted(notes_left_out, "section")] * bool(notes_left_out) + ["the source"] * (not body)
    left_out += ["mentions of its name"] * (not any(line.startswith("## `") for line in users) and bool(usage.account))
    if left_out:
        page.add_shortened(f"Left out: {', '.join(left_out)}. Raise token_budget.")
    shown = {found.node.id for found in neighbours.shown}
    return page.text(), [found for found in carving.neighbours if found.node.id in shown or is_user(found)]


def _few_user_lines(
    graph: Graph, carving: Carving, usage: Usage, allowance: Allowance, room: int
) -> tuple[list[str], int]:
    """As `_user_lines`, but a crowd of tests is given by its files, and imports only in the counts of the name."""
    page = Page(room)
    in_product, in_tests = usage.uses.apart_from_tests(graph)
    if carving.target.is_test or len(in_tests) <= _TEST_SITES_LISTED_WHEN_READING:
        in_product, in_tests = usage.uses, []
    ranked = sorted((found.node for found in carving.neighbours if is_user(found)), key=lambda node: node.is_test)
    with_code = {carving.target.id, *(node.id for node in ranked[:_USERS_WITH_CODE_WHEN_READING])}
    with_code.update(edge.source for edge in usage.uses.possible[: max(_USERS_WITH_CODE_WHEN_READING - len(ranked), 0)])
    where = " outside tests" * bool(in_tests)
    lists = use_lists(graph, usage._replace(uses=in_product), lambda node: node.id in with_code, _SEE_ALL, where)
    closing = sites_in_tests_lines(graph, in_tests, min(_FOR_TESTS_WHEN_READING, room // 4))
    if usage.account:
        closing += account_lines(graph, usage.account, allowance, min(_FOR_THE_NAME_WHEN_READING, room // 3))
    fit_lists(lists, min(room - size_of(closing), _FOR_USERS_WHEN_READING))
    page.add(*(line for each in lists for line in each.lines()))
    if not page.lines:
        page.add(*import_lines(graph, usage, min(_FOR_IMPORTS, room - size_of(closing))))
    page.add(*closing)
    return page.lines, sum(each.hidden for each in lists)


def _user_lines(
    graph: Graph, carving: Carving, usage: Usage, intent: str, allowance: Allowance, room: int
) -> tuple[list[str], int]:
    """With how many sites they neither list nor count. The closest users have their code, and the rest their lines."""
    page = Page(room)
    ranked = [found.node for found in carving.neighbours if is_user(found)]
    in_tests = [node.id for node in ranked if node.is_test and not carving.target.is_test]
    with_code = {node.id for node in [node for node in ranked if node.id not in in_tests][:_USERS_WITH_CODE]}
    with_code.update(in_tests[: _TESTS_WITH_CODE.get(intent, 0 if with_code else 2)], [carving.target.id])
    if allowance.asked_for:
        with_code.update(found.node.id for found in leading_neighbours(carving, allowance))
    # The readers of a field on an unknown type are not among the ranked.
    if usage.account:
        with_code.update(edge.source for edge in usage.account.further_guesses[:_USERS_WITH_CODE])
    lists = use_lists(graph, usage, lambda node: node.id in with_code, _SEE_ALL)
    for_account = min(allowance.for_side_list(_FOR_THE_NAME), page.room // 3)
    account = account_lines(graph, usage.account, allowance, for_account) if usage.account else []
    for_lists = page.room - size_of(account)
    fit_lists(lists, for_lists if allowance.asked_for else min(for_lists, _FOR_USERS))
    page.add(*(line for each in lists for line in each.lines()))
    page.add(*import_lines(graph, usage, min(allowance.for_side_list(_FOR_IMPORTS), page.room - size_of(account))))
    page.add(*account)
    return page.lines, sum(each.hidden for each in lists)
