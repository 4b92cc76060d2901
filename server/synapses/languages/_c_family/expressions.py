"""Lowers the statements and expressions of C."""

from tree_sitter import Node

from synapses.extract.builder import FileInfo
from synapses.languages._c_family.preprocessing import Extent
from synapses.languages._c_family.type_syntax import TypeWalker
from synapses.languages._nominal.walker import INT, NULL, NominalWalker
from synapses.model.forms import LIBRARY, MEMBER, Expr
from synapses.model.graph import WRITE

BOOL: Expr = (LIBRARY, "bool")
CHAR: Expr = (LIBRARY, "char")
_SIZE: Expr = (LIBRARY, "unsigned long")


class ExpressionWalker(TypeWalker):
    contextual_types = frozenset({"initializer_list"})

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._hidden: list[tuple[str, Expr]] = []
        """The local variables that those of an inner block hide."""

    def declare_local(self, name_node: Node | None, declared: Expr, value: Expr = None) -> Expr:
        if name_node and (name := self.text(name_node)) in self.locals:
            self._hidden.append((name, self.locals[name]))
        return super().declare_local(name_node, declared, value)

    def open_block(self) -> tuple[int, int, bool]:
        """Pass what it returns to `close_block`."""
        in_block, self.in_block = self.in_block, True
        return len(self.locals), len(self._hidden), in_block

    def close_block(self, opened: tuple[int, int, bool]) -> None:
        count, hidden, self.in_block = opened
        while len(self._hidden) > hidden:
            name, value = self._hidden.pop()
            if name in self.locals:
                self.locals[name] = value
        self.forget_locals(count)

    # Statements

    def on_compound_statement(self, node: Node) -> Expr:
        opened = self.open_block()
        self.visit_children(node)
        self.close_block(opened)
        return None

    def on_for_statement(self, node: Node) -> Expr:
        opened = self.open_block()
        self.visit_optional(node)
        self.close_block(opened)
        return None

    on_while_statement = on_for_statement
    on_case_statement = NominalWalker.visit_optional

    def on_labeled_statement(self, node: Node) -> Expr:
        self.unreachable = False
        return self.visit_children(node)

    def on_return_statement(self, node: Node) -> Expr:
        if value := node.named_child_count and node.named_child(0):
            self.results.append(self.visit_expecting(value, self.returned))
        self.unreachable = True
        return None

    def on_goto_statement(self, node: Node) -> Expr:
        return None

    on_attribute_specifier = on_attribute_declaration = on_ms_declspec_modifier = on_goto_statement
    on_break_statement = on_continue_statement = on_goto_statement

    # Names and calls

    def on_type_identifier(self, node: Node) -> Expr:
        self.lower_type(node)
        return None

    on_type_descriptor = on_struct_specifier = on_union_specifier = on_enum_specifier = on_type_identifier

    def on_macro_type_specifier(self, node: Node) -> Expr:
        self.read_node_as_text(node)
        return None

    def read_node_as_text(self, node: Node) -> None:
        self.read_text(Extent(node.start_byte, node.end_byte), self.scope, frozenset(self.locals))

    def object_of(self, access: Node) -> Expr:
        """What `a` stands for in `a.b` and `a->b`."""
        return self.visit(access.child(0))

    def on_field_expression(self, node: Node, flags: int = 0) -> Expr:
        receiver, name = self.object_of(node), node.child_by_field_name("field")
        return name and self.read_member(receiver, name, flags)

    def on_call_expression(self, node: Node) -> Expr:
        function, listed = node.children[0], node.child_by_field_name("arguments")
        while function.type in ("parenthesized_expression", "pointer_expression") and function.named_child_count == 1:
            function = function.named_children[0]
        return self.lower_call(function, listed.named_children if listed else [])

    def lower_call(self, function: Node, arguments: list[Node]) -> Expr:
        form, at = function.type, function
        if form == "identifier":
            name = self.text(function)
            callee = self.locals[name] if name in self.locals else self.callee_named(name, function.start_byte)
        elif form == "field_expression" and (member := function.child_by_field_name("field")):
            callee, at = (MEMBER, self.object_of(function), self.text(member)), member
        else:
            return self.call(self.visit(function), None, arguments)
        return self.call(callee, at, arguments)

    def write(self, node: Node) -> Expr:
        form = node.type
        if form == "identifier":
            return self.write_name(node)
        return self.on_field_expression(node, WRITE) if form == "field_expression" else self.visit(node)

    def on_assignment_expression(self, node: Node) -> Expr:
        children = node.children
        left, sign, right = children[0], children[1], children[-1]
        if left.type == "identifier" and sign.type == "=" and self.locals.get(name := self.text(left)):
            return self.assign_local(name, right)
        target = self.write(left)
        self.operation(sign, target, self.visit_expecting(right, target))
        return target

    def on_update_expression(self, node: Node) -> Expr:
        operand = node.child_by_field_name("argument")
        return operand and self.write(operand)

    def on_initializer_list(self, node: Node) -> Expr:
        whole = self.innermost(self.take_expected())
        for item in node.named_children:
            if item.type != "initializer_pair":
                # A list in a list is most often an element of an array, which has the array's members here.
                self.visit_expecting(item, whole)
                continue
            *designators, value = item.named_children
            part = whole
            for designator in designators:
                if designator.type == "field_designator":
                    part = self.read_member(part, designator.children[-1], WRITE)
                else:
                    self.visit(designator)
            self.visit_expecting(value, part)
        return None

    def innermost(self, value: Expr) -> Expr:
        """An element, if the value is an array."""
        return value

    def on_compound_literal_expression(self, node: Node) -> Expr:
        value = self.typed(node.child_by_field_name("type"))
        self.visit_expecting(node.child_by_field_name("value"), value)
        return value

    # Operators and literals

    def operation(self, sign: Node, left: Expr, right: Expr) -> Expr:
        return left

    def on_binary_expression(self, node: Node) -> Expr:
        children = node.children
        left = self.visit(children[0])
        for between in children[2:-1]:
            self.visit(between)
        return self.operation(children[1], left, self.visit(children[-1]))

    def on_parenthesized_expression(self, node: Node) -> Expr:
        value = None
        for child in node.named_children:
            value = self.visit(child)
        return value

    on_comma_expression = on_pointer_expression = on_parenthesized_expression

    def on_unary_expression(self, node: Node) -> Expr:
        sign, *_, operand = node.children
        value = self.visit(operand)
        return BOOL if sign.type in ("!", "not") else value

    def on_subscript_expression(self, node: Node) -> Expr:
        items, *indices = node.named_children
        for index in indices:
            self.visit(index)
        return self.visit(items)

    on_conditional_expression = NominalWalker.visit_conditional

    def on_sizeof_expression(self, node: Node) -> Expr:
        self.visit_children(node)
        return _SIZE

    def on_number_literal(self, node: Node) -> Expr:
        return INT

    def on_char_literal(self, node: Node) -> Expr:
        return CHAR

    def on_string_literal(self, node: Node) -> Expr:
        return self.pointer_to(CHAR)

    def on_concatenated_string(self, node: Node) -> Expr:
        self.visit_children(node)
        return self.pointer_to(CHAR)

    def on_true(self, node: Node) -> Expr:
        return BOOL

    on_false = on_true

    def on_null(self, node: Node) -> Expr:
        return NULL
