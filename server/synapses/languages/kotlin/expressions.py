"""Lowers Kotlin's types, names, calls, operators and lambdas."""

from tree_sitter import Node

from synapses.extract.builder import CALLS, REFERENCES, RETURNS, FileInfo
from synapses.extract.expressions import method_result
from synapses.extract.walker import Locals, child_of_type, operands
from synapses.languages._nominal.walker import BOOLEAN, INT, STRING, NominalWalker, holding, standard_type
from synapses.languages.kotlin import forms
from synapses.model.facts import LAST_PARAMETER, UNWRITTEN
from synapses.model.forms import (
    APPLY,
    CALL,
    FUNCTION,
    FUNCTION_TYPE,
    INSTANCE,
    LIBRARY,
    MEMBER,
    NAME,
    OPERAND,
    SCOPED,
    SUPER,
    TAG,
    TYPE_OF,
    Expr,
    Exprs,
)
from synapses.model.graph import WRITE

TYPE_NODES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "not_nullable_type")
_BINARY_OPERATORS = {
    "+": "plus",
    "-": "minus",
    "*": "times",
    "/": "div",
    "%": "rem",
    "..": "rangeTo",
    "..<": "rangeUntil",
}
_UNARY_OPERATORS = {"-": "unaryMinus", "+": "unaryPlus", "!": "not", "++": "inc", "--": "dec"}
_LITERALS: dict[str, Expr] = {
    "boolean_literal": BOOLEAN,
    "long_literal": (LIBRARY, "long"),
    "unsigned_literal": (LIBRARY, "UInt"),
}


