"""Matches arguments to parameters: which overload a call means, and what its type parameters stand for."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from synapses.model.facts import KEYWORD_ONLY, LAST_PARAMETER, OPTIONAL, OVERLOAD, RECEIVER_FIRST, VARIADIC, Parameter
from synapses.model.forms import ARGUMENTS, Call
from synapses.model.graph import ABSTRACT, STATIC
from synapses.resolve.dialect import CONVERTS, EXACT, LOOSE, MISFIT, UNDECIDED, Dialect
from synapses.resolve.symbols import CALLEE, CLASS_LIKE_KINDS, Symbol
from synapses.resolve.values import (
    Bindings,
    External,
    Instance,
    Intersection,
    MaybeValue,
    Named,
    Signature,
    Tuple,
    Type,
    Union,
    Value,
    Variable,
    identity,
    is_own,
    substitute,
    union_of,
)

if TYPE_CHECKING:
    from synapses.resolve.resolver import Resolver

_MAX_DEPTH = 6

_Pairs = Iterable[tuple[MaybeValue, MaybeValue]]


class Overloads:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver

    def choose(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        """The functions that fit the call best. More than one means that it cannot be told which."""
        own = scope.file.dialect.choose_overloads(callee, call, scope)
        return self.best_fitting(callee, call, scope) if own is None else own

    def best_fitting(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        """The general rule: by the number of arguments, then by their types."""
        symbols = callee.symbols
        if len(symbols) == 1:
            return symbols
        dialect = symbols[0].file.dialect
        signatures = [symbol for symbol in symbols if symbol.flags & OVERLOAD]
        if not signatures and not dialect.has_overloads:
            return symbols[-1:]
        candidates = [(s, slots) for s in signatures or symbols if (slots := self.slots(s, callee, call)) is not None]
        if len(candidates) < 2:
            return [candidates[0][0]] if candidates else symbols[-1:] if signatures else symbols
        arguments = [self._resolver.evaluate(argument, scope) for argument in call[ARGUMENTS]]
        scores = []
        for symbol, slots in candidates:
            parameters = self._resolver.parameter_values(symbol)
            fits = [
                self.fit(parameters[slot], argument, dialect) for slot, argument in zip(slots, arguments, strict=True)
            ]
            if signatures and MISFIT not in fits:
                return [symbol]
            if symbol.flags & RECEIVER_FIRST and callee.receiver and parameters:
                fits.append(self.fit(parameters[0], callee.receiver, dialect))
            has_other_arity = len(parameters) != len(slots) or any(
                flags & VARIADIC for _, _, flags in symbol.parameters
            )
            scores.append((-fits.count(MISFIT), sum(fits), not has_other_arity, not symbol.type_parameters))
        best = max(scores)
        chosen = [symbol for (symbol, _), score in zip(candidates, scores, strict=True) if score == best]
        return chosen[:1] if signatures else self._most_specific(chosen, arguments, dialect)

    def slots(self, function: Symbol, callee: Named, call: Call) -> list[int] | None:
        """The parameter that takes each argument; None if they do not match up."""
        _, _, arguments, keywords, _ = call
        parameters = function.parameters
        bound = (
            function.flags & RECEIVER_FIRST and callee.receiver is not None and not isinstance(callee.receiver, Type)
        )
        first = 1 if bound else 0
        if not keywords and len(parameters) == first + len(arguments):
            for _, _, flags in parameters:
                if flags > OPTIONAL:
                    break
            else:
                return list(range(first, len(parameters)))
        return matched_slots(parameters, first, keywords or (None,) * len(arguments))

    def fit(self, parameter: MaybeValue, argument: MaybeValue, dialect: Dialect) -> int:
        if (own := dialect.fit(parameter, argument)) is not None:
            return own
        if parameter is None or argument is None:
            return UNDECIDED
        if isinstance(parameter, Variable):
            if isinstance(argument, Variable) and argument.name == parameter.name:
                return EXACT
            bounded = self.fit(parameter.bound, argument, dialect)
            return MISFIT if bounded == MISFIT else max(bounded - 1, LOOSE + 1)
        if isinstance(parameter, Union):
            return max(self.fit(part, argument, dialect) for part in parameter.parts)
        if isinstance(parameter, Intersection):
            return min(self.fit(part, argument, dialect) for part in parameter.parts)
        if (
            isinstance(parameter, Instance)
            and parameter.symbol.name == dialect.root_type
            and parameter.symbol.file.is_library
        ):
            return EXACT if identity(argument) is parameter.symbol else LOOSE
        if isinstance(argument, Variable):
            return self.fit(parameter, argument.bound, dialect)
        if isinstance(argument, Union | Intersection):
            return max(self.fit(parameter, part, dialect) for part in argument.parts)
        if isinstance(argument, Signature | Named):
            return self._fit_function(parameter, argument, dialect)
        if isinstance(argument, Instance):
            return self._fit_instance(parameter, argument, dialect)
        return _fit_external(parameter, argument) if isinstance(argument, External) else UNDECIDED

    def unify(
        self, pattern: MaybeValue, actual: MaybeValue, bindings: Bindings, dialect: Dialect, depth: int = 0
    ) -> None:
        """Binds the type parameters in `pattern` to the matching parts of `actual`. The first binding stands."""
        if pattern is None or actual is None or not pattern.generic or depth > _MAX_DEPTH:
            return
        if not isinstance(pattern, Variable):
            for inner_pattern, inner_actual in self._matching_parts(pattern, actual, dialect):
                self.unify(inner_pattern, inner_actual, bindings, dialect, depth + 1)
        elif bindings.get(pattern.name) is None:
            bindings[pattern.name] = actual
            self.unify(pattern.bound, actual, bindings, dialect, depth + 1)

    def _matching_parts(self, pattern: Value, actual: Value, dialect: Dialect) -> _Pairs:
        if isinstance(pattern, Union | Intersection):
            # In `T | Promise<T>`, a promise should bind T to what it holds.
            return [(part, actual) for part in sorted(pattern.parts, key=lambda part: isinstance(part, Variable))]
        if isinstance(actual, Union):
            return [(pattern, part) for part in actual.parts]
        if isinstance(pattern, Type):
            return [(pattern.of, actual.of)] if isinstance(actual, Type) else ()
        if isinstance(pattern, Tuple):
            return zip(pattern.parts, actual.parts, strict=False) if isinstance(actual, Tuple) else ()
        if isinstance(pattern, Instance):
            if isinstance(actual, Tuple):
                return [(pattern, dialect.library_instance(dialect.tuple_type, union_of(actual.parts)))]
            described = dialect.stand_in(actual) if isinstance(actual, External) else actual
            if viewed := self._resolver.types.viewed_as(described, pattern.symbol):
                return zip(pattern.arguments, viewed.arguments, strict=False)
        if isinstance(pattern, Signature) or isinstance(actual, Signature | Named):
            return _parts_of_functions(self.as_signature(pattern, dialect), self.as_signature(actual, dialect))
        return (
            zip(pattern.arguments, getattr(actual, "arguments", ()), strict=False)
            if isinstance(pattern, External)
            else ()
        )

    def as_signature(self, value: MaybeValue, dialect: Dialect) -> Signature | None:
        """The value as something to call: a function, a constructor, a delegate or a functional interface."""
        resolver = self._resolver
        if isinstance(value, Signature):
            return value
        if isinstance(value, Variable):
            return self.as_signature(value.bound, dialect)
        if isinstance(value, Union | Intersection):
            return next(filter(None, (self.as_signature(part, dialect) for part in value.parts)), None)
        if isinstance(value, Type):
            return Signature((value.of,))
        if isinstance(value, External):
            value = dialect.stand_in(value)
        if isinstance(value, Instance):
            if dialect.single_method_interfaces_are_functions and value.symbol.kind == "interface":
                method = resolver.program.memo.get(self._single_method, value.symbol)
                value = Named([method], value, value) if method else None
            else:
                name = dialect.call_member
                value = resolver.members.of(value, name, CALLEE, value.symbol, extended=False) if name else None
        if not isinstance(value, Named):
            return None
        function = value.symbols[0]
        skip = 1 if function.flags & RECEIVER_FIRST and value.receiver and not isinstance(value.receiver, Type) else 0
        bindings = resolver.calls.receiver_bindings(value, function)
        parts = (*resolver.parameter_values(function)[skip:], resolver.declared_value(function))
        return Signature(tuple(substitute(part, bindings) for part in parts))

    def same_parameters(self, method: Symbol, other: Symbol) -> bool:
        if len(method.parameters) != len(other.parameters):
            return False
        pairs = zip(self._resolver.parameter_values(method), self._resolver.parameter_values(other), strict=True)
        if method.is_variadic != other.is_variadic:
            return False
        given = self._type_arguments_of_base(method, other)
        return all(
            own is None or base is None or self.same_erasure(own, base) or self._overrides_generic(own, base, given)
            for own, base in pairs
        )

    def same_erasure(self, one: MaybeValue, other: MaybeValue) -> bool:
        """Whether two types are the same, as far as they are known and have no type parameters."""
        if _erased(one) != _erased(other):
            return False
        if isinstance(one, Instance) and isinstance(other, Instance) and one.arguments and other.arguments:
            pairs = zip(one.arguments, other.arguments, strict=False)
            return all(not a or not b or a.generic or b.generic or self.same_erasure(a, b) for a, b in pairs)
        return True

    def _type_arguments_of_base(self, method: Symbol, other: Symbol) -> Bindings | None:
        """What the type parameters of the type that has `other` are in the type that has `method`."""
        types = self._resolver.types
        if method.parent is other.parent or not method.parent or not other.parent:
            return None
        if not other.parent.type_parameters or method.parent.kind not in CLASS_LIKE_KINDS:
            return {}
        base = types.viewed_as(types.self_value(method.parent), types.canonical(other.parent))
        return types.bindings(base) if base else {}

    def _overrides_generic(self, own: MaybeValue, base: MaybeValue, given: Bindings | None) -> bool:
        if given is None or not isinstance(base, Variable):
            return False
        return not given.get(base.name) or self.same_erasure(own, given[base.name])

    def _single_method(self, interface: Symbol) -> Symbol | None:
        """The one method that an interface leaves to be implemented."""
        resolver = self._resolver
        required = []
        for name in resolver.types.methods(interface):
            found = resolver.members.of(Instance(interface), name, CALLEE, interface, extended=False)
            methods = found.symbols if isinstance(found, Named) else ()
            required += [method for method in methods if method.flags & ABSTRACT and not method.flags & STATIC]
        return required[0] if len(required) == 1 else None

    def _fit_function(self, parameter: MaybeValue, function: Signature | Named, dialect: Dialect) -> int:
        wanted = self.as_signature(parameter, dialect)
        if wanted is None:
            could_be_callable = isinstance(parameter, External) or (_is_library(parameter) and _is_interface(parameter))
            return UNDECIDED if could_be_callable else MISFIT
        return EXACT if isinstance(function, Named) or len(wanted.parts) == len(function.parts) else LOOSE

    def _fit_instance(self, parameter: MaybeValue, argument: Instance, dialect: Dialect) -> int:
        if isinstance(parameter, Signature):
            return CONVERTS if self.as_signature(argument, dialect) else MISFIT
        if not isinstance(parameter, Instance | External):
            return UNDECIDED
        ancestry = self._resolver.types.ancestry(argument.symbol)
        erased = _erased(parameter)
        for distance, ancestor in enumerate(ancestry):
            if _erased(ancestor) == erased:
                viewed = (
                    self._resolver.types.viewed_as(argument, parameter.symbol)
                    if isinstance(parameter, Instance)
                    else None
                )
                inner = zip(parameter.arguments, viewed.arguments if viewed else (), strict=False)
                penalty = sum(self.fit(wanted, given, dialect) == MISFIT for wanted, given in inner)
                return LOOSE if penalty else max(EXACT - distance, CONVERTS + 1)
        could_be_hidden = isinstance(parameter, External) or _is_library(parameter)
        if not could_be_hidden:
            return MISFIT
        incomplete = any(not isinstance(ancestor, Instance) for ancestor in ancestry)
        incomplete |= isinstance(parameter, External) and argument.symbol.file.is_library
        return UNDECIDED if incomplete else MISFIT

    def _most_specific(self, tied: list[Symbol], arguments: list[MaybeValue], dialect: Dialect) -> list[Symbol]:
        """Where all arguments are known, the overload whose parameters would fit every other's."""
        if len(tied) < 2 or None in arguments:
            return tied
        values = self._resolver.parameter_values

        def narrower(one: Symbol, other: Symbol) -> bool:
            return all(
                self.fit(wide, narrow, dialect) > UNDECIDED
                for narrow, wide in zip(values(one), values(other), strict=False)
            )

        return [one for one in tied if all(narrower(one, other) for other in tied if other is not one)] or tied


