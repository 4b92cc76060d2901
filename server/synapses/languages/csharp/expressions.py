"""Lowers C#'s expressions."""

from itertools import pairwise

from tree_sitter import Node

from synapses.extract.builder import REFERENCES, FileInfo
from synapses.extract.expressions import first, instance
from synapses.extract.special_forms import EACH
from synapses.extract.walker import child_of_type, operands
from synapses.languages._nominal import forms
from synapses.languages._nominal.flags import INDEXER
from synapses.languages._nominal.walker import (
    BOOLEAN,
    INT,
    STRING,
    VOID,
    NominalWalker,
    array_of,
    constructed,
    either,
    expressions_in,
    holding,
    standard_type,
)
from synapses.languages.csharp.statements import StatementLowering
from synapses.model.forms import (
    APPLY,
    CALL,
    EXPECTED,
    FUNCTION,
    INSTANCE,
    LIBRARY,
    MEMBER,
    NAME,
    NEW,
    TAG,
    TYPE_OF,
    TYPE_PARAMETER,
    CallTag,
    Expr,
)
from synapses.model.graph import ERROR_PATH, WRITE

_INTEGER_SUFFIXES = {b"u": "uint", b"l": "long", b"ul": "ulong", b"lu": "ulong"}
_REAL_SUFFIXES = {b"f": "float", b"m": "decimal"}


