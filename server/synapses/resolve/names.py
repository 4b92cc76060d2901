"""Finds what a name means: in scopes, then through imports and namespaces."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from synapses.model.facts import ALIAS, EXPORT_ONLY, PRIVATE, RECEIVER_FIRST, namespace_key
from synapses.model.forms import IMPORT, TAG
from synapses.model.graph import STATIC
from synapses.model.paths import shared_folders
from synapses.resolve.dialect import Dialect
from synapses.resolve.symbols import ANY_ROLE, OWNER_KINDS, Symbol
from synapses.resolve.values import Foreign, ForeignMember, MaybeValue, Module, Named, Type
from synapses.resolve.wildcards import WildcardIndex, index_wildcards

if TYPE_CHECKING:
    from synapses.resolve.resolver import Resolver

_FEW_WILDCARDS = 8


class Names:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._program = resolver.program
        self._memo = resolver.program.memo

    def lookup(self, scope: Symbol, name: str, role: int) -> MaybeValue:
        # Skipping scopes that cannot hold the name lets all of a file's functions share one answer.
        implicit = scope.file.dialect.implicit_members
        while scope.parent and name not in scope.members and "*" not in scope.members and scope.kind != "module":
            if implicit and scope.kind in OWNER_KINDS:
                break
            scope = scope.parent
        return self._memo.get(scope.file.dialect.find_name or self._lookup, scope, name, role)

    def own_member(self, scope: Symbol, name: str, role: int) -> MaybeValue:
        """What the scope's own text binds to the name."""
        symbols = self._program.members(scope, name)
        return (
            self.meaning_of([symbol for symbol in symbols if not symbol.flags & EXPORT_ONLY], role) if symbols else None
        )

    def module_member(self, module: Symbol, name: str, role: int) -> MaybeValue:
        return self._memo.get(self._module_member, module, name, role, False)

    def foreign_member(self, foreign: Foreign, name: str, role: int, dialect: Dialect) -> MaybeValue:
        if dialect.has_namespaces:
            for namespace in (*foreign.others, foreign.name):
                if found := self.in_namespace(namespace, name, role, dialect):
                    return found
        found = dialect.foreign_member(foreign, name, role)
        if found or foreign.is_folder:
            return found
        return Foreign(
            f"{foreign.name}.{name}" if foreign.name else name, [f"{other}.{name}" for other in foreign.others]
        )

    def in_namespace(self, namespace: str, name: str, role: int, dialect: Dialect) -> MaybeValue:
        return self.meaning_of(self._program.published(namespace_key(dialect.family, namespace, name)), role)

    def meaning_of(self, symbols: Sequence[Symbol], role: int) -> MaybeValue:
        """What definitions of one name mean in that role. Imports are followed to what they stand for."""
        if not symbols:
            return None
        roles = symbols[0].file.dialect.roles
        if len(symbols) == 1:
            if symbols[0].kind == ALIAS:
                return self._memo.get(self._follow, symbols[0], role)
            return Named(symbols) if roles.get(symbols[0].kind, ANY_ROLE) & role else None
        defined = [symbol for symbol in symbols if symbol.kind != ALIAS and roles.get(symbol.kind, ANY_ROLE) & role]
        if defined and any(symbol.kind != "variable" for symbol in defined):
            return Named(defined if len(defined) == 1 else defined[0].file.dialect.preferred(defined))
        # `try: from a import b; except ImportError: b = None` means the import.
        imported = (self._memo.get(self._follow, symbol, role) for symbol in symbols if symbol.kind == ALIAS)
        found = sorted(filter(None, imported), key=lambda meaning: isinstance(meaning, Foreign))
        return found[0] if found else Named(defined) if defined else None

    def _follow(self, alias: Symbol, role: int) -> MaybeValue:
        assert alias.parent
        return self._resolver.meaning(self._program.touch(alias).value, alias.parent, role)

    def _lookup(self, scope: Symbol, name: str, role: int) -> MaybeValue:
        dialect = scope.file.dialect
        inherited = None
        if scope.kind not in OWNER_KINDS:
            if found := self.own_member(scope, name, role):
                return found
        elif dialect.implicit_members:
            found = self._resolver.members.of(self._resolver.types.self_value(scope), name, role, scope, extended=False)
            if isinstance(found, Named) and not _is_private_to_a_base(found, scope):
                # A static class has no instance that its extension methods could take as their receiver.
                unbound = scope.flags & STATIC and any(one.flags & RECEIVER_FIRST for one in found.symbols)
                return Named(found.symbols, Type(found.receiver), found.owner) if unbound else found
            inherited = found
        namespaces = self._namespaces(scope)
        for namespace in namespaces:
            if found := self.in_namespace(namespace, name, role, dialect):
                return nearest_first(found, scope)
        found, library = self._through_wildcards(scope, name, role, importing=False)
        if found:
            return nearest_first(found, scope) if dialect.has_namespaces else found
        if scope.parent and (scope.kind != "module" or dialect.modules_see_outer_names):
            found = self.lookup(scope.parent, name, role)
        elif not scope.members.get(name) or dialect.roles:
            found = dialect.missing_name(name, role, scope)
        if isinstance(found, Foreign) and found.name == name and dialect.nested_namespaces:
            return Foreign(name, [*(f"{namespace}.{name}" for namespace in namespaces if namespace), *found.others])
        return found or library or inherited

    def _namespaces(self, scope: Symbol) -> list[str]:
        if self._program.touch(scope).namespace is None:
            return []
        found = [scope.namespace or ""]
        while found[-1] and scope.file.dialect.nested_namespaces:
            found.append(found[-1].rpartition(".")[0])
        return found

    def _module_member(self, module: Symbol, name: str, role: int, by_wildcard: bool) -> MaybeValue:
        dialect = module.file.dialect
        symbols = [
            symbol for symbol in self._program.members(module, name) or () if dialect.is_importable(symbol, by_wildcard)
        ]
        if found := self.meaning_of(symbols, role):
            return found
        if module.namespace is not None and (found := self.in_namespace(module.namespace, name, role, dialect)):
            return found
        found, library = self._through_wildcards(module, name, role, importing=True)
        return found or (None if by_wildcard else dialect.module_member(module, name, role)) or library

    def _through_wildcards(self, scope: Symbol, name: str, role: int, importing: bool) -> tuple[MaybeValue, MaybeValue]:
        """What a wildcard import provides; and, failing that, what a library's wildcard may provide."""
        dialect = scope.file.dialect
        library = None
        wildcards = self._program.members(scope, "*") or []
        if importing and len(wildcards) > _FEW_WILDCARDS and (index := self._memo.get(self._wildcard_index, scope)):
            wildcards = [wildcards[position] for position in index.positions_for(self._program, name)]
        for wildcard in wildcards[:: -1 if dialect.last_wildcard_wins else 1]:
            if not dialect.is_importable(wildcard, True) if importing else wildcard.flags & EXPORT_ONLY:
                continue
            source = self._memo.get(self._wildcard_source, wildcard)
            found = None
            if isinstance(source, Module):
                if dialect.wildcard_offers(source.symbol, name, scope):
                    found = self._memo.get(self._module_member, source.symbol, name, role, True)
            elif isinstance(source, Foreign):
                found = self.foreign_member(source, name, role, dialect)
            elif isinstance(source, Type):
                found = self._resolver.members.of(source, name, role, scope, extended=False)
            if isinstance(found, Foreign | ForeignMember):
                library = library or found
            elif found:
                return found, None
        return None, library

    def _wildcard_index(self, scope: Symbol) -> WildcardIndex:
        """Only modules that are found by path are looked at ahead: finding any other may need these wildcards."""
        sources = [
            self._memo.get(self._wildcard_source, wildcard)
            if wildcard.value and wildcard.value[TAG] == IMPORT
            else None
            for wildcard in self._program.members(scope, "*") or ()
        ]
        return index_wildcards(self._program, sources)

    def _wildcard_source(self, wildcard: Symbol) -> MaybeValue:
        return self._resolver.value_of(self._follow(wildcard, ANY_ROLE))


def nearest_first(found: MaybeValue, scope: Symbol) -> MaybeValue:
    """Separately built parts of a project can publish the same name. Code means the one in its own part."""
    if type(found) is not Named or len(found.symbols) < 2 or found.receiver:
        return found
    return Named(sorted(found.symbols, key=lambda one: -shared_folders(scope.file.path, one.file.path)))


def _is_private_to_a_base(found: Named, scope: Symbol) -> bool:
    return all(one.flags & PRIVATE and one.parent and one.parent.name != scope.name for one in found.symbols)
