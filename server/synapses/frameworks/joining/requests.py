"""Leads each request to the route that serves it. Only a whole path on the project's own host is proof."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from synapses.frameworks.ends import ANY_METHOD, HOLE, HOLE_END, NAMED_URL, Request
from synapses.frameworks.joining.path_matching import Match, PathTree, best, segments_of, with_holes
from synapses.frameworks.joining.routes import Endpoint
from synapses.frameworks.joining.rows import Rows
from synapses.model.edge_kinds import EdgeKind
from synapses.model.paths import shared_folders

_ORIGIN = re.compile(rf"(?:(?:\w+|{HOLE.pattern}):?)?//(?P<host>[^/]*)|(?:{HOLE.pattern})+")
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|test|testserver)(:.*)?")
_PRIVATE_HOST = re.compile(r"[^.]*|.*\.(local|localhost|internal|svc|test)(:.*)?|(10|127|0|192\.168|172)\.[\d.]+(:.*)?")
_PROXY_PREFIX = re.compile(r"api|backend|proxy|v\d+")
_MAX_GUESSES = 4
_ROUTES_OF_AN_OWN_HOST = 3


class _Found(NamedTuple):
    endpoints: list[Endpoint]
    is_certain: bool = False


class _Url(NamedTuple):
    host: str
    """Empty for the project's own; a hole where it is not known."""
    path: str


