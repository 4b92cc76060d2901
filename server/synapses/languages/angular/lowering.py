"""Lowers Angular's markup, whose names are members of the component."""

import re

from tree_sitter import Node

from synapses.extract.builder import CALLS, REFERENCES
from synapses.extract.expressions import instance
from synapses.extract.fragments import Fragment, Span, span_of
from synapses.extract.special_forms import EACH
from synapses.languages._templates.html import add_html_facts
from synapses.languages._templates.markup import Opening, after_brackets, interpolations_in, split_outside_brackets
from synapses.languages.components.expressions import MarkupExpressions
from synapses.languages.typescript.markup_forms import (
    DECLARED,
    EMITTED,
    MEMBER_IF_ANY,
    owner_key,
    pipe_key,
    selector_key,
)
from synapses.model.forms import MEMBER, Expr

_ASYNC = "$async"
_REFERENCE = re.compile(rb"""\s(?:#|ref-)(\w+)(?=[\s=>/])""")
_PIPE_TOKEN = re.compile(rb""""[^"]*"|'[^']*'|\|\||\|\s*(?P<pipe>\w+)|[(\[{}\]),:;]""")
_CONTROL_FLOW = re.compile(
    rb"@(?P<block>if|else\s+if|for|switch|case|defer)\s*(?=\()|@let\s+(?P<variable>[\w$]+)\s*=|[{}]"
)
_CLAUSE = re.compile(
    rb"\s*(?:(?:let\s+)?(?P<item>[\w$]+)\s+of\s|(?P<declares>let\s)|(?P<keyword>(?!as\s)\w+(?:\s*:|\s(?=\s*[\w$])))?)"
    rb"(?P<value>.*?)(?:\bas\s+(?P<alias>[\w$]+))?\s*$",
    re.DOTALL,
)
_BOUND_NAME = re.compile(rb"[\[(*]*(\w+)[\])]*")
_NOT_MEMBERS = frozenset(["$event", "$any", "$index", "$first", "$last", "$even", "$odd", "$count", "undefined"])


class AngularMarkup(MarkupExpressions):
    _component: Expr = None
    _block_is_open = False

    def lower_template(self, span: Span, component: Expr) -> None:
        outer = self.enter()
        self._component = self.locals["this"] = component
        self.locals.update(dict.fromkeys(name.decode() for name in _REFERENCE.findall(self.file.source, *span)))
        self.lower_markup(span)
        self.leave(outer)

    def markup_name(self, name: str) -> Expr:
        return None if name in _NOT_MEMBERS else (MEMBER, self._component, name)

    def read_member(self, receiver: Expr, name_node: Node, flags: int = 0) -> Expr:
        if self.in_markup and self.text(name_node) == _ASYNC:
            return EMITTED.if_known(receiver)
        return super().read_member(receiver, name_node, flags)

    def spelt_as_typescript(self, fragment: Fragment, span: Span) -> Fragment:
        """A pipe gets its site here. What is left of it is an operator between its arguments."""
        at, in_pipe = span.start, [False]
        for token in _PIPE_TOKEN.finditer(self.file.source, *span):
            spelling = b"|" if token[0] == b":" and in_pipe[-1] else b""
            if token["pipe"]:
                in_pipe[-1], spelling = True, f".{_ASYNC}".encode() if token["pipe"] == b"async" else b"|0"
                pipe = instance(DECLARED(pipe_key(token["pipe"].decode())))
                self.site_at(CALLS, (MEMBER, pipe, "transform"), span_of(token, "pipe"))
            elif token[0] in b"([{":
                in_pipe.append(False)
            elif token[0] in b")]},;":
                in_pipe = [*in_pipe[:-1], False] if token[0] in b",;" else in_pipe[:-1] or [False]
            if spelling:
                fragment.copy(Span(at, token.start())).write(spelling)
                at = token.end()
        return fragment.copy(Span(at, span.end))

    def lower_interpolation(self, span: Span) -> None:
        self.expression(span)

    def lower_text(self, span: Span) -> None:
        source, at = self.file.source, span.start
        while token := _CONTROL_FLOW.search(source, at, span.end):
            at = token.end()
            if token["block"]:
                self.open_scope("{")
                at, self._block_is_open = after_brackets(source, at, span.end), True
                self._clauses(Span(token.end() + 1, at - 1), has_subject=token["block"] != b"defer")
            elif token["variable"]:
                value = next(split_outside_brackets(source, Span(at, span.end), b";"))
                self.locals[token["variable"].decode()], at = self.expression(value), value.end
            elif token[0] == b"}":
                self.close_scope("{")
            elif self._block_is_open:
                self._block_is_open = False
            else:
                self.open_scope("{")

    def lower_element(self, element: Opening) -> None:
        source = self.file.source
        classes: list[Expr] = [self._use_class(element.name, element.name_span)] if "-" in element.name else []
        bound = [match for one in element.attributes if (match := _BOUND_NAME.fullmatch(source, *one.name_span))]
        # A directive's selector has a prefix, and no attribute of HTML has a capital.
        classes += [self._use_class(f"[{one[1].decode()}]", span_of(one, 1)) for one in bound if not one[1].islower()]
        for one in bound:
            for owner in classes if one[0] not in (b"class", b"style", b"id") else ():
                self.site_at(REFERENCES, MEMBER_IF_ANY(instance(owner), one[1].decode()), span_of(one, 1))
        for name, _, value in sorted(element.attributes, key=lambda one: not one.name.startswith("*")):
            if name.startswith("*"):
                self._clauses(value, has_subject=True)
            elif name.startswith("let-"):
                self.locals[name.removeprefix("let-")] = None
            elif name.startswith("("):
                self.statements(value)
            elif name.startswith("["):
                self.expression(value)
            elif source.find(b"{{", *value) >= 0:
                for span in interpolations_in(source, value):
                    self.expression(span)

    def _use_class(self, selector: str, at: Span) -> Expr:
        declared = DECLARED(selector_key(selector))
        self.site_at(REFERENCES, declared, at)
        return declared

    def _clauses(self, span: Span, *, has_subject: bool) -> None:
        """Those of `*ngFor="let a of b; trackBy: c"` and of `@if (a; as b)`."""
        source, value = self.file.source, None
        for position, part in enumerate(split_outside_brackets(source, span, b";")):
            if (clause := _CLAUSE.match(source, *part)) is None:
                continue
            if clause["declares"]:
                self.locals.update(
                    dict.fromkeys(re.findall(r"(?:^|,)\s*([\w$]+)", self.text_at(span_of(clause, "value"))))
                )
                continue
            is_subject = has_subject and not position and not clause["item"]
            written = Span(part.start if is_subject else clause.start("value"), clause.end("value"))
            if clause["value"].strip() or is_subject:
                is_of_the_loop = clause["alias"] and position and not clause["keyword"]
                value = None if is_of_the_loop or clause["keyword"] == b"on " else self.expression(written)
            if clause["item"]:
                self.locals[clause["item"].decode()] = EACH.if_known(value)
            if clause["alias"]:
                self.locals[clause["alias"].decode()] = value


class Lowering(AngularMarkup):
    def lower(self, root: Node) -> None:
        self.publish_as([self.file.path])
        self.lower_template(Span(0, len(self.source)), instance(DECLARED(owner_key(self.file.path))))
        add_html_facts(self)
