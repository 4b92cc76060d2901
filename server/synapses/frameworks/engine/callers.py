"""Finds the calls of a function, so that its parameters can be evaluated for each."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.values import Expression, Frame, Lambda, Parameter

if TYPE_CHECKING:
    from synapses.frameworks.engine.evaluator import Evaluator


def callers_of(
    evaluator: "Evaluator", parameter: Parameter, inner: Expression
) -> Iterator[tuple[Expression, dict[tuple[str, int], Frame]]]:
    """Each call of the parameter's function, with the frames in which `inner` is evaluated for that call."""
    if _is_bound(parameter, inner):
        return
    calls = _proven_calls(evaluator, parameter.function) or _calls_through_a_result(evaluator, parameter.function)
    for call in calls:
        yield call, _with_frame(inner, parameter.function.key, Frame(call, call.receiver()))


def _is_bound(parameter: Parameter, inner: Expression) -> bool:
    frame = inner.frames.get(parameter.function.key)
    return (frame is not None and frame.call is not None) or any(
        _is_bound(parameter, one.call) for one in inner.frames.values() if one.call
    )


def _with_frame(inner: Expression, key: tuple[str, int], frame: Frame) -> dict[tuple[str, int], Frame]:
    """The calls in the frames were made inside the function that now gets a caller too, so they get its frame."""
    frames = {key: frame}
    for other, (call, receiver) in inner.frames.items():
        if other != key:
            call = call and call.with_frames(_with_frame(call, key, frame))
            frames[other] = Frame(call, call.receiver() if call and isinstance(receiver, Expression) else receiver)
    return frames


def _proven_calls(evaluator: "Evaluator", function: Expression) -> list[Expression]:
    code = evaluator.code
    node = code.definition_of(function)
    if node is None:
        return []
    is_constructor = node.name == function.source.syntax.constructor
    others = [code.graph.node(node.parent)] if is_constructor else code.overridden(node)
    return [call for called in (node, *others) for call in code.callers(called)]


def _calls_through_a_result(evaluator: "Evaluator", function: Expression) -> list[Expression]:
    """A hook or a factory returns its functions in an object, and the files that call it call those by their keys."""
    syntax = function.source.syntax
    holder = next(syntax.around(function.node, Form.PAIR, Form.DECLARATION, Form.FUNCTION), None)
    factory = next(syntax.around(function.node, Form.FUNCTION), None)
    key = holder and (syntax.part(holder, "key") or syntax.part(holder, "target"))
    if not factory or not key or not _gives(evaluator, function.at(factory), text_of(key), function):
        return []
    users = {call.source.path: call.source for call in _proven_calls(evaluator, function.at(factory))}
    named = [
        Expression(source, source.syntax.expression_named_by(name), {})
        for source in users.values()
        for name in source.occurrences(text_of(key), source.root)
    ]
    return [
        call
        for call in named
        if call.form is Form.CALL and any(_is(callee, function) for callee in evaluator.calls.callees(call))
    ]


def _gives(evaluator: "Evaluator", factory: Expression, key: str, function: Expression) -> bool:
    results = [one for one in map(factory.at, factory.source.results(factory.node)) if one.form is not Form.CALL]
    return any(_is(held, function) for result in evaluator.each(results) for held in evaluator.member(result, key))


def _is(value: object, function: Expression) -> bool:
    return isinstance(value, Lambda) and value.function.key == function.key
