"""Which methods a library may call on the subtypes of its types. Of a base that is not known, it may call any."""

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.graph import EdgeKind, Node
from synapses.query.library_bases import library_bases
from synapses.query.members import with_bases

# These are known by their names alone, in any language.
_WITH_FEW_HOOKS = re.compile(r"(?:\w+\.)*(?:\w*(?:Exception|Error|Warning)|NamedTuple|TypedDict|\w*Enum|models\.Model)")
_EXCEPTION = re.compile(r".*(?:Exception|Error|Warning)")
_JAVASCRIPT_ERROR = re.compile(r"(?:Aggregate|Eval|Range|Reference|Syntax|Type|URI)?Error")
_FEW_HOOKS = re.compile(
    r"(get(Message|Cause|LocalizedMessage)|(full_|detailed_)?message|with_traceback|add_note"
    r"|_missing_|_generate_next_value_|_asdict|_replace|_make)(_\w+)?"
)
_HOOKS_OF_A_MODEL = re.compile(
    r"(a?save|a?delete|clean|full_clean|validate|a?refresh_from|from_db|check|natural_key|pk|serializable_value"
    r"|get_(absolute_url|\w+_display|constraints|deferred_fields)|(date|unique)_error_message|prepare_database_save"
    r"|_(check|do|perform|prepare|save|validate)|_(get|is|set)_(pk|unique|next|FIELD|expr|field))(_\w+)?"
)
# Laravel calls these on any exception that has them.
_HOOKS_OF_A_PHP_EXCEPTION = re.compile(r"render|report|context")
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
        if type_node.language != "python":
            return _hooks_outside_python(language_named(type_node.language).family, base)
        first, dot, rest = base.partition(".")
        imports = (self._imported_by(self._graph.path_of(each)) for each in with_bases(self._graph, [type_node]))
        dotted = next((each[first] for each in imports if first in each), first) + dot + rest
        if dotted.endswith("models.Model"):
            return _HOOKS_OF_A_MODEL
        # A library's own exception has hooks as any of its classes does, such as `show` in Click.
        if _WITH_FEW_HOOKS.fullmatch(dotted) and not ("." in dotted and _EXCEPTION.fullmatch(dotted)):
            return _FEW_HOOKS
        return next((row.hooks for row in _rows() if row.bases.fullmatch(dotted)), _ANY_METHOD)

    def _imports(self, path: str) -> dict[str, str]:
        """The dotted name of all that a file imports from libraries, by its last part."""
        ends = self._graph.loose_ends(self._graph.file_node(path).id)
        return {end.name.rpartition(".")[2]: end.name for end in ends if end.kind == EdgeKind.IMPORTS}


def _hooks_outside_python(family: str, base: str) -> re.Pattern[str]:
    if not _WITH_FEW_HOOKS.fullmatch(base) or (family == "typescript" and not _JAVASCRIPT_ERROR.fullmatch(base)):
        return _ANY_METHOD
    return _HOOKS_OF_A_PHP_EXCEPTION if family == "php" else _FEW_HOOKS


@cache
def _rows() -> list[_Row]:
    """A row has only the first word of each hook, which also covers `clean_email` and most hooks of later versions."""
    rows = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
    return [
        _Row(re.compile(row["bases"]), re.compile(rf"(?:{row['first_words'].replace(' ', '|')})(?:_\w+)?"))
        for row in rows
    ]
