"""Types: their parameters, the declarations that make them up, and what they derive from."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from synapses.model.facts import ANY_SHAPE, EXTENSION, RECORD, extension_key, namespace_key, shape_key
from synapses.model.forms import Expr
from synapses.resolve.symbols import CALLEE, CLASS_LIKE_KINDS, CONSTRUCTORS, TYPE, Symbol
from synapses.resolve.values import (
    SELF_TYPE,
    Bindings,
    External,
    Instance,
    Intersection,
    MaybeValue,
    Named,
    Variable,
    alternatives,
    substitute,
    union_of,
    variables_in,
)

if TYPE_CHECKING:
    from synapses.resolve.resolver import Resolver

_FEW_INTERFACES = 8


class Types:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._program = resolver.program
        self._memo = resolver.program.memo

    def canonical(self, symbol: Symbol) -> Symbol:
        """The declaration that stands for a type which is declared in several parts."""
        return (
            (self._memo.get(self._declarations, symbol) or [symbol])[0]
            if symbol.file.dialect.merges_declarations
            else symbol
        )

    def parts(self, symbol: Symbol) -> list[Symbol]:
        """The declarations and extensions that give a type its members."""
        dialect = symbol.file.dialect
        if not dialect.merges_declarations and not dialect.has_extensions:
            return [symbol]
        return self._memo.get(self._parts, symbol) or [symbol]

    def extensions_of(self, name: str, family: str) -> list[tuple[Symbol, MaybeValue]]:
        """The extensions that name a type so, each with the type that it means."""
        return [(block, self.extended_type(block)) for block in self._program.published(extension_key(family, name))]

    def extended_type(self, extension: Symbol) -> MaybeValue:
        return self._memo.get(self._extended_type, extension)

    def parameters(self, symbol: Symbol) -> tuple[Variable, ...]:
        return self._memo.get(self._parameters, symbol) or () if symbol.type_parameters or symbol.bases else ()

    def bindings(self, value: Instance) -> Bindings:
        return {
            variable.name: argument
            for variable, argument in zip(self.parameters(value.symbol), value.arguments, strict=False)
        }

    def self_value(self, owner: Symbol) -> MaybeValue:
        """The receiver, inside a type or an extension."""
        return self._memo.get(self._self_value, owner)

    def ancestry(self, symbol: Symbol) -> list[MaybeValue]:
        """The type and all that it derives from, in look-up order, in terms of its own type parameters."""
        return self._memo.get(self._ancestry, symbol) or [Instance(symbol)]

    def lineage(self, value: Instance) -> list[MaybeValue]:
        """`ancestry`, with the value's type arguments filled in."""
        bindings = self.bindings(value)
        return [value, *(substitute(ancestor, bindings) for ancestor in self.ancestry(value.symbol)[1:])]

    def viewed_as(self, value: MaybeValue, base: Symbol) -> Instance | None:
        """The value as one of its ancestors; None if it has no such ancestor."""
        while isinstance(value, Variable):
            value = value.bound
        if isinstance(value, Intersection):
            return next((found for part in value.parts if (found := self.viewed_as(part, base))), None)
        if not isinstance(value, Instance):
            return None
        if value.symbol is base:
            return value
        for ancestor in self.ancestry(value.symbol):
            if isinstance(ancestor, Instance) and ancestor.symbol is base:
                viewed = substitute(ancestor, self.bindings(value))
                return viewed if isinstance(viewed, Instance) else None
        return None

    def narrowed(self, value: MaybeValue, tested: MaybeValue, holds: bool) -> MaybeValue:
        """What is left of a value where a test for the type of `tested` held, or failed."""
        wanted = [one.symbol for one in alternatives(tested) if isinstance(one, Instance)]
        kept = [one for one in alternatives(value) if any(self.viewed_as(one, symbol) for symbol in wanted) == holds]
        return union_of(kept) or (tested if holds else value)

    def methods(self, symbol: Symbol) -> dict[str, Symbol]:
        """The methods that the type has, its own and inherited, by name."""
        return self._memo.get(self._methods, symbol) or {}

    def structural_interfaces(self, symbol: Symbol) -> list[Symbol]:
        """The interfaces of the project whose methods the type has all of."""
        return self._memo.get(self._structural_interfaces, symbol) or []

    def instance_of(self, expr: Expr, scope: Symbol) -> MaybeValue:
        return self._resolver.as_instance(self._resolver.evaluate(expr, scope, TYPE))

    def _declarations(self, symbol: Symbol) -> list[Symbol]:
        if find := symbol.file.dialect.find_declarations:
            return find(symbol)
        parent = self._program.touch(symbol).parent
        if parent is None or symbol.kind == RECORD:
            return [symbol]
        if parent.namespace is not None:
            namesakes = self._program.published(
                namespace_key(symbol.file.dialect.family, parent.namespace, symbol.name)
            )
        else:
            scopes = self._memo.get(self._declarations, parent) if parent.kind in CLASS_LIKE_KINDS else None
            namesakes = [
                found for scope in scopes or [parent] for found in self._program.members(scope, symbol.name) or ()
            ]
        arity = len(symbol.type_parameters)
        same = [
            other
            for other in namesakes
            if other.kind in CLASS_LIKE_KINDS and not other.value and len(other.type_parameters) == arity
        ]
        same = [other for other in same if other is symbol or symbol.file.dialect.is_same_type(symbol, other)]
        return sorted(same, key=lambda other: other.kind == "interface") if symbol in same else [symbol]

    def _parts(self, symbol: Symbol) -> list[Symbol]:
        dialect = symbol.file.dialect
        parts = (
            list(self._memo.get(self._declarations, symbol) or [symbol]) if dialect.merges_declarations else [symbol]
        )
        if dialect.has_extensions and symbol.kind != RECORD:
            names = dict.fromkeys((symbol.name, *dialect.other_names(symbol)))
            extensions = dict(found for name in names for found in self.extensions_of(name, dialect.family))
            parts += [block for block, of in extensions.items() if isinstance(of, Instance) and of.symbol is parts[0]]
        return parts

    def _extended_type(self, extension: Symbol) -> MaybeValue:
        assert extension.parent
        return self.instance_of(self._program.touch(extension).value, extension.parent)

    def _parameters(self, symbol: Symbol) -> tuple[Variable, ...]:
        # Where a language declares none, they are the type variables that the bases mention.
        scope = symbol.parent or symbol
        if self._program.touch(symbol).type_parameters:
            declared = [self.instance_of(expr, scope) for expr in symbol.type_parameters]
            return tuple(value if isinstance(value, Variable) else Variable("", None) for value in declared)
        mentioned = [variable for base in symbol.bases for variable in variables_in(self.instance_of(base, scope))]
        return tuple({variable.name: variable for variable in mentioned if variable.name != SELF_TYPE}.values())

    def _self_value(self, owner: Symbol) -> MaybeValue:
        if self._program.touch(owner).kind == EXTENSION:
            return self.extended_type(owner)
        return Variable(SELF_TYPE, Instance(self.canonical(owner), self.parameters(owner)))

    def _ancestry(self, symbol: Symbol) -> list[MaybeValue]:
        dialect = self._program.touch(symbol).file.dialect
        lineages: list[list[MaybeValue]] = []
        for part in self.parts(symbol):
            for expr in self._program.touch(part).bases:
                base = self.instance_of(expr, part.parent or part)
                for one in base.parts if isinstance(base, Intersection) else (base,):
                    one = one.bound if isinstance(one, Variable) else one
                    if not isinstance(one, Instance):
                        lineages.append([one if isinstance(one, External) else None])
                    elif one.symbol is not symbol:
                        lineages.append(self.lineage(one))
        if dialect.root_type and (root := dialect.library_instance(dialect.root_type)) and root.symbol is not symbol:
            lineages.append([root])
        ordered: dict[object, MaybeValue] = {}
        for ancestor in dialect.order_ancestors(lineages):
            key = ancestor.symbol if isinstance(ancestor, Instance) else getattr(ancestor, "name", None)
            earlier = ordered.pop(key, None)
            ordered[key] = earlier or ancestor
        ordered.pop(symbol, None)
        return [Instance(symbol, self.parameters(symbol)), *ordered.values()]

    def _methods(self, symbol: Symbol) -> dict[str, Symbol]:
        found: dict[str, Symbol] = {}
        for ancestor in self.ancestry(symbol):
            for part in self.parts(ancestor.symbol) if isinstance(ancestor, Instance) else ():
                for name, members in self._program.all_members(part).items():
                    if (
                        members[0].kind == "method"
                        and name != CONSTRUCTORS
                        and part.name != part.file.dialect.root_type
                    ):
                        found.setdefault(name, members[0])
        return found

    def _structural_interfaces(self, symbol: Symbol) -> list[Symbol]:
        dialect, touch = symbol.file.dialect, self._program.touch
        if not self._program.is_published(shape_key(dialect.family, ANY_SHAPE)):
            return []
        methods = self.methods(symbol)
        found = []
        for name in ("", *methods) if methods else ():
            for interface in self._interfaces_to_try(shape_key(dialect.family, name), methods):
                required = self.methods(interface)
                if (
                    interface is symbol
                    or not required
                    or interface.file.is_library
                    or not required.keys() <= methods.keys()
                ):
                    continue
                if not self._has_unknown_base(interface) and all(
                    dialect.satisfies(touch(methods[n]), touch(m)) for n, m in required.items()
                ):
                    found.append(interface)
        return found

    def _interfaces_to_try(self, key: str, methods: Iterable[str]) -> list[Symbol]:
        """Many interfaces may be published under one common method, such as `Close`."""
        published = self._program.published(key)
        if len(published) <= _FEW_INTERFACES or not (index := self._program.memo.get(self._by_rarest_method, key)):
            return published
        return [published[position] for position in sorted(at for name in methods for at in index.get(name, ()))]

    def _by_rarest_method(self, key: str) -> dict[str, list[int]]:
        required = [self.methods(interface) for interface in self._program.published(key)]
        counts = Counter(name for methods in required for name in methods)
        positions = defaultdict(list)
        for position, methods in enumerate(required):
            if methods:
                positions[min(methods, key=counts.__getitem__)].append(position)
        self._program.memo.flatten()
        return positions

    def _has_unknown_base(self, symbol: Symbol) -> bool:
        return not all(isinstance(ancestor, Instance) for ancestor in self.ancestry(symbol))

    def overridden_by(self, method: Symbol, owner: MaybeValue) -> list[Symbol]:
        """The nearest methods that this one overrides or implements, one for each line of descent."""
        dialect = method.file.dialect
        extension = method.parent if method.parent and method.parent.kind == EXTENSION else None
        bases: list[MaybeValue] = []
        if extension and extension.bases:
            declared = (self.instance_of(base, extension) for base in extension.bases)
            bases = [
                ancestor for base in declared if isinstance(base, Instance) for ancestor in self.ancestry(base.symbol)
            ]
        elif isinstance(owner, Instance):
            bases = self.ancestry(owner.symbol)[1:] if dialect.methods_override_bases else []
            if dialect.has_structural_interfaces and owner.symbol.kind != "interface":
                bases += [a for interface in self.structural_interfaces(owner.symbol) for a in self.ancestry(interface)]
        found: list[Symbol] = []
        covered: set[Symbol] = set()
        for base in bases:
            if isinstance(base, Instance) and base.symbol not in covered:
                meaning = self._resolver.members.declared(base.symbol, method.name, CALLEE)
                candidates = meaning.symbols if isinstance(meaning, Named) else ()
                if match := next(
                    (m for m in candidates if m is not method and m.kind == "method" and dialect.overrides(method, m)),
                    None,
                ):
                    found.append(match)
                    covered.update(a.symbol for a in self.ancestry(base.symbol) if isinstance(a, Instance))
        return found
