"""Narrows a long list of wildcard imports, as in a barrel of `export *`, to those that could provide a name."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from synapses.resolve.program import Program
from synapses.resolve.values import MaybeValue, Module


class WildcardIndex(NamedTuple):
    """Positions are in the scope's list of wildcards. A closed module provides only the names in its own text."""

    closed_by_name: dict[str, list[int]]
    others: list[int]
    closed_seeds: list[int]
    """The `key_seed` of each closed module's file."""

    def positions_for(self, program: Program, name: str) -> list[int]:
        program.record_name_in(self.closed_seeds, name)
        return sorted([*self.closed_by_name.get(name, ()), *self.others])


def index_wildcards(program: Program, sources: Sequence[MaybeValue]) -> WildcardIndex:
    index = WildcardIndex(defaultdict(list), [], [])
    for position, source in enumerate(sources):
        if isinstance(source, Module) and source.symbol.namespace is None and not program.members(source.symbol, "*"):
            index.closed_seeds.append(source.symbol.file.key_seed)
            # Not `all_members`: an importer is to depend only on the name that it asks for.
            for name in source.symbol.members:
                index.closed_by_name[name].append(position)
        else:
            index.others.append(position)
    program.memo.flatten()
    return index
