"""Ruby's control flow and assignments. Each statement has a value."""

from tree_sitter import Node

from synapses.extract.builder import CALLS, REFERENCES, FileInfo
from synapses.extract.expressions import first, instance, union
from synapses.extract.walker import Locals, operands
from synapses.languages._scripts.forms import INDEX, NARROWED
from synapses.languages._scripts.walker import Condition, ScriptWalker, grown, settled
from synapses.model.forms import (
    ARGUMENTS,
    CALL,
    CALLED,
    ITEM,
    LIBRARY,
    MEMBER,
    RECEIVER,
    TAG,
    TUPLE,
    Expr,
)
from synapses.model.graph import ERROR_PATH, WRITE

_VARIABLES = ("identifier", "instance_variable")
_CLASS_TESTS = frozenset({"is_a?", "kind_of?", "instance_of?"})
_SEVERAL_TARGETS = ("left_assignment_list", "destructured_left_assignment", "destructured_parameter")


class Statements(ScriptWalker):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.receiver: Expr = (LIBRARY, "Object")
        """What `self` is here."""

    def define_constant(self, name: Node, assignment: Node, value_node: Node | None) -> Expr:
        raise NotImplementedError

    # Sequences

    def visit_sequence(self, node: Node) -> Expr:
        value = None
        handlers = self._handlers
        for child in node.named_children:
            found = handlers[child.kind_id](self, child)
            if not child.is_extra:
                value = found
        return value

    on_then = on_else = on_do = on_block_body = on_parenthesized_statements = on_in = visit_sequence

    def on_body_statement(self, node: Node) -> Expr:
        children = node.named_children
        if not any(child.type in ("rescue", "ensure") for child in children[-3:]):
            return self.visit_sequence(node)
        before, value, ways, last = self.locals.copy(), None, [], None
        for child in children:
            if child.type == "rescue":
                end, unreachable = self.locals, self.unreachable
                ways.append(self.way(child, end | {name: held for name, held in before.items() if held}, {}))
                self.locals, self.unreachable = end, unreachable
            elif child.type == "ensure":
                last = child
            elif child.is_extra:
                self.visit(child)
            else:
                value = self.visit(child)
        value = self.meet([(value, None if self.unreachable else self.locals), *ways])
        unreachable = self.unreachable
        self.visit(last)
        self.unreachable = unreachable
        return value

    on_begin = on_body_statement

    def on_rescue(self, node: Node) -> Expr:
        field = node.child_by_field_name
        outer, self.site_flags = self.site_flags, self.site_flags | ERROR_PATH
        caught = union([instance(self.visit(one)) for one in operands(field("exceptions"))])
        for target in operands(field("variable")):
            self.assign(target, caught, node)
        value = self.visit(field("body"))
        self.site_flags = outer
        return value

    def on_rescue_modifier(self, node: Node) -> Expr:
        value = self.visit(node.child_by_field_name("body"))
        start = self.locals
        return self.meet([(value, start), self.way(node.child_by_field_name("handler"), start, {})])

    def on_return(self, node: Node) -> Expr:
        self.results.append(self.several(operands(next(iter(operands(node)), None))))
        self.unreachable = True
        return None

    def on_next(self, node: Node) -> Expr:
        self.visit_children(node)
        self.unreachable = True
        return None

    on_break = on_next

    def several(self, nodes: list[Node]) -> Expr:
        values = tuple([self.visit(one) for one in nodes])
        return values[0] if len(values) == 1 else (TUPLE, values) if any(values) else None

    def on_right_assignment_list(self, node: Node) -> Expr:
        return self.several(operands(node))

    # Choices

    def condition(self, node: Node | None) -> Condition:
        if node is None:
            return Condition(None, {}, {})
        kind, field = node.type, node.child_by_field_name
        if kind == "parenthesized_statements" and node.named_child_count == 1:
            return self.condition(node.named_children[0])
        if kind in ("binary", "unary") and (operator := field("operator")):
            if operator.type in ("&&", "and"):
                return self.conjunction(field("left"), field("right"))
            if operator.type in ("||", "or"):
                return self.disjunction(field("left"), field("right"))
            if operator.type in ("!", "not"):
                return self.condition(field("operand")).negated()
        value = self.visit(node)
        if kind == "call" and (method := field("method")) and self.text(method) in _CLASS_TESTS:
            _, call, _, _ = self.sites[-1]
            if call and call[TAG] == CALL and call[ARGUMENTS] and (member := call[CALLED]) and member[TAG] == MEMBER:
                return self.class_test(
                    self._variable_name(field("receiver")), member[RECEIVER], instance(call[ARGUMENTS][0])
                )
        return Condition(value, {}, {})

    def on_if(self, node: Node) -> Expr:
        field = node.child_by_field_name
        test = self.condition(field("condition"))
        test = test.negated() if node.type.startswith("unless") else test
        return self.choose(test, field("consequence") or field("body"), field("alternative"))

    on_elsif = on_conditional = on_unless = on_if_modifier = on_unless_modifier = on_if

    def on_while(self, node: Node) -> Expr:
        test = self.condition(node.child_by_field_name("condition"))
        self.repeat(node.child_by_field_name("body"), test.if_true if node.type.startswith("while") else test.if_false)
        return None

    on_until = on_while_modifier = on_until_modifier = on_while

    def on_for(self, node: Node) -> Expr:
        field = node.child_by_field_name
        self.assign(field("pattern"), INDEX.if_known(self.visit(field("value"))), node)
        self.repeat(field("body"), {})
        return None

    def on_case(self, node: Node) -> Expr:
        subject_node = node.child_by_field_name("value")
        subject, name = self.visit(subject_node), self._variable_name(subject_node)
        start, ways, otherwise = self.locals, [], None
        for clause in operands(node):
            if clause.type == "else":
                otherwise = clause
            elif clause != subject_node:
                self.locals = start.copy()
                tested = [self._pattern(one, subject) for one in clause.children_by_field_name("pattern")]
                self.visit(clause.child_by_field_name("guard"))
                narrowed: Locals = {name: NARROWED(subject, union(tested), True)} if name and all(tested) else {}
                ways.append(self.way(clause.child_by_field_name("body"), self.locals, narrowed))
        return self.meet([*ways, self.way(otherwise, start, {})])

    on_case_match = on_case

    def on_match_pattern(self, node: Node) -> Expr:
        self._pattern(node.child_by_field_name("pattern"), self.visit(node.child_by_field_name("value")))
        return None

    on_test_pattern = on_match_pattern

    def _pattern(self, node: Node | None, subject: Expr) -> Expr:
        """Binds the pattern's variables. Gives a value of the class that it tests for."""
        if node is None:
            return None
        kind, field = node.type, node.child_by_field_name
        if kind in ("constant", "scope_resolution"):
            return instance(self.visit(node))
        if kind == "pattern":
            value = self.visit_sequence(node)
            return instance(value) if node.named_children[0].type in ("constant", "scope_resolution") else None
        if kind == "identifier":
            self.locals[self.text(node)] = subject
        elif kind == "as_pattern":
            tested = self._pattern(field("value"), subject)
            self._pattern(field("name"), tested or subject)
            return tested
        elif kind == "keyword_pattern" and not field("value") and (key := field("key")):
            self.locals[self.text(key)] = None
        elif kind.endswith(("_pattern", "splat_parameter")) and "reference" not in kind:
            found = [self._pattern(child, None) for child in operands(node)]
            return found[0] if field("class") else union(found) if kind == "alternative_pattern" else None
        else:
            self.visit(node)
        return None

    def _variable_name(self, node: Node | None) -> str:
        name = self.text(node) if node and node.type in _VARIABLES else ""
        return name if name in self.locals or name.startswith("@") else ""

    # Assignments

    def on_assignment(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and left.type == "constant":
            return self.define_constant(left, node, right)
        if left and left.type == "identifier":
            self.locals.setdefault(self.text(left), None)
        value = self.visit(right)
        self.assign(left, value, node)
        return value

    def on_operator_assignment(self, node: Node) -> Expr:
        field = node.child_by_field_name
        left, operator = field("left"), field("operator")
        if left is None or operator is None:
            return self.visit_children(node)
        if left.type == "identifier":
            self.locals.setdefault(self.text(left), None)
        held, start = self.visit(left), self.locals
        given, end = self.way(field("right"), start, {})
        self.join((start, end))
        if operator.type not in ("||=", "&&="):
            given = None
        if left.type == "identifier":
            value = self.locals[self.text(left)] = union((held, given))
            return value
        if left.type == "instance_variable":
            self.set_field(self.text(left), left, node, given)
        elif left.type == "element_reference":
            self.grow(left.child_by_field_name("object"), given, "Hash")
        elif left.type == "call" and held and held[TAG] == CALL and (member := held[CALLED]) and member[TAG] == MEMBER:
            self._set_member(member[RECEIVER], left, given)
        return first(given, held)

    def assign(self, target: Node | None, value: Expr, whole: Node) -> None:
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            self.locals[self.text(target)] = settled(value)
        elif kind == "instance_variable":
            name = self.text(target)
            self.site(REFERENCES, (MEMBER, self.receiver, name), target, WRITE)
            self.set_field(name, target, whole, value)
            self.locals[name] = value or (MEMBER, self.receiver, name)
        elif kind in _SEVERAL_TARGETS:
            is_counted = True
            for position, part in enumerate(operands(target)):
                is_counted = is_counted and part.type not in ("rest_assignment", "splat_parameter")
                self.assign(part, (ITEM, value, position, INDEX(value)) if value and is_counted else None, whole)
        elif kind == "call":
            self._set_member(self.visit(target.child_by_field_name("receiver")), target, value)
        elif kind == "element_reference":
            holder, *keys = operands(target)
            self.implied_call(self.visit(holder), "[]=", target.children[1])
            self.several(keys)
            self.grow(holder, value, "Hash")
        elif kind in ("rest_assignment", "splat_parameter"):
            self.assign(next(iter(operands(target)), None), None, whole)

    def grow(self, holder: Node | None, item: Expr, collection: str) -> None:
        """A variable that was set to an empty collection holds what is put in it."""
        name = self._variable_name(holder) if item else ""
        if field := self.fields.get((self.owner.id, name)):
            field.value = grown(field.value, item, collection)
        if name in self.locals:
            self.locals[name] = grown(self.locals[name], item, collection)

    def implied_call(self, receiver: Expr, name: str, at: Node) -> None:
        if receiver and receiver[TAG] != LIBRARY:
            self.site(CALLS, (MEMBER, receiver, name), at)

    def _set_member(self, receiver: Expr, target: Node, value: Expr) -> None:
        if method := target.child_by_field_name("method"):
            self.site(CALLS, (CALL, (MEMBER, receiver, f"{self.text(method)}="), (value,), None, ()), method, WRITE)
