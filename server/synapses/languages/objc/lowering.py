"""What queries cannot say of Objective-C: selectors in several parts, and instance variables without `self`."""

import re

from tree_sitter import Node

from synapses.extract.expressions import first, with_callee
from synapses.extract.query_expressions import Captures
from synapses.extract.query_lowering import QueryLowering
from synapses.model.forms import CALLED, MEMBER, NEW, SELF, TAG, TYPE_OF, Expr

_ENUM_MACRO = re.compile(
    rb"typedef\s+(?:NS|CF)_(?:CLOSED_|ERROR_)?(?:ENUM|OPTIONS)\s*\([\w ]+,(?=\s*\w+\s*\))(\s*\w+\s*)\)"
)
_METHODS = ("method_declaration", "method_definition")


class Lowering(QueryLowering):
    def text_to_parse(self) -> bytes:
        return _ENUM_MACRO.sub(_as_plain_enum, super().text_to_parse())

    def name_of(self, node: Node) -> str:
        """The first word of a selector stands for all of it, such as `setObject:forKey:`."""
        following = node.next_sibling if node.type == "identifier" else None
        if following and following.type in (":", "method_parameter") and (parent := node.parent):
            if parent.type == "message_expression":
                return "".join(f"{self.text(word)}:" for word in parent.children_by_field_name("method"))
            if parent.type in _METHODS:
                words = (child.prev_sibling for child in parent.children if child.type == "method_parameter")
                return "".join(f"{self.text(word)}:" if word and word.type == "identifier" else ":" for word in words)
        return super().name_of(node)

    def text(self, node: Node) -> str:
        text = super().text(node)
        return text[1:-1] if node.type == "method_type" else text

    def _type_name(self, name: str) -> Expr:
        return None if name in ("id", "Class") else super()._type_name(name)

    def _call_of(self, node: Node, role: str, captures: Captures) -> Expr:
        """In `[self alloc]`, `self` is the class."""
        call = super()._call_of(node, role, captures)
        if call and call[TAG] == NEW and (made := call[CALLED]) and made[TAG] == SELF:
            return with_callee(call, (TYPE_OF, made))
        return call

    def _build(self, node: Node) -> Expr:
        expr = super()._build(node)
        if node.type == "identifier" and node.id not in self.forms and (receiver := self._self()):
            name = self.text(node)
            if name not in self.locals and not name[:1].isupper():
                # A property `x` is stored in `_x`.
                own = first((MEMBER, receiver, name), (MEMBER, receiver, name[1:]) if name[:1] == "_" else None)
                is_receiver = node.parent and node.parent.type in ("message_expression", "field_expression")
                return own if is_receiver and name[:1] == "_" else first(expr, own) if is_receiver else expr
        return expr


def _as_plain_enum(match: re.Match[bytes]) -> bytes:
    return b"enum" + re.sub(rb"[^\n]", b" ", match[0][4 : match.start(1) - match.start()]) + match[1] + b" "
