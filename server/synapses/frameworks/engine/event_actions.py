"""The actions that declare, handle and send events and jobs, that read settings, and that name a definition."""

from collections.abc import Iterator
from typing import NamedTuple

from synapses.frameworks.ends import End, EventEnd, Link, SettingEnd
from synapses.frameworks.engine.handlers import Handler, definition_named, handler_of, inner_edges
from synapses.frameworks.engine.route_actions import identity_of
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Definition, Expression, Instance, Library, Operand, Text
from synapses.model.edge_kinds import EdgeKind
from synapses.model.graph import DATA_KINDS, TYPE_KINDS, Node


class Event(NamedTuple):
    key: str
    name: str


def declares(use: Use) -> Iterator[End]:
    """With a `handler`, as a job has, it also handles the event."""
    events = events_in(use)
    yield from event_ends(use, "declares", events, Handler())
    for event in events:
        for name in use.words("other_name"):
            yield EventEnd("names", _topic(use, name).key, event.key, name, 0, use.owner.id, use.place, 0)
    if use.has("handler"):
        yield from handles(use)


def handles(use: Use) -> Iterator[End]:
    """Without a `handler`, the code that subscribes is the handler."""
    role = "serves" if use.has("proves_event") else "handles"
    operands = use.items("handler")
    if operands or not use.has("handler"):
        yield from event_ends(use, role, events_in(use), handler_of(use, operands[-1]) if operands else Handler())


def sends(use: Use) -> Iterator[End]:
    yield from event_ends(use, "sends", events_in(use), Handler())


def setting(use: Use) -> Iterator[End]:
    texts = use.texts("key")
    use.wanted += [parameter for text in texts for parameter in text.parameters]
    is_set = use.has("sets") or _is_assigned_to(use.expression)
    yield from (SettingEnd(text.text, is_set, use.owner.id, use.place) for text in texts if text.is_whole and text.text)


def link(use: Use) -> Iterator[End]:
    """An edge of the rule's `kind` to the definition that `target` names."""
    kind = EdgeKind[use.rule.fields.get("kind", "REFERENCES")]
    for operand in use.items("target"):
        if node := handler_of(use, operand).node:
            yield Link(int(kind), node.id, use.owner.id, use.place)


def event_ends(use: Use, role: str, events: list[Event], handler: Handler) -> Iterator[EventEnd]:
    if not events:
        return
    channels = [_channel(use, operand) for operand in use.operands("channel")] or [""]
    node = handler.node.id if handler.node else 0
    end_line = use.site.node.end_point[0] + 1
    is_in_place = handler.inline is not None and use.site.holds(handler.inline)
    inner = inner_edges(use, handler) if is_in_place else None
    for key, name in events:
        for channel in dict.fromkeys(channels):
            yield EventEnd(role, key, channel, name, node, use.owner.id, use.place, end_line, False, inner)


def events_in(use: Use) -> list[Event]:
    """What the rule's `event` picks: a topic, a signal, a job's function, or a message's type."""
    return [event for operand in use.items("event") for event in _events(use, operand)]


def event_of_definition(node: Node) -> Event:
    return Event(f"#{node.id}", node.name)


def _events(use: Use, operand: Operand) -> Iterator[Event]:
    values = use.evaluator.values(operand)
    for value in values:
        if isinstance(value, Text) and value.is_whole:
            yield _topic(use, value.text)
        elif isinstance(value, Text):
            use.wanted += value.parameters
        elif isinstance(value, Definition | Instance):
            yield event_of_definition(value.node if isinstance(value, Definition) else value.of)
        elif isinstance(value, Library) and value.maker:
            name = value.maker.source.syntax.name_of_definition(value.maker.node)
            yield Event(value.maker.identity, value.maker.at(name).last_name if name else value.maker.last_name)
        elif isinstance(value, Library):
            # A library's own signal is a different event for each class that it is about.
            subjects = [one.node for one in use.values("subject") if isinstance(one, Definition)][:1]
            key, title = "".join(f"#{one.id}" for one in subjects), "".join(f" of {one.name}" for one in subjects)
            yield Event(value.name + key, value.name.rpartition(".")[2] + title)
        else:
            use.wanted += [parameter for text in use.evaluator.texts(value) for parameter in text.parameters]
    named = definition_named(use, operand) if not values and isinstance(operand, Expression) else None
    if named and named.kind in DATA_KINDS:
        # A constant whose value is not written, such as a member of an enum.
        yield event_of_definition(named)


def _topic(use: Use, name: str) -> Event:
    return Event(f"{use.rule.fields.get('space', use.rule.framework)}:{name}", name)


def _channel(use: Use, operand: Operand) -> str:
    for value in use.evaluator.values(operand):
        if isinstance(value, Definition | Instance):
            # A class hears what its base emits.
            node = value.node if isinstance(value, Definition) else value.of
            lineage = use.code.lineage(node) if node.kind in TYPE_KINDS else [node]
            return f"#{[one for one in lineage if isinstance(one, Node)][-1].id}"
        if isinstance(value, Library) or (isinstance(value, Text) and value.is_whole):
            return identity_of(value)
    return ""


def _is_assigned_to(expression: Expression) -> bool:
    read = expression.node.parent
    statement = read and read.parent
    if read is None or statement is None or expression.form is Form.CALL:
        return False
    syntax = expression.source.syntax
    return syntax.form(statement) in (Form.ASSIGNMENT, Form.DECLARATION) and syntax.part(statement, "target") == read
