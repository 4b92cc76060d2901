"""What the resolver needs to know of both Java and C#."""

import re
from collections.abc import Sequence

from synapses.extract.special_forms import EACH
from synapses.languages._nominal import forms
from synapses.languages._nominal.conversions import Conversions
from synapses.languages._nominal.flags import DECONSTRUCT, INDEXER
from synapses.languages._nominal.selection import Selection
from synapses.languages.catalog import Language
from synapses.model.forms import Call, Expr
from synapses.model.graph import STATIC
from synapses.resolve import dialect
from synapses.resolve.resolver import Resolver
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import CALLEE, TYPE, VALUE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    Bindings,
    External,
    Foreign,
    ForeignMember,
    Instance,
    Intersection,
    MaybeValue,
    Named,
    Signature,
    Type,
    Variable,
    substitute,
)


class OpenedNamespace(Foreign):
    """The source of a wildcard import. Standard types are found after all of those, so that they hide nothing."""

    __slots__ = ()


class NominalDialect(dialect.Dialect):
    implicit_members = True
    has_namespaces = True
    has_overloads = True
    inherits_overloads = True
    inherits_constructors = False
    root_type = "Object"

    standard_namespaces: tuple[str, ...] = ()
    """Prefixes of the namespaces that the library file describes."""
    iterable_type = ""
    conventions: tuple[tuple[str, int, str], ...] = ()
    """A pattern for the end of a generic type's name, its number of arguments, and the library type it acts like."""
    conversions_class: type[Conversions] = Conversions
    selection_class: type[Selection] = Selection

    def __init__(self, resolver: Resolver, language: Language) -> None:
        super().__init__(resolver, language)
        self.conversions = self.conversions_class(self)
        self._selection = self.selection_class(self)

    def foreign_member(self, foreign: Foreign, name: str, role: int) -> MaybeValue:
        is_standard = type(foreign) is Foreign and f"{foreign.name}.".startswith(self.standard_namespaces)
        return self.library(name, role) if is_standard else None

    def order_ancestors(self, lineages: list[list[MaybeValue]]) -> list[MaybeValue]:
        """Classes come before interfaces."""
        ancestors = []
        for lineage in lineages:
            ancestors += lineage
            if isinstance(lineage[0], External) and (described := self.stand_in(lineage[0])):
                ancestors += self.resolver.types.lineage(described)
        return sorted(ancestors, key=lambda one: isinstance(one, Instance) and one.symbol.kind == "interface")

    def stand_in(self, value: External) -> Instance | None:
        if not value.arguments:
            return None
        found = self.program.memo.get(self._conventional_type, value.name, len(value.arguments))
        return Instance(found, value.arguments) if found else None

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        value = concrete(receiver)
        if isinstance(value, External):
            described: MaybeValue = self.stand_in(value)
        else:
            described = self.library_instance(self.root_type) if value is None else None
        if isinstance(described, Instance):
            found = self.resolver.members.of(described, name, role, described.symbol, extended=False)
            if isinstance(found, Named):
                return Named(found.symbols, receiver, found.owner)
        return None

    def fit(self, parameter: MaybeValue, argument: MaybeValue) -> int | None:
        return None if parameter is None or argument is None else self.conversions.fit(parameter, argument)

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        return self._selection.choose(callee, call, scope)

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        return not method.flags & STATIC and self.satisfies(method, other)

    @evaluates(forms.STANDARD)
    def form_standard(self, scope: Symbol, name: str) -> MaybeValue:
        return self.library(name, TYPE)

    @evaluates(forms.ALL)
    def form_all(self, scope: Symbol, types: tuple[Expr, ...]) -> MaybeValue:
        return Type(Intersection(tuple([self.resolver.types.instance_of(one, scope) for one in types])))

    @evaluates(forms.OPENED)
    def form_opened(self, scope: Symbol, source: Expr) -> MaybeValue:
        found = self.resolver.evaluate(source, scope, TYPE)
        return OpenedNamespace(found.name, found.others) if isinstance(found, Foreign) else found

    @evaluates(EACH)
    def form_each(self, scope: Symbol, items: Expr) -> MaybeValue:
        return self.element(self.resolver.evaluate(items, scope), scope)

    def element(self, items: MaybeValue, scope: Symbol) -> MaybeValue:
        items = concrete(items)
        described = self.stand_in(items) if isinstance(items, External) else items
        iterable = self.with_arity(self.library(self.iterable_type, TYPE), 1)
        viewed = iterable and self.resolver.types.viewed_as(described, iterable.symbols[0])
        if viewed and viewed.arguments:
            return viewed.arguments[0]
        return LIBRARY_RESULT if is_foreign(items) else None

    @evaluates(forms.INDEX)
    def form_index(self, scope: Symbol, items: Expr, arguments: tuple[Expr, ...]) -> MaybeValue:
        value = self.resolver.evaluate(items, scope)
        found = self.resolver.calls.method_result(value, INDEXER, scope, arguments)
        return found or (LIBRARY_RESULT if is_foreign(value) else None)

    @evaluates(forms.OPERATOR)
    def form_operator(self, scope: Symbol, operator: str, left: Expr, right: Expr) -> MaybeValue:
        evaluate = self.resolver.evaluate
        return self.conversions.promoted(operator, evaluate(left, scope), evaluate(right, scope))

    @evaluates(forms.PART)
    def form_part(self, scope: Symbol, whole: Expr, position: int, count: int) -> MaybeValue:
        """One part of a value that a positional pattern takes apart."""
        resolver = self.resolver
        found = resolver.members.of(resolver.evaluate(whole, scope), DECONSTRUCT, CALLEE, scope)
        for method in found.symbols if isinstance(found, Named) else ():
            signature = resolver.overloads.as_signature(Named([method], found.receiver, found.owner), self)  # type: ignore[union-attr]
            if signature and len(signature.parts) == count + 1:
                return signature.parts[position]
        return None

    @evaluates(forms.EXPECTED)
    def form_expected(self, scope: Symbol, position: int, call: Call, wanted: Expr) -> MaybeValue:
        """What an argument should be, where the type that the call should have settles its type parameters."""
        resolver = self.resolver
        known = resolver.calls.expected(call, position, scope)
        if not isinstance(known, Instance | External) or None not in known.arguments:
            return known
        for callee in resolver.calls.callees(call, scope):
            if isinstance(callee.value, Named) and callee.chosen:
                function = callee.chosen[0]
                if slots := resolver.overloads.slots(function, callee.value, call):
                    assert function.parent
                    made = callee.constructed and concrete(resolver.types.self_value(function.parent))
                    bindings: Bindings = {}
                    self._unify_result(made or resolver.declared_value(function), wanted, bindings, scope)
                    parameter = resolver.parameter_values(function)[slots[position]]
                    resolver.overloads.unify(parameter, known, bindings, self)
                    return substitute(parameter, bindings)
        return known

    def _unify_result(self, result: MaybeValue, wanted: Expr, bindings: Bindings, scope: Symbol) -> None:
        if result and result.generic:
            target = self.resolver.evaluate(wanted, scope)
            viewed = self.resolver.types.viewed_as(result, target.symbol) if isinstance(target, Instance) else None
            self.resolver.overloads.unify(viewed or result, target, bindings, self)

    def method_for(self, methods: MaybeValue, wanted: MaybeValue) -> MaybeValue:
        """The overload that a reference to methods means, where a function of the type `wanted` is needed."""
        if not isinstance(methods, Named) or len(methods.symbols) == 1:
            return methods
        overloads = self.resolver.overloads
        signature = overloads.as_signature(wanted, self)
        if signature is None:
            return methods

        def score(method: Symbol) -> tuple[bool, int]:
            own = self.as_function(Named([method], methods.receiver, methods.owner))
            if own is None or len(own.parts) != len(signature.parts):
                return False, 0
            fits = [overloads.fit(a, b, self) for a, b in zip(own.parts[:-1], signature.parts, strict=False)]
            return dialect.MISFIT not in fits, sum(fits)

        return Named([max(methods.symbols, key=score)], methods.receiver, methods.owner)

    def as_function(self, method: Named) -> Signature | None:
        """An instance method that is named through its type takes the receiver first."""
        signature = self.resolver.overloads.as_signature(method, self)
        if signature and isinstance(method.receiver, Type) and not method.symbols[0].flags & STATIC:
            return Signature((method.receiver.of, *signature.parts))
        return signature

    @evaluates(forms.LABEL)
    def form_label(self, scope: Symbol, name: str, subject: Expr) -> MaybeValue:
        """A case of a switch, which names an enum's constant without the enum."""
        value = concrete(self.resolver.evaluate(subject, scope))
        if isinstance(value, Instance) and value.symbol.kind == "enum":
            return self.resolver.members.of(value, name, VALUE, scope)
        return self.resolver.names.lookup(scope, name, VALUE)

    def with_arity(self, found: MaybeValue, count: int) -> Named | None:
        symbols = (
            [one for one in found.symbols if len(one.type_parameters) == count] if isinstance(found, Named) else []
        )
        return Named(symbols) if symbols else None

    def _conventional_type(self, name: str, count: int) -> Symbol | None:
        for pattern, arguments, described in self.conventions:
            if arguments == count and re.search(f"(?:{pattern})$", name):
                found = self.with_arity(self.library(described, TYPE), count)
                return found.symbols[0] if found else None
        return None


def concrete(value: MaybeValue) -> MaybeValue:
    while isinstance(value, Variable):
        value = value.bound
    return value


def is_foreign(value: MaybeValue) -> bool:
    return value is LIBRARY_RESULT or isinstance(value, External | Foreign | ForeignMember)
