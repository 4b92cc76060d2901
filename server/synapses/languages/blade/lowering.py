"""Lowers a Blade view as a series of PHP statements. PHP's variables have no block scope, so blocks need no nesting."""

import re

from tree_sitter import Node

from synapses.extract.fragments import Fragment, Span, span_of
from synapses.extract.walker import Locals
from synapses.languages._templates.forms import GIVEN
from synapses.languages._templates.lowering import TemplateLowering
from synapses.languages._templates.markup import after_brackets
from synapses.languages.blade import renderers
from synapses.model.forms import Expr

_PART = re.compile(
    rb"\{\{--.*?(?:--\}\}|\Z)|@verbatim.*?(?:@endverbatim|\Z)|@\{\{|@@"
    rb"|\{(?:\{|!!)(?P<echo>.*?)(?:\}\}|!!\}|\Z)"
    rb"|(?:<\?php|<\?=|@php(?!\s*\())(?P<code>.*?)(?:\?>|@endphp|\Z)"
    rb"|(?<!\w)@(?P<directive>\w+)[ \t]*(?=\()"
    rb"""|<x-(?P<component>[\w.-]+)|\s:[\w-]+="(?P<bound>[^"]*\$[^"]*)\"""",
    re.DOTALL,
)
_LOOPS = {b"foreach": b"foreach", b"forelse": b"foreach", b"for": b"for"}
_INCLUDES = (b"include", b"includeIf", b"extends", b"component", b"each")
_CONDITION = re.compile(rb"""\(.*?,\s*(?=["'][\w.]+["']\s*[,)])""", re.DOTALL)
_OF_CSS = (b"media", b"supports", b"container", b"import")


class Lowering(TemplateLowering, renderers.Lowering):
    def lower(self, root: Node) -> None:
        _, is_view, name = f"/{self.file.path}".removesuffix(".blade.php").partition("/views/")
        self.publish_as(sorted({one.replace("/", ".") for one in (name, name.removesuffix("/index")) if is_view}))
        code, source, at = self.fragment().write(b"<?php "), self.source, 0
        while part := _PART.search(source, at):
            at = part.end()
            if part["component"]:
                tag = span_of(part, "component")
                self.include(f"components.{self.text_at(tag)}", tag, {}, shares_variables=False)
            elif part["directive"] and part["directive"] not in _OF_CSS:
                at = after_brackets(source, at, len(source))
                self._directive(code, part, Span(part.end(), at))
            elif part.lastgroup and not part["directive"]:
                code.copy(span_of(part, part.lastgroup)).write(b"\n;")
        with self.reading(code) as tree:
            super().lower(tree)

    def on_variable_name(self, node: Node) -> Expr:
        name = self.text(node)
        return super().on_variable_name(node) if name in self.locals else GIVEN(name[1:])

    def rendered(self, template: str, at: Node, variables: Locals) -> None:
        assert self._fragment
        own = {name[1:]: value for name, value in self.locals.items() if name.startswith("$")}
        self.include(template, self._fragment.origin(at.start_byte, at.end_byte), own | variables)

    def _directive(self, code: Fragment, part: re.Match[bytes], arguments: Span) -> None:
        name, inner = part["directive"], Span(arguments.start + 1, arguments.end - 1)
        if name in (b"includeWhen", b"includeUnless") and (test := _CONDITION.match(code.source, *arguments)):
            code.write(b"[").copy(Span(inner.start, test.end())).write(b"];")
            name, inner = b"include", Span(test.end(), inner.end)
        if name in _LOOPS:
            code.write(_LOOPS[name]).copy(arguments).write(b"{}")
        elif name in _INCLUDES:
            code.write(b"view(").copy(inner).write(b");")
        else:
            code.write(b"[").copy(inner).write(b"];")
