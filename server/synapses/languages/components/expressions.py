"""Lowers the expressions and patterns in markup as TypeScript."""

import re

from tree_sitter import Node

from synapses.extract.builder import REFERENCES
from synapses.extract.fragments import Fragment, Span
from synapses.languages._templates.elements import ElementLowering
from synapses.languages.typescript import lowering
from synapses.model.forms import Expr

_NOTHING_TO_READ = re.compile(rb"\s*(?:true|false|null|[\d.]*|'[^']*')\s*")


class MarkupExpressions(ElementLowering, lowering.Lowering):
    in_markup = False

    def markup_name(self, name: str) -> Expr:
        """What a name means that the markup does not declare itself."""
        return super().name(name)

    def markup_value(self, named: Expr) -> Expr:
        """What the markup gets when it reads that name."""
        return named

    def lower_markup(self, span: Span) -> None:
        self.in_markup, self.depth = True, self.depth + 1
        super().lower_markup(span)
        self.in_markup, self.depth = False, self.depth - 1

    def name(self, name: str) -> Expr:
        return self.markup_name(name) if self.in_markup and name not in self.locals else super().name(name)

    def read_name(self, node: Node) -> Expr:
        if not self.in_markup or (name := self.text(node)) in self.locals:
            return super().read_name(node)
        if named := self.markup_name(name):
            self.site(REFERENCES, named, node)
        return self.markup_value(named)

    def spelt_as_typescript(self, fragment: Fragment, span: Span) -> Fragment:
        return fragment.copy(span)

    def expression(self, span: Span) -> Expr:
        if _NOTHING_TO_READ.fullmatch(self.file.source, *span):
            return None
        with self.reading(self.spelt_as_typescript(self.fragment().write(b"("), span).write(b"\n)")) as root:
            values = [self.on_sequence_expression(statement) for statement in root.named_children]
        return values[0] if values else None

    def statements(self, span: Span) -> None:
        with self.reading(self.spelt_as_typescript(self.fragment(), span)) as root:
            self.visit_children(root)

    def declare_patterns(self, span: Span, value: Expr = None) -> None:
        """`a`, `{ a, b }` or `(a, index)`. The first pattern takes the value."""
        bare = re.compile(rb"\s*\(?(.*?)\)?\s*", re.DOTALL).fullmatch(self.file.source, *span)
        written = Span(*bare.span(1)) if bare else span
        with self.reading(self.fragment().write(b"function f(").copy(written).write(b") {}")) as root:
            listed = root.named_children[0].child_by_field_name("parameters") if root.named_children else None
            for position, parameter in enumerate(listed.named_children if listed else ()):
                self.bind(parameter.child_by_field_name("pattern") or parameter, None if position else value)