def matched_slots(parameters: Sequence[Parameter], first: int, keywords: Sequence[str | None]) -> list[int] | None:
    flags = [own for _, _, own in parameters]
    slots, position = [], first
    for keyword in keywords:
        if keyword is None:
            if position >= len(parameters) or flags[position] & KEYWORD_ONLY:
                return None
            slots.append(position)
            position += not flags[position] & VARIADIC
        elif keyword == LAST_PARAMETER:
            if len(parameters) <= max([first, *(slot + 1 for slot in slots)]):
                return None
            slots.append(len(parameters) - 1)
        else:
            named = (
                i for i, (name, _, own) in enumerate(parameters) if name == keyword or own == KEYWORD_ONLY | VARIADIC
            )
            if (slot := next(named, None)) is None:
                return None
            slots.append(slot)
            position += slot == position and not flags[slot] & VARIADIC
    missing = (i not in slots and not flags[i] & (OPTIONAL | VARIADIC) for i in range(first, len(parameters)))
    return None if any(missing) else slots


def _fit_external(parameter: MaybeValue, argument: External) -> int:
    if isinstance(parameter, External):
        return EXACT if _last_name(parameter.name) == _last_name(argument.name) else UNDECIDED
    return MISFIT if is_own(parameter) else UNDECIDED


def _parts_of_functions(wanted: Signature | None, given: Signature | None) -> _Pairs:
    if not wanted or not given:
        return ()
    return [(wanted.parts[-1], given.parts[-1]), *zip(wanted.parts[:-1], given.parts[:-1], strict=False)]


def _erased(value: MaybeValue) -> object:
    if isinstance(value, Instance):
        return value.symbol
    return _last_name(value.name) if isinstance(value, External) else type(value)


def _last_name(name: str) -> str:
    return name.rpartition(".")[2]


def _is_library(value: MaybeValue) -> bool:
    return isinstance(value, Instance) and value.symbol.file.is_library


def _is_interface(value: MaybeValue) -> bool:
    return isinstance(value, Instance) and value.symbol.kind == "interface"
