"""Finds the method that `stories#show` names, and the callbacks that run before it."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from synapses.frameworks.ends import Guard
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression
from synapses.languages._scripts.inflection import camel_case
from synapses.model.facts import namespace_key
from synapses.model.graph import STATIC, Node

_ADDING = ("before_action", "around_action", "prepend_before_action", "before_filter")


class _Callback(NamedTuple):
    name: str
    is_first: bool
    is_skipped: bool
    only: list[str] | None
    excepted: list[str]


class Controllers:
    def __init__(self, use: Use) -> None:
        self._use = use
        self._code = use.code
        self._callbacks: dict[int, list[_Callback]] = {}
        self._method = cache(partial(method_of, use))

    def named(self, path: str) -> Node | None:
        """By its file first, because a project can spell `api` as `API`."""
        file = self._code.nearest(self._use.source.path, f"app/controllers/{path}_controller.rb")
        *modules, name = f"{camel_case(path)}Controller".split("::")
        in_file = self._code.graph.nodes_in(file.file) if file and self._code.children(file) else []
        found = [node for node in in_file if node.kind == "class" and node.name.lower() == name.lower()]
        return next(iter(found or self._code.published(namespace_key("ruby", ".".join(modules), name))), None)

    def handler(self, controller: Node | None, action: str) -> int:
        """Without a method, the class serves: it renders a template, or a library's base has the action."""
        return (method_of(self._use, controller, action) or controller).id if controller else 0

    def guards(self, controller: Node | None, action: str) -> tuple[Guard, ...]:
        if controller is None:
            return ()
        if controller.id not in self._callbacks:
            lineage = [one for one in reversed(self._code.lineage(controller)) if isinstance(one, Node)]
            self._callbacks[controller.id] = [callback for owner in lineage for callback in self._declared(owner)]
        names: list[str] = []
        for name, is_first, is_skipped, only, excepted in self._callbacks[controller.id]:
            applies = (only is None or action in only) and action not in excepted
            # Naming a callback again takes the place of its earlier conditions.
            if applies or not is_skipped:
                names = [one for one in names if one != name]
            if applies and not is_skipped:
                names.insert(0 if is_first else len(names), name)
        methods = [self._method(controller, name) for name in names]
        return tuple((name, method.id if method else 0) for name, method in zip(names, methods, strict=True))

    def _declared(self, owner: Node) -> Iterator[_Callback]:
        written = self._code.syntax_of(owner)
        for call in _calls_in(written):
            is_first = call.last_name.startswith("prepend_")
            is_skipped = call.last_name.startswith("skip_")
            if call.last_name.removeprefix("skip_") in _ADDING:
                names, options = call.arguments()
                only = words(self._use, options["only"]) if "only" in options else None
                if not is_skipped or options.keys().isdisjoint(("if", "unless")):
                    for name in words(self._use, *names):
                        yield _Callback(name, is_first, is_skipped, only, words(self._use, options.get("except")))


def method_of(use: Use, owner: Node, name: str) -> Node | None:
    """The one that an instance has."""
    members = (one for base in use.code.lineage(owner) if isinstance(base, Node) for one in use.code.children(base))
    return next((one for one in members if one.name == name and one.kind == "method" and not one.flags & STATIC), None)


def words(use: Use, *written: Expression | None) -> list[str]:
    """The strings and symbols that they are, or list."""
    items = use.evaluator.items(filter(None, written))
    return [text.text for item in items for text in use.evaluator.texts(item) if text.is_whole]


def _calls_in(holder: Expression | None) -> Iterator[Expression]:
    """The calls in a class's body, and in a concern's `included` block."""
    body = holder and holder.part("body")
    for statement in body.operands() if body else ():
        if statement.form is Form.CALL:
            yield from _calls_in(statement.part("block")) if statement.last_name == "included" else [statement]
