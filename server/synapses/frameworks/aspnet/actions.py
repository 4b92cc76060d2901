"""Minimal APIs: each endpoint and each group is a router, as conventions can be chained on either."""

from collections.abc import Iterator

from synapses.frameworks.aspnet.controllers import APPLICATION, controller_routes, with_optional_parts
from synapses.frameworks.ends import End, Guard, Middleware, Mount
from synapses.frameworks.engine.annotated import types_in_file
from synapses.frameworks.engine.chains import starts_of
from synapses.frameworks.engine.handlers import guards_of, handler_of
from synapses.frameworks.engine.route_actions import methods_in, mounts, paths_in, routes
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Definition, Expression, Operand, Parameter, hole
from synapses.frameworks.mediatr.actions import type_arguments
from synapses.frameworks.route_paths import route_path
from synapses.model.graph import CALLABLE_KINDS

_ROUTERS = (
    "MapGroup",
    "NewVersionedApi",
    *(f"Map{one}" for one in ("Get", "Post", "Put", "Patch", "Delete", "Methods")),
)


def controllers(use: Use) -> Iterator[End]:
    return (route for owner in types_in_file(use) if owner.is_concrete for route in controller_routes(use, owner))


def endpoint(use: Use) -> Iterator[End]:
    """Projects add overloads of these methods that take the handler first, and the pattern only if there is one."""
    first = next(iter(use.select("0")), None)
    is_overload = first is not None and _is_method(use, first)
    for operand in use.select("0") if is_overload else use.operands("handler"):
        parameters = [one for one in use.evaluator.values(operand) if isinstance(one, Parameter)]
        if any(_name_of(one.function) == use.word for one in parameters):
            continue
        use.wanted += parameters
        handler = handler_of(use, operand)
        written = handler.inline or (handler.node and use.code.syntax_of(handler.node))
        attributes = [written.at(one) for one in written.source.syntax.decorators(written.node)] if written else []
        guards = tuple((one.last_name, 0) for one in attributes if one.last_name in ("Authorize", "AllowAnonymous"))
        field = "second" if is_overload else "path"
        shorter = [route_path(one) for template in use.words(field) for one in with_optional_parts(template)[1:]]
        paths = [*paths_in(use, field), *shorter]
        for route in routes(use, [use.site.identity], methods_in(use), paths, handler, guards):
            yield route._replace(ignores_case=True)
        yield from _mounted(use, use.site.identity, [""])


def group(use: Use) -> Iterator[End]:
    return _mounted(use, use.expression.identity, paths_in(use, "prefix"))


def convention(use: Use) -> Iterator[End]:
    routers = filter(_is_router, starts_of(use, use.expression.receiver(), _ROUTERS))
    return (Middleware(one.identity, "", _guards(use), False, use.owner.id, use.place) for one in routers)


def application(use: Use) -> Iterator[End]:
    """Each application has a mount, so that a route gets only the middleware of the nearest one."""
    is_guard = use.word in ("UseAuthentication", "UseAuthorization", "UseRateLimiter", "UseMiddleware")
    bases = [one.text for one in use.evaluator.texts(next(iter(use.select("0")), None)) if one.is_whole]
    # An application answers both with and without its path base.
    for prefix in [*bases, "/"] if use.word == "UsePathBase" else [""]:
        yield Mount("", APPLICATION, prefix, _guards(use) if is_guard else (), "", False, use.owner.id, use.place)


def _mounted(use: Use, router: str, prefixes: list[str]) -> Iterator[End]:
    starts = starts_of(use, use.expression.receiver(), _ROUTERS)
    parents = [one.identity if _is_router(one) else APPLICATION for one in starts] or [APPLICATION]
    yield from mounts(use, parents, [router], prefixes)
    for function in (one for one in starts if one.form is Form.FUNCTION and _is_router(one)):
        yield from mounts(use, [APPLICATION], [function.identity], [route_path(hole("group"))])


def _is_router(start: Expression) -> bool:
    """A function stands for a group that it is given by reflection, and whose prefix is thus not known."""
    return start.last_name in _ROUTERS if start.form is Form.CALL else _takes_a_group(start)


def _takes_a_group(function: Expression) -> bool:
    listed = function.part("parameters")
    types = [one.part("type") for one in listed.operands()[:1]] if listed else []
    return any(one and one.last_name == "RouteGroupBuilder" for one in types)


def _is_method(use: Use, operand: Operand) -> bool:
    return any(isinstance(one, Definition) and one.node.kind in CALLABLE_KINDS for one in use.evaluator.values(operand))


def _name_of(function: Expression) -> str:
    name = function.part("name")
    return name.last_name if name else ""


def _guards(use: Use) -> tuple[Guard, ...]:
    name = use.source.syntax.last_name(use.expression.node)
    filters = use.select("0") if use.word == "AddEndpointFilter" else []
    return guards_of(use, [*(type_arguments(use.expression.at(name)) if name else ()), *filters]) or ((use.word, 0),)
