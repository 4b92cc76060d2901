"""Routes, events and settings in answers: the context of one, and the ones that an impact ends at."""

from collections.abc import Sequence

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.graph import TYPE_KINDS, WRITE, Edge, EdgeKind, Node
from synapses.model.wiring import guards_of
from synapses.query.carve import Carving
from synapses.query.endpoints import code_that_serves, other_lines_with_path
from synapses.query.entry_points import NODE_LIMIT, EntryPoints
from synapses.query.usage import Usage
from synapses.render.allowance import Allowance
from synapses.render.application import fitted_line
from synapses.render.body import body_of
from synapses.render.entities import heading, located
from synapses.render.mentions import account_lines, unsearched_lines
from synapses.render.neighbours import NeighbourList
from synapses.render.places import PlaceList, by_file_on_one_line, fit_lists, nodes_by_file, places_of_edges
from synapses.render.source import source, source_to_read
from synapses.render.text import Page, code, counted, size_of

_FOR_OTHER_LINES = 320
_FOR_A_CLASS = 2000
_FOR_CALLERS = 500
_FOR_TESTS = 360
_SHARE_OF_SOURCE = 0.6
_FOR_A_LATER_LINE = 120
_ENTRY_LABELS = {"route": "Routes", "event": "Jobs and events", "file": "Pages"}
_TITLES = {"route": "Requested by", "event": "Sent by", "setting": "Read by"}


