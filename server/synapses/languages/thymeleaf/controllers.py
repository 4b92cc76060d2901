"""Lowers Spring's controllers, which name their views by returning a string.

What any method of a controller adds to the model is taken to reach all of its views, as helpers and
`@ModelAttribute` methods make true for most.
"""

import re
from collections import defaultdict

from tree_sitter import Node

from synapses.extract.builder import Draft, FileInfo
from synapses.extract.expressions import union
from synapses.extract.walker import Locals, operands
from synapses.languages._templates.forms import RENDERS, TEMPLATE
from synapses.languages._templates.lowering import hand_over, value_without_sites
from synapses.languages.java import lowering
from synapses.model.forms import Expr

_CONSTANT = re.compile(r'\bString\s+(\w+)\s*=\s*("[^"]*")')
_VIEW_NAME = re.compile(r'"/?([\w/-]+)(?:\s*::.*)?"')
_MODEL_ATTRIBUTE = re.compile(r'@ModelAttribute\(\s*(?:\w+\s*=\s*)?"(\w+)"')
_ADDERS = ("addAttribute", "addObject", "put")


class Lowering(lowering.Lowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._view_constants = dict(_CONSTANT.findall(file.source.decode(errors="replace")))
        self._views: dict[str, None] = {}
        self._attributes: dict[Draft, Locals] = defaultdict(dict)

    def lower(self, root: Node) -> None:
        super().lower(root)
        for scope, variables in self._attributes.items() if self._views else ():
            hand_over(self, scope, self._views, variables)

    def on_method_declaration(self, node: Node) -> Expr:
        known = len(self._drafts)
        super().on_method_declaration(node)
        for method in list(self._drafts.values())[known : known + 1]:
            if stated := _MODEL_ATTRIBUTE.search(self.text(node.children[0])):
                self._add_attribute(method, stated[1], method.value)
            written = map(self.text, operands(node.child_by_field_name("parameters")))
            for parameter, (name, value, _) in zip(written, method.parameters, strict=False):
                if "@Valid" in parameter or "@ModelAttribute" in parameter:
                    stated = _MODEL_ATTRIBUTE.search(parameter)
                    self._add_attribute(method, stated[1] if stated else name, value)
        return None

    def on_return_statement(self, node: Node) -> Expr:
        self._render(operands(node))
        return super().on_return_statement(node)

    def on_object_creation_expression(self, node: Node) -> Expr:
        if self.source.startswith(b"new ModelAndView", node.start_byte):
            self._render(operands(node.child_by_field_name("arguments")))
        return super().on_object_creation_expression(node)

    def on_method_invocation(self, node: Node) -> Expr:
        name, arguments = node.child_by_field_name("name"), operands(node.child_by_field_name("arguments"))
        word = self.text(name) if name and arguments else ""
        if word == "setViewName":
            self._render(arguments)
        elif word in _ADDERS:
            self._add_attribute(
                self.scope, self.text(arguments[0]).strip('"'), value_without_sites(self, arguments[-1])
            )
        return super().on_method_invocation(node)

    def _add_attribute(self, scope: Draft, name: str, value: Expr) -> None:
        if name.isidentifier():
            self._attributes[scope][name] = union((self._attributes[scope].get(name), value))

    def _render(self, values: list[Node]) -> None:
        for node in values[:1]:
            if view := _VIEW_NAME.fullmatch(self._view_constants.get(self.text(node), self.text(node))):
                self._views[view[1]] = None
                self.site(RENDERS, TEMPLATE(view[1]), node)
