"""Chooses among overloads as a compiler does, and notices when a call means none that the project declares."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from synapses.languages._nominal.flags import EXPLICIT
from synapses.model.facts import PRIVATE, RECEIVER_FIRST
from synapses.model.forms import ARGUMENTS, Call
from synapses.model.graph import CONSTRUCTOR
from synapses.resolve.dialect import LOOSE, MISFIT, UNDECIDED
from synapses.resolve.symbols import Symbol
from synapses.resolve.values import External, Instance, MaybeValue, Named, Type, Variable, substitute

if TYPE_CHECKING:
    from synapses.languages._nominal.dialect import NominalDialect


class Match(NamedTuple):
    method: Symbol
    fits: list[int]
    expanded: bool
    """Whether its last parameter collects the remaining arguments."""

    @property
    def closeness(self) -> int:
        """That anything fits the root type does not make it better than a type which the argument may have."""
        return sum(max(fit, LOOSE) for fit in self.fits)


class Selection:
    def __init__(self, dialect: "NominalDialect") -> None:
        self.dialect = dialect
        self.resolver = dialect.resolver

    def choose(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        """Nothing, if the call must mean a method that a base from a library has."""
        candidates = self.candidates(callee, call, scope)
        if len(candidates) == 1 and (not call[ARGUMENTS] or not self.may_have_others(callee)):
            return [candidates[0][0]]
        best = self.best(candidates, callee, call, scope)
        if best and MISFIT not in best[0].fits:
            return [match.method for match in best]
        if found := self.instead(callee, call, scope):
            return found
        if self.has_hidden_members(callee):
            return [match.method for match in best if match.method.file.is_library]
        return [match.method for match in best] or callee.symbols

    def candidates(self, callee: Named, call: Call, scope: Symbol) -> list[tuple[Symbol, list[int]]]:
        slots = self.resolver.overloads.slots
        return [
            (method, found)
            for method in callee.symbols
            if (not method.flags & (PRIVATE | EXPLICIT) or _is_accessible(method, scope))
            and (found := slots(method, callee, call)) is not None
        ]

    def best(self, candidates: list[tuple[Symbol, list[int]]], callee: Named, call: Call, scope: Symbol) -> list[Match]:
        if not candidates:
            return []
        arguments = [self.resolver.evaluate(argument, scope) for argument in call[ARGUMENTS]]
        matches = [self._match(method, slots, callee, arguments) for method, slots in candidates]
        if len(matches) == 1:
            return matches
        ranks = [self.rank(match) for match in matches]
        top = max(ranks)
        tied = [match for match, rank in zip(matches, ranks, strict=True) if rank == top]
        return self._most_specific(tied) if len(tied) > 1 else tied

    def rank(self, match: Match) -> tuple[int, ...]:
        raise NotImplementedError

    def fit(self, parameter: MaybeValue, argument: MaybeValue) -> int:
        if (wanted := _plain_type(parameter)) and (given := _plain_type(argument)):
            # A few pairs of types make up most calls.
            fit: int | None = self.resolver.program.memo.get(self._fit_plain_types, wanted, given)
            if fit is not None:
                return fit
        return self.resolver.overloads.fit(parameter, argument, self.dialect)

    def _fit_plain_types(self, *types: Symbol | str) -> int:
        parameter, argument = (External(one) if isinstance(one, str) else Instance(one) for one in types)
        return self.resolver.overloads.fit(parameter, argument, self.dialect)

    def collection(self, method: Symbol, element: MaybeValue) -> MaybeValue:
        """The type in which the method's last parameter collects its arguments."""
        return self.dialect.library_instance("ArrayOf", element)

    def instead(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        """What the call means when none of the callee's methods takes its arguments."""
        return ()

    def may_have_others(self, callee: Named) -> bool:
        return not callee.symbols[0].file.is_library and self.has_hidden_members(callee)

    def has_hidden_members(self, callee: Named) -> bool:
        """Whether the receiver derives from a type whose members are not all known."""
        if callee.symbols[0].flags & CONSTRUCTOR:
            return False
        receiver = callee.receiver.of if isinstance(callee.receiver, Type) else callee.receiver
        while isinstance(receiver, Variable):
            receiver = receiver.bound
        if not isinstance(receiver, Instance):
            return receiver is not None
        return self.resolver.program.memo.get(self._is_open, receiver.symbol)

    def _is_open(self, symbol: Symbol) -> bool:
        return any(
            not isinstance(ancestor, Instance)
            or (ancestor.symbol.file.is_library and ancestor.symbol.name != self.dialect.root_type)
            for ancestor in self.resolver.types.ancestry(symbol)
        )

    def _match(self, method: Symbol, slots: list[int], callee: Named, arguments: list[MaybeValue]) -> Match:
        resolver = self.resolver
        parameters = resolver.parameter_values(method)
        is_bound = method.flags & RECEIVER_FIRST and callee.receiver and not isinstance(callee.receiver, Type)
        if not method.flags & CONSTRUCTOR and any(parameter and parameter.generic for parameter in parameters):
            bindings = resolver.calls.receiver_bindings(callee, method)
            own = resolver.types.parameters(method)
            for variable in own:
                bindings.pop(variable.name, None)
            if is_bound and isinstance(parameters[0], Instance) and parameters[0].symbol.kind == "class":
                resolver.overloads.unify(parameters[0], callee.receiver, bindings, self.dialect)
            bindings = {variable.name: variable for variable in own} | bindings
            parameters = tuple([substitute(parameter, bindings) or parameter for parameter in parameters])
        fits = [self.fit(parameters[slot], argument) for slot, argument in zip(slots, arguments, strict=True)]
        expanded = bool(parameters and method.is_variadic)
        if expanded and slots.count(len(parameters) - 1) == 1 and isinstance(arguments[-1], Instance):
            whole = self.fit(self.collection(method, parameters[-1]), arguments[-1])
            if whole > UNDECIDED or (whole == UNDECIDED and arguments[-1].symbol.file.is_library):
                fits[-1], expanded = whole, False
        if is_bound:
            fits.insert(0, self.fit(parameters[0], callee.receiver))
        return Match(method, fits, expanded)

    def _most_specific(self, tied: list[Match]) -> list[Match]:
        """The overload whose parameters fit every other's. For an unknown argument, they must be equal."""
        overloads, values = self.resolver.overloads, self.resolver.parameter_values

        def beats(one: Match, other: Match) -> bool:
            if overloads.same_parameters(one.method, other.method):
                return True
            pairs = zip(one.fits, values(one.method), values(other.method), strict=False)
            return all(
                (overloads.fit(wide, narrow, self.dialect) > UNDECIDED and fit > UNDECIDED)
                or overloads.same_erasure(narrow, wide)
                for fit, narrow, wide in pairs
            )

        return [one for one in tied if all(beats(one, other) for other in tied if other is not one)][:1] or tied


def _plain_type(value: MaybeValue) -> Symbol | str | None:
    """All that there is to a value whose type has no arguments."""
    if type(value) is Instance:
        return None if value.arguments else value.symbol
    return value.name if type(value) is External and not value.arguments else None


def _is_accessible(method: Symbol, scope: Symbol) -> bool:
    if method.flags & EXPLICIT:
        return False
    if method.file is scope.file or method.parent is None:
        return True
    # Another part of a partial class.
    outer: Symbol | None = scope
    while outer and outer.name != method.parent.name:
        outer = outer.parent
    return outer is not None
