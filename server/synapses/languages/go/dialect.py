"""What the resolver needs to know of Go."""

from collections.abc import Sequence

from synapses.languages._blocks.forms import TYPED
from synapses.languages.go import forms
from synapses.languages.go.packages import GoFile, namespaces_seen, package_folder, package_key
from synapses.languages.go.type_syntax import CALL_MEMBER, CHANNEL, MAP, SLICE, UNDERLYING
from synapses.model.forms import TYPE_ARGUMENTS, Call, Expr, Exprs
from synapses.model.graph import CALLABLE_KINDS, EXPORTED
from synapses.resolve import dialect
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import VALUE, File, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    Compound,
    External,
    Foreign,
    ForeignMember,
    Instance,
    MaybeValue,
    Named,
    Signature,
    Type,
    Variable,
    alternatives,
    union_of,
)

_BUILTINS = frozenset(
    "append cap clear close complex copy delete imag len make new panic print println real recover".split()  # noqa: SIM905
)
_INT = External("int")
_MAX_DEFINED_TYPES = 8


class Dialect(dialect.Dialect):
    has_namespaces = True
    has_extensions = True
    has_structural_interfaces = True
    methods_override_bases = False
    call_member = CALL_MEMBER

    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        folder, is_own = self._folder(specifier, scope.file)
        if folder is None:
            return None if is_own else Foreign(specifier)
        return Foreign(specifier, namespaces_seen(folder, self._about(scope.file).build))

    def files_of_unused_import(self, namespace: Foreign) -> list[File]:
        folders = [other[1:].rpartition("#")[0] for other in namespace.others[-1:]]
        return [symbol.file for folder in folders for symbol in self.program.published(package_key(folder))]

    def foreign_member(self, foreign: Foreign, name: str, role: int) -> MaybeValue:
        return self.library(f"{foreign.name}.{name}")

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        _, package, build, imports = self._about(scope.file)
        for namespace in namespaces_seen(package, build)[1:]:
            if found := self.resolver.names.in_namespace(namespace, name, role, self):
                return found
        if name in _BUILTINS:
            return Foreign(name)
        if found := self.library(name, role):
            return found
        for path in imports:
            folder, _ = self._folder(path, scope.file)
            files = self.program.published(package_key(folder)) if folder is not None else ()
            if any(self._about(root.file).package_name == name for root in files[:2]):
                return self.find_module(path, scope)
        # A library's package need not be named like its path either.
        return next((Foreign(path) for path in imports if name in path.replace("-", "").split("/", 1)[-1]), None)

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        if len(callee.symbols) == 1:
            return None
        build = self._about(scope.file).build
        builds = [(self._about(function.file).build, function) for function in callee.symbols]
        return [min(builds, key=lambda pair: (pair[1].file is not scope.file, pair[0] != build, pair[0] != ""))[1]]

    def order_ancestors(self, lineages: list[list[MaybeValue]]) -> list[MaybeValue]:
        """The shallowest embedding wins."""
        placed: list[tuple[int, MaybeValue]] = []
        for lineage in lineages:
            head = lineage[0]
            depths = self.program.memo.get(self._depths, head.symbol) if isinstance(head, Instance) else None
            placed += [((depths or {}).get(_key(ancestor), 0), ancestor) for ancestor in lineage]
        ordered: dict[object, MaybeValue] = {}
        for _, ancestor in sorted(placed, key=lambda pair: pair[0]):
            ordered.setdefault(_key(ancestor), ancestor)
        return list(ordered.values())

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        if receiver is LIBRARY_RESULT:
            return ForeignMember(name)
        underlying = self._underlying(receiver)
        if isinstance(underlying, Instance) and underlying is not receiver:
            return self.resolver.members.of(underlying, name, role, underlying.symbol, extended=False)
        return None

    def call_result(self, callee: MaybeValue, call: Call, scope: Symbol) -> MaybeValue:
        # A library's generic function may well return one of the project's types.
        return Variable("", None) if call[TYPE_ARGUMENTS] and not isinstance(callee, Named) else None

    def satisfies(self, method: Symbol, required: Symbol) -> bool:
        if not required.flags & EXPORTED and method.file.folder != required.file.folder:
            return False
        own, wanted = (
            Signature((*self.resolver.parameter_values(one), self.resolver.declared_value(one)))
            for one in (method, required)
        )
        return bool(method.value) == bool(required.value) and _may_be_same(own, wanted)

    @evaluates(TYPED)
    def form_typed(self, scope: Symbol, origin: Expr, static: Expr) -> MaybeValue:
        value = self.resolver.evaluate(static, scope)
        if isinstance(value, Named | Signature):
            held = alternatives(self.resolver.evaluate(origin, scope))
            return union_of(held) if all(isinstance(one, Named) for one in held) else self._signature(value)
        return value

    @evaluates(forms.CONTAINER)
    def form_container(self, scope: Symbol, kind: str, item_types: Exprs) -> MaybeValue:
        return Type(External(kind, tuple([self.resolver.types.instance_of(one, scope) for one in item_types])))

    @evaluates(forms.FUNCTION)
    def form_function(self, scope: Symbol, parameters: Exprs, result: Expr) -> MaybeValue:
        return Signature(tuple([self.resolver.evaluate(one, scope) for one in (*parameters, result)]))

    @evaluates(forms.ELEMENT)
    def form_element(self, scope: Symbol, container: Expr) -> MaybeValue:
        return self._element(self.resolver.evaluate(container, scope))

    @evaluates(forms.RANGE)
    def form_range(self, scope: Symbol, source: Expr, position: int) -> MaybeValue:
        return self._ranged(self.resolver.evaluate(source, scope), position)

    @evaluates(forms.KEY)
    def form_key(self, scope: Symbol, literal: Expr, name: str, is_local: bool) -> MaybeValue:
        return self._key_of_literal(self.resolver.evaluate(literal, scope), name, is_local, scope)

    @evaluates(forms.CONSTRAINT)
    def form_constraint(self, scope: Symbol, generic: Expr, position: int) -> MaybeValue:
        named = self.resolver.types.instance_of(generic, scope)
        variables = self.resolver.types.parameters(named.symbol) if isinstance(named, Instance) else ()
        return Type(variables[position].bound) if position < len(variables) else None

    @evaluates(forms.INTERFACE)
    def form_interface(self, scope: Symbol, underlying: Expr) -> MaybeValue:
        named = self.resolver.types.instance_of(underlying, scope)
        return Type(named) if isinstance(named, Instance) and named.symbol.kind == "interface" else None

    def _about(self, file: File) -> GoFile:
        return self.program.data(file, GoFile) or GoFile()

    def _folder(self, path: str, importer: File) -> tuple[str | None, bool]:
        return self.program.memo.get(package_folder, self.program, path, importer.folder) or (None, False)

    def _depths(self, symbol: Symbol) -> dict[object, int]:
        depths: dict[object, int] = {symbol: 0}
        for expr in self.program.touch(symbol).bases:
            base = self.resolver.types.instance_of(expr, symbol.parent or symbol)
            inner = self.program.memo.get(self._depths, base.symbol) if isinstance(base, Instance) else None
            for key, depth in (inner or {_key(base): 0}).items():
                depths[key] = min(depth + 1, depths.get(key, depth + 1))
        return depths

    def _underlying(self, value: MaybeValue) -> MaybeValue:
        for _ in range(_MAX_DEFINED_TYPES):
            if isinstance(value, Variable):
                value = value.bound
            elif isinstance(value, Instance) and self.program.touch(value.symbol).kind == "type":
                found = self.resolver.members.of(value, UNDERLYING, VALUE, value.symbol, extended=False)
                if not isinstance(found, Named):
                    break
                value = self.resolver.value_of(found)
            else:
                break
        return value

    def _signature(self, value: MaybeValue) -> Signature | None:
        return self.resolver.overloads.as_signature(value, self)

    def _element(self, value: MaybeValue) -> MaybeValue:
        if isinstance(value, Type) or (isinstance(value, Named) and value.symbols[0].kind in CALLABLE_KINDS):
            return value  # an instantiation
        value = self._underlying(value)
        if isinstance(value, External) and value.name in (SLICE, MAP, CHANNEL):
            return value.arguments[-1]
        return LIBRARY_RESULT if isinstance(value, External | Foreign) or value is LIBRARY_RESULT else None

    def _ranged(self, value: MaybeValue, position: int) -> MaybeValue:
        underlying = self._underlying(value)
        if iterator := self._signature(underlying):
            step = self._signature(iterator.parts[0])
            return step.parts[position] if step and position < len(step.parts) - 1 else None
        if position == 0 and isinstance(underlying, External) and underlying.name != CHANNEL:
            return underlying.arguments[0] if underlying.name == MAP else _INT if underlying.name == SLICE else value
        return self._element(underlying)

    def _key_of_literal(self, value: MaybeValue, name: str, is_local: bool, scope: Symbol) -> MaybeValue:
        underlying = self._underlying(value)
        if isinstance(underlying, Instance):
            return self.resolver.members.of(underlying, name, VALUE, scope, extended=False)
        is_collection = isinstance(underlying, External) and underlying.name in (SLICE, MAP)
        return self.resolver.names.lookup(scope, name, VALUE) if is_collection and not is_local else None


def _key(ancestor: MaybeValue) -> object:
    return ancestor.symbol if isinstance(ancestor, Instance) else getattr(ancestor, "name", None)


def _may_be_same(one: MaybeValue, other: MaybeValue) -> bool:
    """Whether two types are identical, as far as they are known."""
    if not all(isinstance(value, Instance | External | Compound) for value in (one, other)):
        return True
    if isinstance(one, Compound) and isinstance(other, Compound):
        same_shape = type(one) is type(other) and len(one.parts) == len(other.parts)
        return same_shape and all(map(_may_be_same, one.parts, other.parts))
    if isinstance(one, Instance) and isinstance(other, Instance):
        return one.symbol is other.symbol or not (one.symbol.name or other.symbol.name)
    if isinstance(one, External) and isinstance(other, External):
        # One library's type can be an alias of another's, as `os.FileInfo` is of `fs.FileInfo`.
        same_name = one.name.rpartition(".")[2] == other.name.rpartition(".")[2]
        return same_name and all(map(_may_be_same, one.arguments, other.arguments))
    return False
