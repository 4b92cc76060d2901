"""Lowers a Django or Jinja template. The two differ little, and no tag means one thing here and another there."""

import re
from collections.abc import Callable
from posixpath import dirname, join, normpath

from tree_sitter import Node

from synapses.extract.builder import CALLS, Draft, FileInfo, fingerprint
from synapses.extract.expressions import first
from synapses.extract.fragments import Span, span_of
from synapses.extract.special_forms import EACH
from synapses.extract.walker import Locals
from synapses.languages._templates.forms import ATTRIBUTE, RENDERS, TEMPLATE
from synapses.languages._templates.html import add_html_facts
from synapses.languages._templates.lowering import TemplateLowering
from synapses.languages.jinja import forms
from synapses.languages.jinja.syntax import STRING, Tag, as_python, names_of, tags_in
from synapses.languages.python import lowering
from synapses.model.forms import CALL, IMPORT, ITEM, LIBRARY, MEMBER, Call, Expr

_ENGINE_VALUE: Expr = (LIBRARY, "LoopContext")
_ARGUMENT = re.compile(rb"(?:(?P<keyword>\w+)\s*=(?!=)\s*)?(?P<value>(?:%b|\([^()]*\)|[^\s'\"=,])+)" % STRING)
_LITERAL = re.compile(rb"\s*(?:%b|[\d.]+)\s*" % STRING)
_QUOTED_NAME = re.compile(rb"""\s*\[?\s*(["'])(?P<name>[^"']+)\1(?!\s*[~|+%])""")
_LOOP = re.compile(
    rb"(?P<names>.*?)\sin\s(?P<items>.*?)(?:\sif\s(?P<test>.*?))?(?:\s(?:reversed|recursive))?\s*$", re.DOTALL
)
_ASSIGNMENT = re.compile(rb"\s*(?P<name>\w+)\s*(?:=(?P<value>.*))?", re.DOTALL)
_IMPORTED = re.compile(r"(\w+)(?:\s+as\s+(\w+))?\s*(?:,|$|with)")
_KEYWORDS = frozenset([b"with", b"only", b"and", b"by", b"count", b"context", b"trimmed", b"ignore", b"missing"])
_WITHOUT_EXPRESSIONS = frozenset(["block", "else", "empty", "autoescape", "csrf_token", "templatetag", "spaceless"])
_SCOPES = ("for", "with", "macro", "call")
_KEEPS_ITS_INPUT = re.compile(r"d|default(_if_none)?|slice|(dict)?sort(reversed)?|reverse|list|unique|selectattr")
_PICK_AN_ITEM = frozenset(["first", "last", "random"])


