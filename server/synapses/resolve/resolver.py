"""Evaluates expressions, lazily. It names no language: each file's dialect answers what differs between them."""

from collections.abc import Callable
from typing import Any

from synapses.languages.catalog import Language, language_named
from synapses.model import facts
from synapses.model.facts import EXTENSION, MEMBER, NAME, PROPERTY, RECORD, SCOPED, SELF, Expr
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS
from synapses.resolve.calls import Calls
from synapses.resolve.dialect import Dialect
from synapses.resolve.members import Members
from synapses.resolve.names import Names
from synapses.resolve.overloads import Overloads
from synapses.resolve.program import Program
from synapses.resolve.symbols import CLASS_LIKE_KINDS, TYPE, VALUE, Symbol
from synapses.resolve.types import Types
from synapses.resolve.values import (
    OPAQUE,
    Bindings,
    Compound,
    External,
    Foreign,
    ForeignMember,
    Instance,
    Intersection,
    Known,
    Module,
    Named,
    Signature,
    Super,
    Tuple,
    Type,
    Union,
    Variable,
    alternatives,
    substitute,
    union_of,
)

_CHEAP_FORMS = frozenset({facts.SELF, facts.IMPORT, facts.DEFINITION, facts.LIBRARY})
_NO_LANGUAGE = Language("", "", "", "", 2, "")


