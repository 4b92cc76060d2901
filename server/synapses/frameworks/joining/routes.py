"""Gives each route its whole path and all its guards, by following its router up through the mounts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from synapses.frameworks.ends import ANY_METHOD, UNKNOWN_ROUTER, Guard, Middleware, Mount, Route
from synapses.frameworks.joining.rows import Rows
from synapses.frameworks.route_paths import joined, shown
from synapses.model.edge_kinds import EdgeKind
from synapses.model.graph import IMPLIED, file_id_of, pack_place, unpack_place
from synapses.model.paths import shared_folders
from synapses.model.wiring import GUARDS_LABEL

_MAX_PATHS_PER_ROUTE = 500
_MAX_MOUNTS = 24
_UNKNOWN_PREFIX = "/{prefix:?}/"
_ONLY_A_HOLE = re.compile(r"/*\{\w*:\?\}/*")


class Endpoint(NamedTuple):
    """A route's node, and what a request is matched against."""

    node: int
    method: str
    path: str
    name: str
    """With its namespaces, as `shop:cart`."""
    file: str
    is_test: bool
    ignores_case: bool


class _Way(NamedTuple):
    """A route as it is seen from some router."""

    path: str
    guards: tuple[Guard, ...]
    name: str


class RouteTable:
    def __init__(self, rows: Rows, mounts: Sequence[Mount], middleware: Sequence[Middleware]) -> None:
        self._rows = rows
        self._mounts: dict[str, list[Mount]] = defaultdict(list)
        self._middleware: dict[str, list[Middleware]] = defaultdict(list)
        bare = {(mount.parent, mount.child) for mount in mounts if not mount.prefix.strip("/")}
        for mount in mounts:
            # A base path that only a deployment can set would double every route.
            if not ((mount.parent, mount.child) in bare and _ONLY_A_HOLE.fullmatch(mount.prefix)):
                self._mounts[mount.child].append(mount)
        for one in middleware:
            self._middleware[one.router].append(one)

    def add(self, route: Route) -> Iterator[Endpoint]:
        rows = self._rows
        # A guard is not written where the route is, so a hover or a rule must not find it there.
        unnamed_place = pack_place(*unpack_place(route.place)[:2], 0, IMPLIED)
        own = _Way(route.path, route.guards, route.name)
        ways = list(islice(self._ways(route, route.router, route, own, ()), _MAX_PATHS_PER_ROUTE + 1))
        if len(ways) > _MAX_PATHS_PER_ROUTE:
            # It stands for all the others.
            ways[-1] = own._replace(path=_UNKNOWN_PREFIX + own.path)
        for path, guards, name in dict.fromkeys(ways):
            path, guards = joined(path), tuple(dict.fromkeys(guards))
            summary = GUARDS_LABEL + ", ".join(dict.fromkeys(written for written, _ in guards)) if guards else ""
            for method in route.methods:
                title, signature = f"{method} {shown(path)}", f"{method} {path}"
                node = rows.node("route", title, route.source, route.place, route.end_line, signature, summary)
                if route.handler:
                    rows.edge(node, EdgeKind.HANDLED_BY, route.handler, route.place)
                for kind, target, place in route.inner_edges:
                    rows.edge(node, kind, target, place)
                for guard in filter(None, (guard for _, guard in guards)):
                    rows.edge(node, EdgeKind.REFERENCES, guard, unnamed_place)
                yield Endpoint(
                    node, method, path, name, rows.path_of(route.source), rows.is_test(route.source), route.ignores_case
                )

    def _ways(
        self, route: Route, router: str, attached: Route | Mount, way: _Way, passed: tuple[str, ...]
    ) -> Iterator[_Way]:
        """`attached` is what put the route, or a router that has it, on this router."""
        guards = [
            guard for one in self._middleware.get(router, ()) for guard in self._guards(one, route, attached, way)
        ]
        way = way._replace(guards=(*guards, *way.guards))
        mounts = [mount for mount in self._mounts.get(router, ()) if self._counts(mount, route)]
        mounts = [mount for mount in mounts if _is_for_the_same_calls(mount, route)] or mounts
        own = self._own_mounts([mount for mount in mounts if not mount.parent], route)
        outer = [mount for mount in mounts if mount.parent and mount.parent not in passed and len(passed) < _MAX_MOUNTS]
        inside = [_mounted(way, mount) for mount in own] or [way]
        if not outer:
            is_lost = any(mount.needs_parent for mount in own) and UNKNOWN_ROUTER not in passed
            start = _UNKNOWN_PREFIX if is_lost and self._may_have_a_prefix(route) else ""
            yield from (one._replace(path=start + one.path) for one in inside)
        for mount in outer:
            for one in inside:
                one = one._replace(path=way.path) if mount.replaces_own_prefix else one
                one = one._replace(name=way.name) if mount.namespace else one
                yield from self._ways(route, mount.parent, mount, _mounted(one, mount), (*passed, router))

    def _may_have_a_prefix(self, route: Route) -> bool:
        """Whether a mount of routers that were not found would give one."""
        return any(way.path.strip("/") for way in self._ways(route, UNKNOWN_ROUTER, route, _Way("", (), ""), ()))

    def _own_mounts(self, mounts: list[Mount], route: Route) -> list[Mount]:
        """A prefix for a whole framework is that of the nearest application. Several decorators can make one router."""
        file = self._rows.path_of(route.source)
        nearness = [shared_folders(file, self._rows.path_of(mount.source)) for mount in mounts]
        nearest = [mount for mount, near in zip(mounts, nearness, strict=True) if near == max(nearness)]
        guards = tuple(guard for mount in nearest for guard in mount.guards)
        prefixes = [one for one in nearest if one.prefix] or nearest[:1]
        # An application in a folder to the side of the route is another one.
        depths = [self._rows.path_of(mount.source).count("/") for mount in prefixes]
        return [
            one._replace(guards=guards) for one, depth in zip(prefixes, depths, strict=True) if depth == min(depths)
        ]

    def _counts(self, end: Mount | Middleware, route: Route) -> bool:
        """An application that a test puts together does not give the project more routes."""
        return self._rows.is_test(route.source) or not self._rows.is_test(end.source)

    def _guards(self, middleware: Middleware, route: Route, attached: Route | Mount, way: _Way) -> tuple[Guard, ...]:
        is_after = file_id_of(middleware.source) == file_id_of(attached.source) and middleware.place > attached.place
        is_under = _is_under(route, way, middleware.only_route, middleware.prefix) and not any(
            _is_under(route, way, method, path) for method, path in middleware.excluded
        )
        applies = is_under and not (middleware.only_later and is_after) and self._counts(middleware, route)
        return middleware.guards if applies else ()


def _is_for_the_same_calls(mount: Mount, route: Route) -> bool:
    """A function that fills a router and mounts it does both anew each time that it is called."""
    return all(dict(route.calls).get(function, call) == call for function, call in mount.calls)


def _is_under(route: Route, way: _Way, method: str, path: str) -> bool:
    """With a method, the path is that of the whole route, and else a prefix."""
    prefix = [segment for segment in path.split("/") if segment and not segment.endswith("*}")]
    segments = [segment for segment in way.path.split("/") if segment]
    is_under = len(prefix) <= len(segments) and all(
        wanted == segment or wanted.startswith("{") for wanted, segment in zip(prefix, segments, strict=False)
    )
    is_whole = len(prefix) == len(segments) or path.endswith("*}")
    return is_under and (not method or (is_whole and method in (ANY_METHOD, *route.methods)))


def _mounted(way: _Way, mount: Mount) -> _Way:
    name = f"{mount.namespace}:{way.name}" if mount.namespace and way.name else way.name
    prefix = "" if joined(way.path) in mount.excluded else mount.prefix
    return _Way(f"{prefix}/{way.path}", (*mount.guards, *way.guards), name)
