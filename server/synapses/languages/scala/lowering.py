"""What queries cannot say of Scala: its imports, and methods that have no parameter list."""

import re

from tree_sitter import Node

from synapses.extract.builder import IMPORTS, Draft
from synapses.extract.query_expressions import Captures
from synapses.extract.query_lowering import QueryLowering
from synapses.extract.type_text import path_expression
from synapses.extract.walker import child_of_type, operands
from synapses.model.facts import PROPERTY
from synapses.model.graph import CONSTRUCTOR, STATIC

_ARGUMENTS = rb"\((?:[^()]++|\([^()]*+\))*+\)"
_PARENT_WITH_SEVERAL_LISTS = re.compile(rb"extends\s+[\w.]+(?:\[[^()\n]*\])?(?:%b){2,}" % _ARGUMENTS)


class Lowering(QueryLowering):
    def text_to_parse(self) -> bytes:
        """The grammar loses the traits after `extends Base(a)(b)`, but not after `extends Base(a, b)`."""
        return _PARENT_WITH_SEVERAL_LISTS.sub(_with_one_list, super().text_to_parse())

    def _new_definition(self, kind: str, name: str, node: Node, captures: Captures, flags: int, parent: Draft) -> Draft:
        if node.type.startswith("function_") and not child_of_type(node, "parameters"):
            flags |= PROPERTY
        elif name == "apply" and flags & STATIC:
            flags |= CONSTRUCTOR
        return super()._new_definition(kind, name, node, captures, flags, parent)

    def _import(self, node: Node, variant: str, captures: Captures) -> None:
        """The grammar gives a flat list of names and selectors, in which commas start a new path."""
        path: list[str] = []
        for child in node.children:
            following = child.next_sibling
            if child.type == ",":
                path = []
            elif following and following.type == ".":
                path.append(self.text(child))
            elif child.is_named and not child.is_extra:
                for selector in operands(child) if child.type == "namespace_selectors" else [child]:
                    self._select(path, selector)

    def _select(self, path: list[str], selector: Node) -> None:
        is_wildcard = selector.type == "namespace_wildcard"
        name = selector.child_by_field_name("name") or selector
        parts = path if is_wildcard else [*path, self.name_of(name)]
        bound = "*" if is_wildcard else self.name_of(selector.child_by_field_name("alias") or name)
        if parts and bound != "_":
            is_relative = parts[0] in self.locals or (parts[0][:1].isupper() and parts[0] != bound)
            absolute = ["", *parts[parts[0] == "_root_" :]]
            target = path_expression(parts if is_relative else absolute, self._value_name)
            if target:
                self.site(IMPORTS, target, name)
                self.alias(bound, target)


def _with_one_list(match: re.Match[bytes]) -> bytes:
    joined = match[0].replace(b"()(", b"(  ").replace(b")()", b"  )").replace(b")(", b", ")
    return joined.replace(b", using ", b",       ")
