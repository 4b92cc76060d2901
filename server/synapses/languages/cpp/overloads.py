"""Chooses among declarations, which hold the default arguments, and then goes to the definition of the one chosen."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from synapses.languages._c_family import forms
from synapses.languages._c_family.forms import CONST_METHOD, MACRO
from synapses.languages._nominal.selection import Match, Selection
from synapses.languages.cpp.conversions import settled
from synapses.model.facts import ALIAS, EXTENSION, OPTIONAL, PROTOTYPE
from synapses.model.forms import (
    ARGUMENTS,
    CALL,
    CALLED,
    FIRST,
    MEMBER,
    NAME,
    NEW,
    SELF,
    TAG,
    TYPE_ARGUMENTS,
    Call,
    Expr,
    Exprs,
)
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR
from synapses.resolve.dialect import EXACT, MISFIT, UNDECIDED
from synapses.resolve.symbols import CALLEE, Symbol
from synapses.resolve.values import External, Instance, MaybeValue, Named, Signature, Variable

if TYPE_CHECKING:
    from synapses.languages.cpp.dialect import Dialect

_FEW_OVERLOADS = 8

Definitions = dict[Symbol, list[Symbol]]
"""Each function's leading declaration, with its definitions."""


class CppSelection(Selection):
    dialect: "Dialect"

    def choose(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        first = callee.symbols[0]
        if first.flags & MACRO:
            return callee.symbols
        symbols = (*callee.symbols, *self._further(callee, call, scope))
        is_unseen = callee.owner is self.dialect.only_by_arguments
        if len(symbols) == 1 and not first.flags & CONSTRUCTOR and not is_unseen:
            return symbols
        functions = self.functions(symbols[len(callee.symbols) :] if is_unseen else symbols)
        leading = Named(list(functions), callee.receiver, callee.owner)
        candidates = self.candidates(leading, call, scope)
        if call[TYPE_ARGUMENTS] and not first.flags & CONSTRUCTOR:
            candidates = [one for one in candidates if one[0].type_parameters] or candidates
        if len(candidates) == 1 and not (first.flags & CONSTRUCTOR and len(call[ARGUMENTS]) == 1):
            chosen = [candidates[0][0]]
        else:
            best = self.best(candidates, leading, call, scope)
            if first.flags & CONSTRUCTOR and (not best or self._copies(best[0], callee, call, scope)):
                return ()
            chosen = self._break_tie(best, call, scope)
            if not chosen and not (callee.is_guess or is_unseen):
                chosen = list(functions)
        return [one for function in chosen for one in self._bodies(function, functions[function], callee, scope)]

    def viable(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        """Like `choose`, but only if the arguments are known to fit: a built-in operator may be meant instead."""
        functions = self.functions(tuple(callee.symbols))
        leading = Named(list(functions), callee.receiver, callee.owner)
        best = self.best(self.candidates(leading, call, scope), leading, call, scope)
        chosen = self._break_tie([match for match in best if MISFIT not in match.fits], call, scope)
        return self._bodies(chosen[0], functions[chosen[0]], callee, scope) if len(chosen) == 1 else ()

    def functions(self, symbols: tuple[Symbol, ...]) -> Definitions:
        return self.resolver.program.memo.get(self._functions, symbols) or {}

    def candidates(self, callee: Named, call: Call, scope: Symbol) -> list[tuple[Symbol, list[int]]]:
        slots = self.resolver.overloads.slots
        return [(one, found) for one in callee.symbols if (found := slots(one, callee, call)) is not None]

    def rank(self, match: Match) -> tuple[int, ...]:
        return -match.fits.count(MISFIT), match.closeness

    def collection(self, method: Symbol, element: MaybeValue) -> MaybeValue:
        return External("void")

    def _most_specific(self, tied: list[Match]) -> list[Match]:
        """Where every argument is known, a plain function beats a template, and a narrow template a wide one."""
        if any(UNDECIDED in match.fits for match in tied):
            return tied
        values = self.resolver.parameter_values
        ranks = [
            (not match.expanded, not match.method.type_parameters, sum(one.size for one in values(match.method) if one))
            for match in tied
        ]
        best = max(ranks)
        if best[1]:
            return [match for match, rank in zip(tied, ranks, strict=True) if rank[:2] == best[:2]]
        return [match for match, rank in zip(tied, ranks, strict=True) if rank == best]

    def _break_tie(self, tied: list[Match], call: Call, scope: Symbol) -> list[Symbol]:
        """By `const` and `&&`, among functions whose types are otherwise the same."""
        functions = [match.method for match in tied]
        if len(functions) < 2 or any(self._likeness(functions[0], other) < 0 for other in functions[1:]):
            return functions
        called = call[CALLED]
        receiver = called[1] if called and called[TAG] == MEMBER else called
        is_constant = self._is_constant(receiver, scope)

        def suitability(function: Symbol) -> int:
            score = int(bool(function.flags & CONST_METHOD) == is_constant)
            for (_, wanted, _), given in zip(function.parameters, call[ARGUMENTS], strict=False):
                if forms.MOVABLE.matches(wanted):
                    score += 2 if given and given[TAG] in (CALL, NEW) else -2
                else:
                    score += forms.CONSTANT.matches(wanted) == self._is_constant(given, scope)
            return score + 4 * self.dialect.build.is_active(function, scope.file)

        return [max(functions, key=suitability)]

    def _is_constant(self, value: Expr, scope: Symbol) -> bool:
        while value and not forms.CONSTANT.matches(value):
            if value[TAG] == FIRST:
                value = value[1][0]
            elif value[TAG] == MEMBER:
                value = value[1]
            elif inner := forms.ARROW.operands(value) or forms.TARGET.operands(value) or forms.POINTER.operands(value):
                (value,) = inner
                if value and value[TAG] == NAME:
                    return False  # a constant object's pointers still lead to things that can change
            elif value[TAG] == CALL:
                callees = self.resolver.calls.callees(value, scope)
                return any(forms.CONSTANT.matches(one.value) for callee in callees for one in callee.chosen)
            else:
                return value[TAG] in (NAME, SELF) and bool(scope.flags & CONST_METHOD)
        return bool(value)

    def _copies(self, best: Match, callee: Named, call: Call, scope: Symbol) -> bool:
        """Whether the call means the copy constructor that the compiler makes."""
        if len(call[ARGUMENTS]) != 1 or best.fits[0] == EXACT:
            return False
        given = settled(self.resolver.evaluate(call[ARGUMENTS][0], scope))
        made = callee.receiver
        is_copy = isinstance(given, Instance) and isinstance(made, Instance) and given.symbol is made.symbol
        return is_copy or best.fits[0] == MISFIT

    def _bodies(self, function: Symbol, defined: list[Symbol], callee: Named, scope: Symbol) -> Sequence[Symbol]:
        return (defined if callee.is_guess else self.dialect.namesakes.likeliest(defined, scope.file)) or [function]

    def _further(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        """The overloads that a class's `using` brings in, or that the namespaces of the arguments hold."""
        first, called = callee.symbols[0], call[CALLED]
        if first.kind == "method" and isinstance(callee.owner, Instance):
            owner = callee.owner.symbol
            aliases = [one for one in self.resolver.program.members(owner, first.name) or () if one.kind == ALIAS]
            found = [self.resolver.meaning(alias.value, owner, CALLEE) for alias in aliases]
            return [symbol for one in found if isinstance(one, Named) for symbol in one.symbols]
        if called and (called[TAG] == NAME or forms.CALLED_UNDER.matches(called)) and not callee.is_guess:
            known = () if callee.owner is self.dialect.only_by_arguments else callee.symbols
            return self.by_arguments(first.name, call[ARGUMENTS], scope, known)
        return ()

    def by_arguments(self, name: str, arguments: Exprs, scope: Symbol, known: Sequence[Symbol] = ()) -> list[Symbol]:
        """The functions of that name beside the arguments' types."""
        published = self.resolver.program.published(forms.namespaced_function_key(name))
        others = [one for one in published if one.kind == "function" and one not in known]
        if not others:
            return []
        namespaces = {one for given in arguments for one in self._namespaces(self.resolver.evaluate(given, scope))}
        return [symbol for symbol in others if symbol.parent and symbol.parent.namespace in namespaces]

    def _namespaces(self, value: MaybeValue) -> list[str | None]:
        value = settled(value)
        if not isinstance(value, Instance | External):
            return []
        found = [namespace for argument in value.arguments for namespace in self._namespaces(argument)]
        for ancestor in self.resolver.types.ancestry(value.symbol) if isinstance(value, Instance) else ():
            scope = ancestor.symbol if isinstance(ancestor, Instance) else None
            while scope and scope.namespace is None:
                scope = scope.parent
            found.append(scope.namespace if scope else None)
        return found

    def _functions(self, symbols: tuple[Symbol, ...]) -> Definitions:
        touched = [self.resolver.program.touch(one) for one in dict.fromkeys(symbols) if one.kind in CALLABLE_KINDS]
        functions: Definitions = {}
        by_names: dict[tuple[str, ...] | None, list[Symbol]] = {None: []}
        for symbol in sorted(touched, key=lambda one: (not one.flags & PROTOTYPE, -_defaults(one))):
            names = self._type_names(symbol) if len(touched) > _FEW_OVERLOADS else None
            alike = [
                (likeness, other)
                for other in (functions if names is None else (*by_names.get(names, ()), *by_names[None]))
                if (likeness := self._likeness(symbol, other)) >= 0 and self._is_qualified_alike(symbol, other)
            ]
            if not symbol.flags & PROTOTYPE:
                # An overload with a body of its own, such as one for each `enable_if`, is another function.
                alike = [one for one in alike if one[1].flags & PROTOTYPE or one[1].file is not symbol.file]
            if symbol.kind == "method" and symbol.parent and symbol.parent.kind != EXTENSION:
                alike = [one for one in alike if one[1].parent is not symbol.parent]
            leading = max(alike, key=lambda one: one[0])[1] if alike else symbol
            if leading is symbol:
                by_names.setdefault(names, []).append(symbol)
            functions.setdefault(leading, []).extend(() if symbol.flags & PROTOTYPE else [symbol])
        return functions

    def _type_names(self, function: Symbol) -> tuple[str, ...] | None:
        """Those of its parameters, if all are known. Functions that differ in them need not be compared."""
        values = self.resolver.parameter_values(function)
        names = tuple([_type_name(value) for value in values if isinstance(value, Instance | External)])
        return names if len(names) == len(values) and function.file.dialect is self.dialect else None

    def _is_qualified_alike(self, one: Symbol, other: Symbol) -> bool:
        if (one.flags ^ other.flags) & CONST_METHOD or bool(one.type_parameters) != bool(other.type_parameters):
            return False
        pairs = zip(one.parameters, other.parameters, strict=True)
        return all(forms.MOVABLE.matches(a) == forms.MOVABLE.matches(b) for (_, a, _), (_, b, _) in pairs)

    def _likeness(self, one: Symbol, other: Symbol) -> int:
        """Negative if their parameters differ; else the higher, the more of them are surely the same."""
        if len(one.parameters) != len(other.parameters):
            return -1
        written = [a == b for (_, a, _), (_, b, _) in zip(one.parameters, other.parameters, strict=True)]
        if all(written) or one.file.dialect is not other.file.dialect:  # C has no overloads
            return 2 * len(written)
        values = self.resolver.parameter_values
        is_template = bool(one.type_parameters)
        same = [_is_same_type(a, b, is_template) for a, b in zip(values(one), values(other), strict=True)]
        return -1 if False in same else same.count(True) + sum(written)

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        return not (method.flags ^ other.flags) & CONST_METHOD and self._likeness(method, other) >= 0


def _defaults(function: Symbol) -> int:
    return sum(flags & OPTIONAL for _, _, flags in function.parameters)


def _is_same_type(one: MaybeValue, other: MaybeValue, is_template: bool) -> bool | None:
    """None if it cannot be told. The type parameters of a class may stand for anything in a class derived from it."""
    if isinstance(one, Variable) or isinstance(other, Variable):
        return type(one) is type(other) or (False if is_template and one and other else None)
    if not isinstance(one, Instance | External | Signature) or not isinstance(other, Instance | External | Signature):
        return None
    if isinstance(one, Signature) or isinstance(other, Signature):
        return type(one) is type(other)
    inner = [_is_same_type(a, b, is_template) for a, b in zip(one.arguments, other.arguments, strict=False)]
    return False if _type_name(one) != _type_name(other) or False in inner else None if None in inner else True


def _type_name(value: Instance | External) -> str:
    return value.symbol.name if isinstance(value, Instance) else value.name.rpartition(".")[2]
