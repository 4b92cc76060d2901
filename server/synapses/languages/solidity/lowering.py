"""What queries cannot say of Solidity: `using` directives, mappings, and calls, whose arguments have no list."""

import re

from tree_sitter import Node

from synapses.extract.builder import CALLS, Draft
from synapses.extract.expressions import instance
from synapses.extract.query_expressions import Captures
from synapses.extract.query_lowering import QueryLowering
from synapses.extract.walker import child_of_type, operands
from synapses.model.facts import PRIVATE, RECEIVER_FIRST, extension_member_key
from synapses.model.forms import CALL, NEW, TAG, Expr

# Nodes whose last part is what a following call or `.` really applies to.
_OPERATORS = ("expression", "binary_expression", "unary_expression", "ternary_expression")


class Lowering(QueryLowering):
    def text(self, node: Node) -> str:
        text = super().text(node)
        if node.type == "type_name" and text.startswith("mapping"):
            return re.sub(r"\([^=]*=>", "<", text[: text.find(")")].rstrip())
        return text

    def _new_definition(self, kind: str, name: str, node: Node, captures: Captures, flags: int, parent: Draft) -> Draft:
        draft = super()._new_definition(kind, name, node, captures, flags, parent)
        if node.type == "function_definition" and parent.signature.startswith("library"):
            draft.flags |= RECEIVER_FIRST
            self.publish(extension_member_key(self.file.language.family, name), draft)
        return draft

    def _reference(self, node: Node, variant: str, captures: Captures) -> None:
        """The only references that the queries capture are the libraries of `using` directives."""
        super()._reference(node, variant, captures)
        name = f"using {self.text(node).rpartition('.')[2]}"
        marker = self.declare("type", name, PRIVATE, self.root)
        if node.parent and child_of_type(node.parent, "global"):
            self.publish(name, marker)

    def _call(self, node: Node, variant: str, captures: Captures) -> None:
        callee, expr = _callee(node), self.expression(node)
        if expr and expr[TAG] in (CALL, NEW):
            self.site(CALLS, expr, callee.child_by_field_name("property") or callee)
        else:
            self.type_in(callee)

    def _call_of(self, node: Node, role: str, captures: Captures) -> Expr:
        callee = _callee(node)
        self.callees.add(callee.id)
        listed = [
            one for one in operands(child_of_type(node, "revert_arguments") or node) if one.type == "call_argument"
        ]
        named = [one for argument in listed for one in operands(argument) if one.type == "call_struct_argument"]
        arguments = tuple(
            [self.expression(one.child_by_field_name("value") if named else one) for one in named or listed]
        )
        labels = tuple([self.name_of(one.named_children[0]) for one in named]) or None
        if callee.type == "new_expression":
            return (NEW, self.type_in(callee.child_by_field_name("name")), arguments, labels, ())
        is_conversion = node.type == "call_expression" and len(listed) == 1 and not named
        if is_conversion and callee.type == "identifier" and re.match("[A-Z]", self.text(callee)):
            return instance(self.expression(callee))
        return (CALL, self.expression(callee), arguments, labels, ())


def _callee(call: Node) -> Node:
    callee = next(iter(operands(call)), call)
    while (callee.type in _OPERATORS or callee.type == "struct_expression") and (parts := operands(callee)):
        callee = parts[0] if callee.type == "struct_expression" else parts[-1]
    return callee
