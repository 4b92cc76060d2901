"""What a route or an event is given to run: a function, a class, or code that is written in place."""

from collections.abc import Iterable
from typing import NamedTuple

from synapses.frameworks.ends import Guard
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import (
    Definition,
    Expression,
    Instance,
    Lambda,
    Library,
    Operand,
    Parameter,
    Text,
    Value,
)
from synapses.model.edge_kinds import EdgeKind
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS, TYPE_KINDS, Node, pack_place

_GUARD_LENGTH = 60


class Handler(NamedTuple):
    node: Node | None = None
    inline: Expression | None = None
    wrappers: tuple[Expression, ...] = ()
    """The callees that it was passed through, as in `login_required(view)`."""
    varies_with: Parameter | None = None
    """It is only the first of those that callers pass for this parameter."""


def handler_of(use: Use, operand: Operand, depth: int = 5) -> Handler:
    """Empty for what is a library's, or not known."""
    if isinstance(operand, Expression) and depth:
        if operand.form is Form.SAME and (inner := operand.part("value")):
            return handler_of(use, inner, depth - 1)
        if operand.form in (Form.FUNCTION, Form.CLASS):
            node = use.code.definition_of(operand)
            return Handler(node, None if node else operand)
        if operand.form is Form.CALL:
            return _wrapped(use, operand, depth)
        named = definition_named(use, operand)
        if named and named.kind in DATA_KINDS:
            declaration = use.code.syntax_of(named)
            value = declaration and declaration.part("value")
            held = handler_of(use, value, depth - 1) if value else Handler()
            # The calls in a function that a variable wraps belong to the variable.
            return held if held.node else Handler(named, None, held.wrappers)
        if named and named.kind != "file":
            return Handler(named)
    passed = use.passed([operand])
    parameters = [one for one in use.evaluator.values(operand) if isinstance(one, Parameter) and len(passed) > 1]
    return _first_handler(use, passed, depth)._replace(varies_with=next(iter(parameters), None))


def adapted(use: Use, handler: Handler, depth: int = 4) -> Handler:
    """A wrapper's own closure stands for the one function that it calls among those which the wrapper was given."""
    closure = handler.inline
    if closure is None or not depth:
        return handler
    source, called = closure.source, list[Expression]()
    for wrapper in source.syntax.around(closure.node, Form.FUNCTION):
        for parameter in source.syntax.parameters(wrapper) if closure.at(wrapper).key in closure.frames else ():
            names = source.occurrences(text_of(source.syntax.part(parameter, "target") or parameter), closure.node)
            called += [
                closure.at(one)
                for one in names
                if source.syntax.form(source.syntax.expression_named_by(one)) is Form.CALL
            ]
    if len({one.last_name for one in called}) != 1:
        return handler
    inner = adapted(use, handler_of(use, called[0]), depth - 1)
    return handler._replace(node=inner.node, varies_with=inner.varies_with)


def _first_handler(use: Use, values: Iterable[Value], depth: int) -> Handler:
    for held_value in values:
        if isinstance(held_value, Definition) and held_value.node.kind in CALLABLE_KINDS | TYPE_KINDS:
            return Handler(held_value.node)
        if isinstance(held_value, Lambda):
            return handler_of(use, held_value.function, 1)
        if isinstance(held_value, Instance):
            return Handler(held_value.of)
        if isinstance(held_value, Library) and held_value.maker and depth:
            return handler_of(use, held_value.maker, depth - 1)
    return Handler()


def definition_named(use: Use, expression: Expression) -> Node | None:
    """The definition that an expression's last name means, whatever that holds."""
    name = expression.source.syntax.last_name(expression.node)
    meant = name and use.code.meaning_at(expression.source, name)
    if name and meant is None and expression.form is Form.NAME and use.evaluator.variables.local(expression) is None:
        meant = use.code.lookup(expression.source, name, text_of(name))
    return next((value.node for value in meant or () if isinstance(value, Definition)), None)


def decorators_of(use: Use, node: Node | None) -> list[Expression]:
    definition = use.code.syntax_of(node) if node else None
    return [*map(definition.at, definition.source.syntax.decorators(definition.node))] if definition else []


def inner_edges(use: Use, handler: Handler) -> tuple[tuple[int, int, int], ...]:
    """The uses in a handler that is written in place, which the resolver gave to the definition around it."""
    if handler.inline is None or handler.inline.source.path != use.site.source.path:
        return ()
    return tuple(
        (int(edge.kind), edge.target, pack_place(edge.line, edge.column, edge.length, edge.flags))
        for edge in use.code.edges_inside(handler.inline)
        if edge.kind in (EdgeKind.CALLS, EdgeKind.REFERENCES)
    )


def guards_of(use: Use, operands: Iterable[Operand]) -> tuple[Guard, ...]:
    found: list[Guard] = []
    for operand in use.evaluator.items(operands):
        if isinstance(operand, Text):
            found.append((operand.text, 0))
        elif isinstance(operand, Expression) and operand.form is Form.FUNCTION:
            node = use.code.definition_of(operand)
            found.append(
                (node.name, node.id) if node else (f"the function at line {operand.node.start_point[0] + 1}", 0)
            )
        elif isinstance(operand, Expression):
            found += _guard(use, operand)
    return tuple(dict.fromkeys(found))


def _guard(use: Use, written: Expression) -> Iterable[Guard]:
    if written.form is Form.CALL:
        for inner in use.evaluator.calls.uses(written):
            if inner.has("wraps"):
                return guards_of(use, inner.operands("wraps"))
    if written.form is Form.STRING:
        return [(text.text, 0) for text in use.evaluator.texts(written) if text.is_whole]
    # Arguments are left out, as they can hold keys.
    before_arguments = text_of(written.node).partition("(")[0].partition("{")[0]
    name = "".join(before_arguments.removeprefix("new ").lstrip("&").split())[:_GUARD_LENGTH]
    node = definition_named(use, written)
    receiver = written.receiver()
    node = node or (definition_named(use, receiver) if receiver else None)
    return [(name, node.id if node and node.kind != "file" else 0)] if name else []


def _wrapped(use: Use, call: Expression, depth: int) -> Handler:
    """`View.as_view()` and `f.bind(this)` stand for the receiver, `wrap(f)` for `f`, and `make(db)` for `make`."""
    called, receiver = definition_named(use, call), call.receiver()
    if receiver and (called is None or call.last_name == "as_view"):
        subject = definition_named(use, receiver)
        if subject and subject.kind in CALLABLE_KINDS | TYPE_KINDS:
            return Handler(subject)
    if called is None or called.kind not in TYPE_KINDS:
        for argument in reversed(call.arguments()[0]):
            inner = Handler() if _is_a_dependency(use, argument) else handler_of(use, argument, depth - 1)
            is_code = inner.inline or (inner.node and inner.node.kind in CALLABLE_KINDS)
            if is_code or (inner.node and inner.node.kind in TYPE_KINDS and argument.form is Form.CALL):
                return inner._replace(wrappers=(call, *inner.wrappers))
    return Handler(called)


def _is_a_dependency(use: Use, argument: Expression) -> bool:
    """A parameter whose type is a class of the project, as `store` is in `newHandler(store)`."""
    values = use.evaluator.values(argument) if argument.form is Form.NAME else []
    types = [definition_named(use, one.type) for one in values if isinstance(one, Parameter) and one.type]
    return any(node and node.kind in ("class", "struct") for node in types)
