"""What the resolver needs to know of TypeScript and JavaScript."""

from posixpath import relpath
from typing import TYPE_CHECKING

from synapses.extract.special_forms import EACH
from synapses.languages.catalog import Language
from synapses.languages.typescript import forms
from synapses.languages.typescript.auto_imports import auto_imported
from synapses.languages.typescript.modules import WHOLE_EXPORT, Modules, ambient_module_key
from synapses.languages.typescript.prisma_client import PRISMA_CLIENT, PrismaDialect
from synapses.languages.typescript.types import CALL_SIGNATURE, INDEX_SIGNATURE
from synapses.model.facts import RECORD
from synapses.model.forms import OPERAND, TAG, TYPE_OF, Expr
from synapses.model.graph import EXPORTED
from synapses.resolve.dialect import UNDECIDED
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import CALLEE, TYPE, VALUE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    External,
    Foreign,
    Instance,
    MaybeValue,
    Module,
    Named,
    Signature,
    Tuple,
    Type,
    Variable,
    alternatives,
    is_own,
    union_of,
)

if TYPE_CHECKING:
    from synapses.resolve.resolver import Resolver

_PREDICATE = "is"
_SAME_MEMBERS = frozenset(["Partial", "Required", "Readonly", "NonNullable", "Pick", "Omit", "Exclude", "NoInfer"])
_SOURCE_SUFFIXES = ("js", "jsx", "ts", "tsx", "mjs", "cjs", "mts", "cts")
_COMMON_METHODS = """
    add apply at bind call catch charAt charCodeAt clear concat delete endsWith entries every fill filter finally find
    findIndex flat flatMap forEach get has hasOwnProperty includes indexOf join keys lastIndexOf map match padEnd
    padStart pop push reduce repeat replace replaceAll reverse set shift slice some sort splice split startsWith substr
    substring test then toFixed toLowerCase toString toUpperCase trim unshift valueOf values
"""


