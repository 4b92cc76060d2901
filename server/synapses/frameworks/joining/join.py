"""The entry to joining."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from synapses.frameworks.ends import End, EventEnd, Link, Middleware, Mount, Request, Route, SettingEnd, unpacked
from synapses.frameworks.joining.events import add_events, add_settings
from synapses.frameworks.joining.requests import RequestTable
from synapses.frameworks.joining.routes import RouteTable
from synapses.frameworks.joining.rows import Rows
from synapses.graph.graph import Graph
from synapses.model.wiring import FileWiring

T = TypeVar("T", bound=End)


def join(graph: Graph, packed_ends: Iterable[bytes]) -> dict[int, FileWiring]:
    """By file id. Pass the ends in order of the scanned files' paths."""
    ends = [end for packed in packed_ends for end in unpacked(packed)]
    rows = Rows(graph, (end.source for end in ends))
    ends.sort(key=lambda end: (rows.path_of(end.source), end.place))
    table = RouteTable(rows, _of_type(ends, Mount), _of_type(ends, Middleware))
    if endpoints := [endpoint for route in _of_type(ends, Route) for endpoint in table.add(route)]:
        RequestTable(rows, endpoints).add(_of_type(ends, Request))
    add_events(rows, _of_type(ends, EventEnd))
    add_settings(rows, _of_type(ends, SettingEnd))
    for link in _of_type(ends, Link):
        rows.edge(link.source, link.kind, link.target, link.place)
    return rows.by_file()


def _of_type(ends: Sequence[End], wanted: type[T]) -> list[T]:
    return [end for end in ends if isinstance(end, wanted)]
