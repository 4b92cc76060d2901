"""pytest's fixtures, which a test asks for by the names of its parameters."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from synapses.languages.python.flags import FIXTURE
from synapses.resolve.symbols import CALLEE, Symbol
from synapses.resolve.values import Instance, MaybeValue, Named

if TYPE_CHECKING:
    from synapses.resolve.resolver import Resolver

_GENERATORS = ("Iterator", "Generator", "AsyncIterator", "AsyncGenerator")


def fixture_named(resolver: "Resolver", name: str, scope: Symbol) -> Named | None:
    """The nearest, but not the one that asks: a fixture may build on an outer one of its own name."""
    asking = list(_outwards(scope))
    for found in _candidates(resolver, name, asking):
        if isinstance(found, Named) and found.symbols[-1].flags & FIXTURE and found.symbols[-1] not in asking:
            return found
    return None


def provided_by(result: MaybeValue) -> MaybeValue:
    """A fixture that yields provides what it yields."""
    if isinstance(result, Instance) and result.symbol.file.is_library and result.symbol.name in _GENERATORS:
        return result.arguments[0] if result.arguments else None
    return result


def _candidates(resolver: "Resolver", name: str, scopes: list[Symbol]) -> Iterator[MaybeValue]:
    for scope in scopes:
        if scope.kind == "class":
            yield resolver.members.of(resolver.types.self_value(scope), name, CALLEE, scope, extended=False)
    file = scopes[-1].file
    yield resolver.names.module_member(file.root, name, CALLEE)
    folders = file.folder.split("/") if file.folder else []
    for depth in range(len(folders), -1, -1):
        if conftest := resolver.program.file("/".join([*folders[:depth], "conftest.py"])):
            yield resolver.names.module_member(conftest.root, name, CALLEE)


def _outwards(scope: Symbol | None) -> Iterator[Symbol]:
    while scope:
        yield scope
        scope = scope.parent
