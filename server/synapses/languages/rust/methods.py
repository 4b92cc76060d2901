"""Finds a member that the receiver's own type lacks: through `Deref`, a trait, a `where` or a macro."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from synapses.languages.rust.crates import (
    trait_method_key,
)
from synapses.languages.rust.implementations import NO
from synapses.languages.rust.standard_types import PLAIN
from synapses.languages.rust.type_syntax import WHERE
from synapses.model.facts import RECEIVER_FIRST
from synapses.model.forms import PARAMETER_NAME, TAG, TYPE_PARAMETER
from synapses.resolve.symbols import CALLEE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    External,
    ForeignMember,
    Instance,
    MaybeValue,
    Named,
    Type,
    Variable,
    is_own,
)

if TYPE_CHECKING:
    from synapses.languages.rust.dialect import Dialect

UNINFERRED = Variable("", None)
"""A value of which nothing is known, where None would mean "no answer"."""


class Methods:
    def __init__(self, dialect: "Dialect") -> None:
        self._dialect = dialect
        self._resolver = dialect.resolver
        self._program = dialect.program
        self._standard_types = dialect.standard_types
        self._implementations = dialect.implementations

    def missing(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        """A member that the receiver's own type lacks."""
        if receiver is LIBRARY_RESULT:
            return None
        if receiver is PLAIN:
            return UNINFERRED if self._is_added_to_library_types(name) else None
        if role & CALLEE and name == "clone":
            return self.common(receiver, name)
        subject = receiver.of if isinstance(receiver, Type) else receiver
        if isinstance(receiver, Type) and _is_defined_by_a_macro(subject) and name[:1].isupper():
            return subject  # one of its variants
        found, from_library = self._through_derefs(receiver, subject, name, role, scope)
        if found or not role & CALLEE:
            return found or from_library
        return self._added_to_results(subject, name, role) or self.common(receiver, name) or from_library

    def _through_derefs(
        self, receiver: MaybeValue, subject: MaybeValue, name: str, role: int, scope: Symbol
    ) -> tuple[MaybeValue, MaybeValue]:
        """The member of the first type along `Deref` that has one; and, failing that, what a library may provide."""
        is_type = isinstance(receiver, Type)
        from_library: MaybeValue = None
        for value in (subject,) if is_type else self._standard_types.dereferenced(subject):
            if value is None or value is LIBRARY_RESULT:
                return self.common(receiver, name) or value or UNINFERRED, None
            if value is not subject:
                found = self._member(value, name, role)
                if isinstance(found, Named) and not _is_associated_function(found):
                    return found, None
                from_library = found if isinstance(found, ForeignMember) else from_library
            if added := self._added(value, receiver, name, role, scope):
                return added, None
            if self._may_point_to_an_owner(value, name, role):
                from_library = UNINFERRED
        if isinstance(subject, Instance) and subject.symbol.file.is_library and not is_own(value):
            return None, from_library or ForeignMember(f"{subject.symbol.name}.{name}")
        return None, from_library

    def _added(self, value: MaybeValue, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        """A member that a `where`, a macro or a trait gives the value."""
        is_type = isinstance(receiver, Type)
        if isinstance(value, Variable) and (found := self._through_where(value, is_type, name, role, scope)):
            return found
        methods = role & CALLEE and (self._added_to_generated(value, name) or self._through_traits(value, name, scope))
        return Named(methods, receiver if is_type else value, value) if methods else None

    def _may_point_to_an_owner(self, value: MaybeValue, name: str, role: int) -> bool:
        """Whether it could be a library's smart pointer to one of the project's types that has the member."""
        pointees = value.arguments[:1] if isinstance(value, External) else ()
        return any(is_own(one) and isinstance(self._member(one, name, role), Named) for one in pointees)

    def _added_to_results(self, subject: MaybeValue, name: str, role: int) -> Named | None:
        """A method that error-handling crates add to `Option` and `Result`."""
        held = self._standard_types.as_standard(subject)
        if not isinstance(held, Instance) or held.symbol.name not in ("Option", "Result"):
            return None
        found = self._member(self._dialect.library_instance("ResultExt", *held.arguments[:1]), name, role)
        return found if isinstance(found, Named) else None

    def _through_where(self, value: Variable, is_type: bool, name: str, role: int, scope: Symbol) -> Named | None:
        """A member of the bounds that a `where` around the call adds to a type parameter from further out."""
        around: Symbol | None = scope
        while around:
            for declared in self._program.touch(around).type_parameters:
                if declared and declared[TAG] == TYPE_PARAMETER and declared[PARAMETER_NAME] == WHERE + value.name:
                    bounded = self._resolver.types.instance_of(declared, around)
                    bounded = Variable(value.name, bounded.bound) if isinstance(bounded, Variable) else None
                    if isinstance(found := self._member(Type(bounded) if is_type else bounded, name, role), Named):
                        return found
            around = around.parent
        return None

    def _added_to_generated(self, value: MaybeValue, name: str) -> Sequence[Symbol]:
        if not isinstance(value, Instance) or not value.symbol.name.startswith("$"):
            return ()
        blocks = self._resolver.types.extensions_of(self._implementations.written_name(value), self._dialect.family)
        own = [block for block, target in blocks if isinstance(target, Instance) and target.symbol is value.symbol]
        return [member for block in own for member in self._program.members(block, name) or ()]

    def _through_traits(self, value: MaybeValue, name: str, scope: Symbol) -> Sequence[Symbol]:
        """The method of a trait that is implemented for many types at once, for a library's type, or by a macro."""
        best: tuple[int, Sequence[Symbol]] = (NO, ())
        for method in self._program.published(trait_method_key(name)):
            if method.parent and not method.file.is_library:
                blocks = self._program.memo.get(self._implementations.loose_implementations, method.parent)
                for block, target in (
                    blocks if blocks and self._implementations.is_in_scope(method.parent, scope) else ()
                ):
                    if (fit := self._implementations.applies(block, target, value)) > best[0]:
                        best = (fit, self._program.members(block, name) or [method])
                    elif fit and fit == best[0]:
                        best = (fit, [method])
        return best[1]

    def _is_added_to_library_types(self, name: str) -> bool:
        traits = [method.parent for method in self._program.published(trait_method_key(name)) if method.parent]
        own = [trait for trait in traits if not trait.file.is_library]
        return any(self._program.memo.get(self._implementations.loose_implementations, trait) for trait in own)

    def _member(self, value: MaybeValue, name: str, role: int) -> MaybeValue:
        return self._resolver.members.of(value, name, role, self._dialect.library_root(), extended=False)

    def common(self, receiver: MaybeValue, name: str) -> Named | None:
        found = self._member(self._dialect.library_instance("std"), name, CALLEE)
        return Named(found.symbols, receiver) if isinstance(found, Named) else None


def _is_associated_function(found: Named) -> bool:
    return found.symbols[0].kind == "method" and not any(symbol.flags & RECEIVER_FIRST for symbol in found.symbols)


def _is_defined_by_a_macro(value: MaybeValue) -> bool:
    return isinstance(value, Instance) and value.symbol.name.startswith("$")
