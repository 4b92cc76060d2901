"""Chooses among the methods of one name that several `impl` blocks give a type."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from synapses.languages.rust.crates import (
    enclosing_module,
    is_inside,
)
from synapses.languages.rust.implementations import MAYBE, YES
from synapses.languages.rust.type_syntax import ARRAY, MUTABLE, REFERENCE, VISIBLE
from synapses.model.facts import EXTENSION, RECEIVER_FIRST
from synapses.model.forms import ARGUMENTS, Call
from synapses.resolve.symbols import CALLEE, Symbol
from synapses.resolve.values import (
    External,
    Instance,
    Named,
    Type,
    Variable,
    is_own,
)

if TYPE_CHECKING:
    from synapses.languages.rust.dialect import Dialect

# Methods of standard traits that one type can implement many times.
_CONVERSIONS = frozenset({"from", "try_from", "from_iter", "extend", "eq", "partial_cmp"})


class _Rank(NamedTuple):
    """How well a method suits a call. Earlier fields count for more, and the fits are NO, MAYBE or YES."""

    is_visible_and_inherent: bool
    is_visible: bool
    type_fit: int
    argument_fit: int


class Overloads:
    def __init__(self, dialect: "Dialect") -> None:
        self._dialect = dialect
        self._resolver = dialect.resolver
        self._program = dialect.program
        self._standard_types = dialect.standard_types
        self._implementations = dialect.implementations
        self._methods = dialect.methods

    def choose(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        """Implementations are told apart by the type that they are for, then by the call's arguments."""
        symbols = callee.symbols
        if not any(symbol.parent and symbol.parent.kind == EXTENSION for symbol in symbols):
            return symbols[:1]
        owner, name = callee.owner, symbols[0].name
        is_foreign = not is_own(owner)
        if is_foreign and scope in symbols and isinstance(owner, External | Variable):
            return ()  # `f64::abs(self)` inside an `impl` for `f64` passes the call on to the library
        if len(symbols) == 1 and (symbols[0].file.is_library or not (is_foreign or name in _CONVERSIONS)):
            return symbols
        if isinstance(owner, Instance) and is_foreign and owner.symbol.name == "Pin":
            # A method that takes `self: Pin<&mut Self>` is the pointee's.
            pinned = self._resolver.members.of(next(iter(owner.arguments), None), name, CALLEE, scope)
            return self.choose(pinned, call, scope) if isinstance(pinned, Named) else self._declared(symbols)
        ranked = [(rank, symbol) for symbol in symbols if (rank := self._rank(symbol, callee, call, scope))]
        return self._best(ranked, scope) if ranked else self._instead_of(callee, scope)

    def _rank(self, method: Symbol, callee: Named, call: Call, scope: Symbol) -> _Rank | None:
        """None if the call cannot mean it."""
        block, is_foreign = method.parent, not is_own(callee.owner)
        assert block
        fit = (
            self._implementations.matches(self._resolver.types.extended_type(block), callee.owner)
            if block.kind == EXTENSION
            else YES
        )
        if not fit or not (method.flags & RECEIVER_FIRST or isinstance(callee.receiver, Type)):
            return None
        trait = self._implementations.trait_of(block)
        is_hidden = (
            trait is not None and not trait.file.is_library and not self._implementations.is_in_scope(trait, scope)
        )
        if is_hidden and is_foreign:
            return None
        arguments = self._arguments_match(method, callee, call, scope) if block.bases else YES
        # The standard library has many more conversions to its own types than the project does.
        if arguments < (YES if is_foreign and callee.symbols[0].name in _CONVERSIONS else MAYBE):
            return None
        is_inherent = not self._program.touch(block).bases
        is_visible = self._is_visible(method, scope) if is_inherent else not is_hidden
        return _Rank(is_inherent and is_visible, is_visible, fit, arguments)

    def _best(self, ranked: list[tuple[_Rank, Symbol]], scope: Symbol) -> Sequence[Symbol]:
        best = max(rank for rank, _ in ranked)
        tied = [symbol for rank, symbol in ranked if rank == best]
        if len(tied) > 1 and (wanted := self._implementations.trait_name(scope.parent)):
            # Of `Debug` and `Display`, the one that is being implemented is surely in scope.
            tied = [symbol for symbol in tied if self._implementations.trait_name(symbol.parent) == wanted] or tied
        tied.sort(key=_how_written)
        if len(tied) == 1:
            return tied
        if min(best.type_fit, best.argument_fit) != YES:
            return self._declared(tied)
        # References are erased, so `impl Trait for T` and `for &T` tie. The call then goes to the trait's own method.
        differ = _how_written(tied[0]) != _how_written(tied[-1])
        declared = self._declared(tied) if differ else tied
        return (tied if declared[0].file.is_library else declared)[:1]

    def _instead_of(self, callee: Named, scope: Symbol) -> Sequence[Symbol]:
        """What a call means that fits none of the implementations which its name found."""
        other = self._methods.missing(callee.receiver, callee.symbols[0].name, CALLEE, scope)
        if not is_own(callee.owner) and not isinstance(other, Named):
            other = self._methods.common(callee.owner, "method")
        return other.symbols if isinstance(other, Named) else self._declared(callee.symbols)

    def _is_visible(self, method: Symbol, scope: Symbol) -> bool:
        is_public = method.flags & VISIBLE or method.file.is_library
        return bool(is_public) or is_inside(self._program, scope, enclosing_module(method))

    def _declared(self, methods: Sequence[Symbol]) -> Sequence[Symbol]:
        """The trait's own method, which is right whichever of these implementations of it runs."""
        trait, *others = {method.parent and self._implementations.trait_of(method.parent) for method in methods}
        return (self._program.members(trait, methods[0].name) if trait and not others else None) or methods

    def _arguments_match(self, method: Symbol, callee: Named, call: Call, scope: Symbol) -> int:
        if len(callee.symbols) == 1 and method.name not in _CONVERSIONS:
            return YES
        wanted = self._resolver.parameter_values(method)[len(method.parameters) - len(call[ARGUMENTS]) :]
        given = [self._resolver.evaluate(argument, scope) for argument in call[ARGUMENTS]]
        fits = [
            max(
                self._implementations.matches(one, held)
                for held in self._standard_types.dereferenced(value)
                if held is value or method.name not in _CONVERSIONS
            )
            for one, value in zip(wanted, given, strict=False)
            if one
        ]
        return min(fits, default=YES)


def _how_written(method: Symbol) -> int:
    return method.parent.flags & (REFERENCE | MUTABLE | ARRAY) if method.parent else 0
