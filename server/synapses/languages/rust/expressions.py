"""Lowers Rust's expressions and statements."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from synapses.extract.builder import CALLS, REFERENCES
from synapses.extract.expressions import first, instance, last_name, union
from synapses.extract.special_forms import EACH
from synapses.extract.walker import child_of_type, operands
from synapses.languages._blocks.walker import typed
from synapses.languages.rust import forms
from synapses.languages.rust.patterns import PatternLowering
from synapses.languages.rust.type_syntax import standard
from synapses.model.forms import (
    ARGUMENTS,
    CALL,
    CALLED,
    FUNCTION,
    LIBRARY,
    MEMBER,
    MEMBER_NAME,
    PARAMETER,
    RECEIVER,
    SCOPED,
    TAG,
    TUPLE,
    TYPE_OF,
    Expr,
)
from synapses.model.graph import ERROR_PATH, WRITE

_STR, _BOOL = (LIBRARY, "str"), (LIBRARY, "bool")
_NONE = standard("Option", None)
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "&": "bitand", "|": "bitor", "^": "bitxor"}
_NUMBER_SUFFIX = re.compile(r"[iu](?:\d+|size)$|(?<=[\d_])f(?:32|64)$")
_PATHS = frozenset({"identifier", "scoped_identifier"})
_SKIPPED = frozenset({"line_comment", "block_comment", "attribute_item"})
# The data that these return is their receiver's.
_PASSING_ON = frozenset(
    {"unwrap", "expect", "clone", "into", "as_ref", "as_str", "to_owned", "to_string", "map_err", "ok_or", "context"}
)
_FILLING = frozenset({"push", "push_back", "push_front", "insert", "entry"})
# A call such as `Debug::fmt(value, ..)` goes by the type of its first argument.
_STANDARD_TRAITS = ("Debug", "Display", "LowerHex", "UpperHex", "Clone", "Hash", "PartialEq", "PartialOrd", "Ord")
_SAMPLED_BRANCHES = 4


def either(branches: Iterable[Expr]) -> Expr:
    """Values that all have one type, of which each may tell a part: `None` and `Some(x)`."""
    known = [branch for branch in branches if branch][:_SAMPLED_BRANCHES]
    if len(known) < 2:
        return known[0] if known else None
    # The resolver remembers the results of calls, so a chain of these takes linear time.
    return typed(union(known), (CALL, forms.EITHER(*known), (), None, ()))


class ExpressionLowering(PatternLowering):
    contextual_types = frozenset({"closure_expression"})

    def statements(self, node: Node) -> Expr:
        raise NotImplementedError

    def on_identifier(self, node: Node) -> Expr:
        name = self.identifier(node)
        if name in self.locals and name != "Self":
            return self.locals[name]
        return _NONE if name == "None" else self.on_scoped_identifier(node)

    def on_self(self, node: Node) -> Expr:
        return self.locals.get("self")

    def on_scoped_identifier(self, node: Node) -> Expr:
        expr, name_node = self.path(node)
        if expr:
            self.site(REFERENCES, expr, name_node)
        return forms.VALUE.if_known(expr)

    def on_line_comment(self, node: Node) -> Expr:
        return None

    on_block_comment = on_attribute_item = on_inner_attribute_item = on_label = on_lifetime = on_line_comment
    on_visibility_modifier = on_token_tree = on_line_comment

    def on_type_identifier(self, node: Node) -> Expr:
        return self.type(node)

    on_generic_type = on_scoped_type_identifier = on_type_identifier

    def on_string_literal(self, node: Node) -> Expr:
        return standard("slice", (LIBRARY, "u8")) if self.source.startswith(b"b", node.start_byte) else _STR

    on_raw_string_literal = on_string_literal

    def on_boolean_literal(self, node: Node) -> Expr:
        return _BOOL

    def on_char_literal(self, node: Node) -> Expr:
        return (LIBRARY, "u8" if self.source.startswith(b"b", node.start_byte) else "char")

    def on_integer_literal(self, node: Node) -> Expr:
        suffix = _NUMBER_SUFFIX.search(self.text(node)) if node.end_byte - node.start_byte > 2 else None
        return suffix and (LIBRARY, suffix[0])

    on_float_literal = on_integer_literal

    def on_field_expression(self, node: Node, flags: int = 0) -> Expr:
        parts = node.named_children
        receiver, name_node = self.visit(parts[0]), parts[-1]
        name = self.identifier(name_node)
        if name.isdecimal():
            return forms.POSITION.if_known(receiver, int(name[:4]))
        if receiver is None:
            return None
        self.site(REFERENCES, expr := (MEMBER, receiver, name), name_node, flags)
        return expr

    def on_generic_function(self, node: Node) -> Expr:
        parts = node.named_children
        self.type_arguments(parts[-1], REFERENCES)
        return self.visit(parts[0])

    def on_call_expression(self, node: Node, expected: Expr = None) -> Expr:
        parts = node.named_children
        function = parts[0]
        arguments = [argument for argument in parts[-1].named_children if argument.type not in _SKIPPED]
        type_arguments: tuple[Expr, ...] = ()
        if function.type == "generic_function":
            parts = function.named_children
            function, type_arguments = parts[0], self.type_arguments(parts[-1], REFERENCES)[0]
        kind = function.type
        if kind == "field_expression":
            return self._method_call(function, arguments, type_arguments)
        if kind in _PATHS:
            name = self.text(function)
            if name in ("Some", "Ok", "Err") and len(arguments) == 1:
                return self._wrapped(name, arguments[0])
            callee, name_node = self.path(function)
            if expected and name == "Default::default":
                callee = (SCOPED, (TYPE_OF, expected), "default")
            # What a closure calls is already among the calls of the function around it.
            is_closure = callee and callee[TAG] == FUNCTION
            if callee and callee[TAG] == MEMBER:
                callee = typed(callee, callee)  # a variable that holds a field's value, not a method
            if arguments and callee and callee[TAG] == SCOPED and last_name(callee[RECEIVER]) in _STANDARD_TRAITS:
                values = tuple([self.visit(argument) for argument in arguments])
                call = (CALL, forms.DISPATCHED(callee, values[0]), values, None, type_arguments)
                self.site(CALLS, call, name_node)
                return call
            return self.call(callee, None if is_closure else name_node, arguments, None, type_arguments)
        inner = operands(function) if kind == "parenthesized_expression" else []
        if inner and inner[0].type == "field_expression":
            parts = inner[0].named_children
            field = (MEMBER, self.visit(parts[0]), self.identifier(parts[-1]))
            return self.call(forms.FIELD(field), parts[-1], arguments)
        return self.call(self.visit(function), None, arguments)

    def _method_call(self, function: Node, arguments: list[Node], type_arguments: tuple[Expr, ...]) -> Expr:
        parts = function.named_children
        receiver, name = self.visit(parts[0]), self.identifier(parts[-1])
        result = self.call((MEMBER, receiver, name), parts[-1], arguments, None, type_arguments)
        if receiver is None or result is None:
            return None
        if name in _FILLING and _is_unfilled(receiver) and (variable := self.text(parts[0])) in self.locals:
            self.locals[variable] = forms.FILLED(receiver, result[ARGUMENTS])
        return typed(union((result, receiver)), result) if name in _PASSING_ON else result

    def _wrapped(self, variant: str, argument: Node) -> Expr:
        outer = self.site_flags
        self.site_flags |= ERROR_PATH if variant == "Err" else 0
        value = self.visit(argument)
        self.site_flags = outer
        if variant == "Some":
            return standard("Option", value)
        return standard("Result", value, None) if variant == "Ok" else standard("Result", None, value)

    def value(self, node: Node | None, expected: Expr) -> Expr:
        """Visits an expression whose type the context gives."""
        if expected and node and node.type == "call_expression":
            return self.on_call_expression(node, expected)
        return self.visit_expecting(node, expected)

    def on_struct_expression(self, node: Node) -> Expr:
        parts = node.named_children
        named = self.refer(parts[0])
        fields = []
        for field in parts[-1].named_children:
            inner = [part for part in field.named_children if part.type not in _SKIPPED]
            if inner and field.type in ("field_initializer", "shorthand_field_initializer"):
                name = self.identifier(inner[0])
                self.site(REFERENCES, wanted := forms.PAYLOAD(None, named, name), inner[0], WRITE)
                fields.append((name, self.value(inner[-1], wanted)))
            elif inner and field.type == "base_field_initializer":
                self.value(inner[0], forms.STRUCT(named, ()))
        return (CALL, forms.EITHER(forms.STRUCT(named, tuple(fields))), (), None, ())

    def on_closure_expression(self, node: Node) -> Expr:
        expected, outer = self.take_expected(), self.open_block()
        listed = node.child_by_field_name("parameters")
        declared: list[Expr] = []
        for parameter in listed.children if listed else ():
            if parameter.type not in ("|", ",") and not parameter.is_extra:
                is_typed = parameter.type == "parameter"
                value = instance(self.type(parameter.child_by_field_name("type"))) if is_typed else None
                given = expected and (PARAMETER, expected, len(declared))
                self.bind(parameter.child_by_field_name("pattern") if is_typed else parameter, first(value, given))
                declared.append(value)
        result = instance(self.type(node.child_by_field_name("return_type")))
        returned = self.visit(node.child_by_field_name("body"))
        self.close_block(outer)
        return (FUNCTION, tuple(declared), result or returned)

    def on_parenthesized_expression(self, node: Node) -> Expr:
        value = None
        for child in node.named_children:
            value = self.visit(child) or value
        return value

    on_reference_expression = on_else_clause = on_unsafe_block = on_parenthesized_expression
    on_async_block = on_const_block = on_parenthesized_expression

    def on_unary_expression(self, node: Node) -> Expr:
        # One `*` may only take off a reference; if not, the same members are still within reach.
        value = self.on_parenthesized_expression(node)
        return forms.POINTEE.if_known(value) if self.source.startswith(b"**", node.start_byte) else value

    def on_expression_statement(self, node: Node) -> Expr:
        value = self.on_parenthesized_expression(node)
        return None if self.source.endswith(b";", 0, node.end_byte) else value

    def on_try_expression(self, node: Node) -> Expr:
        return forms.UNWRAPPED.if_known(self.on_parenthesized_expression(node), 0)

    def on_await_expression(self, node: Node) -> Expr:
        return forms.AWAITED.if_known(self.on_parenthesized_expression(node))

    def on_type_cast_expression(self, node: Node) -> Expr:
        parts = node.named_children
        value, static = self.visit(parts[0]), instance(self.type(parts[-1]))
        return typed(value, static)

    def on_binary_expression(self, node: Node) -> Expr:
        children = node.children
        left, right, operator = self.visit(children[0]), self.visit(children[-1]), children[1].type
        if operator in _OPERATORS:
            return forms.OPERATOR.if_known(left, _OPERATORS[operator]) or right
        return left if operator in ("<<", ">>") else _BOOL

    def on_index_expression(self, node: Node) -> Expr:
        parts = node.named_children
        value, _ = self.visit(parts[0]), self.visit(parts[-1])
        return (forms.SLICED if parts[-1].type == "range_expression" else forms.INDEXED).if_known(value)

    def on_range_expression(self, node: Node) -> Expr:
        name = "RangeInclusive" if child_of_type(node, "..=") else "Range"
        return standard(name, self.on_parenthesized_expression(node))

    def on_tuple_expression(self, node: Node) -> Expr:
        return (TUPLE, tuple([self.visit(part) for part in node.named_children if part.type not in _SKIPPED]))

    def on_array_expression(self, node: Node, collection: str = "slice") -> Expr:
        items = [self.visit(part) for part in node.named_children]
        return standard(collection, either(items[:1] if node.child_by_field_name("length") else items))

    def on_block(self, node: Node) -> Expr:
        outer = self.open_block()
        value = self.statements(node)
        self.close_block(outer)
        return value

    def on_let_declaration(self, node: Node) -> Expr:
        type_node = node.child_by_field_name("type")
        declared = instance(self.type(type_node))
        value = self.value(node.child_by_field_name("value"), declared)
        self.visit(node.child_by_field_name("alternative"))
        if declared and value and type_node and re.search(r"\b_\b", self.text(type_node)):
            declared = forms.COMPLETED(declared, value)
        self.bind(node.child_by_field_name("pattern"), typed(value, declared) if declared else value)
        return None

    def on_let_condition(self, node: Node) -> Expr:
        self.bind(node.child_by_field_name("pattern"), self.visit(node.child_by_field_name("value")))
        return None

    def on_assignment_expression(self, node: Node) -> Expr:
        parts = node.named_children
        target, value = parts[0], self.visit(parts[-1])
        if target.type == "field_expression":
            self.on_field_expression(target, WRITE)
        elif target.type != "identifier":
            self.visit(target)
        elif (name := self.identifier(target)) in self.locals:
            if self.locals[name] is _NONE:
                self.locals[name] = None  # the first value that is assigned tells the type
            self.reassign(name, value, node.type != "assignment_expression")
        elif name.isupper():
            self.site(REFERENCES, self.name(name), target, WRITE)
        return None

    on_compound_assignment_expr = on_assignment_expression

    def on_if_expression(self, node: Node) -> Expr:
        outer = self.open_block()
        self.visit(node.child_by_field_name("condition"))
        value = self.visit(node.child_by_field_name("consequence"))
        self.close_block(outer)
        return either((value, self.visit(node.child_by_field_name("alternative"))))

    def on_while_expression(self, node: Node) -> Expr:
        outer = self.open_block()
        self.visit_children(node)
        self.close_block(outer)
        return None

    def on_for_expression(self, node: Node) -> Expr:
        items = EACH.if_known(self.visit(node.child_by_field_name("value")))
        outer = self.open_block()
        self.bind(node.child_by_field_name("pattern"), items)
        self.visit(node.child_by_field_name("body"))
        self.close_block(outer)
        return None

    def on_loop_expression(self, node: Node) -> Expr:
        outer = self.open_block()
        self.declare_variable("break", None)
        self.visit_children(node)
        value = self.locals.get("break")
        self.close_block(outer)
        return value

    def on_break_expression(self, node: Node) -> Expr:
        if value := self.on_parenthesized_expression(node):
            self.locals["break"] = either((self.locals.get("break"), value))
        return None

    def on_match_expression(self, node: Node) -> Expr:
        subject, flags = self.visit(node.child_by_field_name("value")), self.site_flags
        results = []
        for arm in operands(node.child_by_field_name("body")):
            if head := arm.child_by_field_name("pattern"):
                outer = self.open_block()
                self.bind(head.child(0), subject)
                self.visit(head.child_by_field_name("condition"))
                self.site_flags |= ERROR_PATH if self.source.startswith(b"Err(", head.start_byte) else 0
                results.append(self.visit(arm.child_by_field_name("value")))
                self.site_flags = flags
                self.close_block(outer)
        return either(results)


def _is_unfilled(value: Expr) -> bool:
    """Whether it may be a new collection, whose items' type only later statements tell."""
    if value and value[TAG] == CALL and (callee := value[CALLED]):
        return callee[TAG] == SCOPED and callee[MEMBER_NAME] in ("new", "with_capacity", "default")
    origin, name, _ = forms.STANDARD.operands(value) or (None, "", ())
    return name == "Vec" and origin is None
