"""FastAPI runs what a handler's parameters depend on before the handler, so those are its guards."""

from collections.abc import Iterator

from synapses.frameworks.ends import End, Route
from synapses.frameworks.engine.handlers import definition_named, guards_of, handler_of
from synapses.frameworks.engine.route_actions import route
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression


def endpoint(use: Use) -> Iterator[End]:
    handlers = [handler_of(use, operand).node for operand in use.operands("handler")]
    functions = filter(None, (use.code.syntax_of(node) for node in handlers if node))
    parameters = [
        function.at(one) for function in functions for one in function.source.syntax.parameters(function.node)
    ]
    guards = guards_of(use, [call for parameter in parameters for call in _dependencies(use, parameter)])
    for end in route(use):
        yield end._replace(guards=(*end.guards, *guards)) if isinstance(end, Route) else end


def _dependencies(use: Use, parameter: Expression) -> list[Expression]:
    """In its default, in its annotation, or in the alias that its annotation names."""
    written, annotation = [parameter], parameter.part("type")
    alias = annotation and definition_named(use, annotation)
    if alias and alias.kind in ("variable", "type"):
        written += filter(None, [use.code.syntax_of(alias)])
    calls = [
        one.at(one.source.syntax.expression_named_by(name))
        for one in written
        for word in ("Depends", "Security")
        for name in one.source.occurrences(word, one.node)
    ]
    return [call for call in calls if call.form is Form.CALL]
