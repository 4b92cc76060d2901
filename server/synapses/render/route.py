"""How one piece of code reaches another, with the code at each hop."""

from collections.abc import Sequence
from itertools import groupby

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, IMPLIED, Edge, EdgeKind, Node
from synapses.query.routes import MAX_NODES_VISITED, Hop, Routes
from synapses.render.allowance import Allowance
from synapses.render.entities import located, name_and_line, site
from synapses.render.source import source_to_read
from synapses.render.text import Page, code, counted, size_of

_NOTE = 60
_FOR_THE_END = 900
_FOR_A_HOP = 500


def render_routes(graph: Graph, start: Node, end: Node, routes: Routes, reversed_: bool, allowance: Allowance) -> str:
    page = Page(allowance.characters)
    if not routes.found and start == end:
        page.add_shortened(f"`target` and `to` are both {located(start)}, and no path was found back to itself.")
        return page.text()
    if not routes.found:
        limit = "" if routes.exhaustive else f" among the nearest {MAX_NODES_VISITED:,} definitions"
        page.add_shortened(
            f"No path was found between {located(start)} and {located(end)}{limit}, in either direction. "
            "Calls that a library makes, computed names and long chains of guesses are not followed: "
            "get_impact on the end shows all that names it."
        )
        return page.text()
    if reversed_:
        page.add_shortened(f"No path leads from {located(start)} to {located(end)}, but one leads the other way.")
        start, end = end, start
    first = routes.found[0]
    page.add_shortened(f"# Path from {_named(start)} to {_named(end)}: {counted(len(first) - 1, 'hop')}")
    lines = _hop_lines(graph, list(enumerate(first, 1)))
    others = [line for position in range(1, len(routes.found)) for line in _other_route(graph, routes, position)]
    spare = page.room - _NOTE - size_of(lines + others)
    # The end first, then backwards, since the last hops usually do the work.
    for position, hop in reversed(list(enumerate(first))):
        room = min(spare - 1, allowance.for_side_list(_FOR_A_HOP if hop.edge else _FOR_THE_END))
        if hop.node.kind in CALLABLE_KINDS and (allowance.asked_for or not hop.edge):
            text = source_to_read(graph, hop.node)
            if len(text) <= room:
                lines[position] += f"\n{text}"
                spare -= len(text) + 1
    lines += others
    for position, line in enumerate(lines):
        if not page.add(line, keep=_NOTE if position < len(lines) - 1 else 0):
            page.add_shortened(f"\nLeft out: {counted(len(lines) - position, 'step')}. Raise token_budget.")
            break
    return page.text()


def _other_route(graph: Graph, routes: Routes, position: int) -> list[str]:
    """A run of hops that an earlier route has shown is given by its two ends."""
    hops, known = routes.found[position], {hop for earlier in routes.found[:position] for hop in earlier}
    lines = [f"## Another route: {counted(len(hops) - 1, 'hop')}"]
    for is_known, numbered in groupby(enumerate(hops, 1), key=lambda item: item[1] in known):
        run = list(numbered)
        if is_known:
            ends = dict.fromkeys(name_and_line(hop.node) for _, hop in (run[0], run[-1]))
            lines.append(f"{run[0][0]}. {' to '.join(ends)}, as above")
        else:
            lines += _hop_lines(graph, run)
    return lines


def _named(node: Node) -> str:
    return code(node.qualified_name) if node.parent else located(node)


def _hop_lines(graph: Graph, numbered: Sequence[tuple[int, Hop]]) -> list[str]:
    """A file is named where the route enters it."""
    lines, path = [], ""
    for number, hop in numbered:
        place = name_and_line(hop.node) if hop.node.file == path else located(hop.node)
        lines.append(f"{number}. {place}{_step(graph, hop)}")
        path = hop.node.file
    return lines


def _step(graph: Graph, hop: Hop) -> str:
    if hop.edge is None:
        return ""
    if hop.edge.kind == EdgeKind.OVERRIDES:
        return " dispatches to"
    if hop.edge.manual:
        return f" {_verb(hop.edge)} (a recorded link)"
    verb = f"possibly calls (as a value, passed at {hop.passed_at})" if hop.passed_at else _verb(hop.edge)
    return f" {verb} at {site(graph, hop.node.file, hop.edge.line)}"


def _verb(edge: Edge) -> str:
    if not edge.possible:
        return f"{edge.kind.verb}s"
    return f"possibly calls ({'implied by the syntax' if edge.flags & IMPLIED else 'matched by name only'})"
