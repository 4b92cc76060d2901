"""Laravel's routes, tests, events and jobs."""

from collections.abc import Iterator, Sequence

from synapses.frameworks.ends import End, Mount, Request, named_url_text
from synapses.frameworks.engine import request_actions
from synapses.frameworks.engine.event_actions import Event, event_ends, event_of_definition
from synapses.frameworks.engine.handlers import Handler, definition_named
from synapses.frameworks.engine.route_actions import methods_in
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression, Operand
from synapses.frameworks.laravel.classes import class_in, method_in, method_of, words
from synapses.frameworks.laravel.routing import RouteChain, chain_from, file_named, router_of

_MAKES_URLS = ("redirect", "url", "URL", "Redirect")
_OF_A_TEST = (
    "$this",
    "actingAs",
    "withHeaders",
    "withHeader",
    "withSession",
    "withToken",
    "from",
    "followingRedirects",
)


def routing(use: Use) -> Iterator[End]:
    calls = chain_from(use.expression)
    if calls and not definition_named(use, use.expression):
        yield from RouteChain(use, calls).ends()


def routing_files(use: Use) -> Iterator[End]:
    """`withRouting` in bootstrap/app.php."""
    _, options = use.expression.arguments()
    for kind in ("web", "api"):
        prefix = "".join(words(use, options["apiPrefix"])) if "apiPrefix" in options else "api"
        for written in use.evaluator.items([options[kind]] if kind in options else []):
            if file := isinstance(written, Expression) and file_named(use, written):
                start = prefix if kind == "api" else ""
                yield Mount("laravel", router_of(file), start, ((kind, 0),), "", False, use.owner.id, use.place)


def named_route(use: Use) -> Iterator[End]:
    """`$request->route('id')` reads a parameter instead."""
    receiver = use.expression.receiver()
    if (receiver is None or receiver.last_name in _MAKES_URLS) and not definition_named(use, use.expression):
        yield from request_actions.named_url(use)


def redirect(use: Use) -> Iterator[End]:
    if use.expression.receiver() is None and not definition_named(use, use.expression):
        yield from request_actions.request(use)


def _is_the_test(use: Use, receiver: Expression) -> bool:
    """The project's own methods, such as `asAdmin()`, give the test back too."""
    if receiver.last_name in _OF_A_TEST:
        return True
    inner = receiver.receiver() if receiver.form is Form.CALL else None
    method = definition_named(use, receiver) if inner and _is_the_test(use, inner) else None
    function = use.code.syntax_of(method) if method else None
    results = map(function.at, function.source.results(function.node)) if function else ()
    return any(result.last_name in _OF_A_TEST for result in results)


def test_request(use: Use) -> Iterator[End]:
    """On the test itself, or as one of Pest's functions."""
    receiver, url = use.expression.receiver(), next(iter(use.operands("url")), None)
    if (receiver and not _is_the_test(use, receiver)) or not isinstance(url, Expression):
        return
    if url.form is Form.CALL and url.last_name == "route":
        for name in words(use, *url.arguments()[0][:1]):
            yield Request(tuple(methods_in(use)), named_url_text(name), True, use.owner.id, use.place)
    else:
        yield from request_actions.request(use)


def dispatch(use: Use) -> Iterator[End]:
    """`event(new Paid)`, `Event::dispatch('paid')`, `Paid::dispatch()` and `$bus->dispatch(new Ship)`."""
    receiver = use.expression.receiver()
    named = receiver and definition_named(use, receiver)
    if definition_named(use, use.expression):
        return
    is_class = named and named.kind == "class"
    events = [event_of_definition(named)] if named and is_class else _events(use, use.expression.arguments()[0][:1])
    yield from event_ends(use, "sends", events, Handler())


def listen(use: Use) -> Iterator[End]:
    receiver, (given, _) = use.expression.receiver(), use.expression.arguments()
    if receiver and receiver.last_name in ("Event", "$events") and given:
        events = _events(use, given[:1]) if len(given) > 1 else _events_taken(use, given[0])
        yield from _listeners(use, events, given[-1:])


def listed_listeners(use: Use) -> Iterator[End]:
    """The `$listen` property of a provider."""
    source = use.source
    for name in source.occurrences("$listen", source.root) if "$listen" in source.text else ():
        table = name.parent and name.parent.child_by_field_name("default_value")
        for entry in use.expression.at(table).operands() if table else ():
            key, listeners = entry.part("key"), entry.part("value")
            if key and listeners:
                use.site = key.receiver() or key
                yield from _listeners(use, _events(use, [key]), use.evaluator.items([listeners], 1))


def handle(use: Use) -> Iterator[End]:
    """Laravel finds a listener by its folder and its parameter's type. A job handles itself."""
    parent = use.expression.node.parent
    function = use.expression.at(parent) if parent and parent.type == "method_declaration" else None
    if not function or not (method := use.code.definition_of(function)) or method.name != "handle":
        return
    owner = use.code.graph.node(method.parent)
    if "/Listeners/" in f"/{method.file}":
        yield from event_ends(use, "serves", _events_taken(use, function), Handler(method))
    elif (
        any(isinstance(base, str) and base.endswith(".Dispatchable") for base in use.code.lineage(owner))
        or "/Jobs/" in f"/{method.file}"
    ):
        yield from event_ends(use, "serves", [event_of_definition(owner)], Handler(method))


def _listeners(use: Use, events: list[Event], listeners: Sequence[Operand]) -> Iterator[End]:
    for listener in listeners:
        if isinstance(listener, Expression) and listener.form is Form.FUNCTION:
            yield from event_ends(use, "serves", events, Handler())
            continue
        owner, name = method_in(use, listener, "handle")
        if owner:
            method = method_of(use, owner, name) or method_of(use, owner, "__invoke")
            yield from event_ends(use, "serves", events, Handler(method or owner))


def _events(use: Use, written: Sequence[Operand]) -> list[Event]:
    found = []
    for item in use.evaluator.items(written):
        if node := class_in(use, item):
            found.append(event_of_definition(node))
        elif isinstance(item, Expression) and item.last_name == "class" and (library := item.receiver()):
            found.append(Event(f"laravel:{library.last_name}", library.last_name))
        else:
            found += [Event(f"laravel:{name}", name) for name in words(use, item)]
    return found


def _events_taken(use: Use, function: Expression) -> list[Event]:
    parameters = function.source.syntax.parameters(function.node) if function.form is Form.FUNCTION else []
    written = function.at(parameters[0]).part("type") if parameters else None
    options = written.operands() if written and written.node.type == "union_type" else [written] if written else []
    return [event_of_definition(node) for option in options if (node := definition_named(use, option))]
