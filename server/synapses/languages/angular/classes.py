"""Lowers a TypeScript file that declares components, directives or pipes, with the templates written in it."""

import re
from posixpath import dirname, join, normpath

from tree_sitter import Node

from synapses.extract.builder import Draft
from synapses.extract.fragments import Span
from synapses.extract.walker import operands
from synapses.languages._templates.forms import RENDERS, TEMPLATE
from synapses.languages.angular.lowering import AngularMarkup
from synapses.languages.typescript.grammar_gaps import parsable
from synapses.languages.typescript.markup_forms import MEMBER_IF_ANY, owner_key, pipe_key, selector_key
from synapses.model.forms import SELF, Expr

_SELECTOR = re.compile(r"[\w-]*(\[\w+\])|([\w-]+)")


class Lowering(AngularMarkup):
    def text_to_parse(self) -> bytes:
        return parsable(self.source)

    def markup_name(self, name: str) -> Expr:
        return super().markup_name(name) and MEMBER_IF_ANY(self.locals["this"], name)

    def on_call_expression(self, node: Node) -> Expr:
        value = super().on_call_expression(node)
        if self.scope.kind == "class" and node.parent and node.parent.type == "decorator":
            decorator = self.text(node.named_children[0])
            settings = operands(node.named_children[-1])[:1] if decorator in ("Component", "Directive", "Pipe") else []
            for pair in (part for one in settings for part in operands(one) if part.type == "pair"):
                key, written = pair.named_children[0], pair.named_children[-1]
                if written.type in ("string", "template_string"):
                    self._setting(self.scope, self.text(key), Span(written.start_byte + 1, written.end_byte - 1))
        return value

    def _setting(self, owner: Draft, key: str, span: Span) -> None:
        text = self.text_at(span)
        if key == "name":
            self.publish(pipe_key(text), owner)
        elif key == "selector":
            for selector in filter(None, (_SELECTOR.fullmatch(one.strip()) for one in text.split(","))):
                self.publish(selector_key(selector[1] or selector[2]), owner)
        elif key == "template":
            self.lower_template(span, (SELF, owner.id))
        elif key == "templateUrl":
            path = normpath(join(dirname(self.file.path), text))
            self.publish(owner_key(path), owner)
            self.site_at(RENDERS, TEMPLATE(path), span)
