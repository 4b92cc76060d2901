"""What the resolver needs to know of C#."""

from synapses.languages._nominal import forms
from synapses.languages._nominal.conversions import is_standard
from synapses.languages._nominal.dialect import NominalDialect, OpenedNamespace, concrete, is_foreign
from synapses.languages._nominal.flags import EXPLICIT, OVERRIDING, PARTIAL
from synapses.languages.catalog import Language
from synapses.languages.csharp.overloads import CSharpConversions, CSharpSelection
from synapses.languages.csharp.usings import Usings
from synapses.model.forms import CALL, Call, Expr
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS, TYPE_KINDS
from synapses.resolve.dialect import MISFIT
from synapses.resolve.resolver import Resolver
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import CALLEE, TYPE, VALUE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    External,
    Foreign,
    ForeignMember,
    Instance,
    MaybeValue,
    Named,
    Type,
    is_own,
)

_PRIMITIVES = {
    "Boolean": "boolean",
    "Char": "char",
    "SByte": "sbyte",
    "Byte": "byte",
    "Int16": "short",
    "UInt16": "ushort",
    "Int32": "int",
    "UInt32": "uint",
    "Int64": "long",
    "UInt64": "ulong",
    "IntPtr": "nint",
    "UIntPtr": "nuint",
    "Single": "float",
    "Double": "double",
    "Decimal": "decimal",
}
_COMMON_METHODS = """
    Add AddRange All Any Append Cast Clear CompareTo Concat Contains ContainsKey CopyTo Count Dispose Equals First
    FirstOrDefault GetEnumerator GetHashCode GetType IndexOf Insert Invoke Last OrderBy Remove Replace Select
    SelectMany Single Split ToArray ToDictionary ToList ToString Trim TryGetValue Where
"""


