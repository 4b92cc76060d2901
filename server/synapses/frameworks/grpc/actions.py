"""A call of a stub sends to the procedure in the proto, and that is handled by the server's method.

Generated code is often not in the project, so stubs and servers are known by the names that generators give them.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from synapses.frameworks.ends import End, Link
from synapses.frameworks.engine.chains import argument_at, calls_before
from synapses.frameworks.engine.handlers import definition_named, handler_of
from synapses.frameworks.engine.message_actions import types_of
from synapses.frameworks.engine.source import place_of
from synapses.frameworks.engine.syntax import Form, contains, text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Definition, Entries, Expression, Instance, Library, Parameter
from synapses.frameworks.grpc.protos import Service, meant_in, plain_name, services_named
from synapses.model.edge_kinds import EdgeKind
from synapses.model.graph import CALLABLE_KINDS, GENERATED, POSSIBLE, TYPE_KINDS, Node, pack_place

_Finder = Callable[[str], list[Service]]
_METHOD_CALL = re.compile(rb"\.\s*(\w+)\s*[(.]")
_MAX_SERVERS = 50


def copies(use: Use) -> Iterator[End]:
    """A copy refers to the original, so that the impact of that reaches the users of each copy."""
    path = use.source.path
    for node in use.code.children(use.code.graph.file_node(path)):
        services = services_named(use, node.name) if node.kind == "interface" else []
        for own in (one for one in services if one.node.id == node.id):
            original = next(one for one in services if one.package == own.package)
            for name, procedure in own.procedures.items() if original is not own else ():
                if name in original.procedures:
                    yield Link(int(EdgeKind.REFERENCES), original.procedures[name].id, procedure.id, _place(procedure))


def services(use: Use) -> Iterator[End]:
    find = cache(partial(services_named, use))
    if use.code.graph.file_node(use.source.path).flags & GENERATED:
        has_stubs = any(word in use.source.text for word in ("Client", "Stub"))
        yield from _calls_of_generated_stubs(use, find) if has_stubs else ()
    else:
        yield from _calls(use, find)
        yield from _servers(use, find) if use.has("server") else ()


def added_service(use: Use) -> Iterator[End]:
    """`server.addService(proto.Cart.service, { getCart })`."""
    written = argument_at(use.expression, 0)
    words = re.findall(r"\w+", text_of(written.node))[-2:] if written else []
    names = [name for word in reversed(words) for name in (word, word.removesuffix("Service"))]
    found = next(filter(None, (services_named(use, name) for name in names)), [])
    for value in use.evaluator.each(use.select("1")) if found else ():
        if isinstance(value, Entries):
            handlers = {name: handler_of(use, operand).node or use.owner for name, operand in value.entries.items()}
            yield from _served(use, found, handlers.items())
        elif isinstance(value, Instance):
            yield from _served(use, found, _methods(use, value.of, found))


def _calls(use: Use, find: _Finder) -> Iterator[End]:
    source, stub = use.source, re.compile(rf"\b{use.rule.fields['client']}\b")
    # The type of a field can be written in another file.
    typed = [name for name, _, _ in use.code.calls_that_leave(source, lambda name: bool(stub.search(name)))]
    names = {name for text in (source.text, " ".join(typed)) for name in stub.findall(text)}
    procedures = {procedure for name in sorted(names) for one in find(name) for procedure in one.procedures}
    for match in _METHOD_CALL.finditer(source.bytes) if procedures else ():
        word = plain_name(match[1].decode())
        procedure = word if word in procedures else word.removesuffix("async")
        name = source.root.named_descendant_for_byte_range(*match.span(1)) if procedure in procedures else None
        if name and source.syntax.form(name) is Form.NAME:
            call = use.expression.at(source.syntax.expression_named_by(name))
            matches = (stub.fullmatch(one) for one in _type_names(use, call))
            found = next(filter(None, (find(one[1]) for one in matches if one)), [])
            yield from _sent(use, call, found, procedure)


def _type_names(use: Use, call: Expression) -> Iterator[str]:
    """What its receiver's type may be called, or the function that made it. A type written by hand is no stub."""
    named, receiver = definition_named(use, call), call.receiver()
    if receiver is None or (named and not named.flags & GENERATED):
        return
    name = call.source.syntax.last_name(call.node)
    values = [*(use.code.receiver_at(call.source, name) if name else ()), *use.evaluator.values(receiver)]
    for value in values:
        if isinstance(value, Library):
            yield from reversed(value.name.split("."))
        elif isinstance(value, Instance) and value.of.flags & GENERATED:
            yield value.of.name
        elif isinstance(value, Parameter) and value.type:
            yield value.type.last_name
    for first in calls_before(use, receiver)[:1]:
        made = definition_named(use, first)
        yield from [first.last_name] if made is None or made.flags & GENERATED else ()