class ExpressionLowering(NominalWalker):
    lambda_types = frozenset({"lambda_literal", "anonymous_function"})
    late_types = frozenset({"callable_reference"})
    contextual_types = lambda_types | late_types
    arrow = b"{"

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.receivers: Exprs = ()
        """Of the lambdas and extensions around this point, the innermost first. A lambda's may turn out to be none."""
        self.labels: Locals = {}
        """What `this@label` is."""
        self.casts: Locals = {}
        """What smart casts make of values, by the text that names them."""
        self.called_name = ""
        self._already_lowered: dict[int, Expr] = {}

    # Types

    def lower_type(self, node: Node | None, kind: int = REFERENCES) -> Expr:
        if node is None:
            return None
        if node.type == "function_type":
            listed = operands(child_of_type(node, "function_type_parameters"))
            parts = [self.lower_type(part) for part in listed if part.type != "type_modifiers"]
            result = self.lower_type(operands(node)[-1])
            if receiver := node.child_by_field_name("receiver"):
                return forms.EXTENSION_TYPE((self.lower_type(receiver), *parts, result))
            return (FUNCTION_TYPE, tuple(parts), result)
        if node.type != "user_type":
            return self.lower_type(child_of_type(node, *TYPE_NODES), kind)
        found: Expr = None
        names = [part for part in node.named_children if part.type == "type_identifier"]
        for name in names:
            own = kind if name is names[-1] else REFERENCES
            found = self.use_type((SCOPED, found, self.text(name)), name, own) if found else self.type_name(name, own)
        if listed_node := node.named_child(node.named_child_count - 1):
            inner = kind if kind == RETURNS else REFERENCES
            if arguments := [self.lower_type(part, inner) for part in operands(listed_node)]:
                return (APPLY, found, tuple(arguments))
        return found

    def on_user_type(self, node: Node) -> Expr:
        return self.lower_type(node)

    # Names

    def bare(self, name: str, local: Expr = None) -> Expr:
        if self.receivers or local:
            return (MEMBER, forms.IMPLICIT(self.receivers, local), name)
        return (NAME, name)

    def name_at(self, node: Node) -> str:
        return self.text(node).strip("`")

    def on_simple_identifier(self, node: Node, flags: int = 0) -> Expr:
        name = self.name_at(node)
        if name in self.locals:
            value = self.locals[name]
        else:
            is_type_name = name[:1].isupper() and not name.isupper()
            value = (NAME, name) if is_type_name else self.bare(name)
            self.site(REFERENCES, value, node, flags)
        return self.casts.get(name, value)

    def on_interpolated_identifier(self, node: Node) -> Expr:
        return None if self.text(node) == "this" else self.on_simple_identifier(node)

    on_type_identifier = on_simple_identifier

    def on_this_expression(self, node: Node) -> Expr:
        if label := node.named_child(0) if node.named_child_count else None:
            return self.labels.get(self.text(label))
        own = self.on_this(node)
        return forms.INNERMOST((*self.receivers, own)) if self.receivers else own

    def on_super_expression(self, node: Node) -> Expr:
        return self.typed(child_of_type(node, "user_type")) or ((SUPER, self.owner.id, None) if self.owner.id else None)

    def on_navigation_expression(self, node: Node, flags: int = 0) -> Expr:
        receiver_node, *_, suffix = node.named_children
        if suffix.children[0].type == "::":
            return self._reference(self.visit(receiver_node), receiver_node, suffix.children[-1], None)
        receiver, name_node = self.visit(receiver_node), suffix.children[-1]
        value: Expr = receiver and (MEMBER, receiver, self.name_at(name_node))
        if value:
            self.site(REFERENCES, value, name_node, flags)
        return self.casts.get(self.text(node), value) if self.casts else value

    def on_callable_reference(self, node: Node) -> Expr:
        wanted, first, name_node = self.take_expected(), node.children[0], node.children[-1]
        if first.is_named:
            return self._reference(self.visit(first), first, name_node, wanted)
        named = self.bare(self.name_at(name_node))
        self.site(REFERENCES, forms.REFERENCE(named, wanted), name_node)
        return forms.REFERENCE_VALUE(named)

    def _reference(self, receiver: Expr, receiver_node: Node, name_node: Node, wanted: Expr) -> Expr:
        if name_node.type == "class":
            is_type = self.text(receiver_node).rpartition(".")[2][:1].isupper()
            return (INSTANCE, standard_type("KClass", receiver if is_type else (TYPE_OF, receiver)))
        named: Expr = (MEMBER, receiver, self.name_at(name_node))
        self.site(REFERENCES, forms.REFERENCE(named, wanted), name_node)
        return forms.REFERENCE_VALUE(named)

    # Literals

    def on_string_literal(self, node: Node) -> Expr:
        self.visit_children(node)
        return STRING

    def on_integer_literal(self, node: Node) -> Expr:
        return _LITERALS.get(node.type, INT)

    def on_real_literal(self, node: Node) -> Expr:
        return (LIBRARY, "float") if self.source[node.end_byte - 1] in b"fF" else (LIBRARY, "double")

    on_hex_literal = on_bin_literal = on_long_literal = on_unsigned_literal = on_boolean_literal = on_integer_literal

    # Calls

    def on_call_expression(self, node: Node) -> Expr:
        callee, suffix = node.children[0], node.children[-1]
        parts = suffix.named_children
        if parts and parts[0].type == "value_arguments" and suffix.start_point[0] > callee.end_point[0]:
            # The grammar takes a statement that starts with a bracket for the arguments of the one before.
            self.visit(callee)
            return next((self.visit(one.children[-1]) for one in operands(parts[0])), None)
        if callee.type == "call_expression" and parts and parts[0].type == "annotated_lambda":
            # The grammar sometimes reads `f(a) { b }` as two calls.
            callee, parts = callee.children[0], callee.children[-1].named_children + parts
        return self._call(callee, parts)

    def _call(self, callee_node: Node, parts: list[Node], type_arguments: Exprs = ()) -> Expr:
        name_node: Node | None = callee_node
        if callee_node.type == "simple_identifier":
            name = self.name_at(callee_node)
            callee = self.bare(name, self.locals.get(name))
            if name in self.locals and _is_function(self.locals[name]):
                callee, name_node = self.locals[name], None
        elif callee_node.type == "navigation_expression":
            name_node = callee_node.children[-1].children[-1]
            name = self.name_at(name_node)
            callee = self.member(self.visit(callee_node.children[0]), name)
            local = self.locals.get(name)
            if local and local[TAG] == INSTANCE and forms.EXTENSION_TYPE.matches(local[OPERAND]):
                callee, name_node = local, None
        else:
            invoked = self.call_with(self.member(self.visit(callee_node), "invoke"), None, parts)
            return self._operator_site(invoked, parts[0].children[0]) if parts and parts[0].children else invoked
        return self.call_with(callee, name_node, parts, type_arguments)

    def member(self, receiver: Expr, name: str) -> Expr:
        return (MEMBER, forms.WITHIN(receiver, self.receivers) if self.receivers else receiver, name)

    def call_with(self, callee: Expr, name_node: Node | None, parts: list[Node], type_arguments: Exprs = ()) -> Expr:
        """`parts` are the lists of type arguments and of arguments, and a lambda after them."""
        arguments: list[Node] = []
        keywords: list[str | None] = []
        for part in parts:
            if part.type == "value_arguments":
                for argument in operands(part):
                    children = argument.children or [argument]
                    arguments.append(children[-1])
                    keywords.append(
                        self.name_at(children[0]) if len(children) > 2 and children[1].type == "=" else None
                    )
            elif part.type == "type_arguments":
                type_arguments = tuple([self.lower_type(one) for one in operands(part)])
            elif part.type in ("annotated_lambda", "lambda_literal"):
                arguments.append(part.children[-1] if part.type == "annotated_lambda" else part)
                keywords.append(LAST_PARAMETER)
        outer, self.called_name = self.called_name, self.text(name_node) if name_node else ""
        value = self.invoke(callee, name_node, arguments, tuple(keywords) if any(keywords) else None, type_arguments)
        self.called_name = outer
        return value

    def on_infix_expression(self, node: Node) -> Expr:
        left, name_node, *_, right = operands(node)
        return self.invoke(self.member(self.visit(left), self.name_at(name_node)), name_node, [right])

    def on_spread_expression(self, node: Node) -> Expr:
        return forms.SPREAD(self.visit(node.children[-1]))

    # Operators

    def operator(self, receiver: Expr, name: str, at: Node, *arguments: Expr) -> Expr:
        return receiver and self._operator_site((CALL, self.member(receiver, name), arguments, None, ()), at)

    def _operator_site(self, call: Expr, at: Node) -> Expr:
        if call and call[TAG] == CALL:
            self.site(CALLS, forms.OPERATOR(call), at, UNWRITTEN)
        return call

    def on_additive_expression(self, node: Node) -> Expr:
        children = node.children
        sign = next((child for child in children if not child.is_named), node)
        left, right = self.visit(children[0]), self.visit(children[-1])
        return STRING if left is STRING else self.operator(left, _BINARY_OPERATORS.get(sign.type, ""), sign, right)

    on_multiplicative_expression = on_range_expression = on_additive_expression

    def on_comparison_expression(self, node: Node) -> Expr:
        left, sign, right = node.children[0], node.children[1], node.children[-1]
        if left.type == "comparison_expression" and sign.type == ">" and left.children[1].type == "<":
            # The grammar reads `f<T> { a }.g()` as two comparisons.
            first = right
            while first.type != "lambda_literal" and first.child_count:
                first = first.children[0]
            if first.type == "lambda_literal":
                self._already_lowered[first.id] = self._call(
                    left.children[0], [first], (self.visit(left.children[-1]),)
                )
                return self.visit(right)
        self.operator(self.visit(left), "compareTo", sign, self.visit(right))
        return BOOLEAN

    def on_equality_expression(self, node: Node) -> Expr:
        self.visit_children(node)
        return BOOLEAN

    def on_prefix_expression(self, node: Node) -> Expr:
        sign, operand = node.children[0], node.children[-1]
        if node.type == "postfix_expression":
            sign, operand = operand, sign
        if sign.is_named:
            self.visit(sign)
        value = self.assigned(operand) if sign.type in ("++", "--") else self.visit(operand)
        if name := _UNARY_OPERATORS.get(sign.type):
            self.operator(value, name, sign)
        return value

    on_postfix_expression = on_prefix_expression

    def on_indexing_expression(self, node: Node, name: str = "get", *assigned: Expr) -> Expr:
        items, suffix = self.visit(node.children[0]), node.children[-1]
        return self.operator(items, name, suffix.children[0], *map(self.visit, operands(suffix)), *assigned)

    def on_assignment(self, node: Node) -> Expr:
        target, sign, right = node.children[0], node.children[1], node.children[-1]
        name = self.text(target)
        if sign.type == "=" and target.child_count > 1 and target.children[-1].type == "indexing_suffix":
            self.on_indexing_expression(target, "set", self.visit(right))
        elif sign.type == "=" and name in self.locals:
            self.assign_local(name, right)
        else:
            written = self.assigned(target)
            value = self.visit_expecting(right, written)
            if operator := _BINARY_OPERATORS.get(sign.type[:-1]):
                self.operator(written, f"{operator}Assign", sign, value)
                self.operator(written, operator, sign, value)
        self.forget_cast(name)
        return None

    def assigned(self, target: Node) -> Expr:
        last = target.children[-1] if target.child_count else target
        if target.type == "simple_identifier" or target.child_count == 1:
            return self.on_simple_identifier(target, WRITE)
        if last.type == "navigation_suffix":
            return self.on_navigation_expression(target, WRITE)
        return self.on_indexing_expression(target) if last.type == "indexing_suffix" else self.visit(target)

    def forget_cast(self, name: str) -> None:
        if name in self.casts:
            self.casts = {other: cast for other, cast in self.casts.items() if other != name}

    # Variables and lambdas

    def declare_variable(self, node: Node, value: Expr) -> Expr:
        """A name, perhaps with a type, or several that take the value apart."""
        if node.type == "multi_variable_declaration":
            for position, part in enumerate(operands(node), 1):
                self.declare_variable(part, method_result(value, f"component{position}"))
            return value
        name_node = child_of_type(node, "simple_identifier") or node
        declared = self.typed(child_of_type(node, *TYPE_NODES))
        self.forget_cast(name := self.name_at(name_node))
        self.locals[name] = held = holding(declared, value) if declared else value
        return held

    def lambda_parameters(self, node: Node) -> list[tuple[Node | None, Node | None]]:
        listed = child_of_type(node, "lambda_parameters", "function_value_parameters")
        return [(one, None) for one in operands(listed) if one.type != "parameter_modifiers"]

    def on_lambda_literal(self, node: Node) -> Expr:
        if node.id in self._already_lowered:
            return self._already_lowered[node.id]
        expected, outer = self.take_expected(), (self.receivers, self.labels, self.casts)
        with self.inside(None):
            if receiver := forms.GIVEN.if_known(expected, forms.RECEIVER_POSITION):
                self.receivers = (receiver, *self.receivers)
                self.labels = self.labels | {self.called_name: receiver}
            parameters = [
                self.declare_variable(one, forms.GIVEN.if_known(expected, position))
                for position, (one, _) in enumerate(self.lambda_parameters(node))
                if one
            ]
            if not parameters:
                self.forget_cast("it")
                # A lambda that turns out to take nothing leaves the `it` around it visible.
                self.locals["it"] = forms.INNERMOST((forms.GIVEN.if_known(expected, 0), self.locals.get("it")))
            result = self.visit(child_of_type(node, "statements", "function_body"))
        self.receivers, self.labels, self.casts = outer
        return (FUNCTION, tuple(parameters), result)

    on_anonymous_function = on_lambda_literal


def _is_function(value: Expr) -> bool:
    declared = value[OPERAND] if value and value[TAG] == INSTANCE else value
    return bool(declared and declared[TAG] in (FUNCTION, FUNCTION_TYPE)) or forms.EXTENSION_TYPE.matches(declared)
