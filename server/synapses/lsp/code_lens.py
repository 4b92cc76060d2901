"""Counts and a summary above each function and type. A count opens what it counts."""

from collections.abc import Callable, Iterator
from typing import Any

from lsprotocol import types

from synapses.editor.symbols import Spot, calls_to, sites_of, spot_of, uses_to
from synapses.graph.graph import Graph
from synapses.graph.possible import possible_callers
from synapses.lsp.actions import show_locations
from synapses.lsp.positions import Positions
from synapses.lsp.server import Server
from synapses.model.errors import UserError
from synapses.model.graph import CALLABLE_KINDS, TYPE_KINDS, Node
from synapses.query.tests import test_file_ids, tests_reaching
from synapses.render.text import counted, one_line, shorten
from synapses.workspace.workspace import Workspace

MAX_LOCATIONS = 1000
_SUMMARY_LENGTH = 80


def register(server: Server) -> None:
    @server.request(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensOptions(resolve_provider=True))
    async def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        located = server.locate(params.text_document.uri)
        if not located:
            return []
        folder, path = located
        return await folder.ask(lambda graph: list(_lenses(folder.workspace, graph, path, server.positions(folder))))

    @server.request(types.CODE_LENS_RESOLVE)
    async def resolve(lens: types.CodeLens) -> types.CodeLens:
        """Counting is left until a lens is on screen."""
        data: Any = lens.data
        if lens.command:
            return lens
        if not isinstance(data, dict) or not (located := server.locate(str(data.get("uri")))):
            raise UserError("This lens belongs to no open project.")
        folder = located[0]
        positions = server.positions(folder)

        def count(graph: Graph) -> types.Command:
            node = graph.nodes([data["node"]]).get(data["node"])
            title, spots = _COUNTERS[data["kind"]](graph, node) if node else ("…", [])
            locations = [positions.location(spot) for spot in spots[:MAX_LOCATIONS]]
            return show_locations(title, data["uri"], lens.range.start, locations)

        lens.command = await folder.ask(count)
        return lens


def _lenses(workspace: Workspace, graph: Graph, path: str, positions: Positions) -> Iterator[types.CodeLens]:
    if path not in graph.files:
        return
    everything = graph.nodes_in(path)
    functions = {node.id for node in everything if node.kind in CALLABLE_KINDS}
    nodes = [node for node in everything if node.kind in CALLABLE_KINDS | TYPE_KINDS and node.parent not in functions]
    summaries, uri = workspace.brain.summaries(graph, nodes), positions.uri(path)
    for node in nodes:
        span = positions.range(spot_of(node))
        # A runner calls a test, so "0 callers" above each one would only be noise.
        kinds = ["callers"] if not node.is_test or graph.incoming(node.id) else []
        if not node.is_test and graph.derived(test_file_ids) and uses_to(graph, node):
            kinds.append("tests")
        for kind in kinds:
            yield types.CodeLens(span, data={"kind": kind, "uri": uri, "node": node.id})
        if summary := summaries.get(node.id):
            title = summary._replace(text=shorten(summary.text, _SUMMARY_LENGTH)).marked
            yield types.CodeLens(span, types.Command(title, ""), {"kind": "modelSummary"})
        elif node.summary:
            title = shorten(one_line(node.summary), _SUMMARY_LENGTH)
            yield types.CodeLens(span, types.Command(title, ""), {"kind": "summary"})


def _callers(graph: Graph, node: Node) -> tuple[str, list[Spot]]:
    calls = calls_to(graph, node) if node.kind in CALLABLE_KINDS else []
    if calls:
        return counted(len({call.source for call in calls}), "caller"), sites_of(graph, calls)
    if uses := sites_of(graph, uses_to(graph, node)):
        return counted(len(uses), "use"), uses
    guesses = possible_callers(graph, node)
    if guesses:
        return counted(len({call.source for call in guesses}), "possible caller"), sites_of(graph, guesses)
    return "0 callers" if node.kind in CALLABLE_KINDS else "0 uses", []


def _tests(graph: Graph, node: Node) -> tuple[str, list[Spot]]:
    tests = tests_reaching(graph, node)
    return counted(len(tests), "test"), [spot_of(test) for test in tests]


_COUNTERS: dict[str, Callable[[Graph, Node], tuple[str, list[Spot]]]] = {"callers": _callers, "tests": _tests}
