"""How well arguments fit in Kotlin, and which overload that makes a call mean."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from synapses.languages._nominal.dialect import concrete
from synapses.languages._nominal.flags import OVERRIDING
from synapses.languages._nominal.selection import Match, Selection
from synapses.languages.java.dialect import JavaConversions
from synapses.languages.kotlin import forms
from synapses.model.facts import RECEIVER_FIRST, VARIADIC
from synapses.model.forms import ARGUMENTS, Call
from synapses.resolve.dialect import CONVERTS, EXACT, LOOSE, MISFIT, UNDECIDED
from synapses.resolve.symbols import Symbol
from synapses.resolve.values import External, Instance, Named, Signature, Type, Value

if TYPE_CHECKING:
    from synapses.languages.kotlin.dialect import Dialect


class ExtensionSignature(Signature):
    """A function with a receiver, which is its first part."""

    __slots__ = ()


class Reference(Signature):
    """The value of `a::b`. Its only part is its result."""

    __slots__ = ()


class KotlinConversions(JavaConversions):
    dialect: "Dialect"

    def fit(self, parameter: Value, argument: Value) -> int | None:
        if isinstance(argument, Type):
            return self.resolver.overloads.fit(parameter, self.dialect.as_receiver(argument), self.dialect)
        if isinstance(argument, Signature) and (
            wanted := self.resolver.overloads.as_signature(parameter, self.dialect)
        ):
            fit = self._fit_lambda(wanted, argument)
            return fit if wanted is parameter or fit == MISFIT else fit - 1
        if isinstance(argument, Signature) and isinstance(parameter, Instance) and not self.is_root(parameter):
            return MISFIT
        if isinstance(parameter, Signature) and isinstance(argument, External):
            return CONVERTS if argument.name == "null" else MISFIT if self.primitive(argument) else UNDECIDED
        return super().fit(parameter, argument)

    def fit_null(self, parameter: Instance | External) -> int:
        return CONVERTS

    def _fit_lambda(self, wanted: Signature, given: Signature) -> int:
        """One that names no parameter may take one, as `it`."""
        count, own = (len(one.parts) - 1 - isinstance(one, ExtensionSignature) for one in (wanted, given))
        if (
            len(given.parts) != len(wanted.parts)
            and own != count
            and (own, count) != (0, 1)
            and type(given) is not Reference
        ):
            return MISFIT
        result = wanted.parts[-1]
        if isinstance(result, External) and result.name == "void":
            return EXACT - 2
        return LOOSE + 1 if self.resolver.overloads.fit(result, given.parts[-1], self.dialect) == MISFIT else EXACT


class KotlinSelection(Selection):
    def choose(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        if len(callee.symbols) == 1:
            return callee.symbols
        return [match.method for match in self.matches(callee, call, scope)] or callee.symbols

    def matches(self, callee: Named, call: Call, scope: Symbol) -> list[Match]:
        """The best of those that take so many arguments."""
        candidates = self.candidates(callee, call, scope)
        for position, argument in enumerate(call[ARGUMENTS]):
            if forms.SPREAD.matches(argument):
                candidates = [
                    (one, slots) for one, slots in candidates if one.parameters[slots[position]][2] & VARIADIC
                ]
        best = self.best(candidates, callee, call, scope)
        if len(best) < 2:
            return best
        # Of those that take the arguments as the same types, the one that leaves the least to defaults and `vararg`.
        slots_of, values = dict(candidates), self.resolver.parameter_values
        receiver = [0] if best[0].method.flags & RECEIVER_FIRST else []
        taken = [[values(one.method)[slot] for slot in receiver + slots_of[one.method]] for one in best]
        same = self.resolver.overloads.same_erasure
        if all(same(one, other) for types in taken[1:] for one, other in zip(taken[0], types, strict=True)):
            return [min(best, key=lambda match: (match.expanded, len(match.method.parameters)))]
        return best

    def candidates(self, callee: Named, call: Call, scope: Symbol) -> list[tuple[Symbol, list[int]]]:
        found = super().candidates(callee, call, scope)
        for method in callee.symbols:
            if method.flags & OVERRIDING and all(method is not one for one, _ in found):
                slots = self.resolver.overloads.slots(self.first_declaration(method), callee, call)
                found += [] if slots is None else [(method, slots)]
        return found

    def first_declaration(self, method: Symbol) -> Symbol:
        """An override has the default values of what it overrides."""
        types, seen = self.resolver.types, []
        while method.flags & OVERRIDING and method.parent and method not in seen:
            seen.append(method)
            method = next(iter(types.overridden_by(method, concrete(types.self_value(method.parent)))), method)
        return method

    def has_unknown_base(self, symbol: Symbol) -> bool:
        return self.resolver.program.memo.get(self._is_open, symbol)

    def rank(self, match: Match) -> tuple[int, ...]:
        return -match.fits.count(MISFIT), match.closeness

    def _most_specific(self, tied: list[Match]) -> list[Match]:
        is_alike = len({(len(match.method.parameters), match.expanded) for match in tied}) == 1
        return super()._most_specific(tied) if is_alike else tied
