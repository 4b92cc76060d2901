"""Works out what a call runs, what it returns, and what it expects of a callback."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from synapses.model.facts import EXTENSION, PROPERTY, RECEIVER_FIRST
from synapses.model.forms import ARGUMENTS, CALL, CALLED, NEW, TAG, TYPE_ARGUMENTS, Call, Expr
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS
from synapses.resolve.symbols import CALLEE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    SELF_TYPE,
    Bindings,
    External,
    Foreign,
    ForeignMember,
    Instance,
    MaybeValue,
    Named,
    Super,
    Type,
    Variable,
    alternatives,
    substitute,
    union_of,
)

if TYPE_CHECKING:
    from synapses.resolve.resolver import Resolver


class Callee:
    """One thing that a call may run."""

    __slots__ = ("chosen", "constructed", "holder", "value")

    def __init__(
        self,
        value: MaybeValue,
        chosen: Sequence[Symbol] = (),
        constructed: MaybeValue = None,
        holder: Symbol | None = None,
    ) -> None:
        self.value = value
        """A Named for a function or a constructor; else whatever is called."""
        self.chosen = chosen
        """The overloads that fit best."""
        self.constructed = constructed
        self.holder = holder
        """The variable or field that the call names, if it names one."""


class Calls:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._memo = resolver.program.memo
        self._callees: dict[int, tuple[Call, list[Callee]]] = {}

    def finish_file(self) -> None:
        self._callees.clear()

    def callees(self, call: Call, scope: Symbol) -> list[Callee]:
        if self._memo.depth:
            return self._find_callees(call, scope)
        if (found := self._callees.get(id(call))) is None:
            found = self._callees[id(call)] = call, self._find_callees(call, scope)
        return found[1]

    def result(self, call: Call, scope: Symbol) -> MaybeValue:
        callees = self.callees(call, scope)
        if len(callees) == 1:
            return self._result(callees[0], call, scope)
        return union_of([self._result(callee, call, scope) for callee in callees])

    def method_result(
        self, receiver: MaybeValue, name: str, scope: Symbol, arguments: tuple[Expr, ...] = ()
    ) -> MaybeValue:
        """What a call of the method would return. Dialects build iteration, operators and the like on it."""
        resolver = self._resolver
        found = resolver.members.of(receiver, name, CALLEE, scope)
        call: Call = (CALL, None, arguments, None, ())
        methods = [meaning for meaning in alternatives(found) if isinstance(meaning, Named)]
        return union_of([self._result(self._callee(meaning, call, scope), call, scope) for meaning in methods])

    def expected(self, call: Call, position: int, scope: Symbol) -> MaybeValue:
        """A value of the type that the argument at that position should have."""
        resolver = self._resolver
        for callee in self.callees(call, scope):
            if isinstance(callee.value, Named):
                for function in callee.chosen:
                    if slots := resolver.overloads.slots(function, callee.value, call):
                        wanted = resolver.parameter_values(function)[slots[position]]
                        return wanted and substitute(wanted, self._bindings(callee, function, call, scope))
            elif (signature := resolver.overloads.as_signature(callee.value, scope.file.dialect)) and position < len(
                signature.parts
            ) - 1:
                return signature.parts[position]
            elif isinstance(callee.value, Foreign | ForeignMember):
                return LIBRARY_RESULT
        return None

    def receiver_bindings(self, named: Named, member: Symbol) -> Bindings:
        """What the type parameters of the member's type stand for, when it is reached this way."""
        types, receiver, parent = self._resolver.types, named.receiver, member.parent
        bindings = member.file.dialect.new_bindings()
        if receiver is None or parent is None:
            return bindings
        bindings[SELF_TYPE] = receiver.of if isinstance(receiver, Type) else receiver
        if parent.kind == EXTENSION:
            self._resolver.overloads.unify(types.extended_type(parent), named.owner, bindings, member.file.dialect)
        elif isinstance(named.owner, Instance):
            # Overloads that were gathered from several ancestors share the nearest one as their owner.
            owner = (
                named.owner
                if named.owner.symbol is parent
                else types.viewed_as(bindings[SELF_TYPE], types.canonical(parent))
            )
            bindings.update(types.bindings(owner or named.owner))
        return bindings

    def _find_callees(self, call: Call, scope: Symbol) -> list[Callee]:
        dialect = scope.file.dialect
        if dialect.find_callee:
            meaning = dialect.find_callee(call, scope)
        else:
            meaning = self._resolver.meaning(call[CALLED], scope, dialect.new_role if call[TAG] == NEW else CALLEE)
        if meaning is None:
            return []
        if type(meaning) is Foreign and call[TAG] != NEW:
            return [Callee(meaning)]
        if isinstance(meaning, Named) and len(meaning.symbols) > 1 and call[TAG] == NEW:
            meaning = Named(
                [symbol for symbol in meaning.symbols if symbol.kind not in CALLABLE_KINDS] or meaning.symbols
            )
        return [self._callee(one, call, scope) for one in alternatives(meaning)]

    def _callee(self, meaning: MaybeValue, call: Call, scope: Symbol) -> Callee:
        resolver = self._resolver
        holder = None
        value = meaning
        if type(meaning) is Named:
            first = meaning.symbols[0]
            if first.kind in CALLABLE_KINDS and not first.flags & PROPERTY:
                chosen = resolver.overloads.choose(meaning, call, scope)
                return Callee(meaning, chosen) if chosen else Callee(ForeignMember(first.name))
            value = resolver.value_of(meaning, CALLEE, len(call[TYPE_ARGUMENTS]))
            holder = next((s for s in meaning.symbols if s.kind in DATA_KINDS or s.flags & PROPERTY), None)
            dialect = scope.file.dialect
            if holder and dialect.has_extensions and not resolver.overloads.as_signature(value, dialect):
                # A field that cannot be called does not hide an extension method.
                methods = meaning.receiver and resolver.members.extension_methods(meaning.receiver, first.name, scope)
                if methods:
                    return self._callee(methods, call, scope)
            if first.kind == "variant":
                return Callee(None, (), resolver.variant_value(meaning, call, scope), first)
        elif isinstance(value, Super):
            bases = resolver.types.lineage(value.of)
            value = Type(bases[1] if len(bases) > 1 else External("object"))
        if isinstance(value, Foreign) and call[TAG] == NEW:
            value = Type(External(value.name))
        if isinstance(value, Type):
            made = value.of
            concrete = made.bound if isinstance(made, Variable) else made
            if isinstance(concrete, Instance) and (constructors := resolver.members.constructors(concrete)):
                return Callee(constructors, resolver.overloads.choose(constructors, call, scope), made, holder)
            return Callee(value, (), made, holder)
        if isinstance(value, (Instance, Variable)) and (name := scope.file.dialect.call_member):
            method = resolver.members.of(value, name, CALLEE, scope, extended=False)
            value = method if isinstance(method, Named) and method.symbols[0].kind in CALLABLE_KINDS else value
        return Callee(
            value, resolver.overloads.choose(value, call, scope) if isinstance(value, Named) else (), None, holder
        )

    def _result(self, callee: Callee, call: Call, scope: Symbol) -> MaybeValue:
        resolver, value = self._resolver, callee.value
        if callee.constructed:
            return self._construct(callee, call, scope)
        if type(value) is Named and callee.chosen:
            function = callee.chosen[0]
            if function.file.is_library and (own := scope.file.dialect.call_result(value, call, scope)):
                return own
            result = resolver.declared_value(function)
            if result is not None and result.generic:
                result = substitute(result, self._bindings(callee, function, call, scope))
            return LIBRARY_RESULT if result is None and function.file.is_library else result
        if isinstance(value, (Foreign, ForeignMember)) or value is LIBRARY_RESULT:
            return scope.file.dialect.call_result(value, call, scope) or LIBRARY_RESULT
        results = []
        for one in alternatives(value):
            signature = resolver.overloads.as_signature(one, scope.file.dialect)
            results.append(signature and signature.parts[-1])
        return union_of(results)

    def _construct(self, callee: Callee, call: Call, scope: Symbol) -> MaybeValue:
        made = callee.constructed
        if isinstance(made, External) and call[TYPE_ARGUMENTS]:
            return External(
                made.name, tuple(self._resolver.types.instance_of(expr, scope) for expr in call[TYPE_ARGUMENTS])
            )
        if (
            not isinstance(made, Instance)
            or made.arguments
            or not (variables := self._resolver.types.parameters(made.symbol))
        ):
            return made
        if call[TYPE_ARGUMENTS]:
            return Instance(
                made.symbol, tuple(self._resolver.types.instance_of(expr, scope) for expr in call[TYPE_ARGUMENTS])
            )
        bindings = self._bindings(callee, callee.chosen[0], call, scope) if callee.chosen else {}
        return Instance(made.symbol, tuple(bindings.get(variable.name) for variable in variables))

    def _bindings(self, callee: Callee, function: Symbol, call: Call, scope: Symbol) -> Bindings:
        resolver, named, dialect = self._resolver, callee.value, function.file.dialect
        assert isinstance(named, Named)
        bindings = self.receiver_bindings(named, function)
        own = resolver.types.parameters(function)
        for variable in own:
            bindings.pop(variable.name, None)
        if call[TYPE_ARGUMENTS]:
            made = callee.constructed
            variables = resolver.types.parameters(made.symbol) if isinstance(made, Instance) else own
            bindings.update(
                (v.name, resolver.types.instance_of(expr, scope))
                for v, expr in zip(variables, call[TYPE_ARGUMENTS], strict=False)
            )
        parameters = resolver.parameter_values(function)
        if function.flags & RECEIVER_FIRST and parameters and not isinstance(named.receiver, Type):
            resolver.overloads.unify(parameters[0], named.receiver, bindings, dialect)
        for slot, argument in zip(resolver.overloads.slots(function, named, call) or (), call[ARGUMENTS], strict=False):
            if argument and (wanted := parameters[slot]) and wanted.generic:
                resolver.overloads.unify(wanted, resolver.evaluate(argument, scope), bindings, dialect)
        return bindings
