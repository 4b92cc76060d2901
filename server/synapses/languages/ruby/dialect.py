"""Ruby's rules for the resolver."""

from collections.abc import Sequence
from posixpath import normpath
from typing import TYPE_CHECKING

from synapses.extract.expressions import last_name
from synapses.extract.special_forms import ROOT_NAMESPACE
from synapses.extract.type_text import name_parts
from synapses.languages._scripts.dialect import ScriptDialect
from synapses.languages._templates.dialect import TemplateDialect
from synapses.languages.catalog import Language
from synapses.languages.ruby import forms
from synapses.languages.ruby.members import Members, is_of_every_object
from synapses.languages.ruby.rails_members import RailsMembers
from synapses.model.forms import APPLY, CALL, NEW, SCOPED, TAG, Call, Expr, Exprs
from synapses.model.graph import STATIC
from synapses.model.paths import shared_folders
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import CALLEE, CONSTRUCTORS, TYPE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    Foreign,
    ForeignMember,
    Instance,
    MaybeValue,
    Module,
    Named,
    Tuple,
    Type,
    Value,
    Variable,
    alternatives,
    substitute,
    union_of,
)

if TYPE_CHECKING:
    from synapses.resolve.resolver import Resolver


class Above(Value):
    """The receiver of `super`."""

    def __init__(self, receiver: MaybeValue) -> None:
        self.receiver = receiver


class EitherSelf(Value):
    def __init__(self, *receivers: MaybeValue) -> None:
        self.receivers = receivers


