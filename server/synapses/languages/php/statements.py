"""PHP's control flow and assignments."""

import re

from tree_sitter import Node

from synapses.extract.builder import FileInfo
from synapses.extract.expressions import first, instance, union
from synapses.extract.special_forms import EACH
from synapses.extract.walker import Locals, Walker, child_of_type, operands
from synapses.languages._scripts.forms import INDEX
from synapses.languages._scripts.walker import FIELD_MARK, Condition, grown, settled
from synapses.languages.php import forms
from synapses.languages.php.names import NAMES, Names
from synapses.model.facts import INFERRED
from synapses.model.forms import ITEM, LIBRARY, Expr
from synapses.model.graph import ERROR_PATH, WRITE

EMPTY_ARRAY = (LIBRARY, forms.ARRAY)
_MEMBERS = ("member_access_expression", "nullsafe_member_access_expression")
_PARTS = (*_MEMBERS, "subscript_expression")
_PLAIN_PATH = re.compile(rb"\$\w+(->\w+|\[[$']?\w+'?\])+")


class Statements(Names):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._left_early: list[Locals] = []
        """The variables at each `break` and `continue` of the innermost loop or switch."""
        self._stated: dict[str, tuple[int, Expr]] = {}
        """For each variable that a comment has typed: up to which byte an assignment yields to that, and the value."""

    def member_of(self, node: Node, flags: int = 0) -> Expr:
        raise NotImplementedError

    def variable_name(self, node: Node | None) -> str:
        """The key in `locals` of a variable, or of a property or an entry of one."""
        if node and node.type == "parenthesized_expression":
            return self.variable_name(node.named_children[0])
        if node and node.type == "assignment_expression":
            return self.variable_name(node.child_by_field_name("left"))
        if node and node.type in _PARTS and _PLAIN_PATH.fullmatch(self.source, node.start_byte, node.end_byte):
            return FIELD_MARK + self.text(node)
        return self.text(node) if node and node.type == "variable_name" else ""

    # Statements

    def on_comment(self, node: Node) -> Expr:
        """`@var` types a variable from here on, and through the statement that follows."""
        if self.source.find(b"var ", node.start_byte, node.end_byte) > 0 and (following := node.next_named_sibling):
            for tag in self.doc_tags(following):
                value, name = self.documented(tag.text) if tag.name == "var" else (None, "")
                if value:
                    self.locals[f"${name}"] = value
                    self._stated[f"${name}"] = following.end_byte, value
        return None

    def on_return_statement(self, node: Node) -> Expr:
        self.results += [self.visit(value) for value in operands(node)]
        self.unreachable = True
        return None

    def on_break_statement(self, node: Node) -> Expr:
        self._left_early.append(self.locals.copy())
        self.unreachable = True
        return None

    on_continue_statement = on_break_statement

    def on_exit_statement(self, node: Node) -> Expr:
        self.visit_children(node)
        self.unreachable = True
        return None

    on_throw_expression = Walker.visit_throw

    def on_try_statement(self, node: Node) -> Expr:
        before = self.locals
        ends = [self.branch(node.child_by_field_name("body"), before)]
        start = self.locals | {name: held for name, held in before.items() if held}
        ends += [self.branch(clause, start) for clause in node.named_children if clause.type == "catch_clause"]
        self.join(ends)
        unreachable = self.unreachable
        self.visit(child_of_type(node, "finally_clause"))
        self.unreachable = unreachable
        return None

    def on_catch_clause(self, node: Node) -> Expr:
        field = node.child_by_field_name
        outer, self.site_flags = self.site_flags, self.site_flags | ERROR_PATH
        self.assign(field("name"), instance(self.lower_type(field("type"))), node)
        self.visit(field("body"))
        self.site_flags = outer
        return None

    # Choices

    def condition(self, node: Node | None) -> Condition:
        if node is None:
            return Condition(None, {}, {})
        kind, field = node.type, node.child_by_field_name
        if kind == "parenthesized_expression":
            return self.condition(next(iter(operands(node)), None))
        if kind == "unary_op_expression" and self.source.startswith(b"!", node.start_byte):
            return self.condition(field("argument")).negated()
        if kind == "binary_expression" and (operator := field("operator")):
            if operator.type in ("&&", "and"):
                return self.conjunction(field("left"), field("right"))
            if operator.type in ("||", "or"):
                return self.disjunction(field("left"), field("right"))
            if operator.type == "instanceof" and (tested := field("right")):
                value = self.visit(field("left"))
                wanted = (
                    self.class_named(tested) if tested.type in NAMES else forms.CLASS_IN.if_known(self.visit(tested))
                )
                return self.class_test(self.variable_name(field("left")), value, instance(wanted))
        return Condition(self.visit(node), {}, {})

    def on_if_statement(self, node: Node) -> Expr:
        ends = []
        for clause in (node, *node.children_by_field_name("alternative")):
            test = self.condition(clause.child_by_field_name("condition"))
            start = self.locals
            ends.append(self.branch(clause.child_by_field_name("body"), start, test.if_true))
            self.locals, self.unreachable = start | test.if_false, False
        self.join(ends if clause.type == "else_clause" else [*ends, self.locals])
        return None

    def on_conditional_expression(self, node: Node) -> Expr:
        field = node.child_by_field_name
        test = self.condition(field("condition"))
        value = self.choose(test, field("body"), field("alternative"))
        return value if field("body") else union((test.value, value))

    def on_match_expression(self, node: Node) -> Expr:
        self.visit(node.child_by_field_name("condition"))
        start, ways = self.locals, []
        for arm in operands(node.child_by_field_name("body")):
            self.locals = start
            tests = [self.condition(one) for one in operands(arm.child_by_field_name("conditional_expressions"))]
            narrowed = tests[0].if_true if len(tests) == 1 else {}
            ways.append(self.way(arm.child_by_field_name("return_expression"), self.locals, narrowed))
        return self.meet(ways) if ways else None

    def on_switch_statement(self, node: Node) -> Expr:
        self.visit(node.child_by_field_name("condition"))
        start, outer, self._left_early = self.locals, self._left_early, []
        ends, is_fallen_into = [], False
        for case in operands(node.child_by_field_name("body")):
            self.locals, self.unreachable, tested = start.copy(), False, case.child_by_field_name("value")
            test = self.condition(tested)
            self.locals |= {} if is_fallen_into else test.if_true
            for statement in case.named_children:
                if statement != tested:
                    self.visit(statement)
            is_fallen_into = not self.unreachable
            ends += [self.locals] if is_fallen_into else []
        self.join((start, *ends, *self._left_early))
        self._left_early = outer
        return None

    # Loops

    def on_while_statement(self, node: Node) -> Expr:
        self._loop([node.child_by_field_name("body")], self.condition(node.child_by_field_name("condition")).if_true)
        return None

    def on_for_statement(self, node: Node) -> Expr:
        self._loop([*node.named_children], {})
        return None

    on_do_statement = on_for_statement

    def on_foreach_statement(self, node: Node) -> Expr:
        items, target, *body = operands(node)
        item = EACH.if_known(self.visit(items))
        if target.type == "pair":
            key, target = operands(target)
            self.assign(key, None, node)
        self.assign(target, item, node)
        self._loop([*body], {})
        return None

    def _loop(self, body: list[Node | None], narrowed: Locals) -> None:
        start, outer, self._left_early = self.locals, self._left_early, []
        self.locals = start | narrowed
        for part in body:
            self.visit(part)
        self.join((start, self.locals, *self._left_early))
        self._left_early = outer

    # Assignments

    def on_assignment_expression(self, node: Node) -> Expr:
        value = self.visit(node.child_by_field_name("right"))
        self.assign(node.child_by_field_name("left"), value, node)
        return value

    on_reference_assignment_expression = on_assignment_expression

    def on_augmented_assignment_expression(self, node: Node) -> Expr:
        field = node.child_by_field_name
        left, operator, start = field("left"), field("operator"), self.locals
        given, end = self.way(field("right"), start, {})
        self.join((start, end))
        held = self.member_of(left, WRITE) if left and left.type in _MEMBERS else self.visit(left)
        if not operator or operator.type != "??=":
            return held
        value, count = first(held, given), len(self.sites)
        self.assign(left, given, node)
        del self.sites[count:]  # the target was just read, and has its sites
        if name := self.variable_name(left):
            self.locals[name] = value
        return value

    def on_static_variable_declaration(self, node: Node) -> Expr:
        self.assign(node.child_by_field_name("name"), self.visit(node.child_by_field_name("value")), node)
        return None

    def assign(self, target: Node | None, value: Expr, whole: Node) -> None:
        if target is None:
            return
        kind = target.type
        if kind == "variable_name":
            name = self.text(target)
            for part in [key for key in self.locals if key[0] == FIELD_MARK and name in key]:
                del self.locals[part]
            until, stated = self._stated.pop(name if name in self._stated else "$", (0, None))
            self.locals[name] = first(stated, value) if target.start_byte < until else settled(value)
        elif kind in _MEMBERS or kind == "scoped_property_access_expression":
            self._set_property(target, value, whole)
        elif kind == "subscript_expression":
            holder, *keys = operands(target)
            held = self.visit(holder)
            for key in keys:
                self.visit(key)
            self._grow(holder, held, value)
            self.locals.pop(self.variable_name(target), None)
        elif kind in ("list_literal", "array_creation_expression"):
            self._take_apart(target, value, whole)
        elif kind in ("by_ref", "array_element_initializer"):
            self.assign(target.named_children[-1], value, whole)
        else:
            self.visit(target)

    def _set_property(self, target: Node, value: Expr, whole: Node) -> None:
        name, holder = target.child_by_field_name("name"), target.child_by_field_name("object")
        is_static = self.source.startswith((b"self::", b"static::"), target.start_byte)
        self.member_of(target, WRITE)
        self.locals.pop(self.variable_name(target), None)
        if name and name.type == "name" and holder and self.text(holder) == "$this" and self.owner.id:
            self.set_field(self.text(name), name, whole, value)
        elif name and is_static and (self.owner.id, self.text(name)[1:]) in self.fields:
            self.set_field(self.text(name)[1:], name, whole, value)

    def _grow(self, holder: Node, held: Expr, item: Expr) -> None:
        name = self.variable_name(holder) if item else ""
        field = self.fields.get((self.owner.id, name.removeprefix(f"{FIELD_MARK}$this->")))
        if name.startswith("$"):
            self.locals[name] = grown(held, item, forms.ARRAY)
        elif field and field.flags & INFERRED:
            field.value = grown(field.value or EMPTY_ARRAY, item, forms.ARRAY)

    def _take_apart(self, pattern: Node, value: Expr, whole: Node) -> None:
        position = 0
        for part in pattern.children:
            position += part.type == ","
            is_key = part.next_sibling is not None and part.next_sibling.type == "=>"
            if part.is_named and not part.is_extra and not is_key:
                self.assign(part, value and (ITEM, value, position, INDEX(value)), whole)
