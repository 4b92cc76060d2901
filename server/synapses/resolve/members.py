"""Finds a member of a value: through inheritance, extensions and type parameters' bounds."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from synapses.model.facts import EXTENSION, INFERRED, RECEIVER_FIRST, extension_member_key
from synapses.model.graph import CALLABLE_KINDS, STATIC
from synapses.resolve.dialect import EXACT, UNDECIDED
from synapses.resolve.names import nearest_first
from synapses.resolve.symbols import CALLEE, CONSTRUCTORS, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    External,
    Foreign,
    ForeignMember,
    Instance,
    Intersection,
    MaybeValue,
    Module,
    Named,
    Signature,
    Super,
    Tuple,
    Type,
    Union,
    Variable,
    substitute,
    union_of,
)

if TYPE_CHECKING:
    from synapses.resolve.resolver import Resolver


class Members:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._program = resolver.program
        self._memo = resolver.program.memo

    def of(self, value: MaybeValue, name: str, role: int, scope: Symbol, extended: bool = True) -> MaybeValue:
        """What `value.name` means to code in `scope`. `extended` also tries what the type itself does not have."""
        if value is None:
            return None
        if type(value) is Union:
            return union_of([self.of(part, name, role, scope) for part in value.parts])
        found = self._of(value, value, name, role, scope)
        dialect = scope.file.dialect
        if type(found) is Named and extended and dialect.is_hidden and dialect.is_hidden(found, scope):
            return dialect.missing_member(value, name, role, scope)
        if type(found) is Named or not extended or isinstance(value, Module):
            return found
        if isinstance(value, Foreign):
            # A library's dotted name may be a type, so it takes an extension method only if it surely fits.
            return (
                dialect.has_extensions and role == CALLEE and self.extension_methods(value, name, scope, EXACT)
            ) or found
        extension = dialect.has_extensions and role & CALLEE and self.extension_methods(value, name, scope)
        return extension or dialect.missing_member(value, name, role, scope) or found

    def declared(self, symbol: Symbol, name: str, role: int) -> MaybeValue:
        """What the type's own declarations and extensions say, without inheritance."""
        if find := symbol.file.dialect.find_declared:
            return self._resolver.names.meaning_of(find(symbol, name), role)
        found: list[Symbol] = []
        for part in self._resolver.types.parts(symbol):
            found += self._program.members(part, name) or ()
        return self._resolver.names.meaning_of(found, role) if found else None

    def constructors(self, value: Instance) -> Named | None:
        if value.symbol.file.dialect.inherits_constructors:
            found = self._on_instance(value, value, CONSTRUCTORS, CALLEE, 0)
        else:
            found = self.declared(value.symbol, CONSTRUCTORS, CALLEE)
            found = Named(found.symbols, value, value) if isinstance(found, Named) else None
        return found if isinstance(found, Named) else None

    def extension_methods(
        self, value: MaybeValue, name: str, scope: Symbol, least_fit: int = UNDECIDED
    ) -> Named | None:
        """Methods declared for any type that fits: extension methods and blanket implementations."""
        dialect, resolver = scope.file.dialect, self._resolver
        fitting = []
        for method in dialect.visible_extensions(
            self._program.published(extension_member_key(dialect.family, name)), scope
        ):
            if method.parent and method.parent.kind == EXTENSION:
                wanted = resolver.types.extended_type(method.parent)
            else:
                wanted = (
                    resolver.parameter_values(method)[0]
                    if method.flags & RECEIVER_FIRST and method.parameters
                    else None
                )
            fit = resolver.overloads.fit(wanted, value.of if isinstance(value, Type) else value, dialect)
            if fit >= max(least_fit, dialect.least_extension_fit):
                fitting.append(method)
        return Named(fitting, value, value) if fitting else None

    def _of(self, value: MaybeValue, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        if type(value) is Instance:
            return self._on_instance(value, receiver, name, role, 0)
        if type(value) is Variable:
            return self._of(value.bound, receiver, name, role, scope)
        if type(value) is Module:
            return self._resolver.names.module_member(value.symbol, name, role)
        if type(value) is Foreign:
            return nearest_first(self._resolver.names.foreign_member(value, name, role, scope.file.dialect), scope)
        if type(value) is Type:
            return self._of(value.of, receiver, name, role, scope)
        if type(value) is External:
            return self._on_external(value, receiver, name, role, scope) or ForeignMember(f"{value.name}.{name}")
        if type(value) is Super:
            return self._on_instance(
                value.of, self._resolver.types.self_value(value.of.symbol), name, role, value.skipped
            )
        if type(value) is Union:
            return union_of(
                [self._of(part, part if value is receiver else receiver, name, role, scope) for part in value.parts]
            )
        if type(value) is Intersection:
            found = [self._of(part, receiver, name, role, scope) for part in value.parts]
            return next((one for one in found if isinstance(one, Named)), None) or next(filter(None, found), None)
        if type(value) is Tuple:
            dialect = scope.file.dialect
            return self._of(
                dialect.library_instance(dialect.tuple_type, union_of(value.parts)), receiver, name, role, scope
            )
        if isinstance(value, Signature | Named):
            return ForeignMember(name)
        return LIBRARY_RESULT if value is LIBRARY_RESULT else None

    def _on_instance(self, value: Instance, receiver: MaybeValue, name: str, role: int, skip: int) -> MaybeValue:
        if find := value.symbol.file.dialect.find_member:
            return find(value, receiver, name, role, skip)
        found = self._memo.get(self._inherited, value.symbol, name, role, skip)
        if type(found) is not Named or found.owner is None:
            return found
        owner = found.owner
        if owner.generic:
            same = isinstance(owner, Instance) and owner.symbol is value.symbol
            owner = value if same else substitute(owner, self._resolver.types.bindings(value)) or owner
        symbols = found.symbols
        if symbols[0].flags & STATIC and type(receiver) is not Type and self._is_hidden_from_instances(symbols):
            ancestors = [getattr(one, "symbol", None) for one in self._resolver.types.ancestry(value.symbol)]
            beyond = ancestors.index(getattr(found.owner, "symbol", None)) + 1
            if beyond > skip and (inherited := self._on_instance(value, receiver, name, role, beyond)):
                return inherited
        if len(symbols) > 1 and not value.symbol.file.dialect.has_overloads:
            on_type = type(receiver) is Type
            symbols = [symbol for symbol in symbols if bool(symbol.flags & STATIC) == on_type] or symbols
        return Named(symbols, receiver, owner)

    def _is_hidden_from_instances(self, symbols: Sequence[Symbol]) -> bool:
        return not symbols[0].file.dialect.instances_see_statics and all(symbol.flags & STATIC for symbol in symbols)

    def _inherited(self, symbol: Symbol, name: str, role: int, skip: int) -> MaybeValue:
        dialect = symbol.file.dialect
        best: Named | None = None
        library = None
        for ancestor in self._resolver.types.ancestry(symbol)[skip:]:
            if not isinstance(ancestor, Instance):
                library = library or (
                    ForeignMember(f"{ancestor.name}.{name}") if isinstance(ancestor, External) else None
                )
                continue
            found = self.declared(ancestor.symbol, name, role)
            if not isinstance(found, Named):
                if found and not best:
                    return found
                if (
                    ancestor.symbol.file.is_library
                    and ancestor.symbol.name != dialect.root_type
                    and ancestor.symbol.members
                ):
                    library = library or ForeignMember(f"{ancestor.symbol.name}.{name}")
                continue
            first = found.symbols[0]
            if best is None or (best.symbols[0].flags & INFERRED and not first.flags & INFERRED):
                best = Named(found.symbols, None, ancestor)
            elif first.kind in CALLABLE_KINDS and best.symbols[0].kind in CALLABLE_KINDS:
                new = [
                    method
                    for method in found.symbols
                    if not any(dialect.satisfies(own, method) for own in best.symbols)
                ]
                best = Named([*best.symbols, *new], None, best.owner)
            first = best.symbols[0]
            more_overloads = dialect.inherits_overloads and first.kind in CALLABLE_KINDS and name != CONSTRUCTORS
            if not more_overloads and not first.flags & INFERRED:
                break
        return best or library

    def _on_external(self, value: External, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        dialect = scope.file.dialect
        if not dialect.has_extensions:
            return None
        blocks = self._resolver.types.extensions_of(value.name.rpartition(".")[2], dialect.family)
        found = [
            m
            for block, target in blocks
            if isinstance(target, External)
            for m in self._program.members(block, name) or ()
        ]
        meaning = self._resolver.names.meaning_of(found, role)
        return Named(meaning.symbols, receiver, value) if isinstance(meaning, Named) else None
