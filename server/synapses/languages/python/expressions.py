"""Lowers Python's expressions and annotations."""

import re

from tree_sitter import Node

from synapses.extract.builder import CALLS, IMPORTS, REFERENCES, RETURNS, FileInfo
from synapses.extract.expressions import first, instance, last_name, union
from synapses.extract.special_forms import EACH
from synapses.extract.walker import Locals, Walker, operands
from synapses.languages.python import forms
from synapses.languages.python.quoted_types import QuotedTypeReader, applied
from synapses.model.facts import UNWRITTEN
from synapses.model.forms import (
    ARGUMENTS,
    CALL,
    FUNCTION,
    IMPORT,
    ITEM,
    LIBRARY,
    MEMBER,
    NAME,
    OPERAND,
    PARAMETER,
    RECEIVER,
    SUPER,
    TAG,
    TUPLE,
    TYPE_OF,
    UNION,
    Expr,
)
from synapses.model.graph import DEFERRED, POSSIBLE

_STR, _INT, _FLOAT, _BOOL = ((LIBRARY, name) for name in ("str", "int", "float", "bool"))
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "%": "mod", "|": "or", "&": "and", "@": "matmul"}
_IMPORTERS = ("import_module", "__import__")
_MODULE_NAME = re.compile(r"""(["'])(\.*\w[\w.]*)\1""")
_SAMPLED_ITEMS = 3


