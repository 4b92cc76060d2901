"""What the resolver needs to know of C++."""

from collections.abc import Sequence

from synapses.extract.special_forms import ROOT_NAMESPACE
from synapses.languages._c_family import forms
from synapses.languages._c_family.dialect import FamilyDialect, is_pointer, pointed_to
from synapses.languages._c_family.forms import POINTER_TYPE, SPECIALISATION, VIRTUAL
from synapses.languages._c_family.scopes import Namespace
from synapses.languages._nominal.dialect import concrete, is_foreign
from synapses.languages.catalog import Language
from synapses.languages.cpp.conversions import CppConversions, settled
from synapses.languages.cpp.overloads import CppSelection
from synapses.model.facts import PROTOTYPE, UNLISTED, namespace_key
from synapses.model.forms import CALL, MEMBER, Call, Expr, Exprs
from synapses.model.graph import DATA_KINDS
from synapses.resolve import dialect
from synapses.resolve.resolver import Resolver
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import ANY_ROLE, CALLEE, CONSTRUCTORS, VALUE, File, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    Bindings,
    External,
    Foreign,
    Instance,
    MaybeValue,
    Named,
    Tuple,
    Type,
    alternatives,
    is_own,
    substitute,
    union_of,
)

_MAX_ARROWS = 4
_COMMON_METHODS = """
at back begin c_str clear data empty emplace_back end erase find front get insert length push_back reset size str
substr swap
"""


