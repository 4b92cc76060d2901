"""Finds the routers that an `http.Handler` hands its requests to."""

from typing import NamedTuple

from synapses.frameworks.engine.chains import argument_at, last_value_of, passed_for
from synapses.frameworks.engine.handlers import definition_named
from synapses.frameworks.engine.route_actions import routers_among
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Definition, Expression, Instance

_MAX_STEPS = 16
_SERVING = "ServeHTTP"
_EMBEDDED_HANDLERS = ("Handler", "Router", "Mux", "ServeMux")


class Served(NamedTuple):
    routers: list[str]
    wrappers: tuple[Expression, ...]
    """The calls that they were passed through, from the outside in."""


def routers_behind(use: Use, served: Expression | None) -> list[Served]:
    return _behind(use, served, (), _MAX_STEPS)


def _behind(use: Use, served: Expression | None, wrappers: tuple[Expression, ...], steps: int) -> list[Served]:
    """A function of the project may build a router, and return it inside middleware or a struct."""
    if served is None or not steps:
        return []
    if children := routers_among(use, [served]):
        return [Served(children, wrappers)]
    if served.form is Form.CALL and (found := _behind(use, argument_at(served, -1), (*wrappers, served), steps - 1)):
        return found
    return [one for inner in _sources_of(use, served) for one in _behind(use, inner, wrappers, steps - 1)]


def _sources_of(use: Use, served: Expression) -> list[Expression | None]:
    if served.form is Form.SAME:
        return [served.part("value")]
    if structs := [value for value in use.evaluator.values(served) if isinstance(value, Instance)]:
        return [one for struct in structs for one in _serving_for(use, struct)]
    named = definition_named(use, served)
    if served.form is not Form.CALL:
        is_field = named and served.form is Form.MEMBER
        return (
            [*use.code.assigned_to(named)] if named and is_field else passed_for(use, served) or [last_value_of(served)]
        )
    function = use.code.syntax_of(named) if named else None
    if function is None or function.form is not Form.FUNCTION:
        return []
    return [*map(function.at, function.source.results(function.node))]


def _serving_for(use: Use, struct: Instance) -> list[Expression | None]:
    """What its own `ServeHTTP` passes requests on to, or else what is put in the handler that it embeds."""
    own = [one.node for one in use.code.member(struct.of, _SERVING) if isinstance(one, Definition)]
    if own and (method := use.code.syntax_of(own[0])):
        names = method.source.occurrences(_SERVING, method.node)
        return [method.at(method.source.syntax.expression_named_by(name)).receiver() for name in names]
    # An embedded field has no node, and so no edges that would lead to what sets it.
    places = filter(None, [use.code.syntax_of(struct.of), struct.maker])
    return [
        _value_set_at(use, struct, Expression(source, name, {}))
        for source in {place.source.path: place.source for place in places}.values()
        for field in _EMBEDDED_HANDLERS
        for name in source.occurrences(field, source.root)
    ]


def _value_set_at(use: Use, struct: Instance, field: Expression) -> Expression | None:
    """By `one.Field = value` or `Struct{Field: value}`."""
    syntax = field.source.syntax
    setting = next(map(field.at, syntax.around(field.node, Form.ASSIGNMENT, Form.KEYWORD)), None)
    target = setting and (setting.part("target") or setting.part("name"))
    if setting is None or target is None or syntax.last_name(target.node) != field.node:
        return None
    if setting.form is Form.KEYWORD:
        owner = next(map(field.at, syntax.around(setting.node, Form.CALL)), None)
    else:
        owner = field.at(field.node.parent or field.node).receiver()
    is_of_the_struct = any(isinstance(one, Instance) and one.of == struct.of for one in use.evaluator.values(owner))
    return setting.part("value") if is_of_the_struct else None
