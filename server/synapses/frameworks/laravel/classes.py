"""The ways in which Laravel's calls name a class or a method."""

from synapses.frameworks.engine.handlers import definition_named
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Definition, Expression, Instance, Items, Operand
from synapses.model.facts import namespace_key
from synapses.model.graph import TYPE_KINDS, Node


def class_in(use: Use, written: Operand | None, *namespaces: str) -> Node | None:
    """`X::class`, an object, or a string that is looked for in each of the namespaces and then as a whole name."""
    while isinstance(written, Expression) and written.form is Form.SAME:
        written = written.part("value")
    if isinstance(written, Expression) and written.form is Form.MEMBER and written.last_name == "class":
        receiver = written.receiver()
        return receiver and _type(definition_named(use, receiver))
    for value in use.evaluator.values(written):
        if isinstance(value, Instance):
            return value.of
    return class_named(use, "".join(words(use, written)[:1]).partition("@")[0], *namespaces)


def class_named(use: Use, name: str, *namespaces: str) -> Node | None:
    for start in (*namespaces, "") if name and not name.startswith("\\") else ("",) if name else ():
        namespace, _, last = f"{start}\\{name}".strip("\\").replace("\\", ".").rpartition(".")
        if found := use.code.published(namespace_key("php", namespace, last)):
            return _type(found[0])
    return None


def method_in(use: Use, written: Operand, usual: str, *namespaces: str) -> tuple[Node | None, str]:
    """The class and the method's name in `[X::class, 'm']`, `'X@m'` and `X::class`."""
    first, *rest = use.evaluator.items([written], 1) or [written]
    named = words(use, *rest) or [text.partition("@")[2] for text in words(use, first)]
    return class_in(use, first, *namespaces), "".join(named[:1]) or usual


def words(use: Use, *written: Operand | None) -> list[str]:
    items = use.evaluator.items(filter(None, written))
    return [text.text for item in items for text in use.evaluator.texts(item) if text.is_whole]


def entries(use: Use, written: Operand | None) -> dict[str, Operand]:
    """Those of an array that have a string as their key."""
    listed = [item for value in use.evaluator.values(written) if isinstance(value, Items) for item in value.items]
    pairs = [(item.part("key"), item.part("value")) for item in listed if isinstance(item, Expression)]
    return {name: value for key, value in pairs if value for name in words(use, key)}


def method_of(use: Use, owner: Node, name: str) -> Node | None:
    found = [one.node for one in use.code.member(owner, name) if isinstance(one, Definition)]
    return next((node for node in found if node.kind == "method"), None)


def _type(node: Node | None) -> Node | None:
    return node if node and node.kind in TYPE_KINDS else None
