"""Finds a name from a scope outwards: through functions, classes, namespaces and `using`, to the global namespace."""

from typing import TYPE_CHECKING

from synapses.extract.special_forms import ROOT_NAMESPACE
from synapses.languages._c_family import forms
from synapses.languages._c_family.forms import MACRO, is_header
from synapses.model.facts import ALIAS, EXTENSION, PRIVATE, PROTOTYPE, extension_key, namespace_key
from synapses.model.forms import INSTANCE, NAME, SCOPED, TAG, TYPE_OF, Expr
from synapses.model.graph import TYPE_KINDS
from synapses.resolve.symbols import CALLEE, OWNER_KINDS, TYPE, File, Symbol
from synapses.resolve.values import Instance, MaybeValue, Named, Type, Value

if TYPE_CHECKING:
    from synapses.languages._c_family.dialect import FamilyDialect


class Namespace(Value):
    """One that the project or the library file opens. The global one has no name."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class Scopes:
    def __init__(self, dialect: "FamilyDialect") -> None:
        self._dialect = dialect
        self._resolver = dialect.resolver
        self._program = dialect.program
        self._memo = dialect.program.memo
        self._is_cpp = dialect.implicit_members

    def find(self, scope: Symbol, name: str, role: int) -> MaybeValue:
        if scope.parent is None:
            return self.in_namespace("", name, role, scope.file) or self._dialect.missing_name(name, role, scope)
        if scope.kind == "module":
            found = self.in_namespace(self._program.touch(scope).namespace or "", name, role, scope.file)
        elif scope.kind == EXTENSION:
            return self._from_extension(scope, scope.parent, name, role)
        elif scope.kind in OWNER_KINDS:
            found = self._in_class(Instance(scope), scope, name, role) if self._is_cpp else None
        else:
            found = self._in_function(scope, name, role)
        return found or self._resolver.names.lookup(scope.parent, name, role)

    def in_namespace(self, namespace: str, name: str, role: int, user: File) -> MaybeValue:
        symbols = self._declared(namespace, name, role, user)
        if not self._is_cpp:
            return self._meaning(symbols, role, user)
        if not symbols and role & TYPE and self._is_namespace(inner := _joined(namespace, name)):
            return Namespace(inner)
        if symbols and symbols[0].kind != "function":
            return self._meaning(symbols, role, user)
        opened = self._memo.get(self._opened, namespace, user) or ()
        symbols += [symbol for one in opened for symbol in self._declared(one, name, role, user)]
        if symbols or not role & TYPE:
            return self._meaning(symbols, role, user)
        return next((Namespace(inner) for one in opened if self._is_namespace(inner := _joined(one, name))), None)

    def _declared(self, namespace: str, name: str, role: int, user: File) -> list[Symbol]:
        program = self._program
        blocks = self._memo.get(self._blocks, user).get(namespace, ()) if namespace else (user.root,)
        symbols = [symbol for block in blocks for symbol in program.members(block, name) or () if _plays(symbol, role)]
        is_settled = symbols and symbols[-1].flags & (PRIVATE | PROTOTYPE) == PRIVATE and not self._is_cpp
        if not is_settled:
            published = program.published(namespace_key(self._dialect.family, namespace, name))
            symbols += [symbol for symbol in published if symbol not in symbols and _plays(symbol, role)]
        if not symbols:
            for block in self._memo.get(self._included_sources, user):
                symbols += [one for one in program.members(block, name) or () if _plays(one, role) and not namespace]
        elif namespace and any(symbol.flags & PROTOTYPE for symbol in symbols):
            symbols += self._defined_from_outside(namespace, name)
        return symbols if self._is_cpp or role == TYPE else [one for one in symbols if one.kind not in TYPE_KINDS]

    def _meaning(self, symbols: list[Symbol], role: int, user: File) -> MaybeValue:
        plain = []
        for symbol in symbols:
            if symbol.kind == ALIAS or (role == TYPE and symbol.flags & MACRO):
                # A `using` or a macro in a header that is not included must not hide anything.
                if len(symbols) > 1 and symbol.file not in self._dialect.build.reach(user).files:
                    continue
                target = self._memo.get(self._stands_for, symbol, role)
                if isinstance(target, Named):
                    plain += [one for one in target.symbols if one not in symbols and one not in plain]
                elif target and (len(symbols) == 1 or isinstance(target, Namespace)):
                    return target
            else:
                plain.append(symbol)
        return self._dialect.namesakes.meaning(plain, user, role) if plain else None

    def _stands_for(self, symbol: Symbol, role: int) -> MaybeValue:
        target = self._program.touch(symbol).value
        if symbol.flags & MACRO:
            target = _expansion(target)
        return self._resolver.meaning(target, symbol.parent or symbol, role)

    def _defined_from_outside(self, namespace: str, name: str) -> list[Symbol]:
        """`void shop::open() {...}` reads like a method."""
        blocks = self._program.published(extension_key(self._dialect.family, namespace.rpartition(".")[2]))
        return [symbol for block in blocks for symbol in self._program.members(block, name) or ()]

    def _in_function(self, scope: Symbol, name: str, role: int) -> MaybeValue:
        own = [symbol for symbol in self._program.members(scope, name) or () if _plays(symbol, role)]
        if own:
            return self._resolver.names.meaning_of(own, role)
        for directive in self._program.members(scope, "*") or ():
            source = self._resolver.evaluate(directive.value, scope.parent or scope, TYPE)
            found = self._resolver.members.of(source, name, role, scope)
            if isinstance(found, Named | Namespace):
                return found
        return None

    def _in_class(self, value: Instance, scope: Symbol, name: str, role: int) -> MaybeValue:
        resolver = self._resolver
        found = resolver.members.of(resolver.types.self_value(value.symbol), name, role, scope, extended=False)
        if isinstance(found, Named):
            return found
        # Inside a class, the bare names of itself and its bases are types, whatever namespace they are from.
        for ancestor in resolver.types.ancestry(value.symbol) if role & (TYPE | CALLEE) else ():
            if isinstance(ancestor, Instance) and ancestor.symbol.name == name:
                return Named([ancestor.symbol], resolver.types.self_value(value.symbol), ancestor)
        return None

    def _from_extension(self, scope: Symbol, parent: Symbol, name: str, role: int) -> MaybeValue:
        extended = self._resolver.evaluate(self._program.touch(scope).value, parent, TYPE)
        if isinstance(extended, Namespace):
            found = self.in_namespace(extended.name, name, role, scope.file)
        elif isinstance(extended, Type) and isinstance(extended.of, Instance):
            found = self._in_class(extended.of, scope, name, role)
        else:
            found = None
        return found or self._resolver.names.lookup(parent, name, role)

    def _blocks(self, file: File) -> dict[str, list[Symbol]]:
        """The file's blocks of each namespace."""
        found: dict[str, list[Symbol]] = {}
        queue = [file.root]
        for block in queue:
            found.setdefault(self._program.touch(block).namespace or "", []).append(block)
            members = self._program.all_members(block).values()
            queue += [symbol for symbols in members for symbol in symbols if symbol.kind == "module"]
        return found

    def _included_sources(self, file: File) -> list[Symbol]:
        data = self._program.data(file, forms.SourceData)
        paths = [path for path in (data.includes if data else ()) if not is_header(path)]
        return [found.root for path in paths if (found := self._dialect.build.included_file(path, file))]

    def _is_namespace(self, name: str) -> bool:
        return self._program.has_publisher(forms.opened_namespace_key(name))

    def _opened(self, namespace: str, user: File) -> list[str]:
        """The namespaces whose names this one takes in, directly or not."""
        found = [namespace]
        for one in found:
            blocks = self._memo.get(self._blocks, user).get(one, ()) if one else (user.root,)
            directives = [symbol for block in blocks for symbol in self._program.members(block, "*") or ()]
            for directive in self._program.published(forms.directive_key(one)):
                if one or directive.file in self._dialect.build.reach(user).files:
                    directives.append(directive)
            for directive in directives:
                target = self._namespace_named(directive.value, one, found, user)
                if target is not None and target not in found:
                    found.append(target)
        return found[1:]

    def _namespace_named(self, path: Expr, around: str, opened: list[str], user: File, depth: int = 4) -> str | None:
        """Does not use the general look-up, which needs the answer."""
        if ROOT_NAMESPACE.matches(path):
            return ""
        if path and path[TAG] == SCOPED:
            _, qualifier, name = path
            outer = self._namespace_named(qualifier, around, opened, user, depth)
            places = [] if outer is None else [outer]
        elif path and path[TAG] == NAME:
            (_, name), parts = path, around.split(".")
            places = [*(".".join(parts[:count]) for count in range(len(parts), -1, -1)), *opened]
        else:
            return None
        for place in places:
            if self._is_namespace(_joined(place, name)):
                return _joined(place, name)
            for symbol in self._declared(place, name, TYPE, user) if depth else ():
                target = _expansion(symbol.value) if symbol.flags & MACRO else symbol.value
                return self._namespace_named(target, place, opened, user, depth - 1)
        return None


def _plays(symbol: Symbol, role: int) -> bool:
    kind = symbol.kind
    if role == TYPE:
        return kind in TYPE_KINDS or kind == ALIAS or bool(symbol.flags & MACRO and _expansion(symbol.value))
    return kind != "module" and (role & (CALLEE | TYPE) != 0 or kind not in TYPE_KINDS)


def _expansion(value: Expr) -> Expr:
    """The name that a macro stands for."""
    while value and (value[TAG] == INSTANCE or value[TAG] == TYPE_OF):
        value = value[1]
    (name,) = forms.EXPANSION.operands(value) or (None,)
    return name


def _joined(namespace: str, name: str) -> str:
    return f"{namespace}.{name}" if namespace else name
