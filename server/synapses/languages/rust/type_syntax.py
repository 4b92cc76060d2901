"""Lowers Rust's paths, types and generics. References and lifetimes are erased."""

import re

from tree_sitter import Node

from synapses.extract.builder import REFERENCES, RETURNS, Draft
from synapses.extract.expressions import first, instance
from synapses.extract.walker import child_of_type, operands
from synapses.languages._blocks.walker import BlockWalker
from synapses.languages.rust import forms
from synapses.model.facts import DIALECT_FLAG
from synapses.model.forms import (
    APPLY,
    FUNCTION_TYPE,
    IMPORT,
    INTERSECTION,
    LIBRARY,
    NAME,
    SCOPED,
    TAG,
    TUPLE,
    TYPE_OF,
    TYPE_PARAMETER,
    Expr,
    Form,
    TypeParameter,
)
from synapses.model.graph import TYPE_KINDS

UNIT = DIALECT_FLAG  # a struct whose name is also its only value
VISIBLE = DIALECT_FLAG << 1  # `pub`, with or without a restriction
# How the type of an `impl` is written, which its erased form does not tell.
REFERENCE, MUTABLE, ARRAY = (DIALECT_FLAG << bit for bit in (2, 3, 4))

WHERE = "where "
"""Starts the name of a type parameter that only adds bounds to an outer one, or to an associated type."""

PRIMITIVES: dict[str, Expr] = {
    name: (TYPE_OF, (LIBRARY, name))
    for name in ("bool", "char", "str", "f32", "f64", *(s + str(b) for s in "iu" for b in (8, 16, 32, 64, 128, "size")))
}
_PATH_ROOTS: dict[str, Expr] = {
    **{name: (IMPORT, name) for name in ("crate", "self", "super")},
    **dict.fromkeys(("std", "core", "alloc"), (IMPORT, "std")),
}
_AROUND_A_TYPE = frozenset(
    {"reference_type", "pointer_type", "bracketed_type", "higher_ranked_trait_bound", "dynamic_type", "abstract_type"}
)
_MARKERS = frozenset({"Send", "Sync", "Sized", "Unpin", "Copy"})
_NOT_TYPES = frozenset({"lifetime", "line_comment", "block_comment", "removed_trait_bound", "use_bounds"})
_REFERENCE = re.compile(r"^for<[^>]*>\s*|&(?:'\w+\s+)?(?:mut\s+)?")
_CAST = re.compile(r"^<([\w:]+)\s+as\s.*>::", re.DOTALL)
_WORD = re.compile(r"\w+")

Bindings = tuple[tuple[str, Expr], ...]


def standard(name: str, *arguments: Expr) -> Expr:
    """A value of the library's type, given values of its type arguments."""
    return forms.STANDARD(arguments[0], name, arguments)