class Dialect(PrismaDialect):
    roles = {  # noqa: RUF012
        **dict.fromkeys(("function", "method", "variable", "field"), VALUE | CALLEE),
        **dict.fromkeys(("interface", "type"), TYPE),
    }
    merges_declarations = True
    instances_see_statics = False
    new_role = CALLEE
    call_member = CALL_SIGNATURE
    tuple_type = "Array"
    common_methods = frozenset(_COMMON_METHODS.split())

    def __init__(self, resolver: "Resolver", language: Language) -> None:
        super().__init__(resolver, language)
        self._modules = Modules(self.program)

    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        file = self.program.memo.get(self._modules.find, specifier, scope.file.folder)
        for declared in self.program.published(ambient_module_key(specifier)):
            # Beside imports, `declare module` only adds to the module, and does not stand for it.
            if declared.file is file or (file is None and self.program.touch(declared.file.root).namespace is not None):
                return Module(declared)
        if file:
            return Module(file.root)
        if specifier == PRISMA_CLIENT:
            return Foreign(specifier, [scope.file.path])
        name = specifier.rpartition("/")[2]
        is_asset = "." in name.strip(".") and not name.endswith(_SOURCE_SUFFIXES) and len(name.rpartition(".")[2]) < 5
        is_own = specifier.startswith(".") or self._modules.missing_path(specifier, scope.file.folder)
        return None if is_own and not is_asset else Foreign(specifier.removeprefix("node:"))

    def import_name(self, specifier: str, scope: Symbol) -> str:
        """An alias is spelt out, so that rules can tell where the file would be."""
        path = self._modules.missing_path(specifier, scope.file.folder)
        relative = path and relpath(f"/{path}", f"/{scope.file.folder}")
        return (relative if relative.startswith(".") else f"./{relative}") if relative else specifier

    def is_importable(self, symbol: Symbol, by_wildcard: bool) -> bool:
        return bool(symbol.flags & EXPORTED) and not (by_wildcard and symbol.name == "default")

    def module_member(self, module: Symbol, name: str, role: int) -> MaybeValue:
        names = self.resolver.names
        whole = names.meaning_of(self.program.members(module, WHOLE_EXPORT) or (), role if name == "default" else VALUE)
        if name == "default":
            return whole or Module(module)
        return self.resolver.members.of(self.resolver.value_of(whole), name, role, module)

    def foreign_member(self, foreign: Foreign, name: str, role: int) -> MaybeValue:
        if name == "default":
            return foreign
        if foreign.name == PRISMA_CLIENT and foreign.others:
            return self.prisma_type(name, foreign.others[0]) or Foreign(f"{PRISMA_CLIENT}.{name}")
        described = self.library(foreign.name, TYPE)
        return (
            self.resolver.names.own_member(described.symbols[0], name, role)
            if isinstance(described, Named) and described.symbols[0].kind == "module"
            else None
        )

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        names = self.resolver.names
        found = self.library(name, role) or names.in_namespace("", name, role, self)
        return found or names.meaning_of(auto_imported(self.program, name, scope.file.folder), role) or Foreign(name)

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        resolver = self.resolver
        if role == VALUE and (table := self.prisma_table(receiver, name, scope)):
            return table
        if isinstance(receiver, Named) and name == "bind":
            return Signature((receiver,))
        if isinstance(receiver, Type) and name == "prototype":
            return receiver.of
        if isinstance(receiver, Instance | Variable) and name == "constructor":
            return Type(receiver)
        of = receiver.of if isinstance(receiver, Type) else None
        symbol = receiver.symbols[0] if isinstance(receiver, Named) else of.symbol if isinstance(of, Instance) else None
        if symbol and symbol.parent:
            # A namespace adds members to the class, enum or function of the same name.
            for other in self.program.members(symbol.parent, symbol.name) or ():
                if other.kind == "module":
                    return resolver.names.module_member(other, name, role)
            return self._exported(symbol, name, role) or self._exported_beside(symbol, name, role)
        if isinstance(receiver, Instance) and name != INDEX_SIGNATURE and not role & TYPE:
            if self._has_index(receiver):
                return self._indexed(receiver, receiver.symbol)
            return self._spread_from_module(receiver.symbol, name, role) or self._exported_beside(
                receiver.symbol, name, role
            )
        return None

    def _spread_from_module(self, record: Symbol, name: str, role: int) -> MaybeValue:
        """`{ ...namespace }` has the module's exports."""
        for base in self.program.touch(record).bases if record.kind == RECORD else ():
            spread = self.resolver.evaluate(base[OPERAND], record) if base and base[TAG] == TYPE_OF else None
            if isinstance(spread, Module) and (found := self.resolver.names.module_member(spread.symbol, name, role)):
                return found
        return None

    def _exported(self, owner: Symbol, name: str, role: int) -> MaybeValue:
        members = self.program.members(owner, name) or ()
        return self.resolver.names.meaning_of([member for member in members if member.flags & EXPORTED], role)

    def _exported_beside(self, symbol: Symbol, name: str, role: int) -> MaybeValue:
        """After `module.exports = symbol`, the module's other exports are members of it."""
        root = symbol.file.root
        whole = self.program.members(root, WHOLE_EXPORT)
        value = self.resolver.value_of(self.resolver.names.meaning_of(whole, VALUE)) if whole else None
        value = value.of if isinstance(value, Type) else value
        exported = value.symbols[0] if isinstance(value, Named) else getattr(value, "symbol", None)
        return self._exported(root, name, role) if exported is symbol else None

    def apply(self, generic: MaybeValue, arguments: tuple[MaybeValue, ...]) -> MaybeValue:
        if not isinstance(generic, Foreign) or not arguments:
            return None
        first = arguments[0]
        if generic.name in ("ReturnType", "InstanceType"):
            signature = self.resolver.overloads.as_signature(first, self)
            return Type(signature and signature.parts[-1])
        if generic.name == "Awaited":
            return Type(self._awaited(first))
        return Type(first) if generic.name in _SAME_MEMBERS else None

    def fit(self, parameter: MaybeValue, argument: MaybeValue) -> int | None:
        # Types are structural, so nothing but a primitive is sure not to fit an interface.
        is_shape = (
            isinstance(parameter, Instance)
            and parameter.symbol.kind != "class"
            and not parameter.symbol.file.is_library
        )
        is_object = is_own(argument)
        return UNDECIDED if is_shape and is_object else None

    @evaluates(forms.INDIRECT)
    def form_indirect(self, scope: Symbol, function: Expr, name: str) -> MaybeValue:
        target = self.resolver.meaning(function, scope, CALLEE)
        own = self.resolver.members.of(self.resolver.value_of(target), name, CALLEE, scope, extended=False)
        return own if isinstance(own, Named) else target

    @evaluates(forms.REQUIRE)
    def form_require(self, scope: Symbol, module: Expr) -> MaybeValue:
        value = self.resolver.evaluate(module, scope)
        exported = self.program.members(value.symbol, WHOLE_EXPORT) if isinstance(value, Module) else None
        return self.resolver.names.meaning_of(exported, VALUE) or value if exported else value

    @evaluates(forms.NARROW)
    def form_narrow(self, scope: Symbol, subject: Expr, tested: Expr, holds: bool) -> MaybeValue:
        evaluate = self.resolver.evaluate
        return self.resolver.types.narrowed(evaluate(subject, scope), evaluate(tested, scope), holds)

    @evaluates(forms.GUARD)
    def form_guard(self, scope: Symbol, subject: Expr, call: Expr, holds: bool) -> MaybeValue:
        value, result = self.resolver.evaluate(subject, scope), self.resolver.evaluate(call, scope)
        if isinstance(result, External) and result.name == _PREDICATE and (tested := result.arguments[0]):
            return self.resolver.types.narrowed(value, tested, holds)
        return value

    @evaluates(forms.PREDICATE)
    def form_predicate(self, scope: Symbol, tested: Expr) -> MaybeValue:
        return External(_PREDICATE, (self.resolver.evaluate(tested, scope),))

    @evaluates(forms.ARRAY)
    def form_array(self, scope: Symbol, item: Expr) -> MaybeValue:
        return self.library_instance("Array", self.resolver.evaluate(item, scope))

    @evaluates(forms.PROMISE)
    def form_promise(self, scope: Symbol, result: Expr) -> MaybeValue:
        return self.library_instance("Promise", self.resolver.evaluate(result, scope))

    @evaluates(forms.AWAIT)
    def form_await(self, scope: Symbol, promise: Expr) -> MaybeValue:
        value = self.resolver.evaluate(promise, scope)
        return value if value is LIBRARY_RESULT else self._awaited(value)

    @evaluates(forms.INDEX)
    def form_index(self, scope: Symbol, collection: Expr) -> MaybeValue:
        value = self.resolver.evaluate(collection, scope)
        return (
            value if value is LIBRARY_RESULT else union_of([self._indexed(one, scope) for one in alternatives(value)])
        )

    @evaluates(EACH)
    def form_each(self, scope: Symbol, collection: Expr) -> MaybeValue:
        value = self.resolver.evaluate(collection, scope)
        return (
            value if value is LIBRARY_RESULT else union_of([self._element(one, scope) for one in alternatives(value)])
        )

    def _awaited(self, value: MaybeValue) -> MaybeValue:
        promise = self.library_instance("PromiseLike")
        viewed = [(one, promise and self.resolver.types.viewed_as(one, promise.symbol)) for one in alternatives(value)]
        return union_of([next(iter(held.arguments), None) if held else one for one, held in viewed])

    def _has_index(self, value: Instance) -> bool:
        is_record = not value.symbol.file.is_library or value.symbol.name == "Record"
        return is_record and isinstance(
            self.resolver.members.of(value, INDEX_SIGNATURE, VALUE, value.symbol, extended=False), Named
        )

    def _indexed(self, value: MaybeValue, scope: Symbol) -> MaybeValue:
        return self.resolver.value_of(self.resolver.members.of(value, INDEX_SIGNATURE, VALUE, scope, extended=False))

    def _element(self, value: MaybeValue, scope: Symbol) -> MaybeValue:
        if isinstance(value, Tuple):
            return union_of(value.parts)
        iterable = self.library_instance("Iterable")
        if not (iterable and self.resolver.types.viewed_as(value, iterable.symbol)):
            value = self.resolver.calls.method_result(value, "[Symbol.iterator]", scope)
        viewed = iterable and self.resolver.types.viewed_as(value, iterable.symbol)
        return next(iter(viewed.arguments), None) if viewed else None
