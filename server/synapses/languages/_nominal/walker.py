"""Lowers what Java and C# have in common: typed local variables, control flow, operators, calls and lambdas."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from synapses.extract.builder import CALLS, REFERENCES, Draft, FileInfo
from synapses.extract.expressions import first, instance, union
from synapses.extract.special_forms import EACH
from synapses.extract.walker import Locals, Walker
from synapses.languages._nominal import forms
from synapses.model.forms import (
    APPLY,
    CALL,
    EXPECTED,
    FIRST,
    FUNCTION,
    INSTANCE,
    LIBRARY,
    NAME,
    NEW,
    OPERAND,
    PARAMETER,
    SELF,
    SPECIAL,
    SUPER,
    TAG,
    TYPE_OF,
    TYPE_PARAMETER,
    UNION,
    Call,
    CallTag,
    Expr,
    Lambda,
)
from synapses.model.graph import ERROR_PATH, WRITE

BOOLEAN = (LIBRARY, "boolean")
INT = (LIBRARY, "int")
NULL = (LIBRARY, "null")
STRING = (LIBRARY, "String")
VOID = (LIBRARY, "void")
_ARRAY = (TYPE_OF, (LIBRARY, "ArrayOf"))
_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_PRODUCERS = frozenset({CALL, NEW, SPECIAL, UNION})
# Each lambda that informs a later one's parameters can double the work of typing them.
_MAX_INFORMING_LAMBDAS = 3


class NominalWalker(Walker):
    """A local variable holds its declared type or, once a call's result is in it, `FIRST` of the type and the call."""

    lambda_types: frozenset[str] = frozenset()
    late_types: frozenset[str] = frozenset()
    """Arguments that take their type from the parameter, and so are lowered after the others."""
    arrow = b""

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.owner = self.root
        """The type that `this` is."""
        self.type_variables: Locals = {}
        self.returned: Expr = None
        """A value of the type that a `return` should give."""
        self.results: list[Expr] = []
        """What the `return` statements of the current lambda gave."""
        self._type_names: Locals = {}

    def lower_type(self, node: Node | None, kind: int = REFERENCES) -> Expr:
        """The type that the node spells, with a site of that kind for each name in it."""
        raise NotImplementedError

    def lambda_parameters(self, node: Node) -> list[tuple[Node | None, Node | None]]:
        """The name and the type of each."""
        raise NotImplementedError

    def typed(self, node: Node | None, kind: int = REFERENCES) -> Expr:
        return instance(self.lower_type(node, kind))

    def type_name(self, node: Node, kind: int = REFERENCES) -> Expr:
        name = self.source[node.start_byte : node.end_byte].decode()
        if name in self.type_variables:
            return self.type_variables[name]
        return self.use_type(self._type_names.get(name) or self._type_names.setdefault(name, (NAME, name)), node, kind)

    def declare_type_parameters(self, draft: Draft, declared: Sequence[tuple[str, Sequence[Node]]]) -> None:
        """Takes each name with its bounds. A bound may mention any of the names, which have no bounds there yet."""
        self.type_variables = self.type_variables | {name: (TYPE_PARAMETER, name, None) for name, _ in declared}
        for name, bounds in declared:
            types = [found for bound in bounds if (found := self.lower_type(bound))]
            bound = forms.ALL(tuple(types)) if len(types) > 1 else next(iter(types), None)
            self.type_variables[name] = (TYPE_PARAMETER, name, bound)
        draft.type_parameters = tuple(self.type_variables[name] for name, _ in declared)

    @contextmanager
    def inside(self, draft: Draft | None, is_type: bool = False) -> Iterator[None]:
        """The body of a definition, or with None that of a lambda."""
        saved = self.owner, self.type_variables, self.returned, self.results
        outer, self.results = self.enter(draft), []
        if draft and is_type:
            self.owner = draft
        yield
        self.leave(outer)
        self.owner, self.type_variables, self.returned, self.results = saved

    def signature(self, start: Node, end: Node | None, whole: Node) -> str:
        return self.header(start, end or whole.children[-1])

    # Local variables

    def declare_local(self, name_node: Node | None, declared: Expr, value: Expr = None) -> Expr:
        held = holding(declared, value) if declared else None if value is NULL else value
        if name_node:
            self.locals[self.text(name_node)] = held
        return held

    def assign_local(self, name: str, value_node: Node) -> Expr:
        declared = _static_part(self.locals[name])
        value = self.visit_expecting(value_node, declared)
        self.locals[name] = held = holding(declared, value)
        return held

    def write_name(self, node: Node) -> Expr:
        if (name := self.text(node)) in self.locals:
            return self.locals[name]
        self.site(REFERENCES, (NAME, name), node, WRITE)
        return (NAME, name)

    def visit_scoped(self, node: Node) -> Expr:
        count = len(self.locals)
        self.visit_children(node)
        self.forget_locals(count)
        return None

    def forget_locals(self, count: int) -> None:
        """Ends a block. Neither language lets a local hide another, so the block's own are the newest."""
        held = self.locals
        while len(held) > count:
            held.popitem()

    def visit_optional(self, node: Node) -> Expr:
        """Something that may not run: a loop, or one case of a switch."""
        start, unreachable = self.locals, self.unreachable
        self.locals, self.unreachable = start.copy(), False
        self.visit_children(node)
        end = self.locals
        self.join((start, {name: None for name in end if name not in start} | start if self.unreachable else end))
        self.unreachable = unreachable
        return None

    def visit_loop(self, node: Node) -> Expr:
        count = len(self.locals)
        self.visit_optional(node)
        self.forget_locals(count)
        return None

    def visit_each(self, name: Node | None, declared: Expr, items: Expr, body: Node | None) -> None:
        start, count = self.locals, len(self.locals)
        self.locals = start.copy()
        self.declare_local(name, declared, items and EACH(items))
        self.join((start, self.branch(body, self.locals)))
        self.forget_locals(count)

    def merged(self, one: Expr, other: Expr) -> Expr:
        return holding(_static_part(one), union((_produced(one), _produced(other))))

    # Statements

    def skip(self, node: Node) -> Expr:
        return None

    def on_labeled_statement(self, node: Node) -> Expr:
        return self.visit(node.named_children[-1])

    on_block = visit_scoped
    on_for_statement = on_while_statement = on_do_statement = visit_loop

    def on_if_statement(self, node: Node) -> Expr:
        field = node.child_by_field_name
        self.visit(field("condition"))
        start, alternative = self.locals, field("alternative")
        taken = self.branch(field("consequence"), start)
        self.join((self.branch(alternative, start) if alternative else start, taken))
        return None

    def on_catch_clause(self, node: Node) -> Expr:
        outer, self.site_flags = self.site_flags, self.site_flags | ERROR_PATH
        self.visit_loop(node)
        self.site_flags, self.unreachable = outer, False
        return None

    on_throw_statement = Walker.visit_throw

    def on_return_statement(self, node: Node) -> Expr:
        for child in expressions_in(node):
            self.results.append(self.visit_expecting(child, self.returned))
        self.unreachable = True
        return None

    # Expressions

    def on_identifier(self, node: Node) -> Expr:
        return self.read_name(node)

    def on_this(self, node: Node) -> Expr:
        return (SELF, self.owner.id) if self.owner.id else None

    def on_super(self, node: Node) -> Expr:
        return (SUPER, self.owner.id, None) if self.owner.id else None

    def on_null_literal(self, node: Node) -> Expr:
        return NULL

    def on_string_literal(self, node: Node) -> Expr:
        return STRING

    def on_character_literal(self, node: Node) -> Expr:
        return (LIBRARY, "char")

    def on_parenthesized_expression(self, node: Node) -> Expr:
        expected = self.take_expected()
        return self.visit_expecting(next(iter(expressions_in(node)), None), expected)

    def on_cast_expression(self, node: Node) -> Expr:
        target = self.typed(node.child_by_field_name("type"))
        return holding(target, self.visit_expecting(node.child_by_field_name("value"), target))

    def visit_conditional(self, node: Node) -> Expr:
        expected, field = self.take_expected(), node.child_by_field_name
        self.visit(field("condition"))
        return either([self.visit_expecting(field(name), expected) for name in ("consequence", "alternative")])

    def on_binary_expression(self, node: Node) -> Expr:
        children = node.children
        operator_node = children[1] if len(children) == 3 else node.child_by_field_name("operator")
        operator, left = operator_node.type if operator_node else "", self.visit(children[0])
        if operator == "??":
            return either([left, self.visit_expecting(children[-1], left)])
        right = self.visit(children[-1])
        if operator in _COMPARISONS:
            return BOOLEAN
        if operator == "+" and (left is STRING or right is STRING):
            return STRING
        # Keeping both operands of nested arithmetic would make `b = a + a; c = b + b` take exponential time.
        nested = right and right[TAG] == SPECIAL
        return forms.OPERATOR(operator, left or (right if nested else None), None if nested else right)

    def invoke(
        self,
        callee: Expr,
        name_node: Node | None,
        arguments: Sequence[Node],
        keywords: tuple[str | None, ...] | None = None,
        type_arguments: tuple[Expr, ...] = (),
        tag: CallTag = CALL,
        wanted: Expr = None,
    ) -> Expr:
        """Like `call`. A lambda's number of parameters helps to choose its overload, and `wanted` to type them."""
        values: list[Expr] = []
        later = []
        for argument in arguments:
            kind = argument.type
            if kind in self.lambda_types:
                later.append(len(values))
                values.append((FUNCTION, (None,) * len(self.lambda_parameters(argument)), None))
            elif kind in self.late_types or (
                kind in self.contextual_types
                and self.source.find(self.arrow, argument.start_byte, argument.end_byte) > 0
            ):
                later.append(len(values))
                values.append(None)
            else:
                values.append(self.visit(argument))
        for count, position in enumerate(later):
            if count <= _MAX_INFORMING_LAMBDAS:
                so_far: Call = (tag, callee, tuple(values), keywords, type_arguments)
            expected: Expr = forms.EXPECTED(position, so_far, wanted) if wanted else (EXPECTED, so_far, position)
            values[position] = self.visit_expecting(arguments[position], callee and expected)
        expr: Call = (tag, callee, tuple(values), keywords, type_arguments)
        if name_node:
            self.site(CALLS, expr, name_node)
        return callee and expr

    def visit_lambda(self, node: Node, body: Node | None) -> Lambda:
        expected = self.take_expected()
        with self.inside(None):
            parameters = [
                self.declare_local(name, self.typed(declared) or (expected and (PARAMETER, expected, position)))
                for position, (name, declared) in enumerate(self.lambda_parameters(node))
            ]
            self.returned = expected and (PARAMETER, expected, -1)
            result = self.visit_expecting(body, self.returned)
            if body and body.type == "block" and (self.results or not self.unreachable):
                result = either(self.results) if self.results else VOID
        return (FUNCTION, tuple(parameters), result)


