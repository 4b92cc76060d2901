"""Evaluates the special forms that Rust's lowering writes."""

from itertools import zip_longest
from typing import TYPE_CHECKING

from synapses.extract.expressions import last_name
from synapses.extract.special_forms import EACH
from synapses.languages._blocks.forms import TYPED
from synapses.languages.rust import forms
from synapses.languages.rust.expansions import Expansions
from synapses.languages.rust.projections import projected
from synapses.languages.rust.standard_types import PLAIN
from synapses.languages.rust.type_syntax import UNIT
from synapses.model.forms import SCOPED, TAG, Expr
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import ANY_ROLE, CALLEE, TYPE, VALUE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    Bindings,
    External,
    Foreign,
    Instance,
    MaybeValue,
    Named,
    Signature,
    Tuple,
    Type,
    Variable,
    is_own,
    substitute,
)

if TYPE_CHECKING:
    from synapses.languages.rust.dialect import Dialect

_MAX_DEPTH = 4


class SpecialForms(Expansions):
    def __init__(self, dialect: "Dialect") -> None:
        super().__init__(dialect)
        self._standard_types = dialect.standard_types
        self._implementations = dialect.implementations
        self._evaluate = dialect.resolver.evaluate

    @evaluates(TYPED)
    def typed(self, scope: Symbol, origin: Expr, static: Expr) -> MaybeValue:
        return self._evaluate(static, scope)

    @evaluates(forms.STANDARD)
    def standard(self, scope: Symbol, origin: Expr, name: str, arguments: tuple[Expr, ...]) -> MaybeValue:
        return self._dialect.library_instance(name, *[self._evaluate(one, scope) for one in arguments])

    @evaluates(forms.DISPATCHED)
    def dispatched(self, scope: Symbol, path: Expr, subject: Expr) -> MaybeValue:
        """`Display::fmt(value, ..)`, where the trait is a library's and the value's type has an `impl` of it."""
        meaning = self._resolver.meaning(path, scope, CALLEE)
        if isinstance(meaning, Named) and not meaning.symbols[0].file.is_library:
            return meaning
        if not path or path[TAG] != SCOPED:
            return meaning
        _, trait, name = path
        value = self._evaluate(subject, scope)
        found = self._resolver.members.of(Type(value), name, CALLEE, scope, extended=False)
        if isinstance(found, Named) and is_own(value):
            own = [one for one in found.symbols if self._implementations.trait_name(one.parent) == last_name(trait)]
            return Named(own, found.receiver, found.owner) if len(own) == 1 else meaning
        return meaning

    @evaluates(forms.FIELD)
    def field(self, scope: Symbol, member: Expr) -> MaybeValue:
        return self._resolver.meaning(member, scope, VALUE)

    @evaluates(forms.VALUE)
    def value(self, scope: Symbol, path: Expr) -> MaybeValue:
        """A path as a value, where a unit struct is an instance and a tuple variant is a function."""
        meaning = self._resolver.meaning(path, scope, VALUE)
        if isinstance(meaning, Named) and (variant := meaning.symbols[0]).kind == "variant" and variant.parameters:
            return Signature((*[None for _ in variant.parameters], self._resolver.value_of(meaning)))
        value = self._resolver.value_of(meaning)
        if isinstance(value, Type) and isinstance(value.of, Instance) and value.of.symbol.flags & UNIT:
            return value.of
        return LIBRARY_RESULT if isinstance(value, Foreign) else value

    @evaluates(forms.EITHER)
    def either(self, scope: Symbol, *branches: Expr) -> MaybeValue:
        """A function that returns the one type that all branches have."""
        value = None
        for branch in branches:
            value = _merged(value, self._evaluate(branch, scope))
            if _is_complete(value):
                break
        return Signature((value,))

    @evaluates(forms.COMPLETED)
    def completed(self, scope: Symbol, declared: Expr, value: Expr) -> MaybeValue:
        """A type with `_` in it, filled in from the value."""
        return _merged(self._evaluate(declared, scope), self._evaluate(value, scope))

    @evaluates(forms.FILLED)
    def filled(self, scope: Symbol, collection: Expr, arguments: tuple[Expr, ...]) -> MaybeValue:
        value = self._evaluate(collection, scope)
        if not isinstance(value, Instance) or not value.symbol.file.is_library:
            return value
        count = len(self._types.parameters(value.symbol))
        return _merged(value, Instance(value.symbol, tuple(self._evaluate(one, scope) for one in arguments[-count:])))

    @evaluates(forms.STRUCT)
    def struct(self, scope: Symbol, path: Expr, fields: forms.NamedExprs) -> MaybeValue:
        """A literal, with the type arguments that its fields imply."""
        made, variant = self._constructed(path, scope)
        if not isinstance(made, Instance) or made.arguments or not (variables := self._types.parameters(made.symbol)):
            return made
        bindings: Bindings = {}
        for name, given in fields:
            wanted = self._resolver.value_of(self._field(Instance(made.symbol, variables), variant, name, scope))
            if wanted and wanted.generic:
                self._resolver.overloads.unify(wanted, self._evaluate(given, scope), bindings, self._dialect)
        return Instance(made.symbol, tuple(bindings.get(variable.name) for variable in variables))

    @evaluates(forms.PAYLOAD)
    def payload(self, scope: Symbol, subject: Expr, path: Expr, field: int | str) -> MaybeValue:
        """What a pattern takes out of a struct or a variant."""
        made, variant = self._constructed(path, scope)
        if not isinstance(made, Instance):
            return made and LIBRARY_RESULT
        if self._types.parameters(made.symbol):
            given = self._standard_types.dereferenced(self._evaluate(subject, scope))
            made = next((one for one in given if isinstance(one, Instance) and one.symbol is made.symbol), made)
        return self._field(made, variant, field, scope)

    @evaluates(forms.POSITION)
    def position(self, scope: Symbol, subject: Expr, position: int) -> MaybeValue:
        value = None
        for value in self._standard_types.dereferenced(self._evaluate(subject, scope)):
            if isinstance(value, Tuple):
                return value.parts[position] if -len(value.parts) <= position < len(value.parts) else None
            if isinstance(found := self._resolver.members.of(value, str(position), VALUE, scope, False), Named):
                return found
        return _from_library(value)

    @evaluates(forms.UNWRAPPED)
    def unwrapped(self, scope: Symbol, subject: Expr, position: int) -> MaybeValue:
        """What `?` gives, or the pattern `Some`, `Ok` or `Err`."""
        value = None
        for value in self._standard_types.dereferenced(self._evaluate(subject, scope)):
            if isinstance(value, Instance) and value.symbol.name in ("Option", "Result", "Poll"):
                return value.arguments[position] if position < len(value.arguments) else None
        return _from_library(value)

    @evaluates(forms.POINTEE)
    def pointee(self, scope: Symbol, subject: Expr) -> MaybeValue:
        return list(self._standard_types.dereferenced(self._evaluate(subject, scope)))[:2][-1]

    @evaluates(forms.AWAITED)
    def awaited(self, scope: Symbol, subject: Expr) -> MaybeValue:
        """An `async fn` is taken to return its output, so most values are their own."""
        value = self._evaluate(subject, scope)
        return self._through(value, "Future", 0, value)

    @evaluates(EACH)
    def each(self, scope: Symbol, subject: Expr) -> MaybeValue:
        value = self._evaluate(subject, scope)
        return self._through(value, "IntoIterator", 0, _from_library(value))

    @evaluates(forms.INDEXED)
    def indexed(self, scope: Symbol, subject: Expr) -> MaybeValue:
        value = self._evaluate(subject, scope)
        return self._through(value, "Index", 1, _from_library(value))

    @evaluates(forms.SLICED)
    def sliced(self, scope: Symbol, subject: Expr) -> MaybeValue:
        chain = list(self._standard_types.dereferenced(self._evaluate(subject, scope)))
        return next(
            (one for one in chain if isinstance(one, Instance) and one.symbol.name in ("slice", "str")), chain[0]
        )

    @evaluates(forms.OPERATOR)
    def operator(self, scope: Symbol, left: Expr, method: str) -> MaybeValue:
        value = self._evaluate(left, scope)
        if is_own(value):
            return self._resolver.calls.method_result(value, method, scope) or value
        return value

    @evaluates(forms.BOUND)
    def bound(
        self, scope: Symbol, path: Expr, arguments: tuple[Expr, ...], named: forms.NamedExprs, subject: str
    ) -> MaybeValue:
        """A trait with its type arguments and associated types. Every use of a type parameter repeats its bounds."""
        return self._dialect.program.memo.get(self._bound, scope, path, arguments, named, subject)

    def _bound(
        self, scope: Symbol, path: Expr, arguments: tuple[Expr, ...], named: forms.NamedExprs, subject: str
    ) -> MaybeValue:
        trait = self._types.instance_of(path, scope)
        given = [self._types.instance_of(argument, scope) for argument in arguments]
        by_name = {name: self._types.instance_of(expr, scope) for name, expr in named}
        if isinstance(trait, External):
            return Type(External(trait.name, (*given, *by_name.values())))
        if not isinstance(trait, Instance):
            return None
        for variable in self._types.parameters(trait.symbol)[len(given) :]:
            own = Variable(f"{subject}::{variable.name}", variable.bound) if subject else None
            given.append(by_name.get(variable.name) or own)
        return Type(Instance(trait.symbol, tuple(given)))

    @evaluates(forms.IMPLEMENTED)
    def implemented(self, scope: Symbol, trait: Expr, block_id: int) -> MaybeValue:
        """The trait of an `impl`, in terms of the type's own parameters, which the block may name otherwise."""
        value = self._types.instance_of(trait, scope)
        target = self._types.extended_type(scope.file.symbols[block_id]) if value and value.generic else None
        if isinstance(target, Instance):
            pairs = zip(target.arguments, self._types.parameters(target.symbol), strict=False)
            value = substitute(value, {given.name: own for given, own in pairs if isinstance(given, Variable)})
        return Type(value)

    @evaluates(forms.PROJECTION)
    def projection(self, scope: Symbol, subject: Expr, name: str, trait: Expr) -> MaybeValue:
        instance_of = self._types.instance_of
        return Type(projected(self._dialect, instance_of(subject, scope), name, instance_of(trait, scope)))

    def _constructed(self, path: Expr, scope: Symbol) -> tuple[MaybeValue, Symbol | None]:
        """The type that a literal or a pattern names, and the variant if it names one."""
        meaning = self._resolver.meaning(path, scope, ANY_ROLE)
        if isinstance(meaning, Named) and meaning.symbols[0].kind == "variant":
            enum = meaning.symbols[0].parent
            return Instance(enum) if enum else None, meaning.symbols[0]
        made = self._resolver.as_instance(self._resolver.value_of(meaning, TYPE))
        return made.bound if isinstance(made, Variable) else made, None

    def _field(self, owner: Instance, variant: Symbol | None, field: int | str, scope: Symbol) -> MaybeValue:
        if variant is None:
            return self._resolver.members.of(owner, str(field), VALUE, scope, extended=False)
        values = self._resolver.parameter_values(variant)
        name = str(len(values) + field if isinstance(field, int) and field < 0 else field)
        value = next((one for one, (own, _, _) in zip(values, variant.parameters, strict=True) if own == name), None)
        return substitute(value, self._types.bindings(owner))

    def _through(self, value: MaybeValue, trait: str, position: int, otherwise: MaybeValue) -> MaybeValue:
        for one in self._standard_types.dereferenced(value):
            if viewed := self._standard_types.viewed_as(one, trait):
                return viewed.arguments[position] if position < len(viewed.arguments) else None
        return otherwise