class Dialect(FamilyDialect):
    implicit_members = True
    has_extensions = True
    call_member = "operator()"
    common_methods = frozenset(_COMMON_METHODS.split())
    conversions_class = CppConversions
    selection_class = CppSelection

    def __init__(self, resolver: Resolver, language: Language) -> None:
        super().__init__(resolver, language)
        self.selection = CppSelection(self)
        self.cpp_conversions = CppConversions(self)
        self.only_by_arguments = External("")
        """The owner of functions that no scope offers, so that only the types of a call's arguments can find them."""

    def for_file(self, file: File) -> dialect.Dialect:
        """A header of Objective-C is listed as C++, but was lowered as what it is."""
        return self.program.dialect_for("objc") if file.has_nodes and not file.data else self

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        published = self.program.published(forms.namespaced_function_key(name)) if role == CALLEE else ()
        functions = [symbol for symbol in published if symbol.kind == "function"]
        return Named(functions, None, self.only_by_arguments) if functions else Foreign(name)

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        if not isinstance(receiver, Namespace):
            return super().missing_member(receiver, name, role, scope)
        found = self.program.memo.get(self.scopes.in_namespace, receiver.name, name, role, scope.file)
        return found or Foreign(f"{receiver.name}.{name}".lstrip("."))

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        # A prototype with no node is all that a source file says of a library's function.
        return [one for one in self.selection.choose(callee, call, scope) if not one.flags & UNLISTED]

    def apply(self, generic: MaybeValue, arguments: tuple[MaybeValue, ...]) -> MaybeValue:
        """The specialisation of a class template that surely takes these arguments, the narrowest first."""
        primary = generic.of if isinstance(generic, Type) and not generic.parameters else None
        if not arguments or not is_own(primary) or primary.arguments:
            return None
        fitting = []
        for symbol in self.program.memo.get(self._specialisations, primary.symbol) or ():
            pattern = self.resolver.declared_value(symbol)
            wanted = pattern.parts if isinstance(pattern, Tuple) else ()
            if len(wanted) == len(arguments) and all(map(self.cpp_conversions.is_surely_same, wanted, arguments)):
                bindings: Bindings = {}
                self.resolver.overloads.unify(pattern, Tuple(arguments), bindings, self)
                own = tuple([bindings.get(variable.name) for variable in self.resolver.types.parameters(symbol)])
                fitting.append((not own, Tuple(wanted).size, Instance(symbol, own)))
        return Type(max(fitting, key=lambda one: one[:2])[2]) if fitting else None

    def _specialisations(self, primary: Symbol) -> list[Symbol]:
        parent = primary.parent or primary
        namesakes = list(self.program.members(parent, primary.name) or ())
        if parent.namespace is not None:
            namesakes += self.program.published(namespace_key(self.family, parent.namespace, primary.name))
        return [symbol for symbol in dict.fromkeys(namesakes) if symbol.flags & SPECIALISATION]

    def declarations(self, symbols: Sequence[Symbol]) -> list[Symbol]:
        """One for each function: the one that has its default arguments, `virtual` and `explicit`."""
        return list(self.selection.functions(tuple(symbols)))

    def prototypes_of(self, function: Symbol) -> Sequence[Symbol]:
        leading, _ = self._function_of(function)
        return [leading] if leading.flags & PROTOTYPE else []

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        """The edge goes from body to body, as calls do."""
        (_, own_bodies), (leading, bodies) = self._function_of(method), self._function_of(other)
        stands_for_both = method in (own_bodies or [method]) and other in (bodies or [other])
        return bool(leading.flags & VIRTUAL) and stands_for_both and self.selection.overrides(method, other)

    def _function_of(self, symbol: Symbol) -> tuple[Symbol, list[Symbol]]:
        """The leading declaration and the bodies of the function that the symbol declares or defines."""
        parent = symbol.parent or symbol
        owner = concrete(self.resolver.types.self_value(parent)) if symbol.kind == "method" else None
        if isinstance(owner, Instance):
            name = CONSTRUCTORS if symbol.name == parent.name else symbol.name
            found = self.resolver.members.declared(owner.symbol, name, CALLEE)
        else:
            found = self.resolver.names.lookup(parent, symbol.name, CALLEE)
        namesakes = tuple([one for part in alternatives(found) if isinstance(part, Named) for one in part.symbols])
        functions = self.selection.functions(namesakes).items()
        return next(((one, bodies) for one, bodies in functions if one is symbol or symbol in bodies), (symbol, []))

    @evaluates(ROOT_NAMESPACE)
    def form_root_namespace(self, scope: Symbol) -> MaybeValue:
        return Namespace("")

    @evaluates(forms.CONSTANT)
    def form_constant(self, scope: Symbol, value: Expr) -> MaybeValue:
        return self.resolver.evaluate(value, scope)

    @evaluates(forms.MOVABLE)
    def form_movable(self, scope: Symbol, value: Expr) -> MaybeValue:
        return self.resolver.evaluate(value, scope)

    @evaluates(forms.POINTER)
    def form_pointer(self, scope: Symbol, value: Expr) -> MaybeValue:
        target = self.resolver.evaluate(value, scope)
        return target if isinstance(target, Named) else External(POINTER_TYPE, (target,))

    @evaluates(forms.TARGET)
    def form_target(self, scope: Symbol, pointer: Expr) -> MaybeValue:
        return self._behind(self.resolver.evaluate(pointer, scope), "operator*", scope)

    @evaluates(forms.ARROW)
    def form_arrow(self, scope: Symbol, pointer: Expr) -> MaybeValue:
        value = self.resolver.evaluate(pointer, scope)
        for _ in range(_MAX_ARROWS):
            target = self._behind(value, "operator->", scope)
            if target is value or not isinstance(concrete(value), Instance):
                return target
            value = target
        return None

    def _behind(self, value: MaybeValue, operator: str, scope: Symbol) -> MaybeValue:
        if is_pointer(value):
            return pointed_to(value)
        if isinstance(value, External):
            # A library's template that is used like a pointer most likely holds its first argument.
            return value.arguments[0] if value.arguments else LIBRARY_RESULT
        if isinstance(self.resolver.members.of(value, operator, CALLEE, scope, extended=False), Named):
            return self.resolver.calls.method_result(value, operator, scope)
        return value  # it was declared in C, where pointers are not marked

    def element(self, items: MaybeValue, scope: Symbol) -> MaybeValue:
        if isinstance(items, External):
            return items.arguments[0] if len(items.arguments) == 1 else LIBRARY_RESULT
        first = self.resolver.calls.method_result(items, "begin", scope)
        return self._behind(first, "operator*", scope) if first else LIBRARY_RESULT if is_foreign(items) else None

    def form_index(self, scope: Symbol, items: Expr, arguments: Exprs) -> MaybeValue:
        value = self.resolver.evaluate(items, scope)
        if isinstance(value, External):
            return value.arguments[-1] if value.arguments else LIBRARY_RESULT
        if isinstance(self.resolver.members.of(value, "operator[]", CALLEE, scope, extended=False), Named):
            return self.resolver.evaluate((CALL, (MEMBER, items, "operator[]"), arguments, None, ()), scope)
        return value

    def form_operator(self, scope: Symbol, operator: str, left: Expr, right: Expr) -> MaybeValue:
        resolver = self.resolver
        value = resolver.evaluate(left, scope)
        overload = self.form_operation(scope, operator, left, right)
        if isinstance(overload, Named):
            function = overload.symbols[0]
            return substitute(resolver.declared_value(function), resolver.calls.receiver_bindings(overload, function))
        if isinstance(settled(value), Instance):
            return value
        other = resolver.evaluate(right, scope)
        return other if isinstance(other, Instance) else self.conversions.promoted(operator, value, other)

    @evaluates(forms.OPERATION)
    def form_operation(self, scope: Symbol, operator: str, left: Expr, right: Expr) -> MaybeValue:
        name, resolver = f"operator{operator}", self.resolver
        if not self.program.has_publisher(forms.namespaced_function_key(name)):
            return None
        value = resolver.evaluate(left, scope)
        if not is_own(settled(value)) and not is_own(settled(resolver.evaluate(right, scope))):
            return None
        methods = resolver.members.of(value, name, CALLEE, scope, extended=False)
        as_method: Call = (CALL, (MEMBER, left, name), (right,), None, ())
        if isinstance(methods, Named) and (chosen := self.selection.viable(methods, as_method, scope)):
            return Named(chosen, methods.receiver, methods.owner)
        functions = self.selection.by_arguments(name, (left, right), scope)
        chosen = functions and self.selection.viable(Named(functions), (CALL, None, (left, right), None, ()), scope)
        return Named(chosen) if chosen else None

    @evaluates(forms.IMPLIED_CALL)
    def form_implied_call(self, scope: Symbol, call: Call) -> MaybeValue:
        callees = self.resolver.calls.callees(call, scope)
        return union_of([Named(one.chosen) for one in callees if one.constructed and len(one.chosen) == 1])

    @evaluates(forms.INITIALISED)
    def form_initialised(self, scope: Symbol, name: Expr) -> MaybeValue:
        found = self.resolver.meaning(name, scope, ANY_ROLE)
        is_field = isinstance(found, Named) and found.symbols[0].kind in DATA_KINDS
        return Type(self.resolver.value_of(found)) if is_field else found

    @evaluates(forms.BOUND_PART)
    def form_bound_part(self, scope: Symbol, whole: Expr, position: int) -> MaybeValue:
        value = settled(self.resolver.evaluate(whole, scope))
        if is_own(value):
            members = self.program.all_members(value.symbol).items()
            fields = [name for name, (symbol, *_) in members if symbol.kind == "field"][position:]
            return self.resolver.value_of(self.resolver.members.of(value, fields[0], VALUE, scope)) if fields else None
        parts = value.arguments if isinstance(value, Instance | External) else ()
        return parts[position] if position < len(parts) else None