class Dialect(ScriptDialect, TemplateDialect):
    implicit_members = True
    merges_declarations = True
    calls_read_fields = True
    root_type = "Object"
    tuple_type = "Array"
    index_method = "[]"
    common_methods = frozenset(
        """[] all? any? call class compact count delete dup each each_with_index each_with_object empty? end_with? fetch
        find first flatten freeze gsub include? initialize inject inspect is_a? join key? keys last length map match
        merge nil? push reduce reject respond_to? select send size sort split start_with? strip sub tap to_a to_h
        to_i to_s to_sym values""".split()  # noqa: SIM905
    )

    def __init__(self, resolver: "Resolver", language: Language) -> None:
        super().__init__(resolver, language)
        self.members = Members(self)
        self._rails = RailsMembers(self)
        self.find_name = self._name
        self.find_member = self._member
        self.find_declarations = self.members.declarations
        self.find_declared = self.members.declared

    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        folder, path = scope.file.folder, specifier if specifier.endswith((".rb", ".rake")) else f"{specifier}.rb"
        is_relative = specifier.startswith(("./", "../"))
        file = None if is_relative else self.file_ending_in(f"lib/{path}", folder)
        file = file or self.program.file(normpath(f"{folder or '.'}/{path}"))
        if not is_relative and (file is None or file is scope.file):
            found = (self.file_ending_in(f"{root}/{path}", folder) for root in ("test", "spec"))
            file = next(filter(None, found), None)
        return Module(file.root) if file else None if is_relative else Foreign(specifier)

    def import_name(self, specifier: str, scope: Symbol) -> str:
        return specifier.removeprefix("./") if specifier.startswith(("././", "./../")) else specifier

    def foreign_member(self, foreign: Foreign, name: str, role: int) -> MaybeValue:
        if not name[:1].isupper():
            return ForeignMember(f"{foreign.name}.{name}")
        return self.members.constant(foreign.name, name)

    def order_ancestors(self, lineages: list[list[MaybeValue]]) -> list[MaybeValue]:
        """Another file may add a mixin after the superclass was named."""
        ordered = sorted(lineages, key=lambda line: isinstance(line[0], Instance) and line[0].symbol.kind == "class")
        return super().order_ancestors(ordered)

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        return method.flags & STATIC == other.flags & STATIC

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        """Within a file the last definition wins. Between files that depends on what is loaded: the nearest, if any."""
        last = {one.file: one for one in callee.symbols if one.file is scope.file or not one.flags & forms.IN_A_BLOCK}
        if len(last) < 2:
            return list(last.values())
        if scope.file in last:
            return [last[scope.file]]
        nearness = {file: shared_folders(file.path, scope.file.path) for file in last}
        nearest = max(nearness.values())
        return [symbol for file, symbol in last.items() if nearness[file] == nearest]

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        if isinstance(receiver, EitherSelf):
            found = [self.resolver.members.of(one, name, role, scope) for one in receiver.receivers]
            return next((one for one in found if isinstance(one, Named)), None) or next(filter(None, found), None)
        if isinstance(receiver, Above):
            own = receiver.receiver.of if isinstance(receiver.receiver, Type) else receiver.receiver
            if isinstance(own, Variable) and isinstance(own.bound, Instance):
                above = self._member(own.bound, receiver.receiver, name, role, 1)
                # What is above a module depends on the class that includes it.
                return above or (ForeignMember(f"Object.{name}") if own.bound.symbol.kind == "class" else None)
        return None

    def _name(self, scope: Symbol, name: str, role: int) -> MaybeValue:
        if name[:1].isupper():
            return self.members.lexical_constant(scope, name)
        return self.resolver.names.own_member(scope, name, role)

    def _member(self, value: Instance, receiver: MaybeValue, name: str, role: int, skip: int) -> MaybeValue:
        symbol, is_of_class = value.symbol, isinstance(receiver, Type)
        if is_of_class and name[:1].isupper() and role != CALLEE:
            return self.members.inherited_constant(symbol, name) or Foreign(forms.path_of(symbol.namespace, name))
        if is_of_class and name[:1] != "@":
            found = self.members.of_class(symbol, name, skip)
        else:
            found = self.members.of_instance(symbol, "initialize" if name == CONSTRUCTORS else name, skip)
        owner_name = found.name.rpartition(".")[0] if isinstance(found, ForeignMember) and name != CONSTRUCTORS else ""
        if owner_name and (made_up := self._rails.made_up(value, receiver, name, owner_name)):
            return made_up
        is_on_self = symbol.name == "Object" or isinstance(
            receiver.of if isinstance(receiver, Type) else receiver, Variable
        )
        if is_on_self and not skip and (not isinstance(found, Named) or is_of_every_object(found)):
            found = self.members.top_level(name) or found
        if not isinstance(found, Named):
            return found
        owner = found.owner
        if owner and owner.generic:
            owner = substitute(owner, self.resolver.types.bindings(value))
        if name[:1] == "@" and len(found.symbols) > 1:
            return union_of([Named([field], receiver, owner) for field in found.symbols])
        return Named(found.symbols, receiver, owner)

    @evaluates(ROOT_NAMESPACE)
    def form_root_namespace(self, scope: Symbol) -> MaybeValue:
        return Foreign("")

    @evaluates(forms.ABOVE)
    def form_above(self, scope: Symbol, receiver: Expr) -> MaybeValue:
        return Above(self.resolver.evaluate(receiver, scope))

    @evaluates(forms.EITHER_SELF)
    def form_either_self(self, scope: Symbol, likelier: Expr, other: Expr) -> MaybeValue:
        return EitherSelf(self.resolver.evaluate(likelier, scope), self.resolver.evaluate(other, scope))

    @evaluates(forms.INSIDE)
    def form_inside(self, scope: Symbol, constant: Expr, class_id: int) -> MaybeValue:
        inside = scope.file.symbols[class_id]
        head = constant
        while head and head[TAG] in (APPLY, SCOPED):
            _, head, _ = head
        # Looking through the class's ancestors would need the very base that is being looked up.
        is_own = self.members.constant(self.program.touch(inside).namespace or "", last_name(head))
        return self.resolver.meaning(constant, inside if is_own else inside.parent or inside, TYPE)

    @evaluates(forms.YIELDED)
    def form_yielded(self, scope: Symbol, call: Expr, position: int) -> MaybeValue:
        resolver, found = self.resolver, []
        for callee in resolver.calls.callees(call, scope) if call and call[TAG] in (CALL, NEW) else ():
            for method in callee.chosen[:1]:
                for yielded in self.program.members(method, forms.YIELD) or ():
                    values = resolver.declared_value(yielded)
                    if isinstance(values, Tuple) and position < len(values.parts) and isinstance(callee.value, Named):
                        bindings = resolver.calls.receiver_bindings(callee.value, method)
                        found.append(substitute(values.parts[position], bindings))
        return union_of(found)

    @evaluates(forms.GIVEN)
    def form_given(self, scope: Symbol, method_id: int, position: int) -> MaybeValue:
        return self.resolver.parameter_values(scope.file.symbols[method_id])[position]

    @evaluates(forms.ALL_KNOWN)
    def form_all_known(self, scope: Symbol, options: Exprs) -> MaybeValue:
        values = [self.resolver.evaluate(option, scope) for option in options or (None,)]
        return union_of(values) if all(values) and LIBRARY_RESULT not in values else None

    @evaluates(forms.MODEL)
    def form_model(self, scope: Symbol, name: str) -> MaybeValue:
        """Rails looks in every module of the class's own name, however its declaration is nested."""
        owner: Symbol | None = scope
        while owner and owner.namespace is None:
            owner = owner.parent
        *outer, last = name_parts(name)
        around = (owner.namespace or "").split(".") if owner and outer[:1] != [""] else []
        for length in range(len(around), -1, -1):
            if found := self.members.constant(".".join(filter(None, (*around[:length], *outer))), last):
                return found
        return None

    @evaluates(forms.COLUMN)
    def form_column(self, scope: Symbol, model: Expr, name: str) -> MaybeValue:
        values = alternatives(self.resolver.evaluate(model, scope))
        return union_of([self._rails.column_or_association(one, name) for one in values])