class Resolver:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.names = Names(self)
        self.types = Types(self)
        self.members = Members(self)
        self.overloads = Overloads(self)
        self.calls = Calls(self)
        self._memo = program.memo
        self._evaluated: dict[int, tuple[Expr, Known]] = {}
        """By address plus role. Holding the expression keeps its address from being reused."""
        self._dialects = {"": Dialect(self, _NO_LANGUAGE)}
        program.dialect_for = self._dialect
        self._forms: dict[int, Callable[[Any, Symbol, int], Known]] = {
            facts.CALL: lambda expr, scope, role: self.calls.result(expr, scope),
            facts.NEW: lambda expr, scope, role: self.calls.result(expr, scope),
            facts.SELF: lambda expr, scope, role: self.types.self_value(scope.file.symbols[expr[1]]),
            facts.INSTANCE: lambda expr, scope, role: self.types.instance_of(expr[1], scope),
            facts.IMPORT: lambda expr, scope, role: self._memo.get(
                scope.file.dialect.find_module, expr[1], _module_of(scope)
            ),
            facts.DEFINITION: lambda expr, scope, role: Named([program.touch(scope.file.symbols[expr[1]])]),
            facts.SUPER: self._super,
            facts.APPLY: self._apply,
            facts.UNION: lambda expr, scope, role: union_of([self.evaluate(part, scope, role) for part in expr[1]]),
            facts.INTERSECTION: lambda expr, scope, role: Intersection(self._each(expr[1], scope, role)),
            facts.TUPLE: lambda expr, scope, role: Tuple(self._each(expr[1], scope, role)),
            facts.ITEM: self._item,
            facts.FUNCTION: lambda expr, scope, role: Signature(self._each((*expr[1], expr[2]), scope, VALUE)),
            facts.FUNCTION_TYPE: self._function_type,
            facts.TYPE_PARAMETER: lambda expr, scope, role: Type(
                Variable(expr[1], self.types.instance_of(expr[2], scope))
            ),
            facts.PARAMETER: self._parameter,
            facts.EXPECTED: lambda expr, scope, role: expr[1] and self.calls.expected(expr[1], expr[2], scope),
            facts.LIBRARY: lambda expr, scope, role: self._memo.get(self._literal, scope.file.dialect, expr[1]),
            facts.TYPE_OF: lambda expr, scope, role: Type(self.evaluate(expr[1], scope)),
            facts.FIRST: self._first,
            facts.SPECIAL: lambda expr, scope, role: scope.file.dialect.special(expr[1], expr[2:], scope),
        }

    def meaning(self, expr: Expr, scope: Symbol, role: int = VALUE) -> Known:
        """What the expression names, if it is a name; else its value."""
        if expr is None:
            return None
        tag = expr[0]
        if tag == NAME:
            return self.names.lookup(scope, expr[1], role)
        if tag == MEMBER:
            if expr[1] is None:
                return None
            if expr[1][0] == SELF and not scope.file.dialect.has_extensions:
                return self._memo.get(self._member_of_self, scope.file.symbols[expr[1][1]], expr[2], role)
            return self.members.of(self.evaluate(expr[1], scope, TYPE if role == TYPE else VALUE), expr[2], role, scope)
        if tag == SCOPED:
            return self.members.of(self.evaluate(expr[1], scope, TYPE), expr[2], role, scope)
        if self._memo.depth or tag in _CHEAP_FORMS:
            return self._forms[tag](expr, scope, role)
        # A use of a local repeats the expression that it holds. Walking those again would take exponential time.
        if (known := self._evaluated.get(key := id(expr) + role)) is None:
            known = self._evaluated[key] = (expr, self._forms[tag](expr, scope, role))
        return known[1]

    def finish_file(self) -> None:
        self._evaluated.clear()
        self.calls.finish_file()

    def evaluate(self, expr: Expr, scope: Symbol, role: int = VALUE) -> Known:
        meaning = self.meaning(expr, scope, role)
        return self.value_of(meaning, role) if isinstance(meaning, (Named, Union, ForeignMember)) else meaning

    def value_of(self, meaning: Known, role: int = VALUE, type_arguments: int = 0) -> Known:
        """The value of what a name refers to. A function's is the Named itself."""
        if type(meaning) is not Named:
            if type(meaning) is Union:
                return union_of([self.value_of(part, role) for part in meaning.parts])
            if type(meaning) is ForeignMember:
                return Foreign(meaning.name) if role == TYPE else OPAQUE
            return meaning
        symbol = meaning.symbols[0] if len(meaning.symbols) == 1 else _preferred(meaning, role, type_arguments)
        kind = symbol.kind
        if kind in DATA_KINDS or symbol.flags & PROPERTY:
            if kind == "variant" and not symbol.value:
                return self.variant_value(meaning, None, symbol)
            value = self.declared_value(symbol)
            if value is not None and value.generic and (meaning.receiver or not isinstance(value, Type)):
                return substitute(value, self.calls.receiver_bindings(meaning, symbol))
            return OPAQUE if value is None and symbol.file.is_library else value
        if kind in CALLABLE_KINDS:
            return meaning
        if kind == "type" and symbol.value:
            aliased = self.as_instance(self.declared_value(symbol))
            if meaning.receiver and not symbol.type_parameters:
                aliased = substitute(aliased, self.calls.receiver_bindings(meaning, symbol))
            return Type(aliased, tuple(variable.name for variable in self.types.parameters(symbol)))
        if kind == RECORD:
            return Type(Instance(symbol, self.types.parameters(symbol)))
        if kind in CLASS_LIKE_KINDS:
            return Type(Instance(self.types.canonical(symbol)))
        if kind == EXTENSION:
            return Type(self.types.extended_type(symbol))
        return self.declared_value(symbol) if symbol.value else Module(symbol)

    def as_instance(self, value: Known) -> Known:
        """A value of the type that `value` is."""
        if type(value) is Type:
            return substitute(value.of, {}) if value.parameters else value.of
        if type(value) is Foreign:
            return External(value.name)
        if type(value) is Union:
            return union_of([self.as_instance(part) for part in value.parts])
        if isinstance(value, Compound) and not isinstance(value, Signature):
            return type(value)(tuple([self.as_instance(part) for part in value.parts]))
        return OPAQUE if value is OPAQUE else None

    def declared_value(self, symbol: Symbol) -> Known:
        """A variable's value or a function's result, with its type parameters still in it."""
        return self._memo.get(self._declared_value, symbol) if symbol.value else None

    def parameter_values(self, function: Symbol) -> tuple[Known, ...]:
        return self._memo.get(self._parameter_values, function) or (None,) * len(function.parameters)

    def variant_value(self, variant: Named, call: tuple[Any, ...] | None, scope: Symbol) -> Known:
        """A value of the enum that has this variant, with the type arguments that the call's arguments imply."""
        symbol = variant.symbols[0]
        assert symbol.parent
        bindings: Bindings = self.calls.receiver_bindings(variant, symbol)
        for wanted, argument in zip(self.parameter_values(symbol), call[2] if call else (), strict=False):
            if wanted and wanted.generic:
                self.overloads.unify(wanted, self.evaluate(argument, scope), bindings, symbol.file.dialect)
        enum = self.program.touch(symbol.parent)
        return Instance(enum, tuple(bindings.get(variable.name) for variable in self.types.parameters(enum)))

    def _member_of_self(self, owner: Symbol, name: str, role: int) -> Known:
        return self.members.of(self.types.self_value(owner), name, role, owner)

    def _declared_value(self, symbol: Symbol) -> Known:
        return self.evaluate(self.program.touch(symbol).value, symbol, TYPE if symbol.kind == "type" else VALUE)

    def _parameter_values(self, function: Symbol) -> tuple[Known, ...]:
        return tuple([self.evaluate(value, function) for _, value, _ in self.program.touch(function).parameters])

    def _each(self, exprs: tuple[Expr, ...], scope: Symbol, role: int) -> tuple[Known, ...]:
        return tuple([self.evaluate(expr, scope, role) for expr in exprs])

    def _super(self, expr: Any, scope: Symbol, role: int) -> Known:
        receiver = self.types.self_value(scope.file.symbols[expr[1]])
        receiver = receiver.bound if isinstance(receiver, Variable) else receiver
        if not isinstance(receiver, Instance):
            return None
        after = self.types.instance_of(expr[2], scope) if len(expr) > 2 else None
        ancestors = (
            [getattr(ancestor, "symbol", None) for ancestor in self.types.ancestry(receiver.symbol)] if after else []
        )
        is_ancestor = isinstance(after, Instance) and after.symbol in ancestors
        return Super(receiver, ancestors.index(getattr(after, "symbol", None)) + 1 if is_ancestor else 1)

    def _apply(self, expr: Any, scope: Symbol, role: int) -> Known:
        generic = self.value_of(self.meaning(expr[1], scope, TYPE), TYPE, len(expr[2]))
        arguments = tuple([self.types.instance_of(argument, scope) for argument in expr[2]])
        if own := scope.file.dialect.apply(generic, arguments):
            return own
        if isinstance(generic, Foreign):
            return Type(External(generic.name, arguments))
        if not isinstance(generic, Type):
            return generic
        if generic.parameters:
            return Type(substitute(generic.of, dict(zip(generic.parameters, arguments, strict=False))))
        if isinstance(generic.of, Instance) and not generic.of.arguments:
            return Type(Instance(generic.of.symbol, arguments))
        return generic

    def _item(self, expr: Any, scope: Symbol, role: int) -> Known:
        tuples = [value for value in alternatives(self.evaluate(expr[1], scope)) if isinstance(value, Tuple)]
        if not tuples:
            return self.evaluate(expr[3], scope)
        return union_of([value.parts[expr[2]] for value in tuples if -len(value.parts) <= expr[2] < len(value.parts)])

    def _function_type(self, expr: Any, scope: Symbol, role: int) -> Known:
        return Type(Signature(tuple([self.types.instance_of(part, scope) for part in (*expr[1], expr[2])])))

    def _parameter(self, expr: Any, scope: Symbol, role: int) -> Known:
        """Position -1 is the result."""
        function = self.evaluate(expr[1], scope)
        signature = self.overloads.as_signature(function, scope.file.dialect)
        if signature is None:
            return OPAQUE if function is OPAQUE else None
        return signature.parts[expr[2]] if expr[2] < len(signature.parts) - 1 else None

    def _first(self, expr: Any, scope: Symbol, role: int) -> Known:
        value = None
        for alternative in expr[1]:
            value = self.evaluate(alternative, scope, role) or value
            if value is not None and value is not OPAQUE:
                break
        return value

    def _literal(self, dialect: Dialect, name: str) -> Known:
        return dialect.library_instance(name) or External(name)

    def _dialect(self, language_name: str) -> Dialect:
        if language_name not in self._dialects:
            language = language_named(language_name)
            if module := language.load("dialect"):
                self._dialects[language_name] = module.Dialect(self, language)
            else:
                from synapses.resolve.table_dialect import TableDialect

                self._dialects[language_name] = TableDialect(self, language)
        return self._dialects[language_name]


def _module_of(scope: Symbol) -> Symbol:
    while scope.parent and scope.kind != "module":
        scope = scope.parent
    return scope


def _preferred(named: Named, role: int, type_arguments: int) -> Symbol:
    """Among namesakes: a type where one is wanted, with the right number of parameters; else a variable."""
    wanted = CLASS_LIKE_KINDS if role & TYPE else DATA_KINDS
    return min(
        named.symbols,
        key=lambda symbol: (
            symbol.kind not in wanted,
            symbol.kind == "module",
            symbol.kind in CLASS_LIKE_KINDS and len(symbol.type_parameters) != type_arguments,
        ),
    )
