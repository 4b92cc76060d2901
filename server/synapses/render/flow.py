"""The answer of the mode `flow`: the condensed code of some functions, their helpers, and where their calls go."""

from collections import deque
from collections.abc import Collection, Sequence
from itertools import pairwise
from sys import maxsize

from synapses.graph.graph import Graph
from synapses.model.graph import TYPE_KINDS, EdgeKind, Node
from synapses.model.secrets import without_secrets
from synapses.query.condensed_code import RETURNS_ITS_ERROR
from synapses.query.endpoints import handlers_of
from synapses.query.flow import (
    callees_of,
    classes_named_by_fields,
    functions_in,
    helpers_among,
    is_function,
    other_implementations,
    statements_of,
)
from synapses.query.members import with_bases
from synapses.query.routes import Hop
from synapses.render.allowance import Allowance
from synapses.render.entities import constants_lines, located, name_and_line
from synapses.render.places import by_file_on_one_line, nodes_by_file
from synapses.render.text import Page, code, fence, listed, shorten, size_of

_LEGEND = "Condensed, so not for editing: no comments, logging or closing brackets"
_STATEMENT_LENGTH = 1200
_FOR_HELPERS = 800
_FOR_CALLEES = 500
_MOST_CALLEES_NAMED = 20
_CLASSES_NAMED = 4
_CONSTANTS_SHOWN = 8
_FOR_BASES = 300
_FOR_IMPLEMENTATIONS = 500
_FOR_WHAT_IS_LEFT_OUT = 200
# A function of a line or two does what its name says.
_SHORTEST_WORTH_NAMING = 4


def render_flow(
    graph: Graph, functions: Sequence[Node], helped: Sequence[Node], notes: Sequence[str], allowance: Allowance
) -> tuple[str, list[Node]]:
    """The Markdown, and the functions whose code it shows. The helpers of the `helped` follow the `functions`."""
    page, shown, left_out = Page(allowance.characters), list[Node](), list[Node]()
    for note in notes:
        page.add(shorten(note, page.room // 8))
    has_go = any(function.language == "go" for function in functions)
    page.add(f"{_LEGEND}." + f" `{RETURNS_ITS_ERROR}` stands for `if err != nil {{ return err }}`." * has_go)
    for function in functions:
        room = page.room - _FOR_WHAT_IS_LEFT_OUT * (len(functions) > 1)
        lines = _function_lines(graph, function, shown[-1] if shown else None, None if shown else room)
        (shown if page.add(*lines, keep=page.room - room) else left_out).append(function)
    page.add(*by_file_on_one_line("Left out; raise token_budget", nodes_by_file(left_out), page.room))

    for_helpers, waiting = min(_FOR_HELPERS, page.room - _FOR_CALLEES), deque(shown)
    callees: dict[Node, None] = {}
    while waiting:
        called = callees_of(graph, caller := waiting.popleft())
        callees.update(dict.fromkeys(called))
        is_helped = caller in helped or caller not in functions
        for helper in helpers_among(graph, called, caller) if is_helped else ():
            lines = _function_lines(graph, helper, shown[-1])
            if helper not in shown and helper not in left_out and size_of(lines) <= for_helpers:
                for_helpers -= size_of(lines)
                page.add(*lines)
                shown.append(helper)
                waiting.append(helper)
    page.add(*constants_lines(graph, shown, _CONSTANTS_SHOWN))
    bases = [node for node in graph.nodes(with_bases(graph, shown)).values() if node not in shown]
    page.add(*by_file_on_one_line("They inherit from", nodes_by_file(bases), min(_FOR_BASES, page.room)))
    further = [
        node
        for node in callees
        if node not in shown and node not in left_out and node.end_line - node.line >= _SHORTEST_WORTH_NAMING
    ]
    page.add(*_callee_lines(further, {node.file for node in functions}, min(_FOR_CALLEES, page.room)))
    return page.text(), shown


def inherited_handler_notes(graph: Graph, target: Node) -> list[str]:
    notes = []
    for handler in handlers_of(graph, target):
        if handler.kind in TYPE_KINDS:
            named = listed([located(node) for node in classes_named_by_fields(graph, handler)], _CLASSES_NAMED)
            served = f"{code(target.name)} is served by a library's method, which {located(handler)} inherits."
            notes.append(served + f" Its fields name {named}." * bool(named))
    return notes


def dispatch_notes(graph: Graph, route: Sequence[Hop]) -> list[str]:
    notes = []
    for hop, following in pairwise(route):
        if hop.edge and hop.edge.kind == EdgeKind.OVERRIDES:
            label = f"A call of {code(hop.node.qualified_name)} may go to, or through, these too"
            others = nodes_by_file(other_implementations(graph, hop.node, following.node))
            notes += by_file_on_one_line(label, others, _FOR_IMPLEMENTATIONS)
    return notes


def _callee_lines(callees: Sequence[Node], own_files: Collection[str], room: int) -> list[str]:
    """Where not all fit, those in the same files are named, then the longest, since they do the work."""
    longest_first = sorted(callees, key=lambda node: (node.file not in own_files, node.line - node.end_line))
    for count in range(min(len(callees), _MOST_CALLEES_NAMED), 0, -1):
        (line,) = by_file_on_one_line("They call", nodes_by_file(longest_first[:count]), maxsize)
        line += f"; and {len(callees) - count:,} more" * (count < len(callees))
        if len(line) < room:
            return [line]
    return []


def _function_lines(graph: Graph, function: Node, above: Node | None, room: int | None = None) -> list[str]:
    """With `room`, as much of its start as fits."""
    title = f"## {name_and_line(function) if above and above.file == function.file else located(function)}"
    title += "" if is_function(function) or not functions_in(graph, function) else ", apart from its functions"
    statements = statements_of(graph, function)
    rows = [
        f"{each.line} {' ' * each.depth}{shorten(without_secrets(each.text), _STATEMENT_LENGTH)}" for each in statements
    ]
    lines = [title, fence("\n".join(rows))]
    if room is None or size_of(lines) <= room:
        return lines
    page = Page(room - size_of([title, lines[1].partition("\n")[0] * 2]) - _FOR_WHAT_IS_LEFT_OUT // 2)
    count = next(count for count, row in enumerate(rows) if not page.add(row))
    rest = f"Left out: lines {statements[count].line}-{function.end_line}. Raise token_budget."
    return [title, fence("\n".join(rows[:count])), rest] if count else lines
