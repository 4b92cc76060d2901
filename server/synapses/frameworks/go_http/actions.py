"""A pattern of net/http can hold a method and a host. In gorilla/mux, a chain of calls makes up a route."""

import re
from collections.abc import Iterator

from synapses.frameworks.ends import ANY_METHOD, End
from synapses.frameworks.engine.annotated import texts_picked
from synapses.frameworks.engine.chains import argument_at, calls_after
from synapses.frameworks.engine.handlers import guards_of, handler_of
from synapses.frameworks.engine.route_actions import (
    http_method,
    identity_of,
    mounts,
    routers_in,
    routes,
    words_of,
)
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression
from synapses.frameworks.go_http.served_routers import routers_behind
from synapses.frameworks.route_paths import joined, route_path

_PATTERN = re.compile(r"(?:([A-Z]+)\s+)?(?:[\w.:-]+(?=/))?(.*)", re.DOTALL)
_MATCHERS = ("Path", "PathPrefix", "Methods", "Host", "NewRoute", "Name", "Queries", "Headers", "Schemes")
_ANY_REST = "{rest:*}"


def pattern(use: Use) -> Iterator[End]:
    served, parents = argument_at(use.expression, 1), routers_in(use, "router")
    if served is None:
        return
    if inner := list(_mounted(use, parents, served)):
        yield from inner
        return
    for text in use.texts("path"):
        use.wanted += text.parameters
        match = _PATTERN.fullmatch(text.text)
        assert match
        is_subtree = match[2].endswith("/") and match[2] != "/"
        path = route_path(match[2]) + _ANY_REST * is_subtree
        yield from routes(use, parents, [match[1] or ANY_METHOD], [path], handler_of(use, served))


def gorilla_route(use: Use) -> Iterator[End]:
    parents, chain = _matchers(use)
    if (served := argument_at(use.expression, -1)) is None:
        return
    if inner := list(_mounted(use, parents, served)):
        yield from inner
        return
    verbs = words_of(use, [one for call in chain if call.last_name == "Methods" for one in call.arguments()[0]])
    is_subtree = [call.last_name for call in chain if call.last_name.startswith("Path")] == ["PathPrefix"]
    paths = [joined(path, _ANY_REST * is_subtree) for path in _paths(use, chain)]
    yield from routes(
        use, parents, [*filter(None, map(http_method, verbs))] or [ANY_METHOD], paths, handler_of(use, served)
    )


def gorilla_group(use: Use) -> Iterator[End]:
    parents, chain = _matchers(use)
    return mounts(use, parents, [use.expression.identity], _paths(use, chain))


def _mounted(use: Use, parents: list[str], served: Expression) -> Iterator[End]:
    """A router that is served sees the whole path, unless `StripPrefix` is among what wraps it."""
    for children, wrappers in routers_behind(use, served):
        stripping = [call for call in wrappers if call.last_name == "StripPrefix"]
        guards = guards_of(use, [call for call in wrappers if call not in stripping])
        yield from mounts(use, parents, children, [route_path("".join(texts_picked(use, stripping, "0")))], guards)


def _matchers(use: Use) -> tuple[list[str], list[Expression]]:
    """The routers that the chain starts at, and its calls."""
    chain, start = [use.expression, *calls_after(use.expression)], use.expression.receiver()
    while start and start.form is Form.CALL and start.last_name in _MATCHERS:
        chain.insert(0, start)
        start = start.receiver()
    routers = [*filter(None, map(identity_of, use.passed([start] if start else [])))]
    return routers or routers_in(use, "router"), chain


def _paths(use: Use, chain: list[Expression]) -> list[str]:
    paths = [""]
    for call in chain:
        if call.last_name in ("Path", "PathPrefix", "Handle", "HandleFunc"):
            paths = [joined(path, route_path(one)) for path in paths for one in texts_picked(use, [call], "0")]
    return paths
