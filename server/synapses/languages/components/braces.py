"""The markup of Svelte and Astro, whose expressions stand in single braces."""

import re

from tree_sitter import Node

from synapses.extract.fragments import Span, span_of
from synapses.extract.special_forms import EACH
from synapses.languages._templates.markup import Opening, interpolations_in
from synapses.languages.components.scripts import ComponentLowering
from synapses.languages.typescript.forms import AWAIT
from synapses.languages.typescript.markup_forms import UNWRAPPED
from synapses.model.forms import Expr

_BLOCK = re.compile(rb"\s*(?P<keyword>[#:/@]\w+(?:\s+if\b)?|\.\.\.)?(?P<rest>.*)", re.DOTALL)
_EACH = re.compile(rb"(?P<items>.*)\sas\s(?P<names>.*?)(?:\s\((?P<key>.*)\))?\s*$", re.DOTALL)
_AWAIT = re.compile(rb"(?P<promise>.*?)(?:\s(?P<word>then|catch)\s(?P<names>.*))?$", re.DOTALL)
_SNIPPET = re.compile(rb"\s*(?P<name>[\w$]+)(?P<names>.*)", re.DOTALL)
_NAMING_DIRECTIVE = re.compile(rb"(?:(?P<always>use|transition|in|out|animate)|bind|class|style):(?P<name>[\w$]+)(?!-)")


class BraceLowering(ComponentLowering):
    braces = b"{"
    _awaited: Expr = None

    def markup_name(self, name: str) -> Expr:
        """`$name` reads a store."""
        return super().markup_name(name if name in self.top_level_names else name.removeprefix("$"))

    def markup_value(self, named: Expr) -> Expr:
        return UNWRAPPED.if_known(named)

    def on_jsx_opening_element(self, node: Node) -> Expr:
        name, *attributes = node.named_children or [node]
        if self.text(name)[:1].isupper() and self._fragment:
            self.use_component(self.text(name), self._fragment.origin(name.start_byte, name.end_byte))
        for attribute in attributes:
            self.visit(attribute)
        return None

    on_jsx_self_closing_element = on_jsx_opening_element

    def lower_element(self, element: Opening) -> None:
        if element.name[0].isupper() or "." in element.name:
            self.use_component(element.name, element.name_span)
        for name, name_span, value in element.attributes:
            is_bare = value.start == value.end
            if name.startswith("let:"):
                self.declare_patterns(Span(name_span.start + 4, name_span.end) if is_bare else value)
                continue
            directive = _NAMING_DIRECTIVE.match(self.file.source, *name_span)
            if directive and (is_bare or directive["always"]):
                self.expression(span_of(directive, "name"))
            for span in interpolations_in(self.file.source, value, self.braces):
                self.lower_interpolation(span)

    def lower_interpolation(self, span: Span) -> None:
        block = _BLOCK.match(source := self.file.source, *span)
        assert block
        keyword, rest = block["keyword"] or b"", span_of(block, "rest")
        if keyword == b"#snippet" and (snippet := _SNIPPET.match(source, *rest)):
            self.locals[snippet["name"].decode()] = None
            self.open_scope("#snippet")
            self.declare_patterns(span_of(snippet, "names"))
            return
        if keyword.startswith(b"#"):
            self.open_scope(keyword.decode())
        if keyword.startswith(b"/"):
            self.close_scope(f"#{keyword[1:].decode()}")
        elif keyword == b"#each" and (loop := _EACH.match(source, *rest)):
            self.declare_patterns(span_of(loop, "names"), EACH.if_known(self.expression(span_of(loop, "items"))))
            if loop["key"]:
                self.expression(span_of(loop, "key"))
        elif keyword == b"#await" and (waiting := _AWAIT.match(source, *rest)):
            self._awaited = AWAIT.if_known(self.expression(span_of(waiting, "promise")))
            if waiting["names"]:
                self.declare_patterns(span_of(waiting, "names"), self._awaited if waiting["word"] == b"then" else None)
        elif keyword in (b":then", b":catch"):
            self.declare_patterns(rest, self._awaited if keyword == b":then" else None)
        elif keyword == b"@const":
            self.statements(Span(block.start("keyword") + 1, rest.end))
        else:
            self.expression(rest)
