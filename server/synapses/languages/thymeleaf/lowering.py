"""Lowers the `${…}` and `*{…}` in a template's attributes and inlined text."""

import re

from tree_sitter import Node

from synapses.extract.builder import CALLS
from synapses.extract.fragments import Span, span_of
from synapses.extract.special_forms import EACH
from synapses.languages._templates.elements import ElementLowering
from synapses.languages._templates.forms import ATTRIBUTE, GIVEN
from synapses.languages._templates.html import add_html_facts
from synapses.languages._templates.markup import Attribute, Opening, after_brackets
from synapses.languages.java import lowering
from synapses.languages.thymeleaf.forms import GETTER
from synapses.model.forms import Expr

_OPENING = re.compile(rb"[$*]\{")
_NOT_JAVA = re.compile(rb"'[^']*'|#(?=\w)|\?(?=\.)|\?:|\b(?:and|or|eq|ne|gt|lt|ge|le|not)\b")
_AS_JAVA = {b"#": b"_", b"?": b" ", b"not": b"!"}
_FRAGMENT = re.compile(rb"\s*(?:~\{)?\s*/?([\w/-]+)(?:\.html)?\s*(?:::|\}|$)")
_BINDING = re.compile(rb"""(?<=["',])\s*(\w+)\s*(?:,\s*\w+\s*:|[:=])\s*(?=[$*]\{)""")
_INCLUDES = ("replace", "insert", "include", "decorate")
_SELECTED = "*"


class Lowering(ElementLowering, lowering.Lowering):
    _selects = False

    def lower(self, root: Node) -> None:
        self.publish_as([self.file.path.rpartition("resources/templates/")[2].removesuffix(".html")])
        self.lower_markup(Span(0, len(self.source)))
        add_html_facts(self)

    def lower_text(self, span: Span) -> None:
        if self.file.source.find(b"[[", *span) >= 0:
            self._expressions(span)

    def lower_element(self, element: Opening) -> None:
        own = [one for one in element.attributes if one.name.startswith(("th:", "data-th-", "layout:"))]
        for attribute in sorted(own, key=lambda one: not one.name.endswith(("each", "object", "with"))):
            self._attribute(attribute)

    def on_identifier(self, node: Node) -> Expr:
        if (name := self.text(node)) in self.locals:
            return self.locals[name]
        return self.read_member(self.locals.get(_SELECTED), node) if self._selects else GIVEN(name)

    def read_member(self, receiver: Expr, name_node: Node, flags: int = 0) -> Expr:
        if receiver:
            self.site(CALLS, GETTER(receiver, self.text(name_node)), name_node)
        return ATTRIBUTE.if_known(receiver, self.text(name_node))

    def _attribute(self, attribute: Attribute) -> None:
        source, name = self.file.source, re.split("[:-]", attribute.name)[-1]
        values = self._expressions(attribute.value)
        if name == "object":
            self.locals[_SELECTED] = next(iter(values.values()), None)
        elif name in ("each", "with"):
            for binding in _BINDING.finditer(source, *attribute.value):
                value = values.get(binding.end())
                self.locals[binding[1].decode()] = EACH.if_known(value) if name == "each" else value
        elif name in _INCLUDES and (used := _FRAGMENT.match(source, *attribute.value)):
            self.include(used[1].decode(), span_of(used, 1), self.locals)

    def _expressions(self, span: Span) -> dict[int, Expr]:
        """Their values, by where they start."""
        values = {}
        for opening in _OPENING.finditer(source := self.file.source, *span):
            inner = Span(opening.end(), after_brackets(source, opening.end() - 1, span.end) - 1)
            self._selects = opening[0].startswith(b"*")
            with self.reading(self.fragment().write(b"(").rewrite(inner, _NOT_JAVA, _as_java).write(b");")) as tree:
                found = [self.visit(part) for statement in tree.named_children for part in statement.named_children]
            values[opening.start()] = found[0] if found else None
        return values


def _as_java(token: re.Match[bytes]) -> bytes:
    return b'""' if token[0].startswith(b"'") else _AS_JAVA.get(token[0], b"|")
