"""Symfony's `#[Route]`, which on a class gives a prefix to the paths and the names of its methods."""

import re
from collections.abc import Iterator

from synapses.frameworks.ends import End, Guard
from synapses.frameworks.engine.handlers import Handler
from synapses.frameworks.engine.route_actions import methods_in, routes
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Definition, Expression
from synapses.frameworks.route_paths import route_path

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
    written = [f"{prefix}{path}" for prefix in prefixes for path in [text.text for text in use.texts("path")] or [""]]
    paths = [route_path(_INLINE_RULES.sub(r"{\1:\2}", path)) for path in written]
    name = "".join(word for one in (*outer, use) for word in one.words("name")) if use.words("name") else ""
    methods = methods_in(outer[0] if outer and not use.operands("method") else use)
    if node:
        yield from routes(use, ["symfony"], methods, paths, Handler(node), (*_guards(owner), *_guards(decorated)), name)


def _attributes(definition: Expression) -> list[Expression]:
    return [*map(definition.at, definition.source.syntax.decorators(definition.node))]


def _routes_on(use: Use, definition: Expression) -> list[Use]:
    uses = [found for attribute in _attributes(definition) for found in use.evaluator.calls.uses(attribute)]
    return [one for one in uses if one.rule.name == use.rule.name]


def _guards(definition: Expression) -> list[Guard]:
    granted = [one.arguments()[0] for one in _attributes(definition) if one.last_name == "IsGranted"]
    return [(f"IsGranted({text_of(given[0].node)})", 0) for given in granted if given]