class ExpressionLowering(Walker):
    contextual_types = frozenset({"lambda"})

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.owner_id = 0
        """The class whose method is being walked."""
        self.narrows_attributes = False

    def bind(self, target: Node, value: Expr) -> None:
        raise NotImplementedError

    on_identifier = Walker.read_name

    def on_attribute(self, node: Node) -> Expr:
        children = node.named_children
        expr = self.read_member(self.visit(children[0]), children[-1])
        return self.locals.get(self.text(node), expr) if self.narrows_attributes else expr

    def on_call(self, node: Node) -> Expr:
        children = node.named_children
        function, listed = children[0], children[-1]
        kind = function.type
        callee: Expr
        name_node: Node | None = function
        if kind == "attribute":
            parts = function.named_children
            name_node = parts[-1]
            callee = (MEMBER, self.visit(parts[0]), self.text(name_node))
        elif kind == "identifier":
            callee = self.name(self.text(function))
        else:
            callee, name_node = self.visit(function), None
        arguments, keywords = self._arguments(listed)
        result, name = self.call(callee, name_node, arguments, keywords), last_name(callee)
        if result and arguments and name in ("cast", "TypeVar"):
            # These take types as arguments, quoted or not.
            types = [
                self.annotation(argument) if name == "TypeVar" or not i else None
                for i, argument in enumerate(arguments)
            ]
            return (CALL, callee, tuple(types), keywords, ())
        if name in _IMPORTERS and (module := self._literal_import(name, arguments)):
            return module
        if result and result[ARGUMENTS] and name == "__new__":
            return first(result, instance(result[ARGUMENTS][0]))
        if callee == (NAME, "super") and self.owner_id:
            return (SUPER, self.owner_id, next(iter(result[ARGUMENTS]), None) if result else None)
        return None if callee and callee[TAG] == MEMBER and callee[RECEIVER] is None and kind == "attribute" else result

    def _literal_import(self, function: str, arguments: list[Node]) -> Expr:
        """`import_module("a.b")` is an import, and gives the module. `__import__` gives its top package."""
        written = [_MODULE_NAME.fullmatch(self.text(argument)) for argument in arguments]
        if not written or not written[0]:
            return None
        name = written[0][2]
        if name.startswith(".") and written[1:] and (package := written[1]):
            name = package[2].rsplit(".", len(name) - len(name.lstrip(".")) - 1)[0] + "." + name.lstrip(".")
        self.site(IMPORTS, (IMPORT, name), arguments[0], DEFERRED)
        return (IMPORT, name) if function == "import_module" else None

    def _arguments(self, listed: Node) -> tuple[list[Node], tuple[str | None, ...] | None]:
        if listed.type != "argument_list":
            return [listed], None
        arguments: list[Node] = []
        keywords: list[str | None] = []
        for argument in listed.named_children:
            kind = argument.type
            if kind == "keyword_argument":
                parts = argument.named_children
                keywords += [None] * (len(arguments) - len(keywords))
                keywords.append(self.text(parts[0]))
                arguments.append(parts[-1])
            elif kind in ("list_splat", "dictionary_splat"):
                self.visit_children(argument)
            elif kind != "comment":
                arguments.append(argument)
                if keywords:
                    keywords.append(None)
        return arguments, tuple(keywords) or None

    def on_keyword_argument(self, node: Node) -> Expr:
        return self.visit(node.named_children[-1])

    def on_string(self, node: Node) -> Expr:
        if node.named_child_count > 3 or self.source[node.start_byte] in b"fFrRtT":
            for part in node.named_children:
                if part.type == "interpolation":
                    self.visit_children(part)
        return _STR

    def on_concatenated_string(self, node: Node) -> Expr:
        self.visit_children(node)
        return _STR

    def on_integer(self, node: Node) -> Expr:
        return _INT

    def on_float(self, node: Node) -> Expr:
        return _FLOAT

    def on_true(self, node: Node) -> Expr:
        return _BOOL

    on_false = on_true

    def on_comparison_operator(self, node: Node) -> Expr:
        self.visit_children(node)
        return _BOOL

    on_not_operator = on_comparison_operator

    def on_parenthesized_expression(self, node: Node) -> Expr:
        value = None
        for child in node.named_children:
            value = self.visit(child) or value
        return value

    on_await = on_parenthesized_expression

    def on_binary_operator(self, node: Node) -> Expr:
        children = node.children
        left, right = self.visit(children[0]), self.visit(children[-1])
        if left is _STR or (operator := _OPERATORS.get(children[1].type)) is None:
            return left if left in (_STR, _INT) else None
        return forms.OPERATOR.if_known(left, f"__{operator}__", right)

    def on_boolean_operator(self, node: Node) -> Expr:
        children = node.children
        left = self.visit(children[0])
        is_and = children[1].type == "and"
        right = self.visit_narrowed(children[-1], self.narrowing(children[0], is_and))
        return right if is_and else union((left, right))

    def on_conditional_expression(self, node: Node) -> Expr:
        parts = operands(node)
        if len(parts) != 3:
            return self.visit_children(node)
        self.visit(parts[1])
        return union([self.visit_narrowed(parts[i], self.narrowing(parts[1], i == 0)) for i in (0, 2)])

    def on_named_expression(self, node: Node) -> Expr:
        children = node.named_children
        value = self.locals[self.text(children[0])] = self.visit(children[-1])
        return value

    def on_subscript(self, node: Node) -> Expr:
        container, *indexes = node.named_children
        value = self.visit(container)
        keys = [self.visit(index) for index in indexes]
        if value is None or not indexes:
            return None
        if indexes[0].type == "slice":
            return value
        item = forms.INDEX.if_known(value, tuple(keys))
        position = self.text(indexes[0]) if indexes[0].end_byte - indexes[0].start_byte < 3 else ""
        return (ITEM, value, int(position), item) if position.removeprefix("-").isdecimal() else item

    def on_tuple(self, node: Node) -> Expr:
        items = [self.visit(child) for child in node.named_children if child.type != "comment"]
        return (TUPLE, tuple(items)) if len(items) < 12 else _container("tuple", union(items[:_SAMPLED_ITEMS]))

    on_expression_list = on_tuple

    def on_list(self, node: Node) -> Expr:
        return _container(node.type, union([self.visit(child) for child in node.named_children][:_SAMPLED_ITEMS]))

    on_set = on_list

    def on_list_splat(self, node: Node) -> Expr:
        return EACH.if_known(self.on_parenthesized_expression(node))

    def on_dictionary(self, node: Node) -> Expr:
        pairs = [self.visit(child) for child in node.named_children][:_SAMPLED_ITEMS]
        return _container(
            "dict", *(union([pair[OPERAND][i] for pair in pairs if pair and pair[TAG] == TUPLE]) for i in (0, 1))
        )

    def on_pair(self, node: Node) -> Expr:
        children = node.named_children
        return (TUPLE, (self.visit(children[0]), self.visit(children[-1])))

    def on_list_comprehension(self, node: Node) -> Expr:
        outer = self.enter()
        body, *clauses = operands(node)
        for clause in clauses:
            parts = operands(clause)
            if clause.type == "for_in_clause" and len(parts) > 1:
                self.bind(parts[0], self.items_of(parts[1]))
            elif parts:
                self.visit(parts[0])
                self.locals.update(self.narrowing(parts[0], True))
        item = self.visit(body)
        self.leave(outer)
        if node.type == "dictionary_comprehension":
            return _container("dict", *(item[OPERAND] if item and item[TAG] == TUPLE else ()))
        return _container({"list_comprehension": "list", "set_comprehension": "set"}.get(node.type, "Iterator"), item)

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def items_of(self, iterable: Node | None) -> Expr:
        value = self.visit(iterable)
        self.imply_calls(value, iterable, "__iter__", "__next__")
        return EACH.if_known(value)

    def imply_calls(self, receiver: Expr, at: Node | None, *methods: str) -> None:
        """They are only possible, since `async` and a subclass's other methods can stand in for them."""
        if receiver and at and receiver[TAG] != TUPLE:
            for method in methods:
                self.site(CALLS, (MEMBER, receiver, method), at, POSSIBLE | UNWRITTEN)

    def on_lambda(self, node: Node) -> Expr:
        expected = self.take_expected()
        outer = self.enter()
        parameters = operands(node.child_by_field_name("parameters"))
        for position, parameter in enumerate(parameters):
            default = self.visit(parameter.child_by_field_name("value"))
            name = parameter if parameter.type == "identifier" else next(iter(parameter.named_children), parameter)
            self.locals[self.text(name)] = default or (expected and (PARAMETER, expected, position))
        result = self.visit(node.child_by_field_name("body"))
        self.leave(outer)
        return (FUNCTION, (None,) * len(parameters), result)

    def visit_narrowed(self, node: Node, narrowed: Locals) -> Expr:
        if not narrowed:
            return self.visit(node)
        outer, self.locals = self.locals, {**self.locals, **narrowed}
        value = self.visit(node)
        self.locals = {**self.locals, **{name: outer[name] for name in narrowed if name in outer}}
        for name in narrowed.keys() - outer.keys():
            del self.locals[name]
        return value

    def narrowing(self, condition: Node, holds: bool) -> Locals:
        """What `isinstance` checks in the condition say of variables, when it is true or when it is false."""
        if self.source.find(b"isinstance", condition.start_byte, condition.end_byte) < 0:
            return {}
        kind, parts = condition.type, operands(condition)
        if kind in ("not_operator", "parenthesized_expression"):
            return self.narrowing(parts[0], holds != (kind == "not_operator"))
        if kind == "boolean_operator" and (condition.children[1].type == "and") == holds:
            return {**self.narrowing(parts[0], holds), **self.narrowing(parts[-1], holds)}
        arguments = operands(parts[-1]) if kind == "call" and self.text(parts[0]) == "isinstance" else []
        if len(arguments) != 2:
            return {}
        subject = arguments[0].named_children[0] if arguments[0].type == "named_expression" else arguments[0]
        name = self.text(subject)
        if subject.type not in ("identifier", "attribute") or (not holds and not self.locals.get(name)):
            return {}
        self.narrows_attributes |= subject.type == "attribute"
        classes = operands(arguments[1]) if arguments[1].type == "tuple" else arguments[1:]
        tested = instance(union([self._dotted(one) for one in classes]))
        return {name: forms.NARROW(self.locals.get(name), tested, holds)}

    def _dotted(self, node: Node) -> Expr:
        if node.type == "attribute":
            parts = node.named_children
            return (MEMBER, self._dotted(parts[0]), self.text(parts[-1]))
        return self.name(self.text(node)) if node.type == "identifier" else None

    def annotation(self, node: Node | None, edge: int = REFERENCES) -> Expr:
        """The type that an annotation names. Types in it get sites of the kind `edge`."""
        if node is None:
            return None
        kind, parts = node.type, operands(node)
        if kind == "identifier":
            expr = self.name(self.text(node))
            return self.use_type(expr, node, edge) if expr and expr[TAG] in (NAME, MEMBER) else expr
        if kind in ("attribute", "member_type"):
            return self.use_type((MEMBER, self.annotation(parts[0]), self.text(parts[-1])), parts[-1], edge)
        if kind in ("type", "parenthesized_expression"):
            return self.annotation(parts[0], edge) if parts else None
        if kind in ("union_type", "binary_operator"):
            return (UNION, tuple([self.annotation(part, edge) for part in parts]))
        if kind in ("generic_type", "subscript"):
            generic = self.annotation(parts[0], edge)
            listed = operands(parts[1]) if kind == "generic_type" else parts[1:]
            if self.text(parts[0]).endswith("Literal"):
                return (TYPE_OF, union([self.visit(one) for one in listed]) or _STR)
            inner = edge if edge == RETURNS else REFERENCES
            return applied(generic, [self.annotation(one, inner) for one in listed])
        if kind in ("list", "tuple"):
            return (TUPLE, tuple([self.annotation(part, edge) for part in parts]))
        if kind == "string":
            return QuotedTypeReader(
                self.text(node), self.name, lambda one: self.use_type(one, node, edge)
            ).alternatives()
        return self.visit(node)


def _container(name: str, *items: Expr) -> Expr:
    return forms.CONTAINER(name, items) if any(items) else (LIBRARY, name)
