"""Lowers the types and expressions that C++ adds to C."""

import re

from tree_sitter import Node

from synapses.extract.builder import CALLS, REFERENCES
from synapses.extract.expressions import instance
from synapses.extract.special_forms import EACH, ROOT_NAMESPACE
from synapses.languages._c_family import forms
from synapses.languages._c_family.declarations import DeclarationWalker
from synapses.languages._c_family.declarators import Declarator
from synapses.languages._c_family.expressions import BOOL
from synapses.languages._c_family.type_syntax import TAG_KINDS
from synapses.languages._nominal import forms as nominal_forms
from synapses.languages._nominal.walker import INT, constructed, either, holding
from synapses.model.forms import (
    APPLY,
    CALL,
    FIRST,
    FUNCTION,
    LIBRARY,
    MEMBER,
    NAME,
    NEW,
    SCOPED,
    SELF,
    TAG,
    TYPE_OF,
    Call,
    Expr,
    Exprs,
)

_CASTS = frozenset({"static_cast", "dynamic_cast", "const_cast", "reinterpret_cast"})
_MAKERS = frozenset({"make_unique", "make_shared"})
_TEMPLATES = frozenset({"template_type", "template_function", "template_method"})
_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||", "and", "or", "not_eq"})
_FRACTION = re.compile(r"\.|^[\d']+e")
_STANDARD: Expr = (NAME, "std")