def render_wired_context(
    graph: Graph, usage: Usage, carving: Carving, sections: Sequence[tuple[str, list[str]]], allowance: Allowance
) -> str:
    """`carving` and `sections` are those of the handler, where there is just one."""
    target, page = usage.inside[0], Page(allowance.characters)
    page.add_shortened(f"# {heading(target)}")
    page.add(*_guard_lines(graph, target))
    handlers = code_that_serves(graph, target)
    written = source if allowance.asked_for else source_to_read
    for position, handler in enumerate(handlers):
        title = f"## Handled by {heading(handler)}" if handler is not target else "## Handled in place"
        room = int(page.room * _SHARE_OF_SOURCE) // (len(handlers) - position)
        if handler.kind in TYPE_KINDS:
            title += ", through a method that it inherits from a library"
            text = body_of(graph, handler, "plan", allowance, min(room - len(title), _FOR_A_CLASS))
        else:
            text = written(graph, handler, room - len(title))
        page.add(title, *filter(None, [text]))
    notes = Page(page.room // 4)
    for title, lines in sections:
        notes.add_section(title, lines)
    page.add(*notes.lines)
    neighbours = NeighbourList(graph, carving, "understand", allowance, page.room // 4)
    closing = other_lines(graph, usage, allowance, min(allowance.for_side_list(_FOR_OTHER_LINES), page.room // 5))
    page.add(*_sender_lines(graph, usage, allowance, page.room - neighbours.size - size_of(closing)))
    page.add(*closing)
    page.add(*neighbours.lines())
    return page.text()


def other_lines(graph: Graph, usage: Usage, allowance: Allowance, room: int) -> list[str]:
    """What grep would find besides: a request whose URL could not be worked out is among these."""
    if usage.account:
        return account_lines(graph, usage.account, allowance, room)
    fragment, lines, unsearched = other_lines_with_path(graph, usage.inside[0])
    if not fragment:
        return []
    label = f"Other lines with {code(fragment)}, which lead to no route"
    listed = by_file_on_one_line(label, {path: list(map(str, found)) for path, found in lines.items()}, room, "line")
    return (listed if lines else [f"- No other line has {code(fragment)}."]) + unsearched_lines(unsearched)


def entry_point_lines(reached: EntryPoints, room: int) -> list[str]:
    groups: dict[str, list[str]] = {}
    for one in sorted(
        reached.found, key=lambda one: (one.is_by_convention, list(_ENTRY_LABELS).index(_sort_of(one.node)))
    ):
        how = "possibly, through a library or a callback" if one.is_by_convention else "that it can affect"
        names = groups.setdefault(f"{_ENTRY_LABELS[_sort_of(one.node)]} {how}", [])
        name = code(one.node.name if one.node.parent else one.node.file)
        names += [name] * (name not in names)
    page = Page(room)
    for position, (label, names) in enumerate(groups.items()):
        later = list(groups.items())[position + 1 :]
        kept = min(
            sum(len(title) + min(size_of(others), _FOR_A_LATER_LINE) + 30 for title, others in later), page.room // 2
        )
        # A part of a crowd is only a sample, so it gets half of the room.
        share = (page.room - kept) // (1 if size_of(names) + 2 * len(names) < page.room - kept else 2)
        page.add(*fitted_line(f"{label} ({len(names):,})", names, share) or [f"- {label}: {len(names):,}"])
    if reached.stopped_early:
        page.add(f"- The search for routes stopped at {NODE_LIMIT:,} definitions.")
    return page.lines


def _sort_of(node: Node) -> str:
    return node.kind if node.kind in _ENTRY_LABELS else "file"


def _guard_lines(graph: Graph, route: Node) -> list[str]:
    edges = [edge for edge in graph.outgoing(route.id) if edge.kind == EdgeKind.REFERENCES]
    known = graph.nodes(
        edge.target for edge in edges if (edge.line, edge.column) == (route.line, route.column)
    ).values()
    written = []
    for name in guards_of(route) if route.kind == "route" else ():
        node = next((node for node in known if node.name in name.split(".")), None)
        written.append(
            located(node) if node and node.name == name else code(name) + (f" ({located(node)})" if node else "")
        )
    return [f"Guards, from the outside in: {'; '.join(written)}"] * bool(written)


def _sender_lines(graph: Graph, usage: Usage, allowance: Allowance, room: int) -> list[str]:
    target, uses = usage.inside[0], usage.uses
    senders = graph.nodes(edge.source for edge in (*uses.proven, *uses.possible))

    def has_code(node: Node) -> bool:
        return not language_named(node.language).holds_secrets

    def section(title: str, edges: Sequence[Edge]) -> PlaceList:
        lines = {(senders[edge.source].file, edge.line) for edge in edges}
        return PlaceList(
            f"## {title}: {counted(len(lines), 'site')}",
            places_of_edges(graph, edges, has_code),
            "get_impact lists them.",
        )

    in_product = [edge for edge in (*uses.proven, *uses.possible) if not senders[edge.source].is_test]
    lists = [
        section(_TITLES[target.kind], [edge for edge in in_product if not edge.possible and not edge.flags & WRITE]),
        section(f"Possibly {_TITLES[target.kind].lower()}", [edge for edge in in_product if edge.possible]),
        section("Set by", [edge for edge in in_product if edge.flags & WRITE]),
    ]
    tests = section("Tests", [edge for edge in (*uses.proven, *uses.possible) if senders[edge.source].is_test])
    room -= fit_lists([tests], min(allowance.for_side_list(_FOR_TESTS), room // 3))
    callers = _their_callers(graph, [senders[edge.source] for edge in in_product], min(_FOR_CALLERS, room // 4))
    fit_lists(lists, room - size_of(callers))
    nobody = [f"No {'request' if target.kind == 'route' else 'sender'} was traced to it."] * (not senders)
    return [*nobody, *(line for each in lists for line in each.lines()), *callers, *tests.lines()]


def _their_callers(graph: Graph, senders: Sequence[Node], room: int) -> list[str]:
    """A sender is mostly a thin client, and the page that matters is one call further."""
    own = {node.id for node in senders if node.kind in ("function", "method")}
    edges = (edge for node_id in sorted(own) for edge in graph.incoming(node_id) if edge.kind.is_use)
    callers = graph.nodes(edge.source for edge in edges if not edge.is_import and edge.source not in own).values()
    found = sorted((node for node in callers if not node.is_test), key=lambda node: (node.file, node.line))
    return by_file_on_one_line("Those are used by", nodes_by_file(found), room)
