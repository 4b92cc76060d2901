"""Works out associated types. `T::Item` stays a type parameter of that name until `T` is known."""

from typing import TYPE_CHECKING

from synapses.resolve.symbols import TYPE, Symbol
from synapses.resolve.values import (
    SELF_TYPE,
    Instance,
    Intersection,
    MaybeValue,
    Named,
    Type,
    Variable,
    substitute,
    variables_in,
)

if TYPE_CHECKING:
    from synapses.languages.rust.dialect import Dialect

_MAX_NESTING = 3


class ProjectingBindings(dict[str, MaybeValue]):
    """Knows `T::Item` as soon as it knows `T`."""

    __slots__ = ("_dialect",)

    def __init__(self, dialect: "Dialect") -> None:
        self._dialect = dialect

    def get(self, name: str) -> MaybeValue:  # type: ignore[override]
        if found := dict.get(self, name):
            return found
        subject, _, associated = name.rpartition("::")
        if not subject:
            # A trait's methods know its own associated types by their bare names.
            receiver = dict.get(self, SELF_TYPE)
            is_declared = isinstance(receiver, Variable) and _associated(self._dialect, receiver, name, None)[1]
            return projected(self._dialect, receiver, name) if is_declared else None
        value = self.get(subject)
        return value and projected(self._dialect, value, associated)


def projected(dialect: "Dialect", subject: MaybeValue, name: str, trait: MaybeValue = None) -> MaybeValue:
    """A value of the associated type. `trait` is the one in `<T as Trait>::Name`."""
    resolver = dialect.resolver
    given, declared = _associated(dialect, subject, name, trait)
    if given:
        return given
    if isinstance(subject, Variable):
        is_short = subject.name and subject.name.count("::") < _MAX_NESTING
        bound = declared and _bound_for(declared, subject)
        return Variable(f"{subject.name}::{name}", bound) if is_short else bound
    found = resolver.members.of(Type(subject), name, TYPE, dialect.library_root(), extended=False)
    own = resolver.as_instance(resolver.value_of(found, TYPE)) if isinstance(found, Named) else None
    return own or (declared and _bound_for(declared, subject))


def _associated(
    dialect: "Dialect", value: MaybeValue, name: str, trait: MaybeValue
) -> tuple[MaybeValue, Variable | None]:
    """What a trait of the value is given for the name; failing that, the trait's declaration of it."""
    types = dialect.resolver.types
    while isinstance(value, Variable):
        value = value.bound
    wanted = trait.symbol if isinstance(trait, Instance) else None
    declared = None
    for part in (*(value.parts if isinstance(value, Intersection) else (value,)), trait):
        for ancestor in types.lineage(part) if isinstance(part, Instance) else ():
            if isinstance(ancestor, Instance) and ancestor.symbol.kind == "trait":
                for position, variable in enumerate(types.parameters(ancestor.symbol)):
                    if variable.name == name and _is_part_of(dialect, ancestor.symbol, wanted):
                        if given := next(iter(ancestor.arguments[position:]), None):
                            return given, None
                        declared = declared or variable
    return None, declared


def _is_part_of(dialect: "Dialect", declaring: Symbol, trait: Symbol | None) -> bool:
    return trait is None or dialect.resolver.types.viewed_as(Instance(trait), declaring) is not None


def _bound_for(declared: Variable, subject: MaybeValue) -> MaybeValue:
    """What the trait requires of its associated type, in which `Self` is now the subject."""
    if not isinstance(subject, Variable):
        return substitute(declared.bound, {SELF_TYPE: subject})
    renamed: dict[str, MaybeValue] = {
        one.name: Variable(subject.name + one.name.removeprefix(SELF_TYPE), one.bound)
        for one in variables_in(declared.bound)
        if one.name.startswith(f"{SELF_TYPE}::")
    }
    return substitute(declared.bound, {**renamed, SELF_TYPE: subject})