class ExpressionLowering(StatementLowering):
    lambda_types = frozenset({"lambda_expression", "anonymous_method_expression"})
    late_types = frozenset({"implicit_object_creation_expression", "declaration_expression", "collection_expression"})
    contextual_types = (
        lambda_types
        | late_types
        | {"parenthesized_expression", "conditional_expression", "switch_expression", "initializer_expression"}
    )
    arrow = b"=>"

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._tested: Expr = None
        """What the innermost `?.` or `?[` tested."""

    def text(self, node: Node) -> str:
        return super().text(node).removeprefix("@")

    # Simple expressions

    def on_identifier(self, node: Node) -> Expr:
        if self.source[node.start_byte] == ord("@") and (name := self.text(node)) in self.locals:
            return self.locals[name]
        return self.read_name(node)

    def on_boolean_literal(self, node: Node) -> Expr:
        return BOOLEAN

    def on_integer_literal(self, node: Node) -> Expr:
        if self.source[node.end_byte - 1] not in b"uUlL":
            return INT
        text = self.source[node.start_byte : node.end_byte].lower()
        return (LIBRARY, _INTEGER_SUFFIXES.get(text[len(text.rstrip(b"ul")) :], "long"))

    def on_real_literal(self, node: Node) -> Expr:
        return (LIBRARY, _REAL_SUFFIXES.get(self.source[node.end_byte - 1 : node.end_byte].lower(), "double"))

    def on_interpolated_string_expression(self, node: Node) -> Expr:
        self.visit_children(node)
        return STRING

    on_verbatim_string_literal = on_raw_string_literal = NominalWalker.on_string_literal
    on_conditional_expression = NominalWalker.visit_conditional

    on_base = NominalWalker.on_super

    def on_as_expression(self, node: Node) -> Expr:
        value = self.visit(node.child_by_field_name("left"))
        return holding(self.typed(node.child_by_field_name("right")), value)

    def on_typeof_expression(self, node: Node) -> Expr:
        self.lower_type(node.child_by_field_name("type"))
        return (LIBRARY, "Type")

    def on_sizeof_expression(self, node: Node) -> Expr:
        self.lower_type(node.child_by_field_name("type"))
        return INT

    def on_default_expression(self, node: Node) -> Expr:
        return self.typed(node.child_by_field_name("type"))

    def on_await_expression(self, node: Node) -> Expr:
        return forms.AWAIT.if_known(self.visit(node.children[-1]))

    def on_throw_expression(self, node: Node) -> Expr:
        self.visit_flagged(node, ERROR_PATH)
        return None

    def visit_last(self, node: Node) -> Expr:
        return self.visit(parts[-1]) if (parts := expressions_in(node)) else None

    on_checked_expression = on_ref_expression = on_argument = on_attribute_argument = visit_last

    def on_prefix_unary_expression(self, node: Node) -> Expr:
        operator, operand = node.children[0].type, node.children[-1]
        value = self._target(operand) if operator in ("++", "--") else self.visit(operand)
        if operator == "&":
            return (INSTANCE, standard_type("Pointer", (TYPE_OF, value)))
        return BOOLEAN if operator == "!" else forms.INDEX.if_known(value, (INT,)) if operator == "*" else value

    def on_postfix_unary_expression(self, node: Node) -> Expr:
        operand = node.children[0]
        return self.visit(operand) if node.children[-1].type == "!" else self._target(operand)

    def on_assignment_expression(self, node: Node) -> Expr:
        children = node.children
        target, right = children[0], children[-1]
        if target.type == "identifier" and children[1].type == "=" and (name := self.text(target)) in self.locals:
            return self.assign_local(name, right)
        if target.type in ("tuple_expression", "declaration_expression"):
            self.designate(target, self.visit(right))
            return None
        written = self._target(target)
        self.visit_expecting(right, written)
        return written

    def _target(self, node: Node) -> Expr:
        if node.type == "member_access_expression":
            return self.on_member_access_expression(node, WRITE)
        return self.write_name(node) if node.type == "identifier" else self.visit(node)

    # Members and calls

    def on_member_access_expression(self, node: Node, flags: int = 0) -> Expr:
        receiver = self._receiver(node)
        name_node, type_arguments = self.split_generic(node.children[-1])
        member = self.read_member(receiver, name_node, flags)
        return (APPLY, member, type_arguments) if type_arguments and member else member

    on_member_binding_expression = on_member_access_expression

    def _receiver(self, access: Node) -> Expr:
        children = access.children
        if children[0].type == ".":
            return self._tested
        value = self.visit(children[0])
        return forms.INDEX.if_known(value, (INT,)) if children[1].type == "->" else value

    def on_conditional_access_expression(self, node: Node) -> Expr:
        tested = self.visit(node.children[0])
        outer, self._tested = self._tested, tested
        value = self.visit(node.children[-1])
        self._tested = outer
        return value

    def on_element_access_expression(self, node: Node) -> Expr:
        return self._index(self.visit(node.children[0]), node.children[-1])

    def on_element_binding_expression(self, node: Node) -> Expr:
        return self._index(self._tested, node)

    def _index(self, items: Expr, subscript: Node) -> Expr:
        listed = operands(subscript)
        arguments = tuple([self.visit(argument) for argument in listed])
        if items is None or any(child_of_type(argument, "range_expression") for argument in listed):
            return items
        self.site(REFERENCES, forms.INDEXER(INDEXER, items, arguments), subscript.children[0])
        return forms.INDEX(items, arguments)

    def on_invocation_expression(self, node: Node) -> Expr:
        function, listed = node.children[0], node.children[-1]
        while function.type == "postfix_unary_expression":
            function = function.children[0]
        name_node: Node | None = None
        type_arguments: tuple[Expr, ...] = ()
        if function.type in ("member_access_expression", "member_binding_expression"):
            receiver = self._receiver(function)
            name_node, type_arguments = self.split_generic(function.children[-1])
            callee: Expr = (MEMBER, receiver, self.text(name_node))
        elif function.type in ("identifier", "generic_name"):
            name_node, type_arguments = self.split_generic(function)
            if (name := self.text(name_node)) == "nameof":
                self.visit_children(listed)
                return STRING
            callee = self.locals.get(name, (NAME, name))
        else:
            callee = self.visit(function)
        return self.invoke_with(callee, name_node, listed, type_arguments)

    def invoke_with(
        self,
        callee: Expr,
        name_node: Node | None,
        listed: Node | None,
        type_arguments: tuple[Expr, ...] = (),
        tag: CallTag = CALL,
    ) -> Expr:
        arguments, keywords = [], []
        for argument in listed.named_children if listed else ():
            if argument.type == "argument":
                children = argument.children
                arguments.append(children[-1])
                keywords.append(self.text(children[0]) if len(children) > 2 and children[1].type == ":" else None)
        return self.invoke(
            callee, name_node, arguments, tuple(keywords) if any(keywords) else None, type_arguments, tag
        )

    def on_lambda_expression(self, node: Node) -> Expr:
        is_async = self.source.startswith((b"async", b"static async"), node.start_byte)
        _, parameters, result = self.visit_lambda(node, node.children[-1])
        if is_async:
            task = standard_type("Task") if result is VOID else standard_type("Task", (TYPE_OF, result))
            result = (INSTANCE, task)
        return (FUNCTION, parameters, result)

    def on_anonymous_method_expression(self, node: Node) -> Expr:
        value = self.on_lambda_expression(node)
        return value if node.child_by_field_name("parameters") else None

    def lambda_parameters(self, node: Node) -> list[tuple[Node | None, Node | None]]:
        listed = node.child_by_field_name("parameters")
        if listed and listed.type != "parameter_list":
            return [(listed, None)]
        return [(one.child_by_field_name("name"), one.child_by_field_name("type")) for one in operands(listed)]

    # Construction

    def on_object_creation_expression(self, node: Node) -> Expr:
        type_node = node.child_by_field_name("type")
        if type_node is None:
            return self.visit_children(node)
        made, name_node = self.named_type(type_node, None)
        if made and made[TAG] == TYPE_PARAMETER:
            return self._initialized(instance(made), node)
        value = self.invoke_with(constructed(made), name_node, node.child_by_field_name("arguments"), (), NEW)
        return self._initialized(value, node)

    def on_implicit_object_creation_expression(self, node: Node) -> Expr:
        expected = self.take_expected()
        listed = child_of_type(node, "argument_list")
        return self._initialized(
            self.invoke_with(expected and (TYPE_OF, expected), node.children[0], listed, (), NEW), node
        )

    def _initialized(self, value: Expr, node: Node) -> Expr:
        if (last := node.children[-1]).type == "initializer_expression":
            self.visit_expecting(last, value)
        return value

    def on_initializer_expression(self, node: Node) -> Expr:
        whole = self.take_expected()
        for item in operands(node):
            if item.type == "assignment_expression" and item.children[0].type == "identifier":
                self.visit_expecting(item.children[-1], self.read_member(whole, item.children[0], WRITE))
            elif item.type == "assignment_expression" and item.children[0].type == "element_binding_expression":
                self.visit_expecting(item.children[-1], self._index(whole, item.children[0]))
            elif item.type == "initializer_expression":
                self.invoke(whole and (MEMBER, whole, "Add"), None, expressions_in(item))
            elif whole and item.type in self.lambda_types:
                added = (EXPECTED, (CALL, (MEMBER, whole, "Add"), (None,), None, ()), 0)
                self.visit_expecting(item, first(added, EACH.if_known(whole)))
            else:
                self.visit_expecting(item, EACH.if_known(whole))
        return None

    def on_collection_expression(self, node: Node) -> Expr:
        element, values = EACH.if_known(self.take_expected()), []
        for item in operands(node):
            while item.type in ("collection_element", "expression_element") and item.child_count:
                item = item.children[-1]
            value = self.visit_expecting(item, element)
            values.append(None if item.type in self.contextual_types else value)
        return (INSTANCE, standard_type("CollectionLiteral", (TYPE_OF, either(values))))

    def on_array_creation_expression(self, node: Node) -> Expr:
        return self._initialized(self.typed(node.child_by_field_name("type")), node)

    def on_stackalloc_expression(self, node: Node) -> Expr:
        items = self.on_array_creation_expression(node)
        return (INSTANCE, standard_type("Span", (TYPE_OF, EACH.if_known(items))))

    def on_implicit_array_creation_expression(self, node: Node) -> Expr:
        return (INSTANCE, array_of((TYPE_OF, either([self.visit(item) for item in expressions_in(node.children[-1])]))))

    def on_with_expression(self, node: Node) -> Expr:
        original, *changes = expressions_in(node)
        value = self.visit(original)
        for change in changes:
            if change.named_child_count > 1:
                self.visit_expecting(change.children[-1], self.read_member(value, change.children[0], WRITE))
        return value

    def on_tuple_expression(self, node: Node) -> Expr:
        items = [(one.child_by_field_name("name"), self.visit(one)) for one in operands(node)]
        return (INSTANCE, self.tuple_type([(name and self.text(name), (TYPE_OF, value)) for name, value in items]))

    def on_anonymous_object_creation_expression(self, node: Node) -> Expr:
        fields, name, children = [], "", [child for child in node.children if not child.is_extra]
        for child, following in pairwise(children):
            if following.type == "=":
                name = self.text(child)
            elif child.is_named or child.type == "this":
                fields.append((name or self.text(child).rpartition(".")[2][:100], self.visit(child)))
                name = ""
        return (INSTANCE, self.shape(fields))

    def on_query_expression(self, node: Node) -> Expr:
        item: Expr = None
        with self.inside(None):
            for clause in operands(node):
                parts, name = expressions_in(clause), clause.child_by_field_name("name")
                if clause.type == "identifier":
                    self.declare_local(clause, None, item)
                elif name and clause.type in ("from_clause", "join_clause", "let_clause"):
                    source, *rest = parts[parts.index(name) + 1 :] or [name]
                    value = self.visit(source)
                    value = value if clause.type == "let_clause" else EACH.if_known(value)
                    value = self.declare_local(name, self.typed(clause.child_by_field_name("type")), value)
                    for part in rest:
                        if part.type == "join_into_clause":
                            self.declare_local(part.child_by_field_name("name"), _sequence_of(value))
                        else:
                            self.visit(part)
                else:
                    values = [self.visit(part) for part in parts]
                    if clause.type == "select_clause" and values:
                        item = values[0]
                    elif clause.type == "group_clause" and len(values) == 2:
                        item = (INSTANCE, standard_type("IGrouping", (TYPE_OF, values[1]), (TYPE_OF, values[0])))
        return _sequence_of(item)


def _sequence_of(item: Expr) -> Expr:
    return (INSTANCE, standard_type("IEnumerable", (TYPE_OF, item)))
