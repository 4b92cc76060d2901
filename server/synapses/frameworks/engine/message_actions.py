"""The actions for messages that find their handlers by their type."""

from collections.abc import Iterator

from synapses.frameworks.ends import End, EventEnd
from synapses.frameworks.engine.event_actions import Event, event_ends, event_of_definition
from synapses.frameworks.engine.handlers import Handler, definition_named
from synapses.frameworks.engine.source import place_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Definition, Expression, Instance, Operand, Parameter
from synapses.model.graph import CONSTRUCTOR, TYPE_KINDS, Node


def sends_message(use: Use) -> Iterator[End]:
    """The handlers of its ancestors get it too. A parameter that is of a base type is what the callers pass."""
    for operand in use.operands("message"):
        types = types_of(use, operand)
        if not types or any(use.code.subtypes(one) for one in types):
            use.wanted += [one for one in use.evaluator.values(operand) if isinstance(one, Parameter)]
        lineage = [one for own in types for one in use.code.lineage(own) if isinstance(one, Node)]
        yield from event_ends(use, "sends", [*map(event_of_definition, lineage)], Handler())


def handles_message(use: Use, message: Node, handler: Node) -> Iterator[End]:
    """Messages are often collected or wrapped before they are sent, so code that makes one possibly sends it."""
    event = event_of_definition(message)
    yield from event_ends(use, "serves", [event], Handler(handler))
    constructors = [one for one in use.code.children(message) if one.flags & CONSTRUCTOR]
    for call in (call for one in (message, *constructors) for call in use.code.callers(one)):
        yield from possible_send(use, call, event)


def possible_send(use: Use, maker: Expression, event: Event) -> Iterator[End]:
    name = maker.source.syntax.last_name(maker.node) or maker.node
    owner = use.code.owner(maker.source, name)
    if not owner.is_test and not (owner.flags & CONSTRUCTOR and owner.name == event.name):
        yield EventEnd("sends", event.key, "", event.name, 0, owner.id, place_of(name), 0, is_guess=True)


def types_of(use: Use, operand: Operand | None) -> list[Node]:
    """The types of the project that it names, or that its value has."""
    found = []
    for value in use.evaluator.values(operand):
        if isinstance(value, Parameter):
            found += types_of(use, value.type)
        elif isinstance(value, Instance | Definition):
            found.append(value.of if isinstance(value, Instance) else value.node)
    if not found and isinstance(operand, Expression) and (named := definition_named(use, operand)):
        typed = use.code.type_of(named)
        found = [named] if named.kind in TYPE_KINDS else [one.of for one in typed if isinstance(one, Instance)]
    return [one for one in found if one.kind in TYPE_KINDS]
