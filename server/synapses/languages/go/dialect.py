"""What the resolver needs to know of Go."""

from collections.abc import Sequence
from typing import Any

from synapses.languages.go.packages import namespaces_seen, package_folder, package_key
from synapses.languages.go.type_syntax import CALL_MEMBER, CHANNEL, MAP, SLICE, UNDERLYING
from synapses.model.graph import CALLABLE_KINDS, EXPORTED
from synapses.resolve import dialect
from synapses.resolve.symbols import VALUE, File, Symbol
from synapses.resolve.values import (
    OPAQUE,
    Compound,
    External,
    Foreign,
    ForeignMember,
    Instance,
    Known,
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

    def find_module(self, specifier: str, scope: Symbol) -> Known:
        folder, is_own = self._folder(specifier, scope.file)
        if folder is None:
            return None if is_own else Foreign(specifier)
        return Foreign(specifier, namespaces_seen(folder, self.program.data(scope.file)[2]))

    def files_of_unused_import(self, namespace: Foreign) -> list[File]:
        folders = [other[1:].rpartition("#")[0] for other in namespace.others[-1:]]
        return [symbol.file for folder in folders for symbol in self.program.published(package_key(folder))]

    def foreign_member(self, foreign: Foreign, name: str, role: int) -> Known:
        return self.library(f"{foreign.name}.{name}")

    def missing_name(self, name: str, role: int, scope: Symbol) -> Known:
        _, package, build, imports = self.program.data(scope.file)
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
            if any(self.program.data(root.file)[0] == name for root in files[:2]):
                return self.find_module(path, scope)
        # A library's package need not be named like its path either.
        return next((Foreign(path) for path in imports if name in path.replace("-", "").split("/", 1)[-1]), None)

    def choose_overloads(self, callee: Named, call: tuple[Any, ...], scope: Symbol) -> Sequence[Symbol] | None:
        if len(callee.symbols) == 1:
            return None
        build = self.program.data(scope.file)[2]
        builds = [(self.program.data(function.file)[2], function) for function in callee.symbols]
        return [min(builds, key=lambda pair: (pair[1].file is not scope.file, pair[0] != build, pair[0] != ""))[1]]

    def order_ancestors(self, lineages: list[list[Known]]) -> list[Known]:
        """The shallowest embedding wins."""
        placed: list[tuple[int, Known]] = []
        for lineage in lineages:
            head = lineage[0]
            depths = self.program.memo.get(self._depths, head.symbol) if isinstance(head, Instance) else None
            placed += [((depths or {}).get(_key(ancestor), 0), ancestor) for ancestor in lineage]
        ordered: dict[object, Known] = {}
        for _, ancestor in sorted(placed, key=lambda pair: pair[0]):
            ordered.setdefault(_key(ancestor), ancestor)
        return list(ordered.values())

    def missing_member(self, receiver: Known, name: str, role: int, scope: Symbol) -> Known:
        if receiver is OPAQUE:
            return ForeignMember(name)
        underlying = self._underlying(receiver)
        if isinstance(underlying, Instance) and underlying is not receiver:
            return self.resolver.members.of(underlying, name, role, underlying.symbol, extended=False)
        return None

    def call_result(self, callee: Known, call: tuple[Any, ...], scope: Symbol) -> Known:
        # A library's generic function may well return one of the project's types.
        return Variable("", None) if call[4] and not isinstance(callee, Named) else None

    def satisfies(self, method: Symbol, required: Symbol) -> bool:
        if not required.flags & EXPORTED and method.file.folder != required.file.folder:
            return False
        own, wanted = (
            Signature((*self.resolver.parameter_values(one), self.resolver.declared_value(one)))
            for one in (method, required)
        )
        return bool(method.value) == bool(required.value) and _may_be_same(own, wanted)

    def special(self, name: str, operands: tuple[Any, ...], scope: Symbol) -> Known:
        resolver = self.resolver
        if name == "typed":
            static = resolver.evaluate(operands[1], scope)
            if isinstance(static, Named | Signature):
                held = alternatives(resolver.evaluate(operands[0], scope))
                return union_of(held) if all(isinstance(one, Named) for one in held) else self._signature(static)
            return static
        if name == "container":
            return Type(External(operands[1], tuple([resolver.types.instance_of(one, scope) for one in operands[2]])))
        if name == "function":
            return Signature(tuple([resolver.evaluate(one, scope) for one in (*operands[1], operands[2])]))
        if name in ("element", "range"):
            value = resolver.evaluate(operands[0], scope)
            return self._element(value) if name == "element" else self._ranged(value, operands[1])
        if name == "key":
            return self._key_of_literal(resolver.evaluate(operands[0], scope), operands[1], operands[2], scope)
        named = resolver.types.instance_of(operands[0], scope) if operands else None
        if not isinstance(named, Instance):
            return None
        if name == "constraint":
            variables = resolver.types.parameters(named.symbol)
            return Type(variables[operands[1]].bound) if operands[1] < len(variables) else None
        # A type that is defined as another has its methods only if that is an interface.
        return Type(named) if named.symbol.kind == "interface" else None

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

    def _underlying(self, value: Known) -> Known:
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

    def _signature(self, value: Known) -> Signature | None:
        return self.resolver.overloads.as_signature(value, self)

    def _element(self, value: Known) -> Known:
        if isinstance(value, Type) or (isinstance(value, Named) and value.symbols[0].kind in CALLABLE_KINDS):
            return value  # an instantiation
        value = self._underlying(value)
        if isinstance(value, External) and value.name in (SLICE, MAP, CHANNEL):
            return value.arguments[-1]
        return OPAQUE if isinstance(value, External | Foreign) or value is OPAQUE else None

    def _ranged(self, value: Known, position: int) -> Known:
        underlying = self._underlying(value)
        if iterator := self._signature(underlying):
            step = self._signature(iterator.parts[0])
            return step.parts[position] if step and position < len(step.parts) - 1 else None
        if position == 0 and isinstance(underlying, External) and underlying.name != CHANNEL:
            return underlying.arguments[0] if underlying.name == MAP else _INT if underlying.name == SLICE else value
        return self._element(underlying)

    def _key_of_literal(self, value: Known, name: str, is_local: bool, scope: Symbol) -> Known:
        underlying = self._underlying(value)
        if isinstance(underlying, Instance):
            return self.resolver.members.of(underlying, name, VALUE, scope, extended=False)
        is_collection = isinstance(underlying, External) and underlying.name in (SLICE, MAP)
        return self.resolver.names.lookup(scope, name, VALUE) if is_collection and not is_local else None


def _key(ancestor: Known) -> object:
    return ancestor.symbol if isinstance(ancestor, Instance) else getattr(ancestor, "name", None)


def _may_be_same(one: Known, other: Known) -> bool:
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
