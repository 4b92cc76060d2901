"""What the resolver needs to know of Kotlin, where it differs from Java."""

from copy import copy

from synapses.extract.expressions import last_name
from synapses.languages._nominal.dialect import concrete
from synapses.languages._nominal.flags import OVERRIDING
from synapses.languages.catalog import Language, language_named
from synapses.languages.java import dialect as java
from synapses.languages.kotlin import forms
from synapses.languages.kotlin.lookup import UNTYPED, Lookup, is_hidden_field
from synapses.languages.kotlin.overloads import ExtensionSignature, KotlinConversions, KotlinSelection, Reference
from synapses.model.facts import PROPERTY, RECEIVER_FIRST
from synapses.model.forms import (
    ARGUMENTS,
    CALLED,
    EXPECTED,
    MEMBER,
    NAME,
    RECEIVER,
    TAG,
    TYPE_ARGUMENTS,
    Call,
    Expr,
    Exprs,
)
from synapses.model.graph import CALLABLE_KINDS
from synapses.resolve.resolver import Resolver
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import ANY_ROLE, CONSTRUCTORS, TYPE, VALUE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    External,
    Foreign,
    Instance,
    Intersection,
    MaybeValue,
    Named,
    Type,
    Value,
)

_PRIMITIVES = {name.capitalize(): name for name in java.JavaConversions.widenings} | {"Unit": "void"}
_COMMON_METHODS = """
    also any apply first firstOrNull flatMap getOrElse invoke isNotEmpty joinToString last let orEmpty run toList use
"""


class ImplicitReceivers(Value):
    """Stands before a bare name that may be a member of a lambda's or an extension's receiver."""

    __slots__ = ("receivers",)

    def __init__(self, receivers: Exprs) -> None:
        self.receivers = receivers


