"""Sees a value as a standard type: through `Deref`, a standard trait, or another crate's likeness of one."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from synapses.resolve.values import (
    External,
    Instance,
    MaybeValue,
)

if TYPE_CHECKING:
    from synapses.languages.rust.dialect import Dialect

PLAIN = External("std.value")
"""A value from a part of the standard library that cannot hold the project's types: paths, files, text."""

# Types of other crates that are used like a standard one, by how their names end.
_LOOKALIKES = {
    "Result": "Result",
    "Map": "HashMap",
    "Set": "HashSet",
    "Vec": "Vec",
    "Guard": "MutexGuard",
    "Mutex": "Lock",
    "RwLock": "Lock",
    "Lazy": "LazyLock",
    "OnceCell": "OnceLock",
    "Receiver": "Receiver",
    "Future": "Future",
    "Stream": "Iterator",
}
_MAX_DEREFS = 6


class StandardTypes:
    def __init__(self, dialect: "Dialect") -> None:
        self._dialect = dialect
        self._resolver = dialect.resolver

    def dereferenced(self, value: MaybeValue) -> Iterator[MaybeValue]:
        """The value, and what it leads to through `Deref`."""
        for _ in range(_MAX_DEREFS):
            yield value
            if (like := self.as_standard(value)) is not value:
                yield (value := like)
            pointer = self.viewed_as(value, "Deref")
            if pointer is None:
                return
            value = pointer.arguments[0] if pointer.arguments else None

    def viewed_as(self, value: MaybeValue, standard_trait: str) -> Instance | None:
        trait = self._dialect.library_instance(standard_trait)
        return trait and self._resolver.types.viewed_as(value, trait.symbol)

    def as_standard(self, value: MaybeValue) -> MaybeValue:
        if isinstance(value, External) and value.arguments:
            for ending, name in _LOOKALIKES.items():
                if value.name.endswith(ending):
                    inner = value.arguments[0]
                    is_array = name == "Vec" and isinstance(inner, Instance) and inner.symbol.name == "slice"
                    return self._dialect.library_instance(name, *getattr(inner if is_array else value, "arguments", ()))
        return value
