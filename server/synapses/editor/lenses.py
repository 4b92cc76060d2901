"""Which lenses stand above a definition, and what each says. A number is always that of the places that it opens."""

from collections.abc import Callable
from typing import NamedTuple

from synapses.editor.symbols import TEST_WALK_LIMIT, Spot, sites_of, spot_of, uses_to
from synapses.editor.usage import why_it_runs
from synapses.editor.wiring import senders_to, served_by
from synapses.graph.graph import Graph
from synapses.graph.possible import possible_callers
from synapses.model.graph import CALLABLE_KINDS, TYPE_KINDS, Edge, EdgeKind, Node
from synapses.query.decorators import decorators_of
from synapses.query.endpoints import handlers_of
from synapses.query.line_sorts import LineSort
from synapses.query.members import with_members
from synapses.query.mentions import account_for
from synapses.query.reach.selection import select_tests
from synapses.query.reach.suite import may_have_tests
from synapses.render.text import counted, shorten

_ROUTE_LENGTH = 70


class Count(NamedTuple):
    title: str
    spots: list[Spot]


def nodes_with_lenses(graph: Graph, path: str) -> list[Node]:
    """Functions that are not nested, types, and the routes whose handler is written in place."""
    if path not in graph.files:
        return []
    everything = graph.nodes_in(path)
    functions = {node.id for node in everything if node.kind in CALLABLE_KINDS}
    nodes = [node for node in everything if node.kind in CALLABLE_KINDS | TYPE_KINDS and node.parent not in functions]
    routes = [node for node in graph.wired_nodes if node.file == path and node.kind == "route"]
    return nodes + [route for route in routes if not handlers_of(graph, route)]


def spot_of_lens(graph: Graph, node: Node) -> Spot:
    """Above the decorators, and below a doc comment."""
    if node.start_line < node.line and node.kind != "route" and (decorators := decorators_of(graph, node)):
        opening, lines = decorators[0].partition("(")[0], graph.lines(node.file)
        for number in range(node.start_line, node.line):
            if lines[number - 1].lstrip().startswith(opening):
                return Spot(node.file, number)
    return spot_of(node)


def kinds_of_lens(graph: Graph, node: Node) -> list[str]:
    served, uses = _served(graph, node), uses_to(graph, node)
    if node.is_test:
        # A runner calls a test, so a count above each one would only be noise.
        return ["callers"] if _users(graph, node) else []
    kinds = ["route", "requests"] if served else []
    if not served or (node.kind != "route" and _users(graph, node)):
        kinds.append("callers")
    return [*kinds, "tests"] if (uses or served) and graph.derived(may_have_tests) else kinds


def _served(graph: Graph, node: Node) -> list[Node]:
    return [node] if node.kind == "route" else served_by(graph, node)


def _route(graph: Graph, node: Node) -> Count:
    served = _served(graph, node)
    if not served:
        return Count("…", [])
    more = f" +{len(served) - 1}" if len(served) > 1 else ""
    return Count(shorten(served[0].name, _ROUTE_LENGTH) + more, list(dict.fromkeys(map(spot_of, served))))


def _requests(graph: Graph, node: Node) -> Count:
    served = _served(graph, node)
    noun = "request" if any(each.kind == "route" for each in served) else "sender"
    sites = sites_of(graph, _outside_tests(graph, [edge for each in served for edge in senders_to(graph, each)]))
    return Count(counted(len(sites), noun) if sites else f"no {noun} found", sites)


def _callers(graph: Graph, node: Node) -> Count:
    if uses := _users(graph, node):
        return _count_of_sites(graph, node, uses, "")
    if guesses := possible_callers(graph, node):
        return _count_of_sites(graph, node, guesses, "possible ")
    account = account_for(graph, [node])
    named = [Spot(each.path, each.line) for each in account.mentions if each.sort < LineSort.COMMENT]
    is_tested = any(not edge.is_import for edge in uses_to(graph, node))
    parts = [why_it_runs(graph, node), f"named on {counted(len(named), 'line')}" if named else ""]
    nothing = "only tests use it" if is_tested else "no use found"
    return Count(", ".join(filter(None, parts)) or nothing, named)


def _users(graph: Graph, node: Node) -> list[Edge]:
    """Tests and routes have lenses of their own, and an import is no use."""
    uses = [edge for edge in uses_to(graph, node) if not edge.is_import and edge.kind != EdgeKind.HANDLED_BY]
    return uses if node.is_test else _outside_tests(graph, uses)


def _outside_tests(graph: Graph, edges: list[Edge]) -> list[Edge]:
    sources = graph.nodes(edge.source for edge in edges)
    return [edge for edge in edges if not sources[edge.source].is_test]


def _count_of_sites(graph: Graph, node: Node, edges: list[Edge], qualifier: str) -> Count:
    sites = sites_of(graph, edges)
    if node.kind not in CALLABLE_KINDS or not all(edge.kind.runs_target for edge in edges):
        noun = "use"
    else:
        noun = "caller" if len({edge.source for edge in edges}) == len(sites) else "call"
    return Count(counted(len(sites), qualifier + noun), sites)


def _tests(graph: Graph, node: Node) -> Count:
    selection = select_tests(graph, with_members(graph, node), limit=TEST_WALK_LIMIT)
    spots = [spot_of(test.node) for test in selection.tests]
    if selection.stopped_early:
        return Count(f"{len(spots):,}+ tests" if spots else "no test nearby", spots)
    return Count(counted(len(spots), "test") if spots else "no test found", spots)


COUNTERS: dict[str, Callable[[Graph, Node], Count]] = {
    "route": _route,
    "requests": _requests,
    "callers": _callers,
    "tests": _tests,
}
