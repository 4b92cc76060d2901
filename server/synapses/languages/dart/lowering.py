"""Dart's grammar leaves a function's body, a type's arguments and a variable's type beside what they belong to."""

from tree_sitter import Node

from synapses.extract.query_expressions import Captures
from synapses.extract.query_lowering import QueryLowering
from synapses.extract.walker import child_of_type

_SIGNATURE_HOLDERS = ("method_signature", "declaration")


class Lowering(QueryLowering):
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
            if before and before.type == "type_identifier":
                dot = before.prev_sibling
                captures["type"] = dot.prev_sibling if dot and dot.type == "." and dot.prev_sibling else before
        super()._definition(node, kind, captures)

    def _member(self, node: Node, variant: str, captures: Captures) -> None:
        following = node.next_named_sibling
        if not (following and following.type == "selector" and child_of_type(following, "argument_part")):
            super()._member(node, variant, captures)
