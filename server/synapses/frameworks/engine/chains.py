"""Chains of calls on a builder, as in `group("/a").tag("b").guard(c)`.

A library has too many such methods to list, so these go by how the calls are spelt, and need no library names.
"""

from collections.abc import Collection, Iterator

from synapses.frameworks.engine.handlers import definition_named
from synapses.frameworks.engine.source import Binding
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression, Frame, Library
from synapses.model.graph import CALLABLE_KINDS

_MAX_STEPS = 12
_MAX_LINKS = 2_000


def makers(use: Use, expression: Expression | None, steps: int = _MAX_STEPS) -> list[Expression]:
    """The calls of a library whose result it is, through variables, parameters and the project's functions.

    For a parameter that nothing in the project passes, its function stands in.
    """
    if expression is None or not steps:
        return []
    if expression.form is Form.SAME:
        return makers(use, expression.part("value"), steps)
    if expression.form is Form.CALL:
        called = definition_named(use, expression)
        function = use.code.syntax_of(called) if called and called.kind in CALLABLE_KINDS else None
        if function is None or function.form is not Form.FUNCTION:
            return [expression]
        inside = function.with_frames({function.key: Frame(expression, expression.receiver())})
        results = map(inside.at, function.source.results(function.node))
        return [one for result in results for one in makers(use, result, steps - 1)] or [expression]
    if binding := _last_binding(expression):
        if binding.form is not Form.PARAMETER:
            return makers(use, expression.at(binding.node).part("value"), steps - 1)
        assert binding.function
        function = expression.at(binding.function)
        passed = _arguments(use, function, expression.at(binding.node))
        return [one for argument in passed for one in makers(use, argument, steps - 1)] or [function]
    return [one.maker for one in use.evaluator.values(expression) if isinstance(one, Library) and one.maker]


def starts_of(use: Use, expression: Expression | None, words: Collection[str]) -> list[Expression]:
    """Going back along its chain, the first call of one of those words, or else what the chain starts with."""
    found: dict[str, Expression] = {}
    links = makers(use, expression)
    seen: set[str] = set()
    for link in links:
        if link.identity not in seen and len(seen) < _MAX_LINKS:
            seen.add(link.identity)
            earlier = [] if link.form is not Form.CALL or link.last_name in words else makers(use, link.receiver())
            links += earlier
            found.update({} if earlier else {link.identity: link})
    return list(found.values())


def calls_before(use: Use, expression: Expression | None) -> list[Expression]:
    """The calls of its chain, from the first to itself."""
    found: list[Expression] = []
    while (link := next(iter(makers(use, expression)), None)) and link.form is Form.CALL and link not in found:
        found.append(link)
        expression = link.receiver() if len(found) < _MAX_LINKS else None
    return found[::-1]


def calls_after(call: Expression) -> Iterator[Expression]:
    """The calls that are chained on it in the same expression."""
    for outer in map(call.at, call.source.syntax.around(call.node, Form.CALL)):
        if outer.receiver() != call:
            return
        yield (call := outer)


def argument_at(call: Expression, position: int) -> Expression | None:
    return next(iter(call.arguments()[0][position : position + 1 or None]), None)


def last_value_of(name: Expression) -> Expression | None:
    """What was last assigned to a variable, as it is written."""
    binding = _last_binding(name)
    return name.at(binding.node).part("value") if binding and binding.form is not Form.PARAMETER else None


def passed_for(use: Use, name: Expression) -> list[Expression | None]:
    """The arguments that a parameter is given, as they are written."""
    binding = _last_binding(name)
    if binding is None or binding.form is not Form.PARAMETER or binding.function is None:
        return []
    return _arguments(use, name.at(binding.function), name.at(binding.node))


def _last_binding(name: Expression) -> Binding | None:
    source = name.source
    for scope in (*source.syntax.around(name.node, Form.FUNCTION), source.root) if name.form is Form.NAME else ():
        if bindings := source.variable(text_of(name.node), scope):
            return next((one for one in reversed(bindings) if one.node.end_byte <= name.node.start_byte), None)
    return None


def _arguments(use: Use, function: Expression, parameter: Expression) -> list[Expression | None]:
    frame, node = function.frames.get(function.key), use.code.definition_of(function)
    calls = [frame.call] if frame and frame.call else use.code.callers(node) if node else []
    listed = function.source.syntax.parameters(function.node)
    if parameter.node not in listed:
        return [call.receiver() for call in calls]
    return [argument_at(call, listed.index(parameter.node)) for call in calls]
