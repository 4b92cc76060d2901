"""Applications, scopes and resources are routers. So is a function that has a route's attribute, or that configures."""

import re
from collections.abc import Iterator

from synapses.frameworks.axum.actions import middleware_guards
from synapses.frameworks.ends import ANY_METHOD, End, Middleware
from synapses.frameworks.engine.chains import argument_at, calls_before, starts_of
from synapses.frameworks.engine.handlers import handler_of
from synapses.frameworks.engine.route_actions import methods_in, mounts, paths_in, routes
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression
from synapses.frameworks.jvm_http.actions import methods_in_chain

_ROUTERS = ("scope", "resource")
_METHOD = re.compile(r'\bmethod\s*=\s*"(\w+)"')
_GUARD = re.compile(r'\b(?:wrap|guard)\s*=\s*"([\w:]+)')


def attribute(use: Use) -> Iterator[End]:
    if (function := use.decorated) and function.form is Form.FUNCTION:
        written = text_of(use.expression.node)
        verbs, guards = _METHOD.findall(written) or methods_in(use), tuple((one, 0) for one in _GUARD.findall(written))
        yield from routes(use, [function.identity], verbs, paths_in(use, "path"), handler_of(use, function), guards)


def route(use: Use) -> Iterator[End]:
    if use.decorated:
        yield from attribute(use)
        return
    chain = calls_before(use, argument_at(use.expression, -1))
    paths = paths_in(use, "path") if use.select("1") else [""]
    wraps = [argument_at(call, 0) for call in chain if call.last_name == "wrap"]
    guards = tuple(guard for one in wraps for guard in middleware_guards(use, one))
    for served in filter(None, (argument_at(call, 0) for call in chain if call.last_name in ("to", "to_async"))):
        verbs = methods_in_chain(use, chain) or [ANY_METHOD]
        yield from routes(use, _routers(use, use.expression.receiver()), verbs, paths, handler_of(use, served), guards)


def resource_handler(use: Use) -> Iterator[End]:
    """`resource("/a").to(handler)` takes every method."""
    resources = [one for one in starts_of(use, use.expression.receiver(), _ROUTERS) if one.last_name == "resource"]
    for served in use.select("0"):
        yield from routes(use, [one.identity for one in resources], [ANY_METHOD], [""], handler_of(use, served))


def service(use: Use) -> Iterator[End]:
    parents = _routers(use, use.expression.receiver())
    for written in use.expression.arguments()[0]:
        for one in written.operands() if written.node.type == "tuple_expression" else [written]:
            handler = handler_of(use, one) if one.form is not Form.CALL else None
            function = handler and (handler.inline or (handler.node and use.code.syntax_of(handler.node)))
            is_function = function and function.form is Form.FUNCTION and not starts_of(use, one, _ROUTERS)
            yield from mounts(
                use, parents, [function.identity] if function and is_function else _routers(use, one), [""]
            )


def wrap(use: Use) -> Iterator[End]:
    guards = middleware_guards(use, argument_at(use.expression, 0))
    for router in _routers(use, use.expression.receiver()):
        yield Middleware(router, "", guards, False, use.owner.id, use.place)


def _routers(use: Use, written: Expression | None) -> list[str]:
    return [one.identity for one in starts_of(use, written, _ROUTERS)] or ([written.identity] if written else [])
