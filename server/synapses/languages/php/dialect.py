"""PHP's rules for the resolver."""

from collections.abc import Sequence
from posixpath import normpath
from typing import TYPE_CHECKING

from synapses.extract.special_forms import EACH
from synapses.languages._scripts.dialect import ScriptDialect
from synapses.languages._templates.dialect import TemplateDialect
from synapses.languages.catalog import Language
from synapses.languages.php import forms
from synapses.languages.php.eloquent_members import EloquentMembers
from synapses.model.forms import Call, Expr
from synapses.model.graph import DATA_KINDS, TYPE_KINDS
from synapses.model.paths import shared_folders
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
    Tuple,
    Type,
    Value,
    Variable,
    alternatives,
    is_own,
    substitute,
    union_of,
)

if TYPE_CHECKING:
    from synapses.resolve.resolver import Resolver


class Methods(Value):
    def __init__(self, of: MaybeValue) -> None:
        self.of = of


class Dialect(ScriptDialect, TemplateDialect):
    roles = {  # noqa: RUF012
        **dict.fromkeys(("function", "method"), CALLEE),
        **dict.fromkeys(DATA_KINDS, VALUE),
        **dict.fromkeys(TYPE_KINDS, TYPE),
    }
    has_namespaces = True
    modules_see_outer_names = False
    new_role = TYPE
    call_member = "__invoke"
    tuple_type = forms.ARRAY
    index_method = "offsetGet"

    def __init__(self, resolver: "Resolver", language: Language) -> None:
        super().__init__(resolver, language)
        self._eloquent = EloquentMembers(self)

    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        if specifier.startswith(forms.IN_NAMESPACE):
            return Foreign(specifier[1:])
        folder = scope.file.folder
        file = self.program.file(normpath(f"{folder or '.'}/{specifier}"))
        file = file or self.file_ending_in(normpath(specifier).lstrip("/"), folder)
        return Module(file.root) if file else None if specifier.startswith(("./", "../")) else Foreign(specifier)

    def import_name(self, specifier: str, scope: Symbol) -> str:
        return specifier.removeprefix(forms.IN_NAMESPACE)

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        """A function or a constant falls back to the global namespace, and a class does not."""
        if role == TYPE and scope.namespace:
            return Foreign(f"{scope.namespace}.{name}")
        return self.resolver.names.in_namespace("", name, role, self) or self.library(name, role) or Foreign(name)

    def foreign_member(self, foreign: Foreign, name: str, role: int) -> MaybeValue:
        return None if foreign.name else self.library(name, role)

    def preferred(self, symbols: Sequence[Symbol]) -> Sequence[Symbol]:
        """The real class before the library's sketch of it, and in `$a->b(...)` the method before the property."""
        own = [symbol for symbol in symbols if not symbol.file.is_library and not symbol.flags & forms.MAGIC] or symbols
        return [symbol for symbol in own if symbol.kind == "method"] or own

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        """A function that several files declare is the nearest one's."""
        if len(callee.symbols) == 1:
            return callee.symbols
        nearness = [
            shared_folders(symbol.file.path, scope.file.path) + (symbol.file is scope.file) for symbol in callee.symbols
        ]
        return [symbol for symbol, near in zip(callee.symbols, nearness, strict=True) if near == max(nearness)]

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        members = self.resolver.members
        if isinstance(receiver, Methods):
            return members.of(receiver.of, name, CALLEE, scope)
        mixin = members.of(receiver, forms.MIXIN, VALUE, scope, extended=False)
        if isinstance(mixin, Named):
            found = members.of(self.resolver.value_of(mixin), name, role, scope, extended=False)
            if isinstance(found, Named):
                return found
        return (
            self._eloquent.made_up(receiver, name, role)
            or (role == CALLEE and self._in_any_case(receiver, name))
            or None
        )

    def _in_any_case(self, receiver: MaybeValue, name: str) -> MaybeValue:
        """The case of a method's name does not matter. A library's base is likelier to have the name as it is."""
        value = receiver.of if isinstance(receiver, Type) else receiver
        value = value.bound if isinstance(value, Variable) else value
        if not is_own(value) or not all(map(is_own, self.resolver.types.ancestry(value.symbol))):
            return None
        spelt = [own for own in self.resolver.types.methods(value.symbol) if own.lower() == name.lower()]
        return self.resolver.members.of(receiver, spelt[0], CALLEE, value.symbol, extended=False) if spelt else None

    def apply(self, generic: MaybeValue, arguments: tuple[MaybeValue, ...]) -> MaybeValue:
        """In `Collection<Item>`, the key is left out."""
        if isinstance(generic, Type) and isinstance(generic.of, Instance) and len(arguments) == 1:
            variables = self.resolver.types.parameters(generic.of.symbol)
            if len(variables) == 2 and "key" in variables[0].name.lower():
                return Type(Instance(generic.of.symbol, (None, *arguments)))
        return None

    def collection_of(self, item: MaybeValue, name: str) -> MaybeValue:
        return self.library_instance(name, None, item)

    @evaluates(EACH)
    def form_each(self, scope: Symbol, collection: Expr) -> MaybeValue:
        return union_of([self._item(one, scope) for one in alternatives(self.resolver.evaluate(collection, scope))])

    def _item(self, collection: MaybeValue, scope: Symbol) -> MaybeValue:
        if isinstance(collection, Tuple):
            return union_of(collection.parts)
        if isinstance(collection, External):
            # By custom, the last type argument of a library's collection is what it holds.
            return collection.arguments[-1] if collection.arguments else None
        result, traversable = self.resolver.calls.method_result, self.library_instance("Traversable")
        for value in collection, result(collection, "getIterator", scope):
            viewed = traversable and self.resolver.types.viewed_as(value, traversable.symbol)
            if viewed and viewed.arguments[1:] and viewed.arguments[1]:
                return viewed.arguments[1]
        current = result(collection, "current", scope)
        return None if current is LIBRARY_RESULT else current

    @evaluates(forms.CLASS_IN)
    def form_class_in(self, scope: Symbol, holder: Expr) -> MaybeValue:
        values = alternatives(self.resolver.evaluate(holder, scope))
        classes = [Type(one) if isinstance(one, Instance | Variable) else one for one in values]
        return union_of(one for one in classes if isinstance(one, Type))

    @evaluates(forms.INHERITED)
    def form_inherited(self, scope: Symbol, method_id: int) -> MaybeValue:
        method, types = scope.file.symbols[method_id], self.resolver.types
        owner = types.self_value(method.parent or method)
        for base in types.overridden_by(method, owner.bound if isinstance(owner, Variable) else owner):
            if base.flags & forms.STATES_RESULT and base.parent and (viewed := types.viewed_as(owner, base.parent)):
                return substitute(self.resolver.declared_value(base), {**types.bindings(viewed), "Self": owner})
        return None

    @evaluates(forms.DOCUMENTED)
    def form_documented(self, scope: Symbol, documented: Expr, declared: Expr) -> MaybeValue:
        value = self.resolver.evaluate(documented, scope)
        is_unknown = all(
            one is None or (isinstance(one, External) and not one.arguments) for one in alternatives(value)
        )
        return self.resolver.evaluate(declared, scope) if is_unknown else value

    @evaluates(forms.METHODS)
    def form_methods(self, scope: Symbol, owner: Expr) -> MaybeValue:
        return Methods(self.resolver.evaluate(owner, scope))

    @evaluates(forms.PROPERTY)
    def form_property(self, scope: Symbol, member: Expr) -> MaybeValue:
        values = alternatives(self.resolver.evaluate(member, scope))
        return union_of([self._eloquent.read(one, scope) if isinstance(one, Named) else one for one in values])

    @evaluates(forms.COLUMN)
    def form_column(self, scope: Symbol, model: Expr, name: str) -> MaybeValue:
        values = alternatives(self.resolver.evaluate(model, scope))
        return union_of([self._eloquent.column_or_relation(one, name) for one in values])
