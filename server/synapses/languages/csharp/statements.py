"""Lowers C#'s statements, and the expressions that declare or switch as they do."""

from tree_sitter import Node

from synapses.extract.special_forms import EACH
from synapses.extract.walker import operands
from synapses.languages._nominal.walker import (
    NominalWalker,
    either,
    expressions_in,
)
from synapses.languages.csharp.types import TypeLowering
from synapses.model.forms import Expr


class StatementLowering(TypeLowering):
    _subject: Expr = None
    """What the innermost `switch` statement tests."""

    def on_variable_declaration(self, node: Node) -> Expr:
        declared = self.typed(node.child_by_field_name("type"))
        for declarator in node.named_children:
            if declarator.type == "variable_declarator":
                target, *rest = expressions_in(declarator)
                value = self.visit_expecting(rest[-1], declared) if rest else None
                if target.type == "identifier":
                    self.declare_local(target, declared, value)
                else:
                    self.designate(target, value)
        return None

    def on_declaration_expression(self, node: Node) -> Expr:
        """`out var name`, which has the type of its parameter."""
        expected, declared = self.take_expected(), self.typed(node.child_by_field_name("type"))
        self.declare_local(node.child_by_field_name("name"), declared or expected)
        return declared

    def on_catch_declaration(self, node: Node) -> Expr:
        return self.declare_local(node.child_by_field_name("name"), self.typed(node.child_by_field_name("type")))

    def on_foreach_statement(self, node: Node) -> Expr:
        field = node.child_by_field_name
        left, declared, items = field("left"), self.typed(field("type")), self.visit(field("right"))
        count = len(self.locals)
        if left and left.type != "identifier":
            self.designate(left, EACH.if_known(items))
            left = None
        self.visit_each(left, declared, items, field("body"))
        self.forget_locals(count)
        return None

    def on_switch_statement(self, node: Node) -> Expr:
        subject, count = self.visit(node.child_by_field_name("value")), len(self.locals)
        for section in operands(node.child_by_field_name("body")):
            self._subject = subject
            self.visit_optional(section)
        self.forget_locals(count)
        return None

    def visit_case_pattern(self, node: Node) -> Expr:
        self.pattern(node, self._subject)
        return None

    on_declaration_pattern = on_recursive_pattern = on_var_pattern = on_list_pattern = visit_case_pattern

    def on_switch_expression(self, node: Node) -> Expr:
        expected = self.take_expected()
        tested, *arms = expressions_in(node)
        subject, values = self.visit(tested), []
        for arm in arms:
            parts, count = expressions_in(arm), len(self.locals)
            if len(parts) > 1:
                self.pattern(parts[0], subject)
                for guard in parts[1:-1]:
                    self.visit(guard)
                values.append(self.visit_expecting(parts[-1], expected))
            self.forget_locals(count)
        return either(values)

    def on_yield_statement(self, node: Node) -> Expr:
        for part in operands(node):
            self.visit_expecting(part, EACH.if_known(self.returned))
        return None

    on_comment = on_goto_statement = on_preproc_if = on_preproc_elif = on_preproc_pragma = on_preproc_define = (
        NominalWalker.skip
    )
    on_using_statement = on_fixed_statement = NominalWalker.visit_scoped
