"""Requests to a route that is gone, and templates or strings that name a definition which is gone.

Frameworks make these edges, and not the resolver, so the earlier state has to be linked to see them.
That is done only when a site which led somewhere may now lead nowhere.
"""

import re
from collections.abc import Iterator

from synapses.breaks.difference import Difference
from synapses.breaks.gone import may_have_overridden_a_library, what_became_of
from synapses.breaks.use import Breakage, BrokenUse, broken_use
from synapses.frameworks.ends import Request, unpacked
from synapses.graph.graph import Graph
from synapses.model.graph import (
    CALLABLE_KINDS,
    COLUMN_SHIFT,
    LENGTH_SHIFT,
    LINE_SHIFT,
    WIRED,
    Edge,
    EdgeKind,
    Node,
    file_id_of,
)
from synapses.query.old_names import gone_definitions
from synapses.query.text_lines import indexed_lines_with_word, line_around
from synapses.resolve.symbols import OWNER_KINDS
from synapses.store.wiring_tables import WiringTables

UnmetRequest = tuple[str, str, tuple[str, ...]]
"""file, URL, methods"""

_EXPECTS_NO_ROUTE = re.compile(r"\b40[45]\b|NotFound|NOT_FOUND|not_found|NoReverseMatch")
_SPELT_OUT = re.compile(r"""["'`]/|\{[{%]""")
_LINES_OF_AN_ASSERTION = 3


def unmet_requests(difference: Difference) -> set[UnmetRequest]:
    """Those that no route serves now, on a line that was there before."""
    graph = difference.after.graph
    ends = WiringTables(graph.reader.connection).ends()
    scans = graph.overlay.wiring.scans if graph.overlay.wiring else {}
    ends |= {file_id: scan.ends if scan else b"" for file_id, scan in scans.items()}
    requests = [end for packed in ends.values() for end in unpacked(packed) if isinstance(end, Request)]
    routes = [node for node in graph.wired_nodes if node.kind == "route"] if requests else []
    met = {(file_id_of(edge.source), edge.line) for route in routes for edge in graph.incoming(route.id)}
    found = set()
    for request in requests:
        file_id, line = file_id_of(request.source), request.place >> LINE_SHIFT
        if (file_id, line) not in met and file_id in graph.source_files:
            path = graph.path_of(request.source)
            if path not in difference.interfaces or graph.lines(path)[line - 1] in difference.before.text(path):
                found.add((path, request.url, request.methods))
    return found


def requests_to_lost_routes(difference: Difference) -> Iterator[BrokenUse]:
    before, after = difference.linked_before, difference.after.graph
    routes = [node for node in after.wired_nodes if node.kind == "route"]
    for route in (node for node in before.wired_nodes if node.kind == "route"):
        for edge in before.incoming(route.id):
            for path, line in _lines_now_without_an_edge(difference, edge) if edge.kind == EdgeKind.SENDS else ():
                following = after.lines(path)[max(line - 2, 0) : line + _LINES_OF_AN_ASSERTION]
                if not _EXPECTS_NO_ROUTE.search("\n".join(following)):
                    message = _what_became_of_route(before, after, route, routes)
                    breakage = Breakage("wiring", route.name, message, route.file, route.qualified_name)
                    yield broken_use(after, path, _place(edge, line), breakage)


def names_of_lost_definitions(difference: Difference) -> Iterator[BrokenUse]:
    after = difference.after.graph
    if not (after.overlay.wiring or WiringTables(after.reader.connection).in_use()):
        return
    for node in gone_definitions(difference.before.graph, after, difference.interfaces):
        was = difference.before.symbol(node.id)
        if was is None or not _is_written_outside_code(after, node):
            continue
        successor, owner = difference.successor(was), was.parent
        is_on_open_type = owner and owner.kind in OWNER_KINDS and difference.before.has_unseen_members(owner)
        may_be_inherited = is_on_open_type and node.kind in CALLABLE_KINDS
        if may_be_inherited and may_have_overridden_a_library(difference.before, was, successor is not None):
            continue
        message = what_became_of(difference, was, successor)
        for edge in difference.linked_before.incoming(node.id):
            for path, line in _lines_now_without_an_edge(difference, edge) if edge.flags & WIRED else ():
                # What code reads by name from a framework, such as a setting, may have a default there.
                if _is_outside_code(after, path, after.lines(path)[line - 1], node):
                    breakage = Breakage("gone", node.name, message, node.file, node.qualified_name)
                    yield broken_use(after, path, _place(edge, line), breakage)


def _is_written_outside_code(graph: Graph, node: Node) -> bool:
    return any(
        _is_outside_code(graph, path, line_around(text, at)[0], node)
        for path, (text, matches) in indexed_lines_with_word(graph, node.name).items()
        if not path.endswith((".md", ".rst"))
        for _, at in matches
    )


def _is_outside_code(graph: Graph, path: str, line: str, node: Node) -> bool:
    """In a template, a string or a symbol. A string that holds only a top-level name is in a list of exports."""
    name, before_name = re.escape(node.name), "*" if "." in node.qualified_name else "+"
    quoted = rf"""["'`][^"'`\s]{before_name}{name}|\(.*["']{name}|(?<![\w:]):{name}|\{{[{{%]"""
    return graph.files[path].language != node.language or bool(re.search(quoted, line))


def _lines_now_without_an_edge(difference: Difference, edge: Edge) -> Iterator[tuple[str, int]]:
    """Where the edge's line stands now, if it still means the same and its site leads nowhere."""
    before, after = difference.linked_before, difference.after.graph
    path = before.path_of(edge.source)
    if edge.possible or edge.manual or path not in after.files:
        return
    was, now = before.node(edge.source), after.nodes([edge.source]).get(edge.source)
    text = before.lines(path)[edge.line - 1]
    if path not in difference.interfaces:
        lines = [edge.line]
    elif now and now.fingerprint == was.fingerprint and now.end_line - now.line == was.end_line - was.line:
        lines = [edge.line + now.line - was.line]
    else:
        # In code that was edited, only a line that spells out what it means is sure to mean it still.
        lines = [number for number, line in enumerate(after.lines(path), 1) if line == text and _SPELT_OUT.search(line)]
    for line in lines:
        if not any(other.flags & WIRED and other.column == edge.column for other in after.edges_on_line(path, line)):
            yield path, line


def _what_became_of_route(before: Graph, after: Graph, route: Node, routes: list[Node]) -> str:
    if any(now.name == route.name for now in routes):
        return f"the route {route.name} can no longer be reached this way"
    handlers = {edge.target for edge in before.outgoing(route.id) if edge.kind == EdgeKind.HANDLED_BY}
    old_names = {node.name for node in before.wired_nodes}
    served = {edge.source for handler in after.nodes(handlers) for edge in after.incoming(handler)}
    new = [now.name for now in routes if now.id in served and now.name not in old_names]
    return f"the route {route.name} is now {new[0]}" if len(new) == 1 else f"the route {route.name} was removed"


def _place(edge: Edge, line: int) -> int:
    return line << LINE_SHIFT | edge.column << COLUMN_SHIFT | edge.length << LENGTH_SHIFT
