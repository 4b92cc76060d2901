"""Symfony's routes: in YAML, and as `#[Route]`, which on a class gives its methods' paths and names a prefix."""

import re
from collections.abc import Iterator
from posixpath import dirname, normpath

from synapses.frameworks.ends import ANY_METHOD, End, Guard, Route
from synapses.frameworks.engine.handlers import Handler
from synapses.frameworks.engine.route_actions import methods_in, routes
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Definition, Expression
from synapses.frameworks.route_paths import route_path
from synapses.frameworks.symfony.yaml_routes import entries_in
from synapses.model.facts import namespace_key
from synapses.model.graph import pack_place

_ROUTE_FILES = ("config/routes.yaml", "config/routes/attributes.yaml", "config/routes/annotations.yaml")
_INLINE_RULES = re.compile(r"\{!?(\w+)(?::[\w.]+)?(?:<(.*?)>)?(?:\?[^}]*)?\}")


def route(use: Use) -> Iterator[End]:
    decorated, owner = use.decorated, next(iter(use.select("$class")), None)
    node = decorated and use.code.definition_of(decorated)
    if decorated is None or node is None or not isinstance(owner, Expression):
        return
    outer: list[Use] = []
    if decorated.form is Form.CLASS:
        # It is a route of its own only if no method has one.
        body = decorated.part("body")
        has_routes = body and any(_routes_on(use, member) for member in body.operands())
        invoked = [one.node for one in use.code.member(node, "__invoke") if isinstance(one, Definition)]
        node = invoked[0] if invoked and not has_routes else None
    else:
        outer = _routes_on(use, owner)[:1]
    prefixes = [text.text for one in outer for text in one.texts("path")] or [""]
    imported = _import_of(use)
    start, name_start = imported.get("prefix", ""), imported.get("name_prefix", "")
    written = [
        f"{start}/{prefix}{path}" for prefix in prefixes for path in [text.text for text in use.texts("path")] or [""]
    ]
    paths = [_path(path) for path in written]
    name = name_start + "".join(word for one in (*outer, use) for word in one.words("name"))
    name = name if use.words("name") else ""
    methods = methods_in(outer[0] if outer and not use.operands("method") else use)
    if node:
        yield from routes(use, ["symfony"], methods, paths, Handler(node), (*_guards(owner), *_guards(decorated)), name)


def listed_routes(use: Use) -> Iterator[End]:
    """Those that a YAML file declares."""
    source = use.source
    for name, line, settings, numbers in entries_in(source.text):
        if settings.get("path", "").startswith("/") and "resource" not in settings:
            class_name, _, method = settings.get("controller", settings.get("_controller", "")).partition("::")
            namespace, _, last = class_name.replace("\\", ".").rpartition(".")
            owners = use.code.published(namespace_key("php", namespace, last))[:1]
            found = [one for owner in owners for one in use.code.member(owner, method or "__invoke")]
            handlers = [one.node for one in found if isinstance(one, Definition)] or owners
            methods = tuple(re.findall(r"[A-Z]+", settings.get("methods", "").upper())) or (ANY_METHOD,)
            handler, place = handlers[0].id if handlers else 0, pack_place(line, 0, len(name))
            file = use.code.graph.file_node(source.path)
            path = _path(settings["path"])
            for number in numbers:
                path = path.replace(f"{{{number}}}", f"{{{number}:int}}")
            yield Route("symfony", methods, path, handler, (), name, file.id, place, line)


def _import_of(use: Use) -> dict[str, str]:
    """The settings of the entry that loads this file's attributes. The one for the innermost folder counts."""
    path, found = use.source.path, {}
    for name in _ROUTE_FILES:
        file = use.code.nearest(path, name)
        source = file and use.code.source(file.file)
        for _, _, settings, _ in entries_in(source.text) if source else ():
            assert source
            resource = settings.get("resource", "") or settings.get("path", "")
            folder = "" if resource == "routing.controllers" else normpath(f"{dirname(source.path)}/{resource}")
            if "src" in resource.split("/") or not folder:
                found[folder] = settings
    return found.get(max((folder for folder in found if path.startswith(folder)), key=len, default="?"), {})


def _path(written: str) -> str:
    return route_path(_INLINE_RULES.sub(r"{\1:\2}", written))


def _attributes(definition: Expression) -> list[Expression]:
    return [*map(definition.at, definition.source.syntax.decorators(definition.node))]


def _routes_on(use: Use, definition: Expression) -> list[Use]:
    uses = [found for attribute in _attributes(definition) for found in use.evaluator.calls.uses(attribute)]
    return [one for one in uses if one.rule.name == use.rule.name]


def _guards(definition: Expression) -> list[Guard]:
    granted = [one.arguments()[0] for one in _attributes(definition) if one.last_name == "IsGranted"]
    return [(f"IsGranted({text_of(given[0].node)})", 0) for given in granted if given]
