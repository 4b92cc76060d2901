"""A class handles the message that is the first type argument of its handler interface."""

from collections.abc import Iterator

from synapses.extract.walker import operands
from synapses.frameworks.ends import End
from synapses.frameworks.engine.annotated import annotated, methods_of, with_ancestors
from synapses.frameworks.engine.event_actions import event_ends, event_of_definition
from synapses.frameworks.engine.handlers import Handler
from synapses.frameworks.engine.message_actions import types_of
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression


def handler(use: Use) -> Iterator[End]:
    source = use.expression.source
    name = source.syntax.last_name(use.expression.node)
    bases = use.expression.node.parent
    if not name or not bases or bases.type != "base_list" or source.syntax.form(bases.parent) is not Form.CLASS:
        return
    owner = annotated(use, use.code.definition_of(use.expression.at(bases.parent or bases)))
    for message in [one for written in type_arguments(use.expression.at(name))[:1] for one in types_of(use, written)]:
        methods = [one[0] for one in methods_of(use, with_ancestors(use, owner))] if owner else []
        handling = [one for one in methods if one.node.name in ("Handle", "HandleAsync", "Consume") and one.parameters]
        # A class that handles several messages has a method for each.
        taking = [one for one in handling if message.name in _words(one.parameters[0].part("type"))]
        for method in (taking or handling)[:1]:
            yield from event_ends(use, "serves", [event_of_definition(message)], Handler(method.node))


def type_arguments(name: Expression) -> list[Expression]:
    listed = name.node.next_named_sibling
    return [*map(name.at, operands(listed))] if listed and listed.type == "type_argument_list" else []


def _words(written: Expression | None) -> list[str]:
    return "".join(one if one.isalnum() else " " for one in text_of(written and written.node)).split()
