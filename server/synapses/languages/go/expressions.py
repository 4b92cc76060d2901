"""Lowers Go's expressions."""

from tree_sitter import Node

from synapses.extract.builder import CALLS, REFERENCES
from synapses.extract.expressions import first, instance
from synapses.extract.walker import Walker, operands
from synapses.languages._blocks.forms import TYPED
from synapses.languages._blocks.walker import typed
from synapses.languages.go import forms
from synapses.languages.go.type_syntax import BUILTIN_TYPES, MAP, TypeLowering
from synapses.model.forms import CALL, IMPORT, MEMBER, NAME, RECEIVER, TAG, TYPE_PARAMETER, Expr
from synapses.model.graph import ERROR_PATH, WRITE

_SPECIAL_BUILTINS = frozenset({"new", "make", "append", "panic"})
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_NAMES = ("identifier", "type_identifier")
_SELECTORS = ("selector_expression", "qualified_type")


class ExpressionLowering(TypeLowering):
    on_identifier = Walker.read_name

    def on_selector_expression(self, node: Node, flags: int = 0) -> Expr:
        parts = node.named_children
        return self.read_member(self.visit(parts[0]), parts[-1], flags)

    def on_comment(self, node: Node) -> Expr:
        return None

    on_interpreted_string_literal = on_raw_string_literal = on_int_literal = on_nil = on_comment
    on_true = on_false = on_comment

    def on_slice_type(self, node: Node) -> Expr:
        return self.type(node)

    on_map_type = on_channel_type = on_array_type = on_pointer_type = on_function_type = on_slice_type
    on_type_identifier = on_qualified_type = on_generic_type = on_struct_type = on_interface_type = on_slice_type

    def on_call_expression(self, node: Node) -> Expr:
        parts = node.named_children
        function, arguments = parts[0], operands(parts[-1])
        kind = function.type
        if kind == "selector_expression" and len(parts) == 2:
            return self._call(function, arguments, ())
        if kind == "identifier" and (name := self.text(function)) not in self.locals:
            if name in BUILTIN_TYPES:
                return self._conversion(function, arguments)
            if name in _SPECIAL_BUILTINS and arguments:
                return self._builtin(name, function, arguments)
        if kind == "index_expression":
            generic, *listed = operands(function)
            return self._indexed_call(generic, listed, arguments)
        if kind == "parenthesized_expression" and self._is_pointer_type(function):
            return self._conversion(function, arguments)
        if listed := operands(node.child_by_field_name("type_arguments")):
            return self._indexed_call(function, listed, arguments)
        return self._call(function, arguments, ())

    def on_type_conversion_expression(self, node: Node) -> Expr:
        target, *arguments = operands(node)
        if target.type == "pointer_type":  # `*f[A, B](x)`; a conversion would have brackets around the type
            target = target.named_children[0]
        if target.type == "generic_type":
            parts = target.named_children
            return self._indexed_call(parts[0], operands(parts[-1]), arguments)
        return self._conversion(target, arguments)

    def _call(self, function: Node, arguments: list[Node], type_arguments: tuple[Expr, ...]) -> Expr:
        kind = function.type
        if kind in _SELECTORS:
            parts = function.named_children
            receiver = self.visit(parts[0]) if kind == "selector_expression" else self.name(self.text(parts[0]))
            result = self.call((MEMBER, receiver, self.text(parts[-1])), parts[-1], arguments, None, type_arguments)
            return receiver and result
        if kind in _NAMES:
            name = self.text(function)
            if name not in self.locals:
                return self.call(self.name(name), function, arguments, None, type_arguments)
            # What a literal calls is already among the calls of the function around it.
            held = self.locals[name]
            return self.call(typed(held, held), None if _is_literal(held) else function, arguments)
        return self.call(self.visit(function), None, arguments)

    def _indexed_call(self, function: Node, indexes: list[Node], arguments: list[Node]) -> Expr:
        """`a[b](c)` instantiates a generic function, or calls an element; the grammar cannot tell which."""
        head = self.name(self.text(function).partition(".")[0])
        is_global = head and head[TAG] == (NAME if function.type in _NAMES else IMPORT)
        is_generic = is_global or any(self.text(index) in BUILTIN_TYPES for index in indexes)
        if is_generic and function.type in (*_NAMES, *_SELECTORS) and not any(map(self._is_value, indexes)):
            return self._call(function, arguments, tuple([self.type(index) for index in indexes]))
        for index in indexes:
            self.visit(index)
        return self.call(forms.ELEMENT.if_known(self.visit(function)), None, arguments)

    def _is_value(self, node: Node) -> bool:
        head = self.name(self.text(node).partition(".")[0].lstrip("*"))
        return (
            not head
            or head[TAG] not in (NAME, IMPORT, TYPE_PARAMETER)
            or node.type.endswith(("literal", "call_expression", "binary_expression"))
        )

    def _is_pointer_type(self, parenthesized: Node) -> bool:
        inner = operands(parenthesized)
        return bool(inner) and self.text(inner[0]).startswith("*") and not self._is_value(inner[0])

    def _conversion(self, target: Node, arguments: list[Node]) -> Expr:
        static = instance(self.type(target))
        values = [self.visit(argument) for argument in arguments]
        return typed(values[0] if values else None, static)

    def _builtin(self, name: str, function: Node, arguments: list[Node]) -> Expr:
        outer = self.site_flags
        self.site_flags |= ERROR_PATH if name == "panic" else 0
        takes_type = name in ("new", "make") and not arguments[0].type.endswith(("call_expression", "literal"))
        values = [instance(self.type(arguments[0])) if takes_type else self.visit(arguments[0])]
        values += [self.visit(argument) for argument in arguments[1:]]
        call = (CALL, self.name(name), tuple(values), None, ())
        self.site(CALLS, call, function)
        self.site_flags = outer
        return values[0]

    def on_variadic_argument(self, node: Node) -> Expr:
        return forms.ELEMENT.if_known(self.on_parenthesized_expression(node))

    def on_parenthesized_expression(self, node: Node) -> Expr:
        value = None
        for child in node.named_children:
            value = self.visit(child) or value
        return value

    on_literal_element = on_parenthesized_expression

    def on_unary_expression(self, node: Node) -> Expr:
        value = self.visit(node.named_children[-1])
        return forms.ELEMENT.if_known(value) if self.source.startswith(b"<-", node.start_byte) else value

    def on_binary_expression(self, node: Node) -> Expr:
        children = node.children
        left, right, operator = self.visit(children[0]), self.visit(children[-1]), children[1].type
        if operator in _COMPARISONS:
            return None
        if operator in ("<<", ">>"):
            return left
        # Both sides have one type, unless one is an untyped constant. Keeping both always would double with each step.
        may_be_constant = left and (
            left[TAG] == NAME or (left[TAG] == MEMBER and left[RECEIVER] and left[RECEIVER][TAG] == IMPORT)
        )
        return first(left, right) if may_be_constant else left or right

    def on_index_expression(self, node: Node) -> Expr:
        return forms.ELEMENT.if_known(self.on_slice_expression(node))

    def on_slice_expression(self, node: Node) -> Expr:
        values = [self.visit(child) for child in node.named_children]
        return values[0]

    def on_type_assertion_expression(self, node: Node) -> Expr:
        parts = node.named_children
        return typed(self.visit(parts[0]), instance(self.type(parts[-1])))

    def on_composite_literal(self, node: Node) -> Expr:
        parts = node.named_children
        type_expr = self.type(parts[0])
        value = instance(type_expr)
        kind, _ = forms.CONTAINER.operands(type_expr) or ("", ())
        self._elements(parts[-1], value, kind == MAP)
        return value

    def _elements(self, body: Node, value: Expr, is_map: bool = False) -> None:
        item = forms.ELEMENT.if_known(value)
        for element in body.named_children:
            parts = element.named_children
            if not parts:
                continue
            if element.type == "keyed_element":
                key, parts = parts[0], parts[-1].named_children
                inner = key.named_children
                if value and not is_map and inner and inner[0].type == "identifier":
                    name = self.text(inner[0])
                    # Unless the type is a struct, the key is an ordinary expression.
                    self.site(REFERENCES, forms.KEY(value, name, name in self.locals), key, WRITE)
                else:
                    self.visit(key)
            for part in parts:
                if part.type == "literal_value":
                    self._elements(part, item)
                else:
                    self.visit(part)


def _is_literal(value: Expr) -> bool:
    origin, _ = TYPED.operands(value) or (value, None)
    return forms.FUNCTION.matches(origin)