class RequestTable:
    def __init__(self, rows: Rows, endpoints: Sequence[Endpoint]) -> None:
        self._rows = rows
        self._tree: PathTree[Endpoint] = PathTree()
        self._in_lower_case: PathTree[Endpoint] = PathTree()
        self._named: dict[str, list[Endpoint]] = defaultdict(list)
        self._find = cache(self._find_by_path)
        self._test_files = {endpoint.file for endpoint in endpoints if endpoint.is_test}
        for endpoint in endpoints:
            self._tree.add(endpoint.path, endpoint)
            if endpoint.ignores_case:
                self._in_lower_case.add(endpoint.path.lower(), endpoint)
            if endpoint.name:
                self._named[endpoint.name].append(endpoint)

    def add(self, requests: Sequence[Request]) -> None:
        rows = self._rows
        own_hosts = self._own_public_hosts(requests)
        with_method = {(one.source, _name_in(one.url)) for one in requests if one.methods}
        undecided: dict[tuple[int, int], set[int]] = defaultdict(set)
        for request in requests:
            if name := _name_in(request.url):
                # A name that the same function also sends a request to is only a step on the way.
                is_step = not request.methods and (request.source, name) in with_method
                found = _Found([]) if is_step else self._find_by_name(name, request.methods)
            else:
                url = _split(request)
                is_foreign = _is_public(url.host) and url.host not in own_hosts
                found = _Found([]) if is_foreign else self._find_from(request, url)
            endpoints = self._nearest(found.endpoints, request)
            is_one = len({endpoint.node for endpoint in endpoints}) == 1 or (
                name and len({one.file for one in endpoints}) == 1
            )
            for endpoint in endpoints if name or len(endpoints) <= _MAX_GUESSES else ():
                is_proven = found.is_certain and is_one
                if request.is_one_of_several and is_proven:
                    undecided[request.source, request.place].add(endpoint.node)
                else:
                    rows.edge(request.source, EdgeKind.SENDS, endpoint.node, request.place, possible=not is_proven)
        for (source, place), nodes in undecided.items():
            for node in nodes:
                rows.edge(source, EdgeKind.SENDS, node, place, possible=len(nodes) > 1)

    def _find_from(self, request: Request, url: _Url) -> _Found:
        """A route that a test declares serves only the requests of its own file."""
        file, is_test = self._rows.path_of(request.source), self._rows.is_test(request.source)
        asked = url, request.methods, request.is_test_client
        own = self._find(*asked, file) if is_test and file in self._test_files else _Found([])
        return own if own.endpoints else self._find(*asked, "")

    def _find_by_path(self, url: _Url, methods: tuple[str, ...], is_test_client: bool, test_file: str) -> _Found:
        def fitting(matches: Iterable[Match[Endpoint]]) -> list[Match[Endpoint]]:
            served = [one for one in matches if (one.route.file == test_file if test_file else not one.route.is_test)]
            chosen = best([match for match in served if _takes(match.route, methods)])
            return [match for match in chosen if match.route.method != ANY_METHOD] or chosen

        segments = segments_of(with_holes(url.path))
        lowered = [segment.lower() for segment in segments]
        whole = fitting([*self._tree.whole(segments), *self._in_lower_case.whole(lowered)])
        whole = list({match.route: match for match in whole}.values())
        is_rooted = not url.host and (is_test_client or url.path.startswith("/"))
        if whole and (whole[0].has_literal or (is_rooted and (is_test_client or not segments))):
            is_certain = is_rooted and not whole[0].is_guess and (is_test_client or not whole[0].is_catch_all)
            if not whole[0].is_catch_all or is_rooted:
                return _Found([match.route for match in whole], is_certain)
        if is_test_client or _is_public(url.host):
            return _Found([])
        # A base URL, an interceptor or a proxy can add a prefix, or take one away.
        stripped = [self._tree.whole(segments[1:])] if segments and _PROXY_PREFIX.fullmatch(segments[0]) else []
        for matches in (*self._tree.under_a_prefix(segments), *stripped):
            if found := fitting(
                one for one in matches if one.has_literal and not one.is_catch_all and not one.is_guess
            ):
                return _Found([match.route for match in found])
        return _Found([match.route for match in whole if is_rooted])

    def _find_by_name(self, name: str, methods: tuple[str, ...]) -> _Found:
        wanted = name.replace(".", ":")
        named = self._named.get(name) or self._named.get(wanted)
        # A name can be relative to the namespace that the code is running in.
        relative = (
            one for whole, found in self._named.items() if whole.endswith(f":{wanted.lstrip(':')}") for one in found
        )
        endpoints = named or list(relative)
        taken = [endpoint for endpoint in endpoints if _takes(endpoint, methods or ("GET",))]
        return _Found(taken or ([] if methods else endpoints), bool(named))

    def _nearest(self, endpoints: list[Endpoint], request: Request) -> list[Endpoint]:
        """Where several applications have the route, code means the one that it is part of."""
        if len(endpoints) < 2:
            return endpoints
        file = self._rows.path_of(request.source)
        nearness = [shared_folders(file, endpoint.file) for endpoint in endpoints]
        return [endpoint for endpoint, near in zip(endpoints, nearness, strict=True) if near == max(nearness)]

    def _own_public_hosts(self, requests: Sequence[Request]) -> set[str]:
        """A public host is taken for the project's own if most of what is asked of it is what the project serves."""
        served: dict[str, dict[tuple[str, tuple[str, ...]], bool]] = defaultdict(dict)
        for request in requests:
            if not _name_in(request.url) and _is_public((url := _split(request)).host):
                found = self._find(url, request.methods, False, "")
                served[url.host][HOLE.sub("", url.path), request.methods] = bool(found.endpoints)
        counts = ((host, sum(asked.values()), len(asked)) for host, asked in served.items())
        return {host for host, found, asked in counts if found >= _ROUTES_OF_AN_OWN_HOST and 2 * found > asked}


def _split(request: Request) -> _Url:
    origin = _ORIGIN.match(request.url)
    if origin is None:
        return _Url("", request.url)
    host = origin["host"] if origin["host"] is not None else origin[0]
    # A test client sends to the application whatever the host is called, but a hole may hold part of the path.
    path = request.url[origin.end() :] or "/"
    # Any local server has a root, so that path proves nothing.
    is_own = (_OWN_HOST.fullmatch(host) and path != "/") or (request.is_test_client and origin["host"] is not None)
    return _Url("" if is_own else host, path)


def _is_public(host: str) -> bool:
    return not _PRIVATE_HOST.fullmatch(HOLE.sub("", host)) and not host.endswith(HOLE_END)


def _name_in(url: str) -> str:
    return url.split(NAMED_URL)[1] if NAMED_URL in url and not url.rpartition(NAMED_URL)[2].strip("/") else ""


def _takes(endpoint: Endpoint, methods: tuple[str, ...]) -> bool:
    wanted = ("GET", "HEAD") if methods == ("HEAD",) else methods
    return not methods or endpoint.method == ANY_METHOD or endpoint.method in wanted or ANY_METHOD in methods