class Dialect(java.Dialect):
    standard_namespaces = ("java.", "kotlin.", "kotlinx.")
    conversions_class = KotlinConversions
    selection_class = KotlinSelection
    common_methods = java.Dialect.common_methods | frozenset(_COMMON_METHODS.split())

    def __init__(self, resolver: Resolver, language: Language) -> None:
        super().__init__(resolver, language)
        self.selection = KotlinSelection(self)
        self._lookup = Lookup(self)
        self.find_name, self.find_callee, self.find_declared = self._find_name, self._find_callee, self._find_declared
        self.is_hidden = is_hidden_field

    def _library(self, name: str, role: int) -> MaybeValue:
        if name in _PRIMITIVES and role & (TYPE | VALUE):
            return Type(External(_PRIMITIVES[name]))
        shared = self.program.file(language_named(self.language.builds_on).library_path)
        found = super()._library(name, role)
        return found or (self.resolver.names.own_member(shared.root, name, role) if shared else None)

    def _find_name(self, scope: Symbol, name: str, role: int) -> MaybeValue:
        return self._lookup.property_in(self._lookup.bare(name, role, (), scope))

    def _find_callee(self, call: Call, scope: Symbol) -> MaybeValue:
        called = call[CALLED]
        if called and called[TAG] in (NAME, MEMBER):
            return self._lookup.callee(called, call, scope)
        return self.resolver.meaning(called, scope, TYPE)

    def _find_declared(self, symbol: Symbol, name: str) -> list[Symbol]:
        """A class has the members of its companion."""
        companions = () if name == CONSTRUCTORS else self.program.members(symbol, forms.COMPANION_NAME) or ()
        return [member for part in (symbol, *companions) for member in self.program.members(part, name) or ()]

    def as_receiver(self, value: Type) -> MaybeValue:
        """What a type's name stands for as a value: its companion, or the object itself."""
        own = value.of.symbol if isinstance(value.of, Instance) else None
        companions = own and self.program.members(own, forms.COMPANION_NAME)
        return Instance(companions[0]) if companions else value.of

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        if isinstance(receiver, ImplicitReceivers):
            return self._lookup.property_in(self._lookup.bare(name, role, receiver.receivers, scope))
        if role == TYPE or isinstance(receiver, Foreign):
            return None
        return self._lookup.property_in(self._lookup.member(receiver, name, role, (), scope))

    def call_result(self, callee: MaybeValue, call: Call, scope: Symbol) -> MaybeValue:
        if isinstance(callee, Foreign) and callee.name.rpartition(".")[2][:1].isupper():
            # A library's constructor, or a factory that is named as its type.
            return External(
                callee.name, tuple(self.resolver.types.instance_of(one, scope) for one in call[TYPE_ARGUMENTS])
            )
        called = call[CALLED]
        if called and called[TAG] == MEMBER and last_name(called) in ("plus", "minus", "times", "div", "rem"):
            left = self.resolver.evaluate(called[RECEIVER], scope)
            return left if self.conversions.numeric(left) else None
        return None

    def element(self, items: MaybeValue, scope: Symbol) -> MaybeValue:
        result = self.resolver.calls.method_result
        entries = self.resolver.value_of(self.resolver.members.of(items, "entries", VALUE, scope))
        found = super().element(items, scope) or result(result(items, "iterator", scope), "next", scope)
        return found or super().element(entries, scope)

    def satisfies(self, method: Symbol, required: Symbol) -> bool:
        return (method.flags ^ required.flags) & RECEIVER_FIRST == 0 and (
            super().satisfies(method, required) or self._has_same_numbers(method, required)
        )

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        return bool(method.flags & OVERRIDING) and self.satisfies(method, other)

    def _has_same_numbers(self, method: Symbol, other: Symbol) -> bool:
        """Whether the parameters differ only as `int` and `Integer` do, which Kotlin does not tell apart."""
        values, numeric = self.resolver.parameter_values, self.conversions.numeric
        return len(method.parameters) == len(other.parameters) and all(
            self.resolver.overloads.same_erasure(own, base) or numeric(own) == numeric(base) != ""
            for own, base in zip(values(method), values(other), strict=True)
        )

    @evaluates(forms.IMPLICIT)
    def form_implicit(self, scope: Symbol, receivers: Exprs, local: Expr) -> MaybeValue:
        return ImplicitReceivers(receivers)

    @evaluates(forms.WITHIN)
    def form_within(self, scope: Symbol, receiver: Expr, receivers: Exprs) -> MaybeValue:
        return self.resolver.evaluate(receiver, scope)

    @evaluates(forms.INNERMOST)
    def form_innermost(self, scope: Symbol, candidates: Exprs) -> MaybeValue:
        return next(filter(None, (self.resolver.evaluate(one, scope) for one in candidates)), None)

    @evaluates(forms.EXTENSION_TYPE)
    def form_extension_type(self, scope: Symbol, parts: Exprs) -> MaybeValue:
        return Type(ExtensionSignature(tuple([self.resolver.types.instance_of(part, scope) for part in parts])))

    @evaluates(forms.GIVEN)
    def form_given(self, scope: Symbol, function: Expr, position: int) -> MaybeValue:
        """None only if the lambda has nothing there."""
        wanted = self.resolver.evaluate(function, scope)
        if wanted is None and function and function[TAG] == EXPECTED and (call := function[1]):
            # `Listener { ... }` makes an interface of a lambda.
            wanted = next((callee.constructed for callee in self.resolver.calls.callees(call, scope)), None)
        signature = self.resolver.overloads.as_signature(wanted, self)
        if signature is None:
            return None if position == forms.RECEIVER_POSITION else LIBRARY_RESULT if wanted else UNTYPED
        position += isinstance(signature, ExtensionSignature)
        return signature.parts[position] or UNTYPED if 0 <= position < len(signature.parts) - 1 else None

    @evaluates(forms.NARROWED)
    def form_narrowed(self, scope: Symbol, subject: Expr, tested: Expr) -> MaybeValue:
        value, cast = self.resolver.evaluate(subject, scope), self.resolver.evaluate(tested, scope)
        known = concrete(value)
        if isinstance(known, Instance) and not self.resolver.types.viewed_as(cast, known.symbol):
            return Intersection((cast, value))
        return cast

    @evaluates(forms.BRANCHES)
    def form_branches(self, scope: Symbol, branches: Exprs) -> MaybeValue:
        types = self.resolver.types
        values = [self.resolver.evaluate(one, scope) for one in branches]
        values = [self.as_receiver(one) if isinstance(one, Type) else one for one in values]
        known = [one for one in map(concrete, values) if isinstance(one, Instance)]
        for base in types.lineage(known[0]) if len(known) > 1 else ():
            if not isinstance(base, Instance) or all(types.viewed_as(one, base.symbol) for one in known):
                return base
        return known[0] if known else next(filter(None, values), None)

    @evaluates(forms.SPREAD)
    def form_spread(self, scope: Symbol, array: Expr) -> MaybeValue:
        return self.form_each(scope, array)

    @evaluates(forms.REFERENCE)
    def form_reference(self, scope: Symbol, named: Expr, wanted: Expr) -> MaybeValue:
        found = None
        if named and named[TAG] == MEMBER and isinstance(owner := self.resolver.evaluate(named[RECEIVER], scope), Type):
            found = next(self._lookup.member(owner.of, last_name(named), ANY_ROLE, (), scope))
            found = Named(found.symbols, owner, found.owner) if isinstance(found, Named) else None
        found = found or next(self._lookup.levels(named, scope), None)
        if isinstance(found, Named) and len(found.symbols) > 1:
            return self.method_for(found, self.resolver.evaluate(wanted, scope))
        return found

    @evaluates(forms.REFERENCE_VALUE)
    def form_reference_value(self, scope: Symbol, named: Expr) -> MaybeValue:
        """Its parameters are left open, as defaults and receivers let it stand for several shapes."""
        found = self.form_reference(scope, named, None)
        if not isinstance(found, Named):
            return None
        first = found.symbols[0]
        if first.kind in CALLABLE_KINDS and not first.flags & PROPERTY:
            signature = self.resolver.overloads.as_signature(found, self)
            return Reference(signature.parts[-1:] if signature else (None,))
        value = self.resolver.value_of(found)
        return Reference((value.of if isinstance(value, Type) else value,))

    @evaluates(forms.ACCESSOR)
    def form_accessor(self, scope: Symbol, field: Expr, is_setter: bool) -> MaybeValue:
        """It has the property's id, so a call of it leads to the property."""
        found = self.resolver.meaning(field, scope)
        assert isinstance(found, Named)
        method = copy(found.symbols[0])
        method.kind, method.flags = "method", method.flags | forms.FOR_JAVA
        if is_setter:
            method.parameters, method.value = (("value", method.value, 0),), None
        return Named([method])

    @evaluates(forms.OPERATOR)
    def form_operator_function(self, scope: Symbol, call: Call) -> MaybeValue:
        if self.program.has_publisher(forms.operator_key(last_name(call[CALLED]))):
            for callee in self.resolver.calls.callees(call, scope):
                if len(callee.chosen) == 1 and len(callee.chosen[0].parameters) >= len(call[ARGUMENTS]):
                    return Named(callee.chosen)
        return None
