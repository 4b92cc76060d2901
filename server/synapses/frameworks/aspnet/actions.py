"""Minimal APIs: each endpoint and each group is a router, as conventions can be chained on either."""

from collections.abc import Iterator

from synapses.frameworks.aspnet.controllers import APPLICATION, controller_routes
from synapses.frameworks.ends import End, Guard, Middleware, Mount
from synapses.frameworks.engine.annotated import types_in_file
from synapses.frameworks.engine.chains import starts_of
from synapses.frameworks.engine.handlers import guards_of, handler_of
from synapses.frameworks.engine.route_actions import methods_in, mounts, paths_in, routes
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression
from synapses.frameworks.mediatr.actions import type_arguments

_ROUTERS = (
    "MapGroup",
    "NewVersionedApi",
    *(f"Map{one}" for one in ("Get", "Post", "Put", "Patch", "Delete", "Methods")),
)


def controllers(use: Use) -> Iterator[End]:
    return (route for owner in types_in_file(use) if owner.is_concrete for route in controller_routes(use, owner))


def endpoint(use: Use) -> Iterator[End]:
    for operand in use.operands("handler"):
        handler = handler_of(use, operand)
        written = handler.inline or (handler.node and use.code.syntax_of(handler.node))
        attributes = (
            [written.at(one).last_name for one in written.source.syntax.decorators(written.node)] if written else []
        )
        guards = tuple((name, 0) for name in attributes if name in ("Authorize", "AllowAnonymous"))
        for route in routes(use, [use.expression.identity], methods_in(use), paths_in(use, "path"), handler, guards):
            yield route._replace(ignores_case=True)
        yield from group(use)


def group(use: Use) -> Iterator[End]:
    parents = [one.identity for one in _routers(use)] or [APPLICATION]
    return mounts(use, parents, [use.expression.identity], paths_in(use, "prefix"))


def convention(use: Use) -> Iterator[End]:
    return (Middleware(one.identity, "", _guards(use), False, use.owner.id, use.place) for one in _routers(use))


def application(use: Use) -> Iterator[End]:
    """Each application has a mount, so that a route gets only the middleware of the nearest one."""
    is_guard = use.word in ("UseAuthentication", "UseAuthorization", "UseRateLimiter", "UseMiddleware")
    bases = [one.text for one in use.evaluator.texts(next(iter(use.select("0")), None)) if one.is_whole]
    # An application answers both with and without its path base.
    for prefix in [*bases, "/"] if use.word == "UsePathBase" else [""]:
        yield Mount("", APPLICATION, prefix, _guards(use) if is_guard else (), "", False, use.owner.id, use.place)


def _routers(use: Use) -> list[Expression]:
    starts = starts_of(use, use.expression.receiver(), _ROUTERS)
    return [one for one in starts if one.form is Form.CALL and one.last_name in _ROUTERS]


def _guards(use: Use) -> tuple[Guard, ...]:
    name = use.expression.source.syntax.last_name(use.expression.node)
    filters = use.select("0") if use.word == "AddEndpointFilter" else []
    return guards_of(use, [*(type_arguments(use.expression.at(name)) if name else ()), *filters]) or ((use.word, 0),)