class Lowering(TemplateLowering, lowering.Lowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._loaded: tuple[str, ...] = ()
        self._piped: dict[int, str] = {}
        self._macro_starts: dict[Draft, int] = {}
        self._open: list[tuple[str, tuple[Draft, Locals, bool]]] = []

    def lower(self, root: Node) -> None:
        self.publish_as(names_of(self.file.path))
        self.locals = dict.fromkeys(("forloop", "loop", "block"), _ENGINE_VALUE)
        for tag in tags_in(self.file.source):
            if tag.name in _SCOPES:
                self._open.append((tag.name, self.enter()))
            if tag.name.startswith("end"):
                self._end(tag)
            elif tag.name not in _WITHOUT_EXPRESSIONS:
                _TAGS.get(tag.name, Lowering._library_tag)(self, tag)
        add_html_facts(self)

    def on_expression_statement(self, node: Node) -> Expr:
        return self.on_parenthesized_expression(node)

    def on_attribute(self, node: Node) -> Expr:
        """Django calls a method that is only named."""
        subject, name_node = node.named_children[0], node.named_children[-1]
        if name_node.start_byte in self._piped:
            return self._filter(subject, name_node, [])
        receiver, name = self.visit(subject), self.text(name_node)
        if receiver is _ENGINE_VALUE:
            return receiver
        self.site(CALLS, (CALL, (MEMBER, receiver, name), (), None, ()), name_node)
        return ATTRIBUTE.if_known(receiver, name)

    def on_call(self, node: Node) -> Expr:
        parts = node.named_children[0].named_children
        if parts and parts[-1].start_byte in self._piped:
            return self._filter(parts[0], parts[-1], node.named_children[-1].named_children)
        return super().on_call(node)

    def variables_passed_by(self, tag: Tag) -> Locals:
        return self._words(tag.content)[1]

    def _filter(self, subject: Node, name_node: Node, arguments: list[Node]) -> Expr:
        values, name = tuple(map(self.visit, (subject, *arguments))), self.text(name_node)
        call: Call = (CALL, forms.REGISTERED(self._piped[name_node.start_byte], name, self._loaded), values, None, ())
        self.site(CALLS, call, name_node)
        if _KEEPS_ITS_INPUT.fullmatch(name):
            return first(call, values[0])
        return first(call, EACH.if_known(values[0])) if name in _PICK_AN_ITEM else call

    def _expression(self, span: Span) -> Expr:
        if _LITERAL.fullmatch(self.file.source, *span):
            return None
        if (name := self.text_at(span).strip()).isidentifier():
            return self.name(name)
        fragment, self._piped = as_python(self.file.source, span)
        with self.reading(fragment) as root:
            return self.on_parenthesized_expression(root)

    def _words(self, span: Span) -> tuple[list[Expr], Locals, str]:
        """Lowers words in Django's manner. Gives those by position, those by keyword, and the name after `as`."""
        positional: list[Expr] = []
        named: Locals = {}
        target, words = "", _ARGUMENT.finditer(self.file.source, *span)
        for word in words:
            if word[0] == b"as":
                target = next((self.text_at(span_of(one)) for one in words), "")
            elif word["keyword"]:
                named[word["keyword"].decode()] = self._expression(span_of(word, "value"))
            elif word[0] not in _KEYWORDS:
                positional.append(self._expression(span_of(word)))
        return positional, named, target

    def _template_named(self, tag: Tag) -> tuple[str, Span]:
        quoted = _QUOTED_NAME.match(self.file.source, *tag.content)
        if quoted is None:
            return "", tag.content
        name = self.text_at(span := span_of(quoted, "name"))
        is_relative = name.startswith(("./", "../"))
        return normpath(join(dirname(names_of(self.file.path)[-1]), name)) if is_relative else name.lstrip("/"), span

    def _end(self, tag: Tag) -> None:
        if self._open and tag.name == f"end{self._open[-1][0]}":
            if tag.name == "endmacro" and self.scope in self._macro_starts:
                self.scope.span = (*self.scope.span[:3], self.point(tag.content.end)[0])
                self.scope.fingerprint = fingerprint(self.file.source[self._macro_starts[self.scope] : tag.content.end])
            self.leave(self._open.pop()[1])

    def _value(self, tag: Tag) -> None:
        self._expression(tag.content)

    def _load(self, tag: Tag) -> None:
        self._loaded += tuple(self.text_at(tag.content).rpartition(" from ")[2].split())

    def _for(self, tag: Tag) -> None:
        if loop := _LOOP.match(self.file.source, *tag.content):
            item = EACH.if_known(self._expression(span_of(loop, "items")))
            names = re.findall(r"\w+", self.text_at(span_of(loop, "names")))
            for position, name in enumerate(names):
                self.locals[name] = item and (ITEM, item, position, None) if len(names) > 1 else item
            if loop["test"]:
                self._expression(span_of(loop, "test"))

    def _with(self, tag: Tag) -> None:
        positional, named, target = self._words(tag.content)
        self.locals.update({target: positional[0]} if target and positional else named)

    def _set(self, tag: Tag) -> None:
        if assignment := _ASSIGNMENT.match(self.file.source, *tag.content):
            rest = Span(assignment.start("name"), tag.content.end)
            value = self._expression(span_of(assignment, "value") if assignment["value"] else rest)
            self.locals[assignment["name"].decode()] = value

    def _include(self, tag: Tag) -> None:
        name, at = self._template_named(tag)
        named = self.variables_passed_by(tag)
        if name:
            is_closed = self.text_at(tag.content).rstrip().endswith((" only", " without context"))
            self.include(name, at, named if is_closed else self.locals | named, shares_variables=not is_closed)

    def _import_macros(self, tag: Tag) -> None:
        name, at = self._template_named(tag)
        if name:
            self.site_at(RENDERS, TEMPLATE(name), at)
            rest = self.text_at(Span(at.end, tag.content.end)).strip()
            if tag.name == "import":
                self.locals.update(dict.fromkeys(re.findall(r"\bas\s+(\w+)", rest), (IMPORT, name)))
            for macro, alias in _IMPORTED.findall(rest.partition("import")[2]):
                self.locals[alias or macro] = (MEMBER, (IMPORT, name), macro)

    def _macro(self, tag: Tag) -> None:
        header = self.fragment().write(b"def ").copy(tag.content).write(b": pass")
        with self.reading(header) as root:
            for function in root.named_children[:1]:
                name_node = function.child_by_field_name("name")
                parameters = function.child_by_field_name("parameters")
                if name_node and parameters:
                    self.scope = self._define("function", name_node, function, 0)
                    self.scope.signature = f"macro {' '.join(self.text_at(tag.content).split())}"
                    self.locals.update(self._parameters(self.scope, function, None))
                    self._macro_starts[self.scope] = header.origin(name_node.start_byte, name_node.end_byte).end

    def _filter_block(self, tag: Tag) -> None:
        for name in re.compile(rb"(?:(?<=filter)|\|)\s*(\w+)").finditer(self.file.source, *tag.content):
            function = forms.REGISTERED("filter", name[1].decode(), self._loaded)
            self.site_at(CALLS, (CALL, function, (None,), None, ()), span_of(name, 1))

    def _library_tag(self, tag: Tag) -> None:
        positional, named, target = self._words(tag.content)
        call: Call = (CALL, forms.REGISTERED("tag", tag.name, self._loaded), tuple(positional), None, ())
        self.site_at(CALLS, call, tag.name_span)
        self.locals.update(named if tag.name.startswith("blocktrans") else {target: call} if target else {})


_TAGS: dict[str, Callable[[Lowering, Tag], None]] = {
    **dict.fromkeys(("", "if", "elif", "do", "call"), Lowering._value),
    **dict.fromkeys(("include", "extends", "embed"), Lowering._include),
    **dict.fromkeys(("import", "from"), Lowering._import_macros),
    "load": Lowering._load,
    "for": Lowering._for,
    "with": Lowering._with,
    "set": Lowering._set,
    "macro": Lowering._macro,
    "filter": Lowering._filter_block,
}