def _calls_of_generated_stubs(use: Use, find: _Finder) -> Iterator[End]:
    """The resolver has found these, also in files that never name the stub."""
    for node in use.code.graph.nodes_in(use.source.path):
        match = re.fullmatch(use.rule.fields["client"], node.name) if node.kind in TYPE_KINDS else None
        for method in use.code.children(node) if match and (found := find(match[1])) else ():
            word = plain_name(method.name)
            procedure = word if any(word in one.procedures for one in found) else word.removesuffix("async")
            for call in use.code.callers(method):
                if not use.code.graph.file_node(call.source.path).flags & GENERATED:
                    yield from _sent(use, call, found, procedure)


def _sent(use: Use, call: Expression, found: list[Service], procedure: str) -> Iterator[End]:
    source, name = call.source, call.source.syntax.last_name(call.node) or call.node
    meant = meant_in(source.path, source.text, [one for one in found if procedure in one.procedures])
    for service in meant:
        place = place_of(name) | (POSSIBLE if len(meant) > 1 else 0)
        yield Link(int(EdgeKind.SENDS), service.procedures[procedure].id, use.code.owner(source, name).id, place)


def _servers(use: Use, find: _Finder) -> Iterator[End]:
    source = use.source
    for match in re.finditer(rf"\b{use.rule.fields['server']}\b".encode(), source.bytes):
        found = find(match[1].decode())
        name = source.root.named_descendant_for_byte_range(match.end() - 1, match.end()) if found else None
        if name is None or source.syntax.form(name) is not Form.NAME:
            continue
        written = use.expression.at(source.syntax.expression_named_by(name))
        holder = next(map(written.at, source.syntax.around(name, Form.CLASS, Form.FUNCTION)), None)
        body = holder and holder.part("body")
        if written.form is Form.CALL:
            owners = types_of(use, argument_at(written, 1))
        elif holder is None or holder.form is not Form.CLASS or (body and contains(body.node, name)):
            continue
        elif owner := use.code.definition_of(holder):
            owners = [owner]
        else:
            functions = filter(None, map(use.code.definition_of, body.operands() if body else ()))
            yield from _served(use, found, [(one.name, one) for one in functions])
            continue
        for owner in owners:
            owners += [one for one in use.code.subtypes(owner) if one not in owners][: _MAX_SERVERS - len(owners)]
            yield from _served(use, found, _methods(use, owner, found))


def _methods(use: Use, owner: Node, found: list[Service]) -> Iterator[tuple[str, Node]]:
    for name in dict.fromkeys(procedure.name for one in found for procedure in one.procedures.values()):
        for spelling in dict.fromkeys([name, name[:1].lower() + name[1:], name[:1].upper() + name[1:]]):
            for member in use.code.member(owner, spelling)[:1]:
                if isinstance(member, Definition) and member.node.kind in CALLABLE_KINDS:
                    yield from () if member.node.flags & GENERATED else [(name, member.node)]


def _served(use: Use, found: list[Service], handlers: Iterable[tuple[str, Node]]) -> Iterator[End]:
    """It serves each copy of the service. A stand-in of a test only implements it."""
    source = use.source
    meant = meant_in(source.path, source.text, found)
    doubt = POSSIBLE if len(meant) > 1 else 0
    for name, handler in handlers:
        for service in found:
            procedure = service.procedures.get(plain_name(name))
            # Every program has its own server of gRPC's standard services, such as that for health.
            is_copy = not service.package.startswith("grpc.") and any(service.package == one.package for one in meant)
            if procedure and (is_copy or service in meant) and not handler.is_test:
                yield Link(int(EdgeKind.HANDLED_BY), handler.id, procedure.id, _place(procedure) | doubt)
            if procedure and service in meant:
                yield Link(int(EdgeKind.IMPLEMENTS), procedure.id, handler.id, _place(handler) | doubt)


def _place(node: Node) -> int:
    return pack_place(node.line, node.column, len(node.name))