def expressions_in(node: Node) -> list[Node]:
    """Like `operands`, but with `this`, which is only a token in C#'s grammar."""
    return [child for child in node.children if (child.is_named and not child.is_extra) or child.type == "this"]


def array_of(element_type: Expr) -> Expr:
    return (APPLY, _ARRAY, (element_type,))


def standard_type(name: str, *arguments: Expr) -> Expr:
    """A type of the library, whatever the project calls by that name."""
    return (APPLY, forms.STANDARD(name), arguments)


def constructed(type_expr: Expr) -> Expr:
    """A type as the callee of `new`, where a method of the same name must not be taken for it."""
    return type_expr and (type_expr if type_expr[TAG] == APPLY else (APPLY, type_expr, ()))


def either(values: Sequence[Expr]) -> Expr:
    """The value of alternatives that have one type."""
    known = [value for value in values if value and value is not NULL]
    return first(known[0], known[-1] if len(known) > 1 else None) if known else NULL if NULL in values else None


def holding(declared: Expr, value: Expr) -> Expr:
    """A value of the declared type that still shows which call produced it."""
    return first(declared, _produced(value))


def _produced(value: Expr) -> Expr:
    while value and value[TAG] == FIRST:
        value = value[OPERAND][-1]
    return value if value and value[TAG] in _PRODUCERS and not forms.OPERATOR.matches(value) else None


def _static_part(held: Expr) -> Expr:
    if held and held[TAG] == FIRST:
        held = held[OPERAND][0]
    return (INSTANCE, (TYPE_OF, held)) if held and held[TAG] in _PRODUCERS else held
