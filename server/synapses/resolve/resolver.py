"""Evaluates expressions, lazily. It names no language: each file's dialect answers what differs between them."""

from synapses.languages.catalog import Language, language_named
from synapses.model.facts import EXTENSION, PROPERTY, RECORD
from synapses.model.forms import (
    ARGUMENTS,
    DEFINITION,
    IMPORT,
    LIBRARY,
    MEMBER,
    NAME,
    OPERAND,
    SCOPED,
    SELF,
    TAG,
    Call,
    Expr,
)
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS
from synapses.resolve.calls import Calls
from synapses.resolve.dialect import Dialect
from synapses.resolve.form_evaluators import FormEvaluators
from synapses.resolve.members import Members
from synapses.resolve.names import Names
from synapses.resolve.overloads import Overloads
from synapses.resolve.program import Program
from synapses.resolve.symbols import CLASS_LIKE_KINDS, TYPE, VALUE, Symbol
from synapses.resolve.types import Types
from synapses.resolve.values import (
    LIBRARY_RESULT,
    Bindings,
    Compound,
    External,
    Foreign,
    ForeignMember,
    Instance,
    MaybeValue,
    Module,
    Named,
    Signature,
    Type,
    Union,
    substitute,
    union_of,
)

_CHEAP_FORMS = frozenset({SELF, IMPORT, DEFINITION, LIBRARY})
_STAND_FOR_A_VALUE = frozenset({Named, Union, ForeignMember})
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
        self._evaluated: dict[int, tuple[Expr, MaybeValue]] = {}
        """By address plus role. Holding the expression keeps its address from being reused."""
        self._dialects = {"": Dialect(self, _NO_LANGUAGE)}
        program.dialect_for = self._dialect
        self._evaluators = FormEvaluators(self).by_tag()

    def meaning(self, expr: Expr, scope: Symbol, role: int = VALUE) -> MaybeValue:
        """What the expression names, if it is a name; else its value."""
        if expr is None:
            return None
        if expr[TAG] == NAME:
            return self.names.lookup(scope, expr[OPERAND], role)
        if expr[TAG] == MEMBER:
            _, receiver, name = expr
            if receiver is None:
                return None
            if receiver[TAG] == SELF and not scope.file.dialect.has_extensions:
                return self._memo.get(self._member_of_self, scope.file.symbols[receiver[OPERAND]], name, role)
            return self.members.of(self.evaluate(receiver, scope, TYPE if role == TYPE else VALUE), name, role, scope)
        if expr[TAG] == SCOPED:
            _, qualifier, name = expr
            return self.members.of(self.evaluate(qualifier, scope, TYPE), name, role, scope)
        evaluate = self._evaluators[expr[TAG]]
        if self._memo.depth or expr[TAG] in _CHEAP_FORMS:
            return evaluate(expr, scope, role)
        # A use of a local repeats the expression that it holds. Walking those again would take exponential time.
        if (known := self._evaluated.get(key := id(expr) + role)) is None:
            known = self._evaluated[key] = (expr, evaluate(expr, scope, role))
        return known[1]

    def finish_file(self) -> None:
        self._evaluated.clear()
        self.calls.finish_file()

    def evaluate(self, expr: Expr, scope: Symbol, role: int = VALUE) -> MaybeValue:
        meaning = self.meaning(expr, scope, role)
        return self.value_of(meaning, role) if type(meaning) in _STAND_FOR_A_VALUE else meaning

    def value_of(self, meaning: MaybeValue, role: int = VALUE, type_arguments: int = 0) -> MaybeValue:
        """The value of what a name refers to. A function's is the Named itself."""
        if type(meaning) is not Named:
            if type(meaning) is Union:
                return union_of([self.value_of(part, role) for part in meaning.parts])
            if type(meaning) is ForeignMember:
                return Foreign(meaning.name) if role == TYPE else LIBRARY_RESULT
            return meaning
        symbol = meaning.symbols[0] if len(meaning.symbols) == 1 else _preferred(meaning, role, type_arguments)
        kind = symbol.kind
        if kind in DATA_KINDS or symbol.flags & PROPERTY:
            if kind == "variant" and not symbol.value:
                return self.variant_value(meaning, None, symbol)
            value = self.declared_value(symbol)
            if value is not None and value.generic and (meaning.receiver or not isinstance(value, Type)):
                return substitute(value, self.calls.receiver_bindings(meaning, symbol))
            return LIBRARY_RESULT if value is None and symbol.file.is_library else value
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

    def as_instance(self, value: MaybeValue) -> MaybeValue:
        """A value of the type that `value` is."""
        if type(value) is Type:
            return substitute(value.of, {}) if value.parameters else value.of
        if type(value) is Foreign:
            return External(value.name)
        if type(value) is Union:
            return union_of([self.as_instance(part) for part in value.parts])
        if isinstance(value, Compound) and not isinstance(value, Signature):
            return type(value)(tuple([self.as_instance(part) for part in value.parts]))
        return LIBRARY_RESULT if value is LIBRARY_RESULT else None

    def declared_value(self, symbol: Symbol) -> MaybeValue:
        """A variable's value or a function's result, with its type parameters still in it."""
        return self._memo.get(self._declared_value, symbol) if symbol.value else None

    def parameter_values(self, function: Symbol) -> tuple[MaybeValue, ...]:
        return self._memo.get(self._parameter_values, function) or (None,) * len(function.parameters)

    def variant_value(self, variant: Named, call: Call | None, scope: Symbol) -> MaybeValue:
        """A value of the enum that has this variant, with the type arguments that the call's arguments imply."""
        symbol = variant.symbols[0]
        assert symbol.parent
        bindings: Bindings = self.calls.receiver_bindings(variant, symbol)
        for wanted, argument in zip(self.parameter_values(symbol), call[ARGUMENTS] if call else (), strict=False):
            if wanted and wanted.generic:
                self.overloads.unify(wanted, self.evaluate(argument, scope), bindings, symbol.file.dialect)
        enum = self.program.touch(symbol.parent)
        return Instance(enum, tuple(bindings.get(variable.name) for variable in self.types.parameters(enum)))

    def _member_of_self(self, owner: Symbol, name: str, role: int) -> MaybeValue:
        return self.members.of(self.types.self_value(owner), name, role, owner)

    def _declared_value(self, symbol: Symbol) -> MaybeValue:
        return self.evaluate(self.program.touch(symbol).value, symbol, TYPE if symbol.kind == "type" else VALUE)

    def _parameter_values(self, function: Symbol) -> tuple[MaybeValue, ...]:
        return tuple([self.evaluate(value, function) for _, value, _ in self.program.touch(function).parameters])

    def _dialect(self, language_name: str) -> Dialect:
        if language_name not in self._dialects:
            language = language_named(language_name)
            if module := language.load("dialect"):
                self._dialects[language_name] = module.Dialect(self, language)
            else:
                from synapses.resolve.table_dialect import TableDialect

                self._dialects[language_name] = TableDialect(self, language)
        return self._dialects[language_name]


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
