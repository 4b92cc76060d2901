"""A method's route is under its controller's mapping, and that is under the context path of its module."""

import re
from collections.abc import Iterator

from synapses.frameworks.configuration.paths import PLACEHOLDER, context_path, path_property
from synapses.frameworks.ends import ANY_METHOD, End, Request
from synapses.frameworks.engine.annotated import (
    Annotated,
    annotated,
    guards_among,
    methods_of,
    nearest_named,
    picked,
    route_at,
    texts_picked,
    types_in_file,
    with_ancestors,
)
from synapses.frameworks.engine.chains import argument_at
from synapses.frameworks.engine.event_actions import Event, event_ends
from synapses.frameworks.engine.handlers import Handler, handler_of
from synapses.frameworks.engine.message_actions import handles_message, types_of
from synapses.frameworks.engine.route_actions import http_method, methods_in, paths_in, routes, words_of
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression, Text, hole
from synapses.frameworks.jvm_http.actions import declared_request, templated_request
from synapses.frameworks.route_paths import joined, route_path
from synapses.frameworks.spring.guards import access_rules, interceptors, router_of

_MAPPINGS = (
    "RequestMapping",
    "HttpExchange",
    *(f"{verb}{suffix}" for verb in ("Get", "Post", "Put", "Patch", "Delete") for suffix in ("Mapping", "Exchange")),
)
_CONTROLLERS = ("Controller", "RestController", "RequestMapping", "RepositoryRestController")
_GUARDS = ("PreAuthorize", "PostAuthorize", "Secured", "RolesAllowed", "PermitAll", "DenyAll")
_PATH = "0|value|path|url"


def controllers(use: Use) -> Iterator[End]:
    for owner in types_in_file(use):
        if owner.is_concrete and owner.named(*_CONTROLLERS):
            yield from _routes(use, with_ancestors(use, owner))
        elif owner.node.kind == "interface":
            yield from _requests(use, owner)


def guarding(use: Use) -> Iterator[End]:
    return interceptors(use) if use.word == "addInterceptor" else access_rules(use)


def function_route(use: Use) -> Iterator[End]:
    """`route().GET("/a", handler)`, or `route(GET("/a"), handler)`."""
    around = [*map(use.expression.at, use.source.syntax.around(use.expression.node, Form.CALL))]
    holders = [call for call in around if any(one.holds(use.expression) for one in call.arguments()[0])]
    routing = next((call for call in holders if call.last_name in ("route", "andRoute")), None)
    call = use.expression if len(use.select("0:")) > 1 else routing
    if call and (handler := argument_at(call, -1)):
        nests = [argument_at(one, 0) for one in reversed(holders) if one.last_name in ("path", "nest", "andNest")]
        operands = [argument_at(one, 0) if one and one.form is Form.CALL else one for one in nests]
        prefixes = [one.text for one in use.evaluator.each(operands) if isinstance(one, Text)]
        paths = [joined(context_path(use), *map(route_path, prefixes), path) for path in paths_in(use, "path")]
        yield from routes(use, [router_of(use)], methods_in(use), paths, handler_of(use, handler))


def test_request(use: Use) -> Iterator[End]:
    """Spring's test clients leave the context path out."""
    for end in templated_request(use):
        is_relative = isinstance(end, Request) and end.url.startswith("/")
        yield end._replace(url=context_path(use) + end.url) if isinstance(end, Request) and is_relative else end


def mock_request(use: Use) -> Iterator[End]:
    """These are imported with a wildcard, among others, so only their spelling tells them."""
    receiver = use.expression.receiver()
    return test_request(use) if receiver is None or receiver.last_name.endswith("RequestBuilders") else iter(())


def listener(use: Use) -> Iterator[End]:
    name = use.expression.node
    written = use.decorated or use.expression.at(name.parent or name)
    method = annotated(use, use.code.definition_of(written)) if written.form is Form.FUNCTION else None
    if method:
        named = use.items("event") or [*filter(None, (one.part("type") for one in method.parameters[:1]))]
        for written in (one for one in named if isinstance(one, Expression)):
            types = types_of(use, written)
            yield from (end for message in types for end in handles_message(use, message, method.node))
            # An event of Spring's own has no type in the project.
            for word in [] if types else re.findall(r"\w+", text_of(written.node))[:1]:
                yield from event_ends(use, "serves", [Event(f"spring:{word}", word)], Handler(method.node))


def _routes(use: Use, lineage: list[Annotated]) -> Iterator[End]:
    on_class = nearest_named(lineage, "RequestMapping", "HttpExchange")
    prefixes = [joined(context_path(use), prefix) for prefix in _paths(use, on_class)]
    for method in methods_of(use, lineage):
        for mapping in nearest_named(method, *_MAPPINGS)[:1]:
            guards = guards_among(use, [*lineage, *method], _GUARDS)
            verbs = _verbs(use, [*on_class, mapping]) or [ANY_METHOD]
            for path in (joined(prefix, path) for prefix in prefixes for path in _paths(use, [mapping])):
                yield route_at(mapping, method, router_of(use), verbs, path, guards)


def _requests(use: Use, owner: Annotated) -> Iterator[End]:
    """The methods of a Feign client or of an HTTP interface send what their mappings say."""
    feign = owner.named("FeignClient")
    bases = [*texts_picked(use, feign, "url"), *texts_picked(use, feign, "path")]
    bases += texts_picked(use, owner.named(*_MAPPINGS), _PATH)[:1]
    for method in methods_of(use, with_ancestors(use, owner) if feign else [owner]):
        for mapping in nearest_named(method, *_MAPPINGS)[:1]:
            if feign or mapping.last_name.endswith("Exchange"):
                parts = [*bases, *texts_picked(use, [mapping], _PATH)[:1]]
                yield declared_request(mapping, method, _verbs(use, [mapping]) or ["GET"], parts)


def _verbs(use: Use, mappings: list[Expression]) -> list[str]:
    written = [one for mapping in mappings for one in picked(use, mapping, "method")]
    words = [one.last_name for one in (*mappings, *written) if isinstance(one, Expression)]
    return list(dict.fromkeys(filter(None, map(http_method, [*words, *words_of(use, written)]))))


def _paths(use: Use, mappings: list[Expression]) -> list[str]:
    return [route_path(_filled(use, text)) for text in texts_picked(use, mappings, _PATH)] or [""]


def _filled(use: Use, path: str) -> str:
    """A property's value is taken only if it is a path, which is no secret."""

    def value(match: re.Match[str]) -> str:
        return path_property(use, match[1]) or (hole(match[1].rpartition(".")[2]) if match[2] is None else match[2])

    return PLACEHOLDER.sub(value, path)
