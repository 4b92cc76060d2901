"""Jobs that are queued by their dotted name, or that are plain functions."""

from collections.abc import Iterator

from synapses.frameworks.ends import End
from synapses.frameworks.engine.event_actions import event_ends, event_of_definition, sends
from synapses.frameworks.engine.handlers import Handler, handler_of
from synapses.frameworks.engine.uses import Use


def by_name(use: Use) -> Iterator[End]:
    """A task's name is that of its function, unless it was given another."""
    yield from sends(use)
    functions = filter(None, (use.code.dotted(use.source, name) for name in use.words("event")))
    yield from event_ends(use, "sends", [*map(event_of_definition, functions)], Handler())


def enqueue(use: Use) -> Iterator[End]:
    for handler in (handler_of(use, operand) for operand in use.operands("handler")):
        for role in ("serves", "sends") if handler.node else ():
            yield from event_ends(use, role, [*map(event_of_definition, filter(None, [handler.node]))], handler)
