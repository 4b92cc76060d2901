"""Lowers Rust's patterns."""

from tree_sitter import Node

from synapses.extract.builder import REFERENCES
from synapses.extract.special_forms import EACH
from synapses.languages.rust import forms
from synapses.languages.rust.type_syntax import TypeLowering
from synapses.model.facts import AS_TYPE_OR_VALUE
from synapses.model.forms import Expr

_UNWRAPPED = {"Some": 0, "Ok": 0, "Err": 1}
_NOT_PATTERNS = frozenset({"(", ")", ",", "line_comment", "block_comment"})


class PatternLowering(TypeLowering):
    def refer(self, path: Node) -> Expr:
        """A struct, a variant or a constant."""
        expr, name_node = self.path(path)
        if expr:
            self.site(REFERENCES, expr, name_node, AS_TYPE_OR_VALUE)
        return expr

    def bind(self, pattern: Node | None, value: Expr) -> None:
        if pattern is None:
            return
        kind = pattern.type
        if kind in ("identifier", "self"):
            name = self.identifier(pattern)
            if not name[:1].isupper():
                self.declare_variable(name, value)
            elif name != "None":
                self.refer(pattern)
        elif kind == "tuple_struct_pattern":
            self._tuple_struct_pattern(pattern, value)
        elif kind == "struct_pattern":
            self._struct_pattern(pattern, value)
        elif kind == "tuple_pattern":
            for position, part in _positions(pattern.children):
                self.bind(part, forms.POSITION.if_known(value, position))
        elif kind == "slice_pattern":
            for part in pattern.named_children:
                is_rest = self.source.endswith(b"..", 0, part.end_byte)
                self.bind(part, value if is_rest else EACH.if_known(value))
        elif kind == "scoped_identifier":
            self.refer(pattern)
        elif kind.endswith("_pattern"):
            for part in pattern.named_children:
                self.bind(part, value)

    def _tuple_struct_pattern(self, pattern: Node, value: Expr) -> None:
        path, *rest = pattern.children
        if (position := _UNWRAPPED.get(self.text(path))) is not None:
            for part in pattern.named_children[1:]:
                self.bind(part, forms.UNWRAPPED.if_known(value, position))
        else:
            named = self.refer(path)
            for position, part in _positions(rest):
                self.bind(part, _payload(value, named, position))

    def _struct_pattern(self, pattern: Node, value: Expr) -> None:
        path, *fields = pattern.named_children
        named = self.refer(path)
        for field in fields:
            if name_node := field.child_by_field_name("name"):
                name = self.identifier(name_node)
                held = _payload(value, named, name)
                self.site(REFERENCES, held, name_node)
                if inner := field.child_by_field_name("pattern"):
                    self.bind(inner, held)
                else:
                    self.declare_variable(name, held)


def _payload(value: Expr, named: Expr, field: int | str) -> Expr:
    return forms.PAYLOAD(value, named, field)


def _positions(children: list[Node]) -> list[tuple[int, Node]]:
    """Those after `..` count from the end."""
    parts = [child for child in children if child.type not in _NOT_PATTERNS]
    rest = next((i for i, part in enumerate(parts) if part.type == "remaining_field_pattern"), len(parts))
    return [(i if i < rest else i - len(parts), part) for i, part in enumerate(parts)]
