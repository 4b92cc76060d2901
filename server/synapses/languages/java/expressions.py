"""Lowers Java's types, statements and expressions."""

from tree_sitter import Node

from synapses.extract.builder import REFERENCES, RETURNS, Draft, FileInfo
from synapses.extract.expressions import instance
from synapses.extract.special_forms import EACH
from synapses.extract.walker import operands
from synapses.languages._nominal import forms
from synapses.languages._nominal.walker import (
    BOOLEAN,
    INT,
    STRING,
    NominalWalker,
    array_of,
    constructed,
    either,
    standard_type,
)
from synapses.model.forms import (
    APPLY,
    CALL,
    DEFINITION,
    INSTANCE,
    LIBRARY,
    MEMBER,
    NAME,
    NEW,
    SCOPED,
    SELF,
    SUPER,
    TAG,
    TYPE_OF,
    Expr,
)
from synapses.model.graph import WRITE

_PRIMITIVE_NODES = frozenset({"integral_type", "floating_point_type", "boolean_type", "void_type"})
_PRIMITIVES = {
    name.encode(): (TYPE_OF, (LIBRARY, name))
    for name in ("boolean", "byte", "char", "short", "int", "long", "float", "double", "void")
}


class ExpressionLowering(NominalWalker):
    lambda_types = frozenset({"lambda_expression"})
    late_types = frozenset({"method_reference"})
    contextual_types = (
        lambda_types
        | late_types
        | {
            "method_invocation",
            "object_creation_expression",
            "parenthesized_expression",
            "ternary_expression",
            "switch_expression",
            "array_initializer",
        }
    )
    arrow = b"->"

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.field_values: dict[tuple[int, str], Expr] = {}
        """By the local id of the type, and the name."""
        self._subject: Expr = None
        self._yielded: list[Expr] = []

    def anonymous_class(self, base: Expr, body: Node) -> Draft:
        raise NotImplementedError

    # Types

    def lower_type(self, node: Node | None, kind: int = REFERENCES) -> Expr:
        if node is None:
            return None
        form = node.type
        if form == "type_identifier" or form == "identifier":
            is_var = node.end_byte - node.start_byte == 3 and self.source.startswith(b"var", node.start_byte)
            return None if is_var else self.type_name(node, kind)
        if form in _PRIMITIVE_NODES:
            return _PRIMITIVES.get(self.source[node.start_byte : node.end_byte])
        parts = operands(node)
        if not parts:
            return None
        if form == "generic_type":
            inner = kind if kind == RETURNS else REFERENCES
            generic = self.lower_type(parts[0], kind)
            return (APPLY, generic, tuple([self.lower_type(part, inner) for part in operands(parts[-1])]))
        if form in ("scoped_type_identifier", "scoped_identifier"):
            return self.use_type((SCOPED, self.lower_type(parts[0]), self.text(parts[-1])), parts[-1], kind)
        if form == "array_type":
            return self.with_dimensions(self.lower_type(parts[0], kind), parts[-1])
        return self.lower_type(parts[-1], kind) if form in ("wildcard", "annotated_type") else None

    def with_dimensions(self, element: Expr, dimensions: Node | None) -> Expr:
        for _ in range(self.source.count(b"[", dimensions.start_byte, dimensions.end_byte) if dimensions else 0):
            element = array_of(element)
        return element

    def visit_type(self, node: Node) -> Expr:
        return self.lower_type(node)

    on_type_identifier = on_generic_type = on_scoped_type_identifier = on_array_type = visit_type

    def on_annotation(self, node: Node) -> Expr:
        annotation = self.lower_type(node.child_by_field_name("name"))
        for argument in operands(node.child_by_field_name("arguments")):
            if argument.type == "element_value_pair":
                key = argument.named_children[0]
                self.site(REFERENCES, forms.METHOD(self.text(key), instance(annotation), None), key)
            self.visit(argument.child_by_field_name("value") if argument.type == "element_value_pair" else argument)
        return None

    on_marker_annotation = on_annotation

    # Statements

    def on_local_variable_declaration(self, node: Node) -> Expr:
        declared = self.lower_type(node.child_by_field_name("type"))
        for child in node.named_children:
            if child.type == "variable_declarator":
                self._variable(child, declared)
            elif child.type == "modifiers":
                self.visit_children(child)
        return None

    def _variable(self, node: Node, declared: Expr) -> None:
        field = node.child_by_field_name
        own = instance(self.with_dimensions(declared, field("dimensions")))
        self.declare_local(field("name"), own, self.visit_expecting(field("value"), own))

    def on_resource(self, node: Node) -> Expr:
        if declared := node.child_by_field_name("type"):
            self._variable(node, self.lower_type(declared))
            return None
        return self.visit_children(node)

    def on_catch_formal_parameter(self, node: Node) -> Expr:
        listed = [self.lower_type(one) for c in node.named_children if c.type == "catch_type" for one in operands(c)]
        caught = listed[0] if len(listed) == 1 else forms.COMMON(tuple(listed))
        return self.declare_local(node.child_by_field_name("name"), instance(caught))

    def on_enhanced_for_statement(self, node: Node) -> Expr:
        field = node.child_by_field_name
        declared = instance(self.with_dimensions(self.lower_type(field("type")), field("dimensions")))
        self.visit_each(field("name"), declared, self.visit(field("value")), field("body"))
        return None

    on_break_statement = on_continue_statement = on_line_comment = on_block_comment = NominalWalker.skip
    on_try_with_resources_statement = on_constructor_body = NominalWalker.visit_scoped

    def on_switch_expression(self, node: Node) -> Expr:
        expected, count = self.take_expected(), len(self.locals)
        outer = self._subject, self._yielded
        self._subject, self._yielded = self.visit(node.child_by_field_name("condition")), []
        for case in operands(node.child_by_field_name("body")):
            parts = operands(case)
            if case.type == "switch_rule" and parts[-1].type == "expression_statement":
                with self.inside(None):
                    self.visit(parts[0])
                    self._yielded.append(self.visit_expecting(parts[-1].named_child(0), expected))
            else:
                self.visit_optional(case)
        value = either(self._yielded)
        self._subject, self._yielded = outer
        self.forget_locals(count)
        return value

    def on_switch_label(self, node: Node) -> Expr:
        for label in node.named_children:
            if label.type == "identifier":
                self.site(REFERENCES, forms.LABEL(self.text(label), self._subject), label)
            elif label.type == "pattern":
                self._pattern(label.named_children[0], self._subject)
            else:
                self.visit(label)
        return None

    def on_yield_statement(self, node: Node) -> Expr:
        self._yielded += [self.visit(part) for part in operands(node)]
        return None

    def on_instanceof_expression(self, node: Node) -> Expr:
        field = node.child_by_field_name
        value = self.visit(field("left"))
        if pattern := field("pattern"):
            self._pattern(pattern, value)
        else:
            self.declare_local(field("name"), self.typed(field("right")), value)
        return BOOLEAN

    def _pattern(self, node: Node, value: Expr) -> None:
        parts = [part for part in operands(node) if part.type != "modifiers"]
        if len(parts) < 2:
            return
        tested = self.typed(parts[0])
        if node.type != "record_pattern":
            self.declare_local(parts[-1], tested, value)
            return
        components = operands(parts[-1])
        for position, component in enumerate(components):
            self._pattern(component, forms.PART.if_known(tested, position, len(components)))

    # Expressions

    def on_true(self, node: Node) -> Expr:
        return BOOLEAN

    def on_decimal_integer_literal(self, node: Node) -> Expr:
        return (LIBRARY, "long") if self.source[node.end_byte - 1] in b"lL" else INT

    def on_decimal_floating_point_literal(self, node: Node) -> Expr:
        return (LIBRARY, "float") if self.source[node.end_byte - 1] in b"fF" else (LIBRARY, "double")

    def on_text_block(self, node: Node) -> Expr:
        return STRING

    on_false = on_true
    on_hex_integer_literal = on_octal_integer_literal = on_binary_integer_literal = on_decimal_integer_literal
    on_hex_floating_point_literal = on_decimal_floating_point_literal
    on_ternary_expression = NominalWalker.visit_conditional

    def on_class_literal(self, node: Node) -> Expr:
        return (INSTANCE, standard_type("Class", self.lower_type(node.named_child(0))))

    def on_unary_expression(self, node: Node) -> Expr:
        value = self.visit(node.child_by_field_name("operand"))
        return BOOLEAN if self.source[node.start_byte] == ord("!") else value

    def on_update_expression(self, node: Node) -> Expr:
        return self._target(node.named_children[0])

    def on_assignment_expression(self, node: Node) -> Expr:
        children = node.children
        target, right = children[0], children[-1]
        if target.type == "identifier" and children[1].type == "=" and (name := self.text(target)) in self.locals:
            return self.assign_local(name, right)
        written = self._target(target)
        self.visit_expecting(right, written)
        return written

    def _target(self, node: Node) -> Expr:
        if node.type == "field_access":
            return self.on_field_access(node, WRITE)
        return self.write_name(node) if node.type == "identifier" else self.visit(node)

    def on_field_access(self, node: Node, flags: int = 0) -> Expr:
        parts = node.named_children
        if parts[-1].type == "this":
            return self._enclosing(parts[0])
        receiver = self._qualified_super(parts[0]) if parts[1].type == "super" else self.visit(parts[0])
        return self.read_member(receiver, parts[-1], flags)

    def _enclosing(self, type_node: Node, tag: int = SELF) -> Expr:
        """`Outer.this`, or with the tag SUPER `Outer.super`."""
        name = self.text(type_node).rpartition(".")[2]
        outer: Draft | None = self.scope
        while outer and not (outer.name == name and outer.kind in ("class", "interface", "enum")):
            outer = outer.parent
        if outer is None:
            return None
        return (SELF, outer.id) if tag == SELF else (SUPER, outer.id, None)

    def _qualified_super(self, type_node: Node) -> Expr:
        return self._enclosing(type_node, SUPER) or instance(self.visit(type_node))

    def on_array_access(self, node: Node) -> Expr:
        array = self.visit(node.child_by_field_name("array"))
        self.visit(node.child_by_field_name("index"))
        return EACH.if_known(array)

    def on_array_creation_expression(self, node: Node) -> Expr:
        made = self.lower_type(node.child_by_field_name("type"))
        for dimensions in node.children_by_field_name("dimensions"):
            self.visit_children(dimensions)
            made = array_of(made) if dimensions.type == "dimensions_expr" else self.with_dimensions(made, dimensions)
        self.visit_expecting(node.child_by_field_name("value"), instance(made))
        return instance(made)

    def on_array_initializer(self, node: Node) -> Expr:
        element = EACH.if_known(self.take_expected())
        for item in node.named_children:
            self.visit_expecting(item, element)
        return None

    def on_method_invocation(self, node: Node) -> Expr:
        wanted, parts = self.take_expected(), node.named_children
        if len(parts) > 2:
            parts = [part for part in parts if not part.is_extra]
        name_node, type_arguments = parts[-2], ()
        name = self.source[name_node.start_byte : name_node.end_byte].decode()
        callee: Expr = (NAME, name)
        if len(parts) > 2:
            qualified = len(parts) > 3 and parts[1].type == "super"
            callee = (MEMBER, self._qualified_super(parts[0]) if qualified else self.visit(parts[0]), name)
            if len(parts) > 3 and parts[-3].type == "type_arguments":
                type_arguments = tuple([self.lower_type(part) for part in operands(parts[-3])])  # type: ignore[assignment]
        return self.invoke(callee, name_node, operands(parts[-1]), None, type_arguments, CALL, wanted)

    def on_object_creation_expression(self, node: Node) -> Expr:
        wanted, type_node = self.take_expected(), node.child_by_field_name("type")
        if type_node is None:
            return self.visit_children(node)
        generic = type_node.type == "generic_type"
        named = type_node.named_children[0] if generic else type_node
        name_node = named.named_children[-1] if named.named_child_count else named
        if node.children[0].type != "new":
            made: Expr = (SCOPED, (TYPE_OF, self.visit(node.children[0])), self.text(name_node))
        elif name_node is named:
            made = (NAME, self.text(named))
        else:
            made = (SCOPED, self.lower_type(named.named_child(0)), self.text(name_node))
        listed = operands(type_node.named_children[-1]) if generic else []
        made = (APPLY, made, tuple([self.lower_type(part) for part in listed]))
        arguments = operands(node.child_by_field_name("arguments"))
        value = self.invoke(made, name_node, arguments, None, (), NEW, wanted if generic and not listed else None)
        if (body := node.children[-1]).type != "class_body":
            return value
        if generic and not listed and wanted and wanted[TAG] == INSTANCE:
            made = forms.DIAMOND(made, wanted)
        return (INSTANCE, (DEFINITION, self.anonymous_class(made, body).id))

    def on_explicit_constructor_invocation(self, node: Node) -> Expr:
        field = node.child_by_field_name
        self.visit(field("object"))
        keyword = field("constructor")
        own = keyword is not None and keyword.type == "this"
        callee = constructed((DEFINITION, self.owner.id)) if own else (SUPER, self.owner.id, None)
        self.invoke(callee, keyword, operands(field("arguments")), None, (), NEW)
        return None

    def on_method_reference(self, node: Node) -> Expr:
        wanted, name_node = self.take_expected(), node.children[-1]
        receiver = self.visit(node.children[0])
        if name_node.type == "new":
            return receiver
        name = self.text(name_node)
        self.site(REFERENCES, forms.METHOD(name, receiver, wanted), name_node)
        return forms.FUNCTION(name, receiver)

    def on_lambda_expression(self, node: Node) -> Expr:
        return self.visit_lambda(node, node.child_by_field_name("body"))

    def lambda_parameters(self, node: Node) -> list[tuple[Node | None, Node | None]]:
        listed = node.children[0]
        if listed.type != "formal_parameters":
            return [(name, None) for name in (operands(listed) if listed.child_count else [listed])]
        return [(one.child_by_field_name("name"), one.child_by_field_name("type")) for one in operands(listed)]
