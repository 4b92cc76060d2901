"""Which methods a library may call on the subtypes of its types. Of a base that is not known, it may call any."""

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import EdgeKind, Node
from synapses.query.library_bases import library_bases
from synapses.query.members import with_bases

# These are known by their names alone, in any language.
_WITH_FEW_HOOKS = re.compile(r"(?:\w+\.)*(?:\w*(?:Exception|Error|Warning)|NamedTuple|TypedDict|\w*Enum|models\.Model)")
_FEW_HOOKS = re.compile(
    r"(save|delete|clean|full_clean|validate|refresh_from|from_db|check|natural_key|get_absolute_url|get_\w+_display"
    r"|get(Message|Cause|LocalizedMessage)|message|_missing_|_generate_next_value_)(_\w+)?"
)
_ANY_METHOD = re.compile(".*")


class _Row(NamedTuple):
    bases: re.Pattern[str]
    hooks: re.Pattern[str]


class LibraryBases(NamedTuple):
    """All those of one type."""

    names: list[str]
    hooks: list[re.Pattern[str]]

    def may_call(self, method: str) -> bool:
        return any(each.fullmatch(method) for each in self.hooks)

    @property
    def are_known(self) -> bool:
        return bool(self.hooks) and _ANY_METHOD not in self.hooks

    @property
    def may_find_subtypes(self) -> bool:
        return not all(_WITH_FEW_HOOKS.fullmatch(name) and "Model" not in name for name in self.names)


class LibraryHooks:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.bases_of = cache(self._bases_of)
        self._imported_by = cache(self._imports)

    def _bases_of(self, type_node: Node) -> LibraryBases:
        names = library_bases(self._graph, type_node)
        return LibraryBases(names, [self._hooks(type_node, name) for name in names])

    def _hooks(self, type_node: Node, base: str) -> re.Pattern[str]:
        if _WITH_FEW_HOOKS.fullmatch(base):
            return _FEW_HOOKS
        if type_node.language != "python":
            return _ANY_METHOD
        first, dot, rest = base.partition(".")
        imports = (self._imported_by(self._graph.path_of(each)) for each in with_bases(self._graph, [type_node]))
        dotted = next((each[first] for each in imports if first in each), first) + dot + rest
        return next((row.hooks for row in _rows() if row.bases.fullmatch(dotted)), _ANY_METHOD)

    def _imports(self, path: str) -> dict[str, str]:
        """The dotted name of all that a file imports from libraries, by its last part."""
        ends = self._graph.loose_ends(self._graph.file_node(path).id)
        return {end.name.rpartition(".")[2]: end.name for end in ends if end.kind == EdgeKind.IMPORTS}


@cache
def _rows() -> list[_Row]:
    """A row has only the first word of each hook, which also covers `clean_email` and most hooks of later versions."""
    rows = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
    return [
        _Row(re.compile(row["bases"]), re.compile(rf"(?:{row['first_words'].replace(' ', '|')})(?:_\w+)?"))
        for row in rows
    ]
