"""Lowers a Twig template as Jinja, from which it differs in its operators and in how it passes variables on."""

import re

from tree_sitter import Node

from synapses.extract.builder import FileInfo
from synapses.extract.fragments import span_of
from synapses.extract.walker import Locals, operands
from synapses.languages._scripts.forms import INDEX
from synapses.languages.jinja import lowering
from synapses.languages.jinja.syntax import Tag
from synapses.model.forms import Expr

_WITH = re.compile(rb"\swith\s+(\{.*\})", re.DOTALL)


class Lowering(lowering.Lowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._pairs: Locals = {}
        """Those of the hashes in the tag or the call that is being lowered."""

    def on_subscript(self, node: Node) -> Expr:
        collection, *_ = map(self.visit, node.named_children)
        return INDEX.if_known(collection)

    def on_pair(self, node: Node) -> Expr:
        self._pairs[self.text(node.children[0]).strip("\"'")] = self.visit(node.named_children[-1])
        return None

    def on_call(self, node: Node) -> Expr:
        if self.text(node.named_children[0]) != "include":
            return super().on_call(node)
        self._pairs = {}
        self.visit(listed := node.named_children[-1])
        for name in operands(listed)[:1]:
            if self._fragment and name.type == "string":
                at = self._fragment.origin(name.start_byte + 1, name.end_byte - 1)
                self.include(self.text_at(at), at, self.locals | self._pairs)
        return None

    def variables_passed_by(self, tag: Tag) -> Locals:
        self._pairs = {}
        if passed := _WITH.search(self.file.source, *tag.content):
            self._expression(span_of(passed, 1))
        return self._pairs