def _from_library(container: MaybeValue) -> MaybeValue:
    if container is PLAIN:
        return PLAIN
    return LIBRARY_RESULT if container is LIBRARY_RESULT or isinstance(container, External) else None


def _merged(one: MaybeValue, other: MaybeValue, depth: int = 0) -> MaybeValue:
    if one is None or one is LIBRARY_RESULT:
        return other or one
    if depth < _MAX_DEPTH and isinstance(one, Tuple) and isinstance(other, Tuple):
        return Tuple(_merged_parts(one.parts, other.parts, depth))
    if depth < _MAX_DEPTH and isinstance(one, Instance) and isinstance(other, Instance):
        if one.symbol is other.symbol:
            return Instance(one.symbol, _merged_parts(one.arguments, other.arguments, depth))
        if other.symbol.kind == "trait" and other.symbol.name == "Iterator" and other.arguments:
            return collected(one, other.arguments[0])
    return one


def collected(collection: Instance, item: MaybeValue) -> MaybeValue:
    """What collecting such items into a type with `_` in it gives."""
    name = collection.symbol.name
    if name in ("Result", "Option") and collection.arguments and isinstance(item, Instance) and item.arguments:
        inner = collection.arguments[0]
        inner = collected(inner, item.arguments[0]) if isinstance(inner, Instance) else inner
        return Instance(collection.symbol, (inner, *collection.arguments[1:]))
    items = item.parts if isinstance(item, Tuple) and name.endswith("Map") else (item,)
    return (
        Instance(collection.symbol, _merged_parts(collection.arguments, items, 1))
        if collection.arguments
        else collection
    )


def _merged_parts(one: tuple[MaybeValue, ...], other: tuple[MaybeValue, ...], depth: int) -> tuple[MaybeValue, ...]:
    return tuple([_merged(a, b, depth + 1) for a, b in zip_longest(one, other)])


def _is_complete(value: MaybeValue) -> bool:
    if isinstance(value, Instance):
        return all(map(_is_complete, value.arguments[:1]))
    return all(map(_is_complete, value.parts)) if isinstance(value, Tuple) else value not in (None, LIBRARY_RESULT)
