"""A class handles the message that is the first type argument of its handler interface."""

import re
from collections.abc import Iterator

from synapses.extract.walker import operands
from synapses.frameworks.ends import End
from synapses.frameworks.engine.annotated import annotated, methods_of, with_ancestors
from synapses.frameworks.engine.event_actions import Event, event_ends
from synapses.frameworks.engine.handlers import Handler
from synapses.frameworks.engine.message_actions import handles_message, possible_send, types_of
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression

_BETWEEN_SERVICES = "IntegrationEvent"
_MADE = re.compile(rb"\bnew\s+(\w+IntegrationEvent)\b")


def handler(use: Use) -> Iterator[End]:
    source = use.source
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
            if message.name.endswith(_BETWEEN_SERVICES):
                yield from event_ends(use, "serves", [_integration_event(message.name)], Handler(method.node))
            else:
                yield from handles_message(use, message, method.node)


def integration_events(use: Use) -> Iterator[End]:
    source = use.source
    for match in _MADE.finditer(source.bytes):
        name = source.root.named_descendant_for_byte_range(*match.span(1))
        if name and source.syntax.form(name) is Form.NAME:
            yield from possible_send(use, use.expression.at(name), _integration_event(text_of(name)))


def type_arguments(name: Expression) -> list[Expression]:
    listed = name.node.next_named_sibling
    return [*map(name.at, operands(listed))] if listed and listed.type == "type_argument_list" else []


def _integration_event(name: str) -> Event:
    """Each service declares the class for itself, and the bus goes by its name."""
    return Event(f"integration:{name}", name)


def _words(written: Expression | None) -> list[str]:
    return re.findall(r"\w+", text_of(written and written.node))
