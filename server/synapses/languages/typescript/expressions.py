"""Lowers JavaScript's expressions and control flow."""

from tree_sitter import Node

from synapses.extract.builder import IMPORTS, REFERENCES, FileInfo
from synapses.extract.expressions import first, instance, union
from synapses.extract.special_forms import EACH
from synapses.extract.walker import Locals, operands
from synapses.languages.typescript import forms
from synapses.languages.typescript.jsdoc import DocLowering
from synapses.model.facts import Parameter
from synapses.model.forms import (
    ARGUMENTS,
    CALL,
    FUNCTION,
    IMPORT,
    ITEM,
    LIBRARY,
    MEMBER,
    NEW,
    PARAMETER,
    RECEIVER,
    SPECIAL,
    TAG,
    TUPLE,
    Expr,
    SpecialForm,
)
from synapses.model.graph import DEFERRED, ERROR_PATH

FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "generator_function"})
_STRING, _NUMBER, _BOOLEAN = ((LIBRARY, name) for name in ("String", "Number", "Boolean"))
_SAMPLED_ITEMS = 4


class ExpressionLowering(DocLowering):
    contextual_types = FUNCTION_VALUES | {"object", "ternary_expression", "array"}

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.depth = 0
        """How many blocks and functions enclose this point. At 0, a declaration belongs to the module."""
        self.results: list[Expr] = []
        self.expected_result: Expr = None
        self.narrows_members = False
        self.initialised: dict[int, str] = {}
        """The local variable that each call, by its node's id, is about to be assigned to."""

    def on_identifier(self, node: Node) -> Expr:
        return self.read_name(node)

    on_shorthand_property_identifier = on_identifier

    def on_this(self, node: Node) -> Expr:
        return self.locals.get("this")

    def on_super(self, node: Node) -> Expr:
        return self.locals.get("super")

    def on_string(self, node: Node) -> Expr:
        return _STRING

    def on_template_string(self, node: Node) -> Expr:
        self.visit_children(node)
        return _STRING

    def on_number(self, node: Node) -> Expr:
        return _NUMBER

    def on_true(self, node: Node) -> Expr:
        return _BOOLEAN

    on_false = on_true

    def on_regex(self, node: Node) -> Expr:
        return (LIBRARY, "RegExp")

    def on_member_expression(self, node: Node) -> Expr:
        children = node.named_children
        expr = self.read_member(self.visit(children[0]), children[-1])
        return self.locals.get(self.text(node), expr) if self.narrows_members else expr

    def on_call_expression(self, node: Node) -> Expr:
        children = node.named_children
        function, listed = children[0], children[-1]
        if function.type == "import" or (
            function.end_byte - function.start_byte == 7 and self.text(function) == "require"
        ):
            return self._dynamic_import(function, listed)
        if function.type == "non_null_expression" and function.named_children[0].type == "instantiation_expression":
            # The grammar reads a tagged template with type arguments as if a `!` were missing.
            function, *type_nodes = function.named_children[0].named_children
            self.type_arguments(type_nodes[-1])
        awaited = function.type == "await_expression"  # The grammar reads `await f<T>()` as `(await f)<T>()`.
        callee, name_node = self.callee(function.named_children[-1] if awaited else function)
        type_arguments = self.type_arguments(node.child_by_field_name("type_arguments")) if len(children) > 2 else ()
        arguments = operands(listed) if listed.type == "arguments" else [listed]
        result = self.call(callee, name_node, arguments, None, type_arguments, CALL, self.initialised.pop(node.id, ""))
        if callee and callee[TAG] == MEMBER and callee[RECEIVER] is None:
            return None
        return forms.AWAIT.if_known(result) if awaited else result

    def on_new_expression(self, node: Node) -> Expr:
        callee, name_node = self.callee(node.named_children[0])
        type_arguments = self.type_arguments(node.child_by_field_name("type_arguments"))
        arguments = operands(node.child_by_field_name("arguments"))
        return self.call(callee, name_node, arguments, None, type_arguments, NEW, self.initialised.pop(node.id, ""))

    def callee(self, node: Node) -> tuple[Expr, Node | None]:
        kind = node.type
        if kind == "member_expression":
            parts = node.named_children
            receiver, name = self.visit(parts[0]), self.text(parts[-1])
            if name in ("call", "apply") and receiver:
                return forms.INDIRECT(receiver, name), parts[-1]
            return (MEMBER, receiver, name), parts[-1]
        if kind in ("identifier", "super"):
            return self.name(self.text(node)), node
        if kind == "non_null_expression":
            return self.callee(node.named_children[0])
        return self.visit(node), None

    def _dynamic_import(self, function: Node, listed: Node) -> Expr:
        specifier = next(iter(operands(listed)), None)
        is_plain = specifier and all(part.type != "template_substitution" for part in specifier.named_children)
        if specifier is None or specifier.type not in ("string", "template_string") or not is_plain:
            return self.visit(listed)
        module = (IMPORT, self.text(specifier)[1:-1])
        self.site(IMPORTS, module, specifier, DEFERRED if self.depth or function.type == "import" else 0)
        return forms.PROMISE(module) if function.type == "import" else forms.REQUIRE(module)

    def on_jsx_opening_element(self, node: Node) -> Expr:
        parts = node.named_children
        is_component = bool(parts) and (parts[0].type == "member_expression" or self.text(parts[0])[:1].isupper())
        if is_component:
            self.call(*self.callee(parts[0]), ())
        for part in parts[1:]:
            self.visit(part)
        return None

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_jsx_closing_element(self, node: Node) -> Expr:
        return None

    def on_parenthesized_expression(self, node: Node) -> Expr:
        if self.reads_docs and (cast := self.stated_value(node)):
            for child in operands(node):
                self.visit_expecting(child, cast)
            return cast
        return self.on_sequence_expression(node)

    def on_sequence_expression(self, node: Node) -> Expr:
        value = None
        for child in node.named_children:
            if not child.is_extra:
                value = self.visit(child)
        return value

    def on_non_null_expression(self, node: Node) -> Expr:
        # The grammar reads `a - b!` as `(a - b)!`.
        inner = node.named_children[0]
        while inner.type in ("binary_expression", "unary_expression"):
            *others, inner = inner.named_children
            for other in others:
                self.visit(other)
        return self.visit(inner)

    def on_as_expression(self, node: Node) -> Expr:
        parts = operands(node)
        declared = instance(self.type(parts[1])) if len(parts) > 1 else None
        value = self.visit_expecting(parts[0], declared)
        return value if len(parts) == 1 or node.type == "satisfies_expression" else declared

    on_satisfies_expression = on_as_expression

    def on_type_assertion(self, node: Node) -> Expr:
        parts = operands(node)
        self.visit(parts[-1])
        return instance(next(iter(self.type_arguments(parts[0])), None))

    def on_instantiation_expression(self, node: Node) -> Expr:
        self.type_arguments(node.named_children[-1])
        return self.visit(node.named_children[0])

    def on_await_expression(self, node: Node) -> Expr:
        return forms.AWAIT.if_known(self.on_sequence_expression(node))

    def on_spread_element(self, node: Node) -> Expr:
        return EACH.if_known(self.on_sequence_expression(node))

    def on_array(self, node: Node) -> Expr:
        expected = EACH.if_known(self.take_expected())
        items = [self.visit_expecting(child, expected) for child in operands(node)][:_SAMPLED_ITEMS]
        if (
            len(items) == 2
            and all(items)
            and items[0] is not items[1]
            and b"..." not in self.source[node.start_byte : node.end_byte]
        ):
            return (TUPLE, tuple(items))
        return forms.ARRAY.if_known(union(items)) or (LIBRARY, "Array")

    def on_subscript_expression(self, node: Node) -> Expr:
        parts = node.named_children
        value, key = self.visit(parts[0]), parts[-1]
        self.visit(key)
        if value and key.type == "string":
            return (MEMBER, value, self.text(key)[1:-1])
        if value and key.type == "number" and self.text(key).isdecimal():
            return (ITEM, value, int(self.text(key)), forms.INDEX.if_known(value))
        if (
            value
            and key.type in ("identifier", "member_expression")
            and self.text(key).partition(".")[0] not in self.locals
        ):
            # A member whose key is a constant or a symbol is named by the key's text.
            return first((MEMBER, value, f"[{self.text(key)}]"), forms.INDEX.if_known(value))
        return forms.INDEX.if_known(value)

    def on_binary_expression(self, node: Node) -> Expr:
        return self.test(node)[0]

    def on_ternary_expression(self, node: Node) -> Expr:
        expected, parts = self.take_expected(), operands(node)
        if len(parts) != 3:
            return self.visit_children(node)
        _, if_true, if_false = self.test(parts[0])
        return union(
            (self.visit_narrowed(parts[1], if_true, expected), self.visit_narrowed(parts[2], if_false, expected))
        )

    def test(self, node: Node) -> tuple[Expr, Locals, Locals]:
        """Lowers a condition. Returns its value, and what it says of variables when true and when false."""
        kind = node.type
        if kind == "parenthesized_expression" and node.named_child_count == 1:
            value, if_true, if_false = self.test(node.named_children[0])
            return self.stated_value(node) or value, if_true, if_false
        if kind == "unary_expression" and node.children[0].type == "!":
            _, if_true, if_false = self.test(node.children[-1])
            return _BOOLEAN, if_false, if_true
        if kind == "call_expression":
            value = self.visit(node)
            if value and value[TAG] == CALL and value[ARGUMENTS] and (arguments := operands(node.named_children[-1])):
                return (value, *self._narrowing(arguments[0], forms.GUARD, value[ARGUMENTS][0], value))
            return value, {}, {}
        if kind != "binary_expression":
            return self.visit(node), {}, {}
        children = node.children
        operator = children[1].type
        if operator == "instanceof":
            return (
                _BOOLEAN,
                *self._narrowing(
                    children[0], forms.NARROW, self.visit(children[0]), instance(self.visit(children[-1]))
                ),
            )
        if operator not in ("&&", "||", "??"):
            left, right = self.visit(children[0]), self.visit(children[-1])
            return _STRING if operator == "+" and _STRING in (left, right) else None, {}, {}
        left, left_true, left_false = self.test(children[0])
        saved = self._narrow(left_true if operator == "&&" else left_false)
        right, right_true, right_false = self.test(children[-1])
        self.restore(saved)
        if operator == "&&":
            return right, {**left_true, **right_true}, {}
        return first(left, right), {}, {**left_false, **right_false}

    def _narrowing(
        self, subject: Node, form: SpecialForm[Expr, Expr, bool], value: Expr, tested: Expr
    ) -> tuple[Locals, Locals]:
        name = self.text(subject)
        if name not in self.locals and (subject.type != "member_expression" or form is forms.GUARD):
            return {}, {}
        self.narrows_members |= subject.type == "member_expression"
        return {name: form(value, tested, True)}, {name: form(value, tested, False)} if value else {}

    def _narrow(self, narrowed: Locals) -> list[tuple[str, bool, Expr]]:
        saved = [(name, name in self.locals, self.locals.get(name)) for name in narrowed]
        self.locals.update(narrowed)
        return saved

    def restore(self, saved: list[tuple[str, bool, Expr]]) -> None:
        for name, was_bound, value in reversed(saved):
            if was_bound:
                self.locals[name] = value
            else:
                self.locals.pop(name, None)

    def visit_narrowed(self, node: Node, narrowed: Locals, expected: Expr) -> Expr:
        saved = self._narrow(narrowed)
        value = self.visit_expecting(node, expected)
        self.restore(saved)
        return value

    def on_arrow_function(self, node: Node) -> Expr:
        expected = self.take_expected()
        outer = self.enter()
        if name := node.child_by_field_name("name"):
            self.locals[self.text(name)] = None
        if node.type != "arrow_function":
            self.locals["this"] = None
        _, parameters, result = self.signature_and_body(node, expected, REFERENCES)
        self.leave(outer)
        return (FUNCTION, tuple([value for _, value, _ in parameters]), result)

    on_function_expression = on_generator_function = on_arrow_function

    def signature_and_body(
        self, node: Node, expected: Expr, edge: int
    ) -> tuple[tuple[Expr, ...], tuple[Parameter, ...], Expr]:
        """A function's type parameters, parameters and result. The types of the result get sites of kind `edge`."""
        type_parameters, stated, result = self.type_parameters(node), None, None
        if self.reads_docs and (tags := self.tags(node)):
            type_parameters, stated = self.templates(tags), self.stated_parameters(tags)
            expected, result = instance(self.tagged(tags, "type")) or expected, self.tagged(tags, "returns")
            self.locals["this"] = instance(self.tagged(tags, "this")) or self.locals.get("this")
        self.depth += 1
        parameters = self.parameters(node, expected, stated)
        self.depth -= 1
        returns = node.child_by_field_name("type" if node.type == "construct_signature" else "return_type")
        return type_parameters, parameters, self.body(node, instance(result or self.type(returns, edge)), expected)

    def body(self, function: Node, declared: Expr, expected: Expr = None) -> Expr:
        """Walks a function's body, and returns its result."""
        body = function.child_by_field_name("body")
        if body is None:
            return declared
        saved = self.results, self.expected_result, self.site_flags
        self.results, self.expected_result = [], declared or (expected and (PARAMETER, expected, -1))
        self.depth += 1
        inner = (
            body.named_children[0] if body.type == "parenthesized_expression" and body.named_child_count == 1 else body
        )
        value = self.visit_expecting(inner, self.expected_result)
        result = union([value, *self.results])
        self.depth -= 1
        self.results, self.expected_result, self.site_flags = saved
        is_async = not declared and any(child.type == "async" for child in function.children[:4])
        return declared or (forms.PROMISE.if_known(forms.AWAIT.if_known(result)) if is_async else result)

    def on_return_statement(self, node: Node) -> Expr:
        self.results += [self.visit_expecting(child, self.expected_result) for child in node.named_children]
        self.unreachable = True
        return None

    on_throw_statement = DocLowering.visit_throw

    def on_continue_statement(self, node: Node) -> Expr:
        self.unreachable = True
        return None

    def on_if_statement(self, node: Node) -> Expr:
        condition, consequence, *alternative = [*operands(node), None]
        _, if_true, if_false = self.test(condition) if condition else (None, {}, {})
        start = self.locals
        ends = [
            self.branch(consequence, start, if_true),
            self.branch(alternative[0] if alternative else None, start, if_false),
        ]
        self.join(ends)
        # Where both branches go on, neither one's narrowing holds.
        if all(end is not None for end in ends):
            for name, narrowed in (*if_true.items(), *if_false.items()):
                if narrowed and narrowed[TAG] == SPECIAL:
                    self.restore([(name, name in start, start.get(name))])
        return None

    def on_for_in_statement(self, node: Node) -> Expr:
        items = self.visit(node.child_by_field_name("right"))
        before, pattern = self.locals.copy(), node.child_by_field_name("left")
        self.depth += 1
        if pattern:
            is_of = any(child.type == "of" for child in node.children)
            self.bind(pattern, EACH.if_known(items) if is_of else _STRING)
        self.visit(node.child_by_field_name("body"))
        self.depth -= 1
        self.locals, self.unreachable = {name: before[name] or self.locals.get(name) for name in before}, False
        return None

    def on_while_statement(self, node: Node) -> Expr:
        self.depth += 1
        self.visit_children(node)
        self.depth -= 1
        self.unreachable = False
        return None

    on_for_statement = on_do_statement = on_switch_case = on_switch_default = on_try_statement = on_while_statement

    def on_catch_clause(self, node: Node) -> Expr:
        outer = self.enter()
        if parameter := node.child_by_field_name("parameter"):
            self.bind(parameter, None)
        self.site_flags, flags = self.site_flags | ERROR_PATH, self.site_flags
        self.visit(node.child_by_field_name("body"))
        self.site_flags = flags
        self.leave(outer)
        return None
