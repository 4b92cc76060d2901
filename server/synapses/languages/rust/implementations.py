"""Which trait an `impl` block implements, and whether it is for a given type."""

from typing import TYPE_CHECKING

from synapses.languages.rust.crates import (
    implementation_key,
    invocation_key,
    renamed_import,
)
from synapses.languages.rust.standard_types import PLAIN
from synapses.model.facts import EXTENSION
from synapses.resolve.symbols import TYPE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    Compound,
    External,
    Instance,
    Intersection,
    MaybeValue,
    Named,
    Signature,
    Variable,
    is_own,
)

if TYPE_CHECKING:
    from synapses.languages.rust.dialect import Dialect

_MAX_DEPTH = 3
NO, MAYBE, YES = range(3)


class Implementations:
    def __init__(self, dialect: "Dialect") -> None:
        self._dialect = dialect
        self._resolver = dialect.resolver
        self._program = dialect.program

    def trait_name(self, block: Symbol | None) -> str:
        """The last name of the trait that the block implements, which may be a library's."""
        bases = self._program.touch(block).bases if block and block.kind == EXTENSION else ()
        trait = self._resolver.types.instance_of(bases[0], block) if block and bases else None
        return self.written_name(trait)

    def trait_of(self, block: Symbol) -> Symbol | None:
        bases = self._program.touch(block).bases if block.kind == EXTENSION else ()
        trait = self._resolver.types.instance_of(bases[0], block) if bases else None
        return trait.symbol if isinstance(trait, Instance) else None

    def written_name(self, value: MaybeValue) -> str:
        """A type that a macro defines has its name among its type arguments."""
        if isinstance(value, Instance):
            own = self._resolver.types.bindings(value).get(value.symbol.name)
            return own.name if isinstance(own, External) else value.symbol.name
        return value.name.rpartition(".")[2] if isinstance(value, External) else ""

    def is_in_scope(self, trait: Symbol, scope: Symbol) -> bool:
        """A trait's methods can only be called where it is imported, or being implemented."""
        for name in (trait.name, renamed_import(trait.name), *self._dialect.other_names(trait)):
            found = self._resolver.names.lookup(scope, name, TYPE)
            if isinstance(found, Named) and trait in found.symbols:
                return True
        around: Symbol | None = scope
        while around and around.kind != "macro" and self.trait_of(around) is not trait:
            around = around.parent
        return around is not None

    def loose_implementations(self, trait: Symbol) -> list[tuple[Symbol, MaybeValue]]:
        types = self._resolver.types
        found: list[tuple[Symbol, MaybeValue]] = []
        for block in self._program.published(implementation_key(trait.name)):
            target = types.extended_type(block)
            if not (isinstance(target, Instance) and is_own(target) and target.symbol.name == block.name):
                # References are erased, so `impl<T: Trait> Trait for &T` would only say that `T` has its own bound.
                forwards = isinstance(target, Variable) and types.viewed_as(target, trait)
                found += [(block, target)] if target and not forwards and self.trait_of(block) is trait else []
        return found

    def applies(self, block: Symbol, target: MaybeValue, value: MaybeValue, depth: int = 0) -> int:
        if not (isinstance(target, Variable) and target.name.startswith("$")):
            return self.matches(target, value, depth)
        # `impl Trait for $type` is for the types that the macro is invoked with.
        macro = block
        while macro.parent and macro.kind != "macro":
            macro = macro.parent
        name = self.written_name(value)
        return YES if name and self._program.published(invocation_key(macro.name, name)) else NO

    def matches(self, wanted: MaybeValue, given: MaybeValue, depth: int = 0) -> int:
        """Whether a value has the type that an implementation or a parameter is written for."""
        if wanted is None or given is None or given is LIBRARY_RESULT or depth > _MAX_DEPTH:
            return MAYBE
        if isinstance(wanted, Variable) and wanted.name.startswith("$"):
            return MAYBE
        if isinstance(wanted, Variable):
            bounds = wanted.bound.parts if isinstance(wanted.bound, Intersection) else (wanted.bound,)
            # A type argument's own bounds may stand anywhere around the call.
            least = MAYBE if depth and isinstance(given, Variable) else NO
            return max(least, min(self._implements(given, bound, depth) for bound in bounds))
        if isinstance(wanted, Instance) and wanted.symbol.kind == "trait":
            return self._implements(given, wanted, depth)
        if given is PLAIN:
            return NO if is_own(wanted) else MAYBE
        if isinstance(given, Variable):
            return NO if given.name else MAYBE
        if isinstance(wanted, Compound) and isinstance(given, Compound):
            same = type(wanted) is type(given) and len(wanted.parts) == len(given.parts)
            pairs = list(zip(wanted.parts, given.parts, strict=False))
        elif isinstance(wanted, Instance | External) and isinstance(given, Instance | External):
            same = _name(wanted) == _name(given)
            given_arguments = given.arguments or (None,) * len(wanted.arguments)
            pairs = list(zip(wanted.arguments, given_arguments, strict=False))
        else:
            return MAYBE if isinstance(given, Named) else NO
        return min((self.matches(one, other, depth + 1) for one, other in pairs), default=YES) if same else NO

    def _implements(self, value: MaybeValue, trait: MaybeValue, depth: int) -> int:
        if isinstance(trait, Signature) and (is_own(value) or (isinstance(value, Variable) and value.name)):
            return MAYBE if self._resolver.overloads.as_signature(value, self._dialect) else NO
        if not isinstance(trait, Instance):
            return MAYBE if trait else YES
        if self._resolver.types.viewed_as(value, trait.symbol):
            return YES
        if trait.symbol.file.is_library:
            is_certain = trait.symbol.name == "Iterator" and isinstance(value, Instance)
            return NO if is_certain else MAYBE
        blocks = self._program.memo.get(self.loose_implementations, trait.symbol) or ()
        if depth >= _MAX_DEPTH:
            return NO
        return max((self.applies(block, target, value, depth + 1) for block, target in blocks), default=NO)


def _name(value: Instance | External) -> object:
    """A library's type can be reached by several paths, but they start with its crate."""
    if isinstance(value, Instance):
        return value.symbol
    return (
        value.name if value.name.startswith("std.") else (value.name.partition(".")[0], value.name.rpartition(".")[2])
    )
