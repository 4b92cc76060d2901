"""Classes and methods whose annotations say what they serve, in languages where a subclass inherits those."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from synapses.frameworks.ends import Guard, Route
from synapses.frameworks.engine.handlers import definition_named
from synapses.frameworks.engine.source import place_of
from synapses.frameworks.engine.syntax import text_of
from synapses.frameworks.engine.texts import best_known
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression, Operand
from synapses.model.graph import CONSTRUCTOR, TYPE_KINDS, Node


class Annotated(NamedTuple):
    node: Node
    written: Expression
    annotations: Sequence[Expression]

    def named(self, *names: str) -> list[Expression]:
        return [one for one in self.annotations if one.last_name.removesuffix("Attribute") in names]

    def has_modifier(self, word: str) -> bool:
        holders = [child for child in self.written.node.children if child.type in ("modifier", "modifiers")]
        return any(text_of(token) == word for holder in holders for token in holder.children)

    @property
    def parameters(self) -> list[Expression]:
        return [*map(self.written.at, self.written.source.syntax.parameters(self.written.node))]

    @property
    def is_concrete(self) -> bool:
        return self.node.kind != "interface" and not self.has_modifier("abstract")


def annotated(use: Use, node: Node | None) -> Annotated | None:
    written = use.code.syntax_of(node) if node else None
    if node is None or written is None:
        return None
    return Annotated(node, written, [*map(written.at, written.source.syntax.decorators(written.node))])


def types_in_file(use: Use) -> list[Annotated]:
    nodes = use.code.graph.nodes_in(use.source.path)
    return [*filter(None, (annotated(use, node) for node in nodes if node.kind in TYPE_KINDS))]


def with_ancestors(use: Use, owner: Annotated) -> list[Annotated]:
    return [*filter(None, (annotated(use, one) for one in use.code.lineage(owner.node) if isinstance(one, Node)))]


def methods_of(use: Use, lineage: Iterable[Annotated]) -> list[list[Annotated]]:
    """For each method of the first type: the one that runs, and then those that it overrides."""
    found: dict[tuple[str, int, int], list[Annotated]] = {}
    for owner in lineage:
        overloads: list[tuple[str, int]] = []
        for child in use.code.children(owner.node):
            if child.kind == "method" and not child.flags & CONSTRUCTOR and (method := annotated(use, child)):
                overloads.append(shape := (child.name, len(method.parameters)))
                found.setdefault((*shape, overloads.count(shape)), []).append(method)
    return list(found.values())


def nearest_named(definitions: Iterable[Annotated], *names: str) -> list[Expression]:
    return next(filter(None, (one.named(*names) for one in definitions)), [])


def picked(use: Use, call: Expression, selector: str) -> list[Operand]:
    """What a selector picks in another call or annotation than that of the use."""
    return use.evaluator.items(Use(use.evaluator, use.rule, call, use.callee).select(selector))


def texts_picked(use: Use, calls: Iterable[Expression], selector: str) -> list[str]:
    operands = [operand for call in calls for operand in picked(use, call, selector)]
    return [text.text for operand in operands for text in best_known(use.evaluator.texts(operand))]


def guards_among(
    use: Use, definitions: Iterable[Annotated], known: Collection[str], marks: Collection[str] = ()
) -> tuple[Guard, ...]:
    """The annotations of those names, and the project's own that have such an annotation or one of the `marks`.

    A mark is the end of the name of an ancestor or of an annotation.
    """
    return tuple(dict.fromkeys(guard for one in definitions for guard in _guards(use, one, known, (*known, *marks))))


def route_at(
    annotation: Expression,
    method: Sequence[Annotated],
    router: str,
    verbs: Sequence[str],
    path: str,
    guards: tuple[Guard, ...],
) -> Route:
    """The route stands at the annotation, which can be that of an overridden method."""
    holder = next(one for one in method if one.written.holds(annotation))
    name = annotation.source.syntax.last_name(annotation.node) or annotation.node
    end_line = annotation.node.end_point[0] + 1
    return Route(router, tuple(verbs), path, method[0].node.id, guards, "", holder.node.id, place_of(name), end_line)


def _guards(use: Use, definition: Annotated, known: Collection[str], marks: tuple[str, ...]) -> Iterator[Guard]:
    for annotation in definition.annotations:
        node = definition_named(use, annotation)
        own = annotated(use, use.code.graph.node(node.parent) if node and node.kind not in TYPE_KINDS else node)
        bases = [one for one in use.code.lineage(own.node) if isinstance(one, str)] if own else []
        signs = [*bases, *(one.last_name for one in own.annotations)] if own else []
        if annotation.last_name in known or any(sign.removesuffix("Attribute").endswith(marks) for sign in signs):
            yield annotation.last_name, own.node.id if own else 0