class Dialect(NominalDialect):
    roles = {  # noqa: RUF012
        **dict.fromkeys(CALLABLE_KINDS | DATA_KINDS, CALLEE | VALUE),
        **dict.fromkeys(TYPE_KINDS, TYPE | VALUE),
    }
    nested_namespaces = True
    has_extensions = True
    merges_declarations = True
    call_member = "Invoke"
    standard_namespaces = ("System.",)
    iterable_type = "IEnumerable"
    conventions = (
        ("List|Set|Collection|Queue|Stack|Bag|Array|Enumerable|Queryable|Memory|Segment", 1, "List"),
        ("Task|Awaitable", 1, "Task"),
        ("Options|OptionsSnapshot|Lazy|Local|Reference|Optional", 1, "Lazy"),
        ("Dictionary|Map|List", 2, "Dictionary"),
    )
    conversions_class = CSharpConversions
    selection_class = CSharpSelection
    common_methods = frozenset(_COMMON_METHODS.split())

    def __init__(self, resolver: Resolver, language: Language) -> None:
        super().__init__(resolver, language)
        self._usings = Usings(self)

    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        """A `using` inside a namespace may name one that is relative to it."""
        enclosing, namespace = [], self.program.touch(scope).namespace or ""
        while namespace:
            enclosing.append(f"{namespace}.{specifier}" if specifier else namespace)
            namespace = namespace.rpartition(".")[0]
        return Foreign(specifier, enclosing)

    def foreign_member(self, foreign: Foreign, name: str, role: int) -> MaybeValue:
        if foreign.name == "System" and name in _PRIMITIVES and not isinstance(foreign, OpenedNamespace):
            return Type(External(_PRIMITIVES[name]))
        return super().foreign_member(foreign, name, role)

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        if not scope.file.is_library and (found := self._usings.global_meaning(name, role, scope)):
            return found
        if name in _PRIMITIVES and role != CALLEE:
            return Type(External(_PRIMITIVES[name]))
        return super().missing_name(name, role, scope)

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        if isinstance(receiver, Type) and self.conversions.primitive(receiver.of):
            return receiver.of if name in ("Zero", "MinValue", "MaxValue", "NaN") else None
        if name == "Value" and role == VALUE:
            # What a nullable value holds.
            is_value = isinstance(receiver, Instance) and receiver.symbol.kind in ("struct", "enum", "record")
            if is_value or self.conversions.primitive(receiver):
                return receiver
        if role == CALLEE and name in ("ToString", "GetType", "GetHashCode") and is_foreign(receiver):
            root = self.library_instance(self.root_type)
            found = root and self.resolver.members.of(root, name, role, root.symbol, extended=False)
            return Named(found.symbols, receiver, root) if isinstance(found, Named) else None
        value = concrete(receiver)
        if role == CALLEE and isinstance(value, Instance) and self._is_fully_known(value.symbol):
            # Only a library's extension method is left.
            return ForeignMember(name)
        return super().missing_member(receiver, name, role, scope)

    def call_result(self, callee: MaybeValue, call: Call, scope: Symbol) -> MaybeValue:
        is_formatting = isinstance(callee, ForeignMember) and callee.name.rpartition(".")[2] == "ToString"
        return self.library_instance("String") if is_formatting else None

    def apply(self, generic: MaybeValue, arguments: tuple[MaybeValue, ...]) -> MaybeValue:
        """A type with another number of type parameters is another type."""
        found = generic.of if isinstance(generic, Type) else None
        if len(arguments) == 1 and is_standard(found, "Expression"):
            # A lambda converts to an expression tree as it does to the delegate.
            return Type(arguments[0])
        if not arguments or not isinstance(found, Instance) or len(found.symbol.type_parameters) == len(arguments):
            return None
        standard = self.with_arity(self.library(found.symbol.name, TYPE), len(arguments))
        return Type(Instance(standard.symbols[0], arguments) if standard else External(found.symbol.name, arguments))

    def visible_extensions(self, methods: list[Symbol], scope: Symbol) -> list[Symbol]:
        return [method for method in methods if self._usings.is_visible(method, scope)]

    def is_same_type(self, declaration: Symbol, namesake: Symbol) -> bool:
        is_partial = declaration.flags & namesake.flags & PARTIAL
        return bool(is_partial) and self._usings.project_of(declaration) == self._usings.project_of(namesake)

    def satisfies(self, method: Symbol, required: Symbol) -> bool:
        """An explicit implementation cannot be called by its name, so it does not hide its interface's method."""
        return not method.flags & EXPLICIT and self._has_signature_of(method, required)

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        in_interface = other.parent is not None and other.parent.kind == "interface"
        return bool(in_interface or method.flags & OVERRIDING) and self._has_signature_of(method, other)

    def element(self, items: MaybeValue, scope: Symbol) -> MaybeValue:
        result = self.resolver.calls.method_result
        if (found := super().element(items, scope)) and found is not LIBRARY_RESULT:
            return found
        enumerator = result(items, "GetEnumerator", scope) or result(items, "GetAsyncEnumerator", scope)
        return self.resolver.value_of(self.resolver.members.of(enumerator, "Current", VALUE, scope)) or found

    @evaluates(forms.GENERIC)
    def form_generic(self, scope: Symbol, count: int, name: Expr) -> MaybeValue:
        return self.with_arity(self.resolver.meaning(name, scope, TYPE), count)

    @evaluates(forms.AWAIT)
    def form_await(self, scope: Symbol, task: Expr) -> MaybeValue:
        result, value = self.resolver.calls.method_result, self.resolver.evaluate(task, scope)
        return result(result(value, "GetAwaiter", scope), "GetResult", scope) or (
            LIBRARY_RESULT if is_foreign(value) else None
        )

    @evaluates(forms.INDEXER)
    def form_indexer(self, scope: Symbol, name: str, items: Expr, arguments: tuple[Expr, ...]) -> MaybeValue:
        """The indexer that `items[arguments]` runs."""
        found = self.resolver.members.of(self.resolver.evaluate(items, scope), name, CALLEE, scope, extended=False)
        if not isinstance(found, Named) or found.symbols[0].file.is_library:
            return None
        chosen = self.resolver.overloads.choose(found, (CALL, None, arguments, None, ()), scope)
        return Named(chosen) if len(chosen) == 1 else None

    @evaluates(forms.OPERATOR)
    def form_operator(self, scope: Symbol, operator: str, left: Expr, right: Expr) -> MaybeValue:
        resolver = self.resolver
        operands = resolver.evaluate(left, scope), resolver.evaluate(right, scope)
        for operand in operands:
            if is_own(operand):
                found = resolver.members.of(operand, f"operator {operator}", CALLEE, scope, extended=False)
                for method in found.symbols if isinstance(found, Named) else ():
                    signature = resolver.overloads.as_signature(Named([method], operand, operand), self)
                    if signature and len(signature.parts) == 3:
                        pairs = zip(signature.parts, operands, strict=False)
                        if all(resolver.overloads.fit(wanted, given, self) != MISFIT for wanted, given in pairs):
                            return signature.parts[-1]
        return self.conversions.promoted(operator, *operands)

    def _is_fully_known(self, symbol: Symbol) -> bool:
        """A partial type may have a generated part that is not in the project."""
        return not symbol.file.is_library and all(
            isinstance(ancestor, Instance) and not self.program.touch(ancestor.symbol).flags & PARTIAL
            for ancestor in self.resolver.types.ancestry(symbol)
        )

    def _has_signature_of(self, method: Symbol, other: Symbol) -> bool:
        same_arity = len(method.type_parameters) == len(other.type_parameters)
        return same_arity and self.resolver.overloads.same_parameters(method, other)
