"""A layer wraps only what was added before it. So each layer is a router that holds the one which it is called on."""

import re
from collections.abc import Iterator

from synapses.frameworks.ends import ANY_METHOD, End, Guard
from synapses.frameworks.engine.chains import argument_at, calls_before, starts_of
from synapses.frameworks.engine.handlers import Handler, definition_named, guards_of, handler_of
from synapses.frameworks.engine.route_actions import HTTP_METHODS, http_method, mounts, paths_in, routes
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression
from synapses.frameworks.route_paths import route_path
from synapses.model.graph import CALLABLE_KINDS

_LAYERS = ("layer", "route_layer")
_DESCRIPTION = re.compile(r'path\(\s*(?P<methods>method\([^)]*\)|\w+),.*?\bpath\s*=\s*"(?P<path>[^"]*)"', re.DOTALL)


def route(use: Use) -> Iterator[End]:
    chain = calls_before(use, argument_at(use.expression, 1))
    for position, call in enumerate(chain):
        verb, served = call.last_name.partition("_")[0].upper(), argument_at(call, 0)
        if served and verb in (*HTTP_METHODS, ANY_METHOD):
            layers = [one for one in reversed(chain[position:]) if one.last_name in _LAYERS]
            while served and served.form is Form.CALL and served.last_name in _LAYERS:
                layers.append(served)
                served = served.receiver()
            guards = tuple(guard for one in layers for guard in middleware_guards(use, argument_at(one, 0)))
            routers, handler = _routers(use, use.expression.receiver()), handler_of(use, served or call)
            yield from routes(use, routers, [verb], paths_in(use, "path"), handler, guards)


def documented_routes(use: Use) -> Iterator[End]:
    """utoipa's `routes!` takes the methods and the path from an attribute of each handler."""
    macro, routers = argument_at(use.expression, 0), _routers(use, use.expression.receiver())
    for token in macro.arguments()[0] if macro else ():
        node = definition_named(use, token)
        source = use.code.source(node.file) if node and node.kind in CALLABLE_KINDS else None
        above = b"\n".join(source.lines[node.start_line - 1 : node.line]).decode() if node and source else ""
        if described := _DESCRIPTION.search(above):
            methods = [*filter(None, map(http_method, re.findall(r"\w+", described["methods"])))]
            yield from routes(use, routers, methods, [route_path(described["path"])], Handler(node))


def nest(use: Use) -> Iterator[End]:
    parents = _routers(use, use.expression.receiver())
    return mounts(use, parents, _routers(use, argument_at(use.expression, -1)), paths_in(use, "prefix"))


def layer(use: Use) -> Iterator[End]:
    guards = middleware_guards(use, argument_at(use.expression, 0))
    return mounts(use, [use.expression.identity], _routers(use, use.expression.receiver()), [""], guards)


def middleware_guards(use: Use, written: Expression | None) -> tuple[Guard, ...]:
    """`from_fn(f)` stands for `f`, a `ServiceBuilder` for its layers, and `Cors::new().allow(…)` for `Cors`."""
    if written is None:
        return ()
    chain = [written] if written.form is Form.CALL and not _is_chained(written) else calls_before(use, written)
    if inner := [argument_at(call, 0) for call in chain if call.last_name in _LAYERS]:
        return tuple(guard for one in inner for guard in middleware_guards(use, one))
    first = chain[0] if chain else written
    if first.last_name.startswith(("from_fn", "map_request", "map_response")) and first.form is Form.CALL:
        return guards_of(use, first.arguments()[0][-1:])
    owner = first.receiver() if first.form is Form.CALL else None
    return guards_of(use, [owner if owner and owner.last_name[:1].isupper() else first])


def _is_chained(call: Expression) -> bool:
    receiver = call.receiver()
    return receiver is not None and receiver.form is Form.CALL


def _routers(use: Use, written: Expression | None) -> list[str]:
    return [one.identity for one in starts_of(use, written, _LAYERS)] or ([written.identity] if written else [])
