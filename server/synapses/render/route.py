"""How one piece of code reaches another, with the code at each hop."""

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, Edge, EdgeKind, Node
from synapses.query.routes import MAX_NODES_VISITED, Hop, Route
from synapses.render.entities import located, site, source
from synapses.render.text import Page, counted, size_of

_NOTE = 60


def render_route(graph: Graph, start: Node, end: Node, route: Route, reversed_: bool, characters: int) -> str:
    page = Page(characters)
    if not route.hops and start == end:
        page.add_shortened(f"`target` and `to` are both {located(start)}, and no path was found back to itself.")
        return page.text()
    if not route.hops:
        limit = "" if route.exhaustive else f" among the nearest {MAX_NODES_VISITED:,} definitions"
        page.add_shortened(
            f"No path was found between {located(start)} and {located(end)}{limit}, in either direction. "
            "Calls that the code only implies, as operators and events do, are not followed."
        )
        return page.text()
    if reversed_:
        page.add_shortened(f"No path leads from {located(start)} to {located(end)}, but one leads the other way.")
        start, end = end, start
    page.add_shortened(f"# Path from {located(start)} to {located(end)}: {counted(len(route.hops) - 1, 'hop')}")
    lines = [f"{number}. {_hop(graph, hop)}" for number, hop in enumerate(route.hops, 1)]
    spare = page.room - _NOTE - size_of(lines)
    # The end first, then backwards, since the last hops usually do the work.
    for position, hop in reversed(list(enumerate(route.hops))):
        if hop.node.kind in CALLABLE_KINDS and spare > 0:
            whole = source(graph, hop.node) if hop.edge else source(graph, hop.node, spare // 2)
            if whole and len(whole) < min(spare, characters // 2 if not hop.edge else characters // 6):
                lines[position] += f"\n{whole}"
                spare -= len(whole) + 1
    for position, line in enumerate(lines):
        if not page.add(line, keep=_NOTE if position < len(lines) - 1 else 0):
            page.add_shortened(f"\nLeft out: {counted(len(lines) - position, 'step')}. Raise token_budget.")
            break
    return page.text()


def _hop(graph: Graph, hop: Hop) -> str:
    if hop.edge is None:
        return located(hop.node)
    if hop.edge.kind == EdgeKind.OVERRIDES:
        return f"{located(hop.node)} dispatches to"
    if hop.edge.manual:
        return f"{located(hop.node)} {_verb(hop.edge)} (a recorded link)"
    return f"{located(hop.node)} {_verb(hop.edge)} at {site(graph, hop.node.file, hop.edge.line)}"


def _verb(edge: Edge) -> str:
    return "possibly calls (matched by name only)" if edge.possible else f"{edge.kind.verb}s"