class CppExpressionWalker(DeclarationWalker):
    contextual_types = frozenset({"initializer_list", "lambda_expression"})

    # Types and qualified names

    def pointer_to(self, value: Expr) -> Expr:
        return forms.POINTER(value)

    def innermost(self, value: Expr) -> Expr:
        while pointed := forms.POINTER.operands(value):
            (value,) = pointed
        return value

    def qualified(self, value: Expr, declaration: Node, declarator: Declarator) -> Expr:
        if declarator.reference == "&&":
            return forms.MOVABLE.if_known(value)
        end = declaration.child_by_field_name("declarator")
        head = self.preprocessed.code[declaration.start_byte : end.start_byte if end else declaration.end_byte].strip()
        is_constant = b"const " in head.partition(b"<")[0] or head.endswith(b"const")
        return forms.CONSTANT.if_known(value) if is_constant and not self.is_plain_c else value

    def lower_other_type(self, node: Node, kind: int) -> Expr:
        form = node.type
        if form == "qualified_identifier" or form in _TEMPLATES or form == "namespace_identifier":
            expr, name, arguments = self.path(node, as_type=True)
            if expr and expr[TAG] in (NAME, SCOPED):
                self.use_type(expr, name, kind)
            return (APPLY, expr, arguments) if arguments and expr else expr
        if form in ("dependent_type", "dependent_name", "parameter_pack_expansion"):
            return self.lower_type(node.named_children[0], kind)
        if form == "decltype":
            value = self.on_parenthesized_expression(node)
            return value and (TYPE_OF, value)
        self.visit(node)
        return None

    def path(self, node: Node, as_type: bool = False) -> tuple[Expr, Node, Exprs]:
        """What `a::b<T>::c<U>` names, its last name and that name's type arguments. The qualifiers get sites."""
        qualifier: Expr = None
        is_qualified = False
        while True:
            part, rest = node, None
            if node.type == "qualified_identifier" and (rest := node.child_by_field_name("name")):
                if (scope := node.child_by_field_name("scope")) is None:
                    qualifier, is_qualified, node = ROOT_NAMESPACE(), True, rest
                    continue
                part = scope
            name, arguments = self.name_and_arguments(part)
            word = self.name_text(name)
            if is_qualified:
                expr: Expr = qualifier and (SCOPED, qualifier, word)
            elif rest or as_type:
                expr = self.lower_type(part) if part.type == "decltype" else self.type_variables.get(word, (NAME, word))
            else:
                expr = self.name(word)
            if rest is None:
                return expr, name, arguments
            if expr and expr[TAG] in (NAME, SCOPED) and expr != _STANDARD:
                self.use_type(expr, name)
            qualifier, is_qualified, node = (APPLY, expr, arguments) if arguments else expr, True, rest

    def name_and_arguments(self, node: Node) -> tuple[Node, Exprs]:
        if node.type == "dependent_name":
            node = node.named_children[-1]
        if node.type not in _TEMPLATES:
            return node, ()
        name, *_, listed = node.children
        return name, tuple([self._type_argument(one) for one in listed.named_children])

    def _type_argument(self, node: Node) -> Expr:
        is_local = node.type == "type_descriptor" and self.text(node) in self.locals
        return None if is_local else self.lower_type(node)

    def name_text(self, node: Node) -> str:
        if node.type == "operator_cast":
            return " ".join(self.text(node).partition("(")[0].split())
        return "".join(self.text(node).split()) if node.type == "operator_name" else self.text(node)

    def on_qualified_identifier(self, node: Node) -> Expr:
        expr, name, _ = self.path(node)
        if expr:
            self.site(REFERENCES, expr, name)
        return expr

    on_template_function = on_qualified_identifier
    on_class_specifier = on_template_type = DeclarationWalker.on_type_identifier

    # Members and calls

    def on_this(self, node: Node) -> Expr:
        return forms.POINTER((SELF, self.owner.id)) if self.owner.id else None

    def object_of(self, access: Node) -> Expr:
        operand, sign, *_ = access.children
        value = self.visit(operand)
        if sign.type != "->" or self.is_plain_c:
            return value
        pointed = forms.POINTER.operands(value)
        return pointed[0] if pointed else forms.ARROW.if_known(value)

    def lower_call(self, function: Node, arguments: list[Node]) -> Expr:
        form = function.type
        if form == "field_expression" and (member := function.child_by_field_name("field")):
            receiver = self.object_of(function)
            if member.type == "qualified_identifier":
                callee, name, type_arguments = self.path(member)
            else:
                name, type_arguments = self.name_and_arguments(member)
                callee = (MEMBER, receiver, self.name_text(name))
        elif form in ("qualified_identifier", "template_function"):
            callee, name, type_arguments = self.path(function)
        elif form == "primitive_type" or self.text(function) in self.type_variables:
            self.call(None, None, arguments)
            return instance(self.type_variables.get(self.text(function)) or self.lower_type(function))
        else:
            return super().lower_call(function, arguments)
        word = self.text(name)
        if word in _CASTS and type_arguments and arguments:
            return holding(instance(type_arguments[0]), self.visit(arguments[0]))
        if word in _MAKERS and type_arguments:
            self.call(constructed(type_arguments[0]), _last_name(function, into_arguments=True), arguments, tag=NEW)
            arguments = []
        return self.call(callee, name, arguments, None, type_arguments)

    def construct(self, made: Expr, type_node: Node, listed: Node | None) -> Expr:
        """`T(arguments)` or `T{arguments}`."""
        arguments = listed.named_children if listed else []
        if not made or made[TAG] == TYPE_OF or any(one.type == "initializer_pair" for one in arguments):
            self.visit_expecting(listed, instance(made))
            return instance(made)
        return self.call(constructed(made), _last_name(type_node), arguments, tag=NEW)

    def imply_construction(self, made: Expr, at: Node, listed: Node | None = None) -> None:
        """A constructor that runs though its name is not written."""
        arguments = tuple([self.visit(one) for one in listed.named_children]) if listed else ()
        if made:
            call: Call = (NEW, constructed(made), arguments, None, ())
            self.site(CALLS, forms.IMPLIED_CALL(call), at)

    def on_new_expression(self, node: Node) -> Expr:
        field = node.child_by_field_name
        type_node, size = field("type"), field("declarator")
        self.visit(field("placement"))
        self.visit(size)
        made = self.lower_type(type_node)
        return forms.POINTER(self.construct(made, type_node, field("arguments")) if type_node else None)

    def on_compound_literal_expression(self, node: Node) -> Expr:
        type_node = node.child_by_field_name("type")
        if type_node is None or type_node.type == "type_descriptor":
            return super().on_compound_literal_expression(node)
        return self.construct(self.lower_type(type_node), type_node, node.child_by_field_name("value"))

    def on_lambda_expression(self, node: Node) -> Expr:
        field = node.child_by_field_name
        self.take_expected()
        with self.inside(None):
            opened = self.open_block()
            self.visit(field("captures"))
            head = field("declarator")
            parameters = tuple([value for _, value, _ in self.parameters_of(head)]) if head else ()
            self.returned = head and self.trailing_result(head)
            self.visit(field("body"))
            self.close_block(opened)
            return (FUNCTION, parameters, self.returned or (either(self.results) if self.results else None))

    def on_lambda_capture_initializer(self, node: Node) -> Expr:
        value = self.visit(node.child_by_field_name("right"))
        return self.declare_local(node.child_by_field_name("left"), value and (FIRST, (value,)))

    def trailing_result(self, function: Node) -> Expr:
        arrow = next((one for one in function.named_children if one.type == "trailing_return_type"), None)
        return arrow and self.typed(arrow.named_children[-1])

    # Local variables and statements

    def declare_variable(self, node: Node, base: Expr, declarator: Declarator) -> Expr:
        type_node = node.child_by_field_name("type")
        if declarator.function:
            return self._construct_misread(type_node, base, declarator, declarator.function)
        if self.is_plain_c and base:
            return super().declare_variable(node, base, declarator)
        declared = self.declared(base, declarator) if base else None
        declarator.value = declarator.value or node.child_by_field_name("value")
        return self._bind(node, declarator, declared, self.initialise(node, base, declarator, declared))

    def _bind(self, node: Node, declarator: Declarator, declared: Expr, value: Expr) -> Expr:
        name = declarator.name
        if name and name.type == "structured_binding_declarator":
            for position, part in enumerate(name.named_children):
                self.declare_local(part, forms.BOUND_PART.if_known(value, position))
            return None
        if declared is None:
            # The wrapper tells a variable from the temporary that it was made of.
            return self.declare_local(name, self.qualified(value and (FIRST, (value,)), node, declarator))
        return self.declare_local(name, self.qualified(declared, node, declarator), value)

    def initialise(self, node: Node, base: Expr, declarator: Declarator, declared: Expr) -> Expr:
        type_node, value, name = node.child_by_field_name("type"), declarator.value, declarator.name
        is_object = not (declarator.pointers or declarator.reference or declarator.pointed_function)
        if type_node and name and base and is_object and base[TAG] != TYPE_OF and type_node.type not in TAG_KINDS:
            if value and value.type in ("argument_list", "initializer_list") and not self.is_plain_c:
                return self.construct(base, type_node, value)
            if value is None and node.type == "declaration" and not self.source.startswith(b"extern", node.start_byte):
                self.imply_construction(base, name)
        if value and value.type == "argument_list":
            return self.on_parenthesized_expression(value)
        return self.visit_expecting(value, declared)

    def _construct_misread(self, type_node: Node | None, base: Expr, declarator: Declarator, function: Node) -> Expr:
        """`Token token(cursor);` reads as a prototype whose parameter has the type `cursor`."""
        listed = function.child_by_field_name("parameters")
        parameters = listed.named_children if listed else []
        if not parameters or not type_node or any(map(_is_surely_parameter, parameters)):
            return None
        arguments = tuple([self._misread_argument(parameter) for parameter in parameters])
        call: Call = (NEW, constructed(base), arguments, None, ())
        is_object = base and base[TAG] != TYPE_OF and not declarator.pointers and not declarator.reference
        if is_object:
            self.site(CALLS, call, _last_name(type_node))
        declared = self.result_of(base, declarator) or arguments[0]
        return self.declare_local(declarator.name, declared, call if is_object else None)

    def _misread_argument(self, parameter: Node) -> Expr:
        name, rest = parameter.child_by_field_name("type"), parameter.child_by_field_name("declarator")
        if name is None:
            return None
        if rest and rest.type in ("abstract_function_declarator", "parenthesized_declarator"):
            inner = (rest.child_by_field_name("parameters") or rest).named_children
            callee, at, type_arguments = self.path(name)
            values = tuple(
                [self.read_name(one) if not one.child_count else self._misread_argument(one) for one in inner]
            )
            call: Call = (CALL, callee, values, None, type_arguments)
            self.site(CALLS, call, at)
            return call
        value = self.read_name(name) if name.type == "type_identifier" else self.on_qualified_identifier(name)
        if rest and rest.type == "abstract_array_declarator":
            return nominal_forms.INDEX.if_known(value, (self.visit(rest.child_by_field_name("size")),))
        if rest and (other := Declarator(rest).name):
            self.read_name(other)  # `a * b` or `a & b`
        return value

    def on_for_range_loop(self, node: Node) -> Expr:
        field, opened = node.child_by_field_name, self.open_block()
        self.visit(field("initializer"))
        items, declarator, base = (
            self.visit(field("right")),
            Declarator(field("declarator")),
            self.base_type(node, None),
        )
        self._bind(node, declarator, base and self.declared(base, declarator), EACH.if_known(items))
        if body := field("body"):
            self.join((self.locals, self.branch(body, self.locals)))
        self.close_block(opened)
        return None

    def on_if_statement(self, node: Node) -> Expr:
        opened = self.open_block()
        super().on_if_statement(node)
        self.close_block(opened)
        return None

    def on_parameter_list(self, node: Node) -> Expr:
        """That of a `catch`."""
        for parameter in node.named_children:
            declarator = Declarator(parameter.child_by_field_name("declarator"))
            self.declare_local(declarator.name, self.declared(self.base_type(parameter, None), declarator))
        return None

    # Operators and literals

    def operation(self, sign: Node, left: Expr, right: Expr) -> Expr:
        operator = sign.type
        if self.is_plain_c:
            return BOOL if operator in _COMPARISONS else left
        if not (_is_primitive(left) and _is_primitive(right)):
            self.site(CALLS, forms.OPERATION(operator, left, right), sign)
        if operator in _COMPARISONS:
            return BOOL
        # Keeping both operands of nested arithmetic would make `b = a + a; c = b + b` take exponential time.
        return nominal_forms.OPERATOR(operator, left, None if right and _is_nested(right) else right)

    def on_pointer_expression(self, node: Node) -> Expr:
        sign, *_, operand = node.children
        value = self.visit(operand)
        if sign.type == "&":
            return forms.POINTER(value)
        pointed = forms.POINTER.operands(value)
        return pointed[0] if pointed else forms.TARGET.if_known(value)

    def on_subscript_expression(self, node: Node) -> Expr:
        operand, *_, listed = node.named_children * 2
        items, indices = self.visit(operand), tuple([self.visit(index) for index in listed.named_children])
        if items and indices and not self.is_plain_c:
            self.site(CALLS, forms.OPERATION("[]", items, indices[0]), listed.children[0])
        return nominal_forms.INDEX.if_known(items, indices)

    def on_number_literal(self, node: Node) -> Expr:
        text = self.text(node).lower()
        if "x" not in text and _FRACTION.search(text):
            return (LIBRARY, "float" if text.endswith("f") else "double")
        suffix = text[len(text.rstrip("ul")) :]
        name = " ".join(["unsigned"] * ("u" in suffix) + ["long"] * suffix.count("l"))
        return (LIBRARY, name) if name else INT

    def on_sizeof_expression(self, node: Node) -> Expr:
        size = super().on_sizeof_expression(node)
        return (
            instance((SCOPED, _STANDARD, "type_info")) if self.source.startswith(b"typeid", node.start_byte) else size
        )

    def on_user_defined_literal(self, node: Node) -> Expr:
        return None


def _last_name(node: Node, into_arguments: bool = False) -> Node:
    """The `C` of `a::C<T>`; with `into_arguments`, the `T`."""
    while True:
        if into_arguments and (listed := node.child_by_field_name("arguments")) and listed.named_child_count:
            node, into_arguments = listed.named_children[0], False
        inner = node.child_by_field_name("name") or node.child_by_field_name("type")
        if inner is None:
            return node
        node = inner


def _is_surely_parameter(node: Node) -> bool:
    type_node, declarator = node.child_by_field_name("type"), node.child_by_field_name("declarator")
    if not type_node or type_node.type not in ("type_identifier", "qualified_identifier", "template_type"):
        return True
    return node.children[0].type == "type_qualifier" or bool(declarator and declarator.type == "identifier")


def _is_primitive(value: Expr) -> bool:
    while value and value[TAG] == FIRST:
        value = value[1][0]
    return value is None or value[TAG] == LIBRARY or forms.POINTER.matches(value)


def _is_nested(value: Expr) -> bool:
    while value and value[TAG] == FIRST:
        value = value[1][0]
    return nominal_forms.OPERATOR.matches(value)
