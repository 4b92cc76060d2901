"""Dart's grammar leaves a function's body, a type's arguments and a variable's type beside what they belong to."""

import re

from tree_sitter import Node

from synapses.extract.query_expressions import Captures
from synapses.extract.type_text import type_expression
from synapses.extract.walker import child_of_type, operands
from synapses.languages._closures.lowering import ClosureLowering
from synapses.model.forms import CALL, INSTANCE, NAME, TAG, Expr

_SIGNATURE_HOLDERS = ("method_signature", "declaration")
_TYPE_ARGUMENT = re.compile(rb"\w<([\w.?]+)>\Z")
_READ_AS_COMPARISON = re.compile(rb"(\.\w+)<[A-Z]\w*>(?=\([\w.]+\))")
_FLUTTER_STATE = re.compile(r"\w*State<(\w+)>")


class Lowering(ClosureLowering):
    closure_type = "function_expression"
    function_type = re.compile(r"(?P<result>[^()]*?)\bFunction\((?P<parameters>.*)\)\??", re.DOTALL)

    def text_to_parse(self) -> bytes:
        """The grammar takes `Provider.of<Cart>(context)` for two comparisons."""
        return _READ_AS_COMPARISON.sub(lambda match: match[1].ljust(len(match[0])), super().text_to_parse())

    def closure_parameters(self, closure: Node) -> list[Node]:
        return operands(closure.child_by_field_name("parameters"))

    def text(self, node: Node) -> str:
        """A type goes on through `.Name` and `<Arguments>`."""
        last = node
        if node.type == "type_identifier":
            dot = node.next_sibling
            if dot and dot.type == "." and dot.next_sibling and dot.next_sibling.type == "type_identifier":
                last = dot.next_sibling
            if last.next_sibling and last.next_sibling.type == "type_arguments":
                last = last.next_sibling
        return self.source[node.start_byte : last.end_byte].decode(errors="replace")

    def _definition(self, node: Node, kind: str, captures: Captures) -> None:
        holder = node.parent
        if holder and node.type.endswith("_signature"):
            node = holder if holder.type in _SIGNATURE_HOLDERS else node
            self._marks[node.id] |= self._marks[captures[""].id]
            if (body := node.next_named_sibling) and body.type == "function_body":
                captures["body"] = body
        elif holder and holder.parent and kind == "variable":
            captures["documented"] = holder.parent if holder.parent.type == "declaration" else node
            before = holder.prev_named_sibling
            while before and before.type in ("nullable_type", "type_arguments"):
                before = before.prev_named_sibling
            if before and before.type == "function_type":
                captures["type"] = before
            elif before and before.type == "type_identifier":
                dot = before.prev_sibling
                captures["type"] = dot.prev_sibling if dot and dot.type == "." and dot.prev_sibling else before
        super()._definition(node, kind, captures)

    def _base(self, node: Node, variant: str, captures: Captures) -> None:
        """A `State<Page>` inherits the field `widget`, which is a `Page`."""
        super()._base(node, variant, captures)
        if state := _FLUTTER_STATE.fullmatch(self.text(node)):
            self.declare("field", "widget", parent=self.enclosing_type()).value = (INSTANCE, (NAME, state[1]))

    def _call_of(self, node: Node, role: str, captures: Captures) -> Expr:
        call = super()._call_of(node, role, captures)
        end = captures.get("arguments", node).start_byte
        written = _TYPE_ARGUMENT.search(self.source, max(end - 80, 0), end)
        if call and call[TAG] == CALL and written:
            tag, callee, arguments, keywords, _ = call
            given = type_expression(written[1].decode(errors="replace"), self.table, self._type_name)
            return (tag, callee, arguments, keywords, (given,))
        return call

    def _member(self, node: Node, variant: str, captures: Captures) -> None:
        following = node.next_named_sibling
        if not (following and following.type == "selector" and child_of_type(following, "argument_part")):
            super()._member(node, variant, captures)
