"""A method's route is under its controller's path, then its version, then the application's prefix."""

from collections.abc import Iterator

from synapses.frameworks.ends import ANY_METHOD, End, Middleware, Mount
from synapses.frameworks.engine.event_actions import event_ends, events_in
from synapses.frameworks.engine.handlers import Handler, guards_of, handler_of
from synapses.frameworks.engine.route_actions import http_method, methods_in, paths_in, routes, words_of
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Definition, Entries, Expression, Library, Operand, Text
from synapses.frameworks.route_paths import joined, route_path

_APPLICATION = "nestjs"
_USUAL_VERSION = "nestjs usual version"
_MAX_COMPOSED = 3
_HANDLING_METHODS = ("process", "execute", "handle")


def endpoint(use: Use) -> Iterator[End]:
    method, owner = use.decorated, next(iter(use.select("$class")), None)
    if method is None or not isinstance(owner, Expression):
        return
    on_class, on_method = _decorators(use, owner), _decorators(use, method)
    guards = guards_of(use, [one.expression for one in (*on_class, *on_method) if one.has("wraps")])
    yield from routes(
        use, [use.expression.identity], methods_in(use), paths_in(use, "path"), handler_of(use, method), guards
    )
    controllers = [one for one in on_class if one.has("prefix") and not _is_only_options(one)]
    prefixes = [path for one in controllers for path in paths_in(one, "prefix")] or [""]
    versioned = next((one for one in (*on_method, *on_class) if one.operands("version")), None)
    site = use.owner.id, use.place
    for prefix in prefixes:
        yield Mount(method.identity, use.expression.identity, prefix, (), "", False, *site)
    for version in _versions(versioned) if versioned else [""]:
        yield Mount(_APPLICATION if versioned else _USUAL_VERSION, method.identity, version, (), "", False, *site)


def application(use: Use) -> Iterator[End]:
    """The empty prefixes keep those of another application in the repository away from this one."""
    for parent, child in (_APPLICATION, _USUAL_VERSION), ("", _USUAL_VERSION), ("", _APPLICATION):
        yield Mount(parent, child, "", (), "", False, use.owner.id, use.place)


def global_prefix(use: Use) -> Iterator[End]:
    excluded = tuple(joined(path) for item in use.items("excluded") for path, _ in _route_filters(use, item))
    for prefix in paths_in(use, "prefix"):
        yield Mount("", _APPLICATION, prefix, (), "", False, use.owner.id, use.place, excluded)


def versioning(use: Use) -> Iterator[End]:
    for version in _versions(use) if "URI" in words_of(use, use.operands("type")) else ():
        yield Mount("", _USUAL_VERSION, version, (), "", False, use.owner.id, use.place)


def global_guard(use: Use) -> Iterator[End]:
    """`{ provide: APP_GUARD, useClass: Guard }`."""
    provider = next(use.source.syntax.around(use.expression.node, Form.MAPPING), None)
    for value in use.evaluator.values(provider and use.expression.at(provider)):
        given = [value.entries.get(key) for key in ("useClass", "useExisting")] if isinstance(value, Entries) else []
        if guards := guards_of(use, filter(None, given)):
            yield Middleware(_APPLICATION, "", guards, False, use.owner.id, use.place)


def for_routes(use: Use) -> Iterator[End]:
    guards, site = guards_of(use, use.operands("guards")), (use.owner.id, use.place)
    receiver = use.expression.receiver()
    exceptions = use.evaluator.items(receiver.arguments()[0]) if receiver and receiver.last_name == "exclude" else []
    excluded = tuple((method or ANY_METHOD, path) for one in exceptions for path, method in _route_filters(use, one))
    for item in use.items("routes"):
        for path, method in _route_filters(use, item):
            yield Middleware(_USUAL_VERSION, path, guards, False, *site, method, excluded)
        controller = handler_of(use, item).node
        methods = [use.code.syntax_of(one) for one in use.code.children(controller)] if controller else []
        yield from (Middleware(method.identity, "", guards, False, *site) for method in methods if method)


def processor(use: Use) -> Iterator[End]:
    """A class that takes everything of a queue, or of a message's type, in one method."""
    owner = use.decorated and use.code.definition_of(use.decorated)
    members = [one for name in _HANDLING_METHODS for one in use.code.member(owner, name)] if owner else []
    for method in [one.node for one in members if isinstance(one, Definition)][:1]:
        yield from event_ends(use, "serves", events_in(use), Handler(method))


def _decorators(use: Use, definition: Expression) -> list[Use]:
    written = map(definition.at, definition.source.syntax.decorators(definition.node))
    return [one for decorator in written for one in _applied(use, decorator, _MAX_COMPOSED)]


def _applied(use: Use, decorator: Operand, depth: int) -> Iterator[Use]:
    """The project's own decorator stands for those that it returns, alone or through `applyDecorators`."""
    for value in use.evaluator.values(decorator) if depth else ():
        if isinstance(value, Library) and value.maker and value.name.endswith(".applyDecorators"):
            for part in use.evaluator.items(value.maker.arguments()[0]):
                yield from _applied(use, part, depth - 1)
        elif isinstance(value, Library) and value.maker:
            yield from use.evaluator.calls.uses(value.maker)


def _is_only_options(controller: Use) -> bool:
    return any(isinstance(value, Entries) for value in controller.values("prefix"))


def _versions(use: Use) -> list[str]:
    """`VERSION_NEUTRAL` is not a text, and adds nothing."""
    return [f"v{version}" for version in use.words("version")] or [""]


def _route_filters(use: Use, item: Operand) -> Iterator[tuple[str, str]]:
    """A path, alone or with a method."""
    for value in use.evaluator.values(item):
        if isinstance(value, Text):
            yield route_path(value.text), ""
        elif isinstance(value, Entries) and "path" in value.entries:
            methods = [http_method(word) for word in words_of(use, [*filter(None, [value.entries.get("method")])])]
            yield route_path(use.evaluator.texts(value.entries["path"])[0].text), next(iter(methods), ANY_METHOD)
