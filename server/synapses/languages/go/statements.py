"""Lowers Go's statements."""

from collections.abc import Iterable

from tree_sitter import Node

from synapses.extract.builder import REFERENCES
from synapses.extract.expressions import instance
from synapses.extract.walker import operands
from synapses.languages._blocks.walker import typed
from synapses.languages.go import forms
from synapses.languages.go.expressions import ExpressionLowering
from synapses.model.forms import ITEM, Expr
from synapses.model.graph import ERROR_PATH, WRITE

_ERROR_TESTS = (b"err != nil", b"Err != nil")


class StatementLowering(ExpressionLowering):
    def body(self, node: Node | None, variables: Iterable[tuple[str, Expr]]) -> None:
        """Walks a block in which those variables are declared."""
        outer = self.open_block()
        for name, value in variables:
            self.declare_variable(name, value)
        if node:
            self.visit_children(node)
        self.close_block(outer)

    def on_block(self, node: Node) -> Expr:
        outer = self.open_block()
        self.visit_children(node)
        self.close_block(outer)
        return None

    on_for_statement = on_expression_switch_statement = on_expression_case = on_block
    on_default_case = on_communication_case = on_block

    def on_if_statement(self, node: Node) -> Expr:
        outer = self.open_block()
        flags, handles_error = self.site_flags, False
        for child in node.named_children:
            self.site_flags = flags | ERROR_PATH if handles_error else flags
            self.visit(child)
            handles_error = self.source.endswith(_ERROR_TESTS, 0, child.end_byte)
        self.site_flags = flags
        self.close_block(outer)
        return None

    def on_func_literal(self, node: Node) -> Expr:
        parameters, result, variables = self.signature(node, REFERENCES)
        in_function, self.in_function = self.in_function, True
        self.body(node.child_by_field_name("body"), variables)
        self.in_function = in_function
        return forms.FUNCTION(tuple([value for _, value, _ in parameters]), result)

    def values(self, right: Node | None, count: int) -> list[Expr]:
        """What each of `count` variables gets from the right side of an assignment."""
        nodes = operands(right) if right is None or right.type == "expression_list" else [right]
        values = [self.visit(node) for node in nodes]
        if (
            len(values) == 1 < count
            and values[0]
            and nodes[0].type in ("call_expression", "type_conversion_expression")
        ):
            return [(ITEM, values[0], position, values[0]) for position in range(count)]
        return values[:count] + [None] * (count - len(values))

    def on_short_var_declaration(self, node: Node) -> Expr:
        parts = node.named_children
        targets = operands(parts[0])
        self._declare(targets, self.values(parts[-1], len(targets)))
        return None

    def _declare(self, targets: list[Node], values: list[Expr]) -> None:
        for target, value in zip(targets, values, strict=False):
            name = self.text(target)
            if name in self.shadowed:
                self.reassign(name, value)
            else:
                self.declare_variable(name, value)

    def on_assignment_statement(self, node: Node) -> Expr:
        parts = node.named_children
        targets = operands(parts[0])
        self._assign(targets, self.values(parts[-1], len(targets)), node.children[1].type != "=")
        return None

    def on_inc_statement(self, node: Node) -> Expr:
        self._assign(node.named_children[:1], [None], adds=True)
        return None

    on_dec_statement = on_inc_statement

    def _assign(self, targets: list[Node], values: list[Expr], adds: bool = False) -> None:
        for target, value in zip(targets, values, strict=False):
            kind = target.type
            if kind == "selector_expression":
                self.on_selector_expression(target, WRITE)
            elif kind != "identifier":
                self.visit(target)
            elif (name := self.text(target)) in self.locals:
                self.reassign(name, value, adds)
            elif name != "_":
                self.site(REFERENCES, self.name(name), target, WRITE)

    def on_range_clause(self, node: Node) -> Expr:
        source = self.visit(node.child_by_field_name("right"))
        self._set(node, [forms.RANGE.if_known(source, position) for position in (0, 1)])
        return None

    def on_receive_statement(self, node: Node) -> Expr:
        self._set(node, self.values(node.child_by_field_name("right"), 2))
        return None

    def _set(self, clause: Node, values: list[Expr]) -> None:
        if left := clause.child_by_field_name("left"):
            if any(child.type == ":=" for child in clause.children):
                self._declare(operands(left), values)
            else:
                self._assign(operands(left), values)

    def on_type_switch_statement(self, node: Node) -> Expr:
        outer = self.open_block()
        self.visit(node.child_by_field_name("initializer"))
        subject, alias = self.visit(node.child_by_field_name("value")), node.child_by_field_name("alias")
        for case in node.named_children:
            if case.type in ("type_case", "default_case"):
                types = [self.type(one) for one in case.children_by_field_name("type") if one.is_named]
                value = typed(subject, instance(types[0])) if len(types) == 1 else subject
                statements = next((part for part in case.named_children if part.type == "statement_list"), None)
                self.body(statements, [(self.text(alias), value)] if alias else ())
        self.close_block(outer)
        return None
