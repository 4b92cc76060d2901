"""Lowers Kotlin's blocks, branches and loops, with the smart casts that their conditions give."""

from tree_sitter import Node

from synapses.extract.builder import FileInfo
from synapses.extract.special_forms import EACH
from synapses.extract.walker import Locals, child_of_type, operands
from synapses.languages._nominal.walker import BOOLEAN, NULL, holding
from synapses.languages.kotlin import forms
from synapses.languages.kotlin.expressions import TYPE_NODES, ExpressionLowering
from synapses.model.forms import ARGUMENTS, CALL, FUNCTION, TAG, Expr
from synapses.model.graph import ERROR_PATH

VARIABLE_NODES = ("variable_declaration", "multi_variable_declaration")
_MAX_BRANCHES = 4


class ControlFlowLowering(ExpressionLowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._tests: dict[tuple[int, bool], Locals] = {}
        """The casts that hold where a condition, given by its node's id, is true or false."""
        self._negated: set[int] = set()

    def on_statements(self, node: Node) -> Expr:
        outer, value = (self.locals, self.casts, self.receivers), None
        self.locals = self.locals.copy()
        for statement in operands(node):
            value = self.visit(statement)
        self.locals, self.casts, self.receivers = outer
        return value

    def on_control_structure_body(self, node: Node) -> Expr:
        return [None, *map(self.visit, operands(node))][-1]

    on_function_body = on_when_condition = on_control_structure_body
    on_line_comment = on_multiline_comment = on_label = ExpressionLowering.skip

    def on_property_declaration(self, node: Node) -> Expr:
        self.visit(child_of_type(node, "modifiers"))
        if variable := child_of_type(node, *VARIABLE_NODES):
            return self.declare_variable(variable, self.initial_value(node, None))
        return self.visit(operands(node)[-1]) if node.type == "when_subject" and operands(node) else None

    def initial_value(self, declaration: Node, declared: Expr) -> Expr:
        if sign := child_of_type(declaration, "="):
            value = next((one for one in operands(declaration) if one.start_byte > sign.start_byte), None)
            return self.visit_expecting(value, declared)
        if not (clause := child_of_type(declaration, "property_delegate")):
            return None
        delegate = self.visit(clause.children[-1])
        if delegate and delegate[TAG] == CALL and self.source.startswith(b"lazy", clause.children[-1].start_byte):
            made = delegate[ARGUMENTS][-1] if delegate[ARGUMENTS] else None
            if made and made[TAG] == FUNCTION:
                return made[2]
        return self.operator(delegate, "getValue", clause.children[0], None, None)

    # Smart casts

    def _assume(self, casts: Locals) -> None:
        if casts:
            self.casts = self.casts | casts
            self.receivers = (casts["this"], *self.receivers) if "this" in casts else self.receivers

    def _visit_assuming(self, node: Node | None, casts: Locals) -> tuple[Expr, bool]:
        """The value of something that may not run, and whether control gets past it."""
        outer, self.unreachable = (self.casts, self.receivers, self.unreachable), False
        self._assume(casts)
        value, goes_on = self.visit(node), not self.unreachable
        self.casts, self.receivers, self.unreachable = outer
        return value if goes_on else NULL, goes_on

    def _casts_if(self, condition: Node | None, holds: bool) -> Locals:
        while condition:
            holds ^= condition.id in self._negated
            if condition.type not in ("parenthesized_expression", "prefix_expression"):
                return self._tests.get((condition.id, holds), {})
            condition = next(reversed(operands(condition)), None)
        return {}

    def on_prefix_expression(self, node: Node) -> Expr:
        if node.children[0].type == "!":
            # The grammar reads `!a && b` as `!(a && b)`.
            negated = node.children[-1]
            while negated.type in ("conjunction_expression", "disjunction_expression"):
                negated = negated.children[0]
            self._negated.add(negated.id)
        return super().on_prefix_expression(node)

    def _cast(self, subject: Node, value: Expr, tested: Expr) -> Locals:
        return {self.text(subject): forms.NARROWED(value, tested)}

    def on_check_expression(self, node: Node) -> Expr:
        left, sign, right = node.children[0], node.children[1], node.children[-1]
        value = self.visit(left)
        if right.type in TYPE_NODES:
            self._tests[node.id, sign.type == "is"] = self._cast(left, value, self.typed(right))
        else:
            self.operator(self.visit(right), "contains", sign, value)
        return BOOLEAN

    def on_as_expression(self, node: Node) -> Expr:
        value, target = self.visit(node.children[0]), self.typed(node.children[-1])
        if node.children[1].type == "as":
            self._assume(self._cast(node.children[0], value, target))
        return holding(target, value)

    def on_conjunction_expression(self, node: Node) -> Expr:
        left, right, holds = node.children[0], node.children[-1], node.type == "conjunction_expression"
        self.visit(left)
        self._visit_assuming(right, casts := self._casts_if(left, holds))
        self._tests[node.id, holds] = casts | self._casts_if(right, holds)
        return BOOLEAN

    on_disjunction_expression = on_conjunction_expression

    def on_call_expression(self, node: Node) -> Expr:
        value = super().on_call_expression(node)
        if self.source.startswith((b"require(", b"check(", b"assertTrue("), node.start_byte):
            for argument in operands(child_of_type(node.children[-1], "value_arguments"))[:1]:
                self._assume(self._casts_if(argument.children[-1], True))
        elif self.source.startswith((b"error(", b"TODO("), node.start_byte):
            self.unreachable = True
        return value

    # Branches and loops

    def on_if_expression(self, node: Node) -> Expr:
        field, values = node.child_by_field_name, []
        self.visit(condition := field("condition"))
        for holds, name in ((True, "consequence"), (False, "alternative")):
            value, goes_on = self._visit_assuming(field(name), self._casts_if(condition, holds))
            values.append(value)
            if not goes_on:
                self._assume(self._casts_if(condition, not holds))
        return _one_of(values)

    def on_elvis_expression(self, node: Node) -> Expr:
        return _one_of([self.visit(node.children[0]), self._visit_assuming(node.children[-1], {})[0]])

    def on_when_expression(self, node: Node) -> Expr:
        outer, self.locals, values = (self.locals, self.casts, self.receivers), self.locals.copy(), []
        header = child_of_type(node, "when_subject")
        value = self.on_property_declaration(header) if header else None
        variable = header and child_of_type(header, "variable_declaration")
        subject = variable.children[0] if variable else next(reversed(operands(header)), None)
        for entry in operands(node)[header is not None :]:
            casts: Locals = {}
            for part in operands(entry):
                test = part.children[0] if part.type == "when_condition" else None
                if test is None:
                    values.append(self._visit_assuming(part, casts)[0])
                    continue
                before = part.prev_sibling
                is_alternative = before is not None and self.text(before) == ","
                if subject and test.type == "type_test":
                    own = self._cast(subject, value, self.typed(test.children[-1]))
                    if test.children[0].type != "is":
                        self._assume(own)
                        own = {}
                else:
                    self._visit_assuming(test, {} if is_alternative else casts)
                    own = self._casts_if(test, True)
                casts = {} if is_alternative else casts | own
        self.locals, self.casts, self.receivers = outer
        return _one_of(values)

    def on_try_expression(self, node: Node) -> Expr:
        values = [self._visit_assuming(part, {})[0] for part in operands(node)]
        return values[0] if values else None

    def on_catch_block(self, node: Node) -> Expr:
        outer, self.site_flags = self.site_flags, self.site_flags | ERROR_PATH
        with self.inside(None):
            self.declare_variable(node, None)
            self.visit(child_of_type(node, "statements"))
        self.site_flags = outer
        return None

    def on_for_statement(self, node: Node) -> Expr:
        with self.inside(None):
            variable = child_of_type(node, *VARIABLE_NODES)
            for part in operands(node):
                if part.type == "control_structure_body":
                    self._visit_assuming(part, {})
                elif variable and part.start_byte > variable.start_byte:
                    items = self.visit(part)
                    self.operator(items, "iterator", part.prev_sibling or part)
                    self.declare_variable(variable, EACH.if_known(items))
        return None

    def on_while_statement(self, node: Node) -> Expr:
        condition, *body = operands(node)
        self.visit(condition)
        self._visit_assuming(body[0] if body else None, self._casts_if(condition, True))
        return None

    def on_do_while_statement(self, node: Node) -> Expr:
        """Its condition sees the variables of its body."""
        with self.inside(None):
            for part in operands(node):
                statements = child_of_type(part, "statements")
                self.visit_children(statements) if statements else self.visit(part)
        return None

    def on_jump_expression(self, node: Node) -> Expr:
        if node.children[0].type == "throw":
            return self.visit_throw(node)
        for part in operands(node):
            self.visit_expecting(part, self.returned)
        self.unreachable = True
        return None


def _one_of(values: list[Expr]) -> Expr:
    known = [value for value in values if value and value is not NULL]
    return forms.BRANCHES(tuple(known[:_MAX_BRANCHES])) if len(known) > 1 else known[0] if known else None