class TypeLowering(BlockWalker):
    def identifier(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace").removeprefix("r#")

    def path(self, node: Node) -> tuple[Expr, Node]:
        """What a path names, and its last name. The types on the way get sites; the last name does not."""
        kind = node.type
        if kind in ("scoped_identifier", "scoped_type_identifier"):
            parts = node.named_children
            name = self.identifier(parts[-1])
            if len(parts) == 1:
                return _PATH_ROOTS.get(name) or (IMPORT, f"::{name}"), parts[0]
            if parts[0].type == "bracketed_type" and (cast := child_of_type(parts[0], "qualified_type")):
                subject, trait = (self.type(cast.child_by_field_name(field)) for field in ("type", "alias"))
                return first((SCOPED, subject, name), (SCOPED, trait, name)), parts[-1]
            return (SCOPED, self.qualifier(parts[0]), name), parts[-1]
        if kind in ("generic_type", "generic_type_with_turbofish"):
            parts = node.named_children
            generic, name_node = self.path(parts[0])
            return (APPLY, generic, self.type_arguments(parts[-1], REFERENCES)[0]), name_node
        return self.name(self.identifier(node)), node

    def qualifier(self, node: Node) -> Expr:
        """What stands before `::`. A variable does not hide a module of its name."""
        kind = node.type
        if kind == "scoped_identifier":
            if projection := self._projection(node):
                return projection
            expr, name_node = self.path(node)
            return self.use_type(expr, name_node) if self.text(name_node)[:1].isupper() else expr
        if node.named_child_count or (name := self.identifier(node))[:1].isupper() or name.startswith("$"):
            return self.type(node)
        return self.path_root(name)

    def path_root(self, name: str) -> Expr:
        return _PATH_ROOTS.get(name) or (NAME, name)

    def type(self, node: Node | None, edge: int = REFERENCES) -> Expr:
        """The types named get sites of the kind `edge`."""
        if node is None:
            return None
        kind = node.type
        if kind in ("type_identifier", "identifier"):
            return self._named_type(node, edge)
        if kind == "primitive_type":
            return PRIMITIVES.get(self.text(node))
        parts = node.named_children
        if not parts:
            return None
        inner = edge if edge == RETURNS else REFERENCES
        if kind in _AROUND_A_TYPE:
            return self.type(parts[-1], edge)
        if kind in ("generic_type", "generic_type_with_turbofish"):
            generic = self.type(parts[0], edge)
            arguments, bindings = self.type_arguments(parts[-1], inner)
            if bindings:
                return forms.BOUND(generic, arguments, bindings, "")
            return (APPLY, generic, arguments) if arguments else generic
        if kind in ("scoped_type_identifier", "scoped_identifier"):
            return self._projection(node) or self.use_type(*self.path(node), edge)
        if kind == "array_type":
            self.visit(node.child_by_field_name("length"))
            return (TYPE_OF, standard("slice", instance(self.type(parts[0], inner))))
        if kind == "tuple_type":
            items = [self.type(part, inner) for part in operands(node)]
            return items[0] if len(items) == 1 and node.child_count == 3 else (TUPLE, tuple(items))
        if kind == "function_type":
            return self._function_type(node, inner)
        if kind == "bounded_type":
            return _all_of(self.bounds(node, edge))
        if kind == "macro_invocation":
            return self.macro_type(node)
        return self.type(parts[0], edge) if kind == "qualified_type" else None

    def macro_type(self, node: Node) -> Expr:
        raise NotImplementedError

    def _projection(self, node: Node) -> Expr:
        """An associated type: `Self::Item`, `T::Item` or `<T as Trait>::Item`."""
        parts = node.named_children
        head, name = self.text(parts[0]), self.identifier(parts[-1])
        if parts[0].type != "bracketed_type" and not (head.partition("::")[0] in self.locals and head[:1].isupper()):
            return None
        cast = child_of_type(parts[0], "qualified_type")
        trait = self.type(cast.child_by_field_name("alias")) if cast else None
        own = self.locals.get(f"{head}::{name}") or self.locals.get(_plain(self.text(node)) if cast else "")
        return own or forms.PROJECTION(self.type(parts[0]), name, trait)

    def _named_type(self, node: Node, edge: int) -> Expr:
        name = self.identifier(node)
        if name not in self.locals or name[:1].islower():
            return self.use_type((NAME, name), node, edge) if name != "_" else None
        return self.use_type(self.locals[name], node, edge) if name == "Self" and edge == RETURNS else self.locals[name]

    def _function_type(self, node: Node, inner: int) -> Expr:
        listed = operands(node.child_by_field_name("parameters"))
        taken = [self.type(one.child_by_field_name("type") if one.type == "parameter" else one) for one in listed]
        return (FUNCTION_TYPE, tuple(taken), self.type(node.child_by_field_name("return_type"), inner))

    def type_arguments(self, node: Node, edge: int) -> tuple[tuple[Expr, ...], Bindings]:
        """Those given by position, and the associated types given by name."""
        arguments, bindings = [], []
        for part in node.named_children:
            kind = part.type
            if kind == "type_binding":
                bindings.append((self.text(part.named_children[0]), self.type(part.named_children[-1], edge)))
            elif kind not in _NOT_TYPES:
                arguments.append(self.type(part, edge))
        return tuple(arguments), tuple(bindings)

    def bounds(self, node: Node | None, edge: int = REFERENCES) -> list[Expr]:
        found: list[Expr] = []
        for part in node.named_children if node else ():
            if part.type == "bounded_type":
                found += self.bounds(part, edge)
            elif part.type not in _NOT_TYPES and self.text(part) not in _MARKERS:
                found.append(self.type(part, edge))
        return found

    def generics(self, draft: Draft, node: Node) -> None:
        """Declares the item's type parameters. It also binds them, so call it inside `enter`."""
        declared, predicates = node.child_by_field_name("type_parameters"), child_of_type(node, "where_clause")
        if declared is None and predicates is None:
            return
        constraints: dict[str, list[Node]] = {}
        defaults: dict[str, Node] = {}
        for parameter in operands(declared):
            if parameter.type in ("type_parameter", "const_parameter"):
                bounds = parameter.child_by_field_name("bounds")
                if draft.kind != "trait" and (default := parameter.child_by_field_name("default_type")):
                    defaults[self.text(parameter.named_children[0])] = default
                constraints[self.text(parameter.named_children[0])] = [bounds] if bounds else []
        on_projections: dict[str, list[Node]] = {}
        for predicate in operands(predicates):
            subject, *bound = predicate.named_children
            name = _plain(self.text(subject))
            (constraints[name] if name in constraints else on_projections.setdefault(name, [])).extend(bound[-1:])
        self.locals.update((name, (TYPE_PARAMETER, name, None)) for name in constraints)

        def mentions_others(name: str) -> int:
            words = {word for bounds in constraints[name] for word in _WORD.findall(self.text(bounds))}
            return len(words & constraints.keys() - {name})

        extra = {name: self.bounded_by(name, bounds, ()) for name, bounds in on_projections.items()}
        for name in sorted(constraints, key=mentions_others) if len(constraints) > 1 else constraints:
            own = tuple((key.partition("::")[2], one) for key, one in extra.items() if key.startswith(f"{name}::"))
            self.locals[name] = self.bounded_by(name, constraints[name], own)
        # The resolver replaces a parameter that has no argument by its bound, so a default is stored as the bound.
        self.locals.update((name, (TYPE_PARAMETER, name, self.type(default))) for name, default in defaults.items())
        draft.type_parameters = tuple([self.locals[name] for name in constraints])
        if draft.kind not in TYPE_KINDS:
            draft.type_parameters += tuple((TYPE_PARAMETER, WHERE + name, bound) for _, name, bound in extra.values())

    def bounded_by(self, name: str, bounds: list[Node], projections: Bindings) -> TypeParameter:
        traits = [trait for one in bounds for trait in self.bounds(one) if trait]
        return (TYPE_PARAMETER, name, _all_of([trait_with(trait, projections, name) for trait in traits]))


def trait_with(trait: Form, bindings: Bindings, subject: str = "") -> Expr:
    """The trait with those associated types. With a `subject`, the others become type parameters of their own."""
    if bound := forms.BOUND.operands(trait):
        path, arguments, earlier, _ = bound
        return forms.BOUND(path, arguments, (*bindings, *earlier), subject)
    if trait[TAG] == APPLY:
        _, path, arguments = trait
        return forms.BOUND(path, arguments, bindings, subject)
    return forms.BOUND(trait, (), bindings, subject) if trait[TAG] in (NAME, SCOPED) else trait


def _plain(written: str) -> str:
    """`<&T as Trait>::Item` as `T::Item`."""
    written = _REFERENCE.sub("", written)
    return _CAST.sub(r"\1::", written) if written.startswith("<") else written


def _all_of(types: list[Expr]) -> Expr:
    return (INTERSECTION, tuple(types)) if len(types) > 1 else types[0] if types else None
