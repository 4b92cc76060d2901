"""One state of the code as rules read it, and what in it differs from the state that they last saw."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.graph import (
    CONSTRUCTOR,
    DEFERRED,
    IMPLIED,
    LOCAL_ID_BITS,
    LOCAL_ID_MASK,
    POSSIBLE,
    TYPE_ONLY,
    EdgeKind,
    Outcome,
    unpack_place,
)
from synapses.rules.selection import Selection, name_matcher
from synapses.rules.store.edges import RuleEdges
from synapses.rules.suppressions import Suppression, suppressions_in

Use = tuple[int, int, Any, int, int]
"""A resolved edge's row: source, kind, target, place, origin. The target is a node's id or a library's dotted name."""

IMPORTS = int(EdgeKind.IMPORTS)
BANNED_BY_DEFAULT = frozenset(kind for kind in EdgeKind if kind.is_banned_by_default)
# In other languages a file can use another with no import, so its first use stands for one.
_FAMILIES_THAT_MUST_IMPORT = frozenset({"python", "typescript", "go"})
_MOD_KEYWORD = re.compile(rb"\bmod\s+(?:r#)?$")


class Code:
    """Valid while its graph is. Afterwards it serves only as the `previous` of the next one."""

    def __init__(self, graph: Graph, root: Path, previous: "Code | None" = None) -> None:
        self.graph = graph
        self._root = root
        self._stored = RuleEdges(graph.reader.connection)
        self._imports: dict[int, list[Use]] | None = None
        self._suppressions: dict[int, list[Suppression]] = {}
        self.changed: frozenset[int] | None = None
        """The files whose edges may differ from before; None if nothing is known of before."""
        self.imports_changed: frozenset[int] = frozenset()
        """Those of them whose imports or suppression comments do differ."""
        ids = {path: file.id for path, file in graph.files.items()}
        if previous and previous.graph.reader is graph.reader and previous.selection.ids == ids:
            self.selection: Selection = previous.selection
            self._carry_over(previous)
        else:
            self.selection = Selection(ids, self.is_own)

    def is_own(self, path: str) -> bool:
        """False for a file of a linked project."""
        return path[0] != "@" or (self._root / path).exists()

    def path(self, node_id: int) -> str:
        return self.selection.paths[node_id >> LOCAL_ID_BITS]

    @property
    def imports(self) -> dict[int, list[Use]]:
        """By file, in order: its imports of other files. Both ends of each are the nodes of files."""
        if self._imports is None:
            self._imports = self._imports_of(self.selection.own)
        return self._imports

    @cached_property
    def importers(self) -> dict[int, list[Use]]:
        """By the node of a file: the imports of it."""
        found = defaultdict(list)
        for uses in self.imports.values():
            for use in uses:
                found[use[2]].append(use)
        return found

    def uses_from(self, files: Collection[int], kinds: Collection[int]) -> list[Use]:
        stored = self._stored.from_files(files, kinds) if kinds else []
        return self._merged(stored, kinds, lambda use: use[0] >> LOCAL_ID_BITS in files)

    def uses_from_nodes(self, nodes: Collection[int], kinds: Collection[int]) -> list[Use]:
        return self._merged(self._stored.from_nodes(nodes, kinds), kinds, lambda use: use[0] in nodes) if kinds else []

    def uses_of_files(self, files: Collection[int], kinds: Collection[int]) -> list[Use]:
        return self._merged(self._stored.to_files(files, kinds), kinds, lambda use: use[2] >> LOCAL_ID_BITS in files)

    def uses_of_nodes(self, nodes: Collection[int], kinds: Collection[int]) -> list[Use]:
        return self._merged(self._stored.to_nodes(nodes, kinds), kinds, lambda use: use[2] in nodes)

    def external_uses(self, files: Collection[int], kinds: Collection[int], patterns: Collection[str]) -> list[Use]:
        overlay = self.graph.overlay
        uses = self._stored.external([file for file in files if file not in overlay.hidden_edges], kinds, patterns)
        uses += [
            (source, kind, name, place, 0)
            for file, resolution in overlay.resolutions.items()
            if file in files
            for source, place, kind, outcome, name, _ in resolution.loose_ends
            if outcome == Outcome.EXTERNAL and kind in kinds
        ]
        matches = name_matcher(patterns, with_members=True)
        return sorted((use for use in uses if matches(use[2])), key=lambda use: (self.path(use[0]), use[3], use[2]))

    def nodes(self, files: Collection[int], kinds: Collection[str], patterns: Collection[str]) -> set[int]:
        """The files' nodes of those kinds and names. A type brings its constructors, which is where calls of it go."""
        overlay, matches = self.graph.overlay, name_matcher(patterns or ["*"])
        found = set(self._stored.nodes([file for file in files if file not in overlay.hidden_nodes], kinds, patterns))
        found.update(self._stored.constructors(found))
        unsaved = [row for file, overlaid in overlay.files.items() if file in files for row in overlaid.nodes]
        named = {row[0] for row in unsaved if (not kinds or row[2] in kinds) and (matches(row[3]) or matches(row[4]))}
        return found | named | {row[0] for row in unsaved if row[9] & CONSTRUCTOR and row[1] in named}

    def suppressions(self, file: int) -> list[Suppression]:
        if file not in self._suppressions:
            self._suppressions[file] = suppressions_in(self.graph, self._root, self.selection.paths[file])
        return self._suppressions[file]

    def _carry_over(self, previous: "Code") -> None:
        graph, before = self.graph, previous.graph
        now, then = graph.overlay.resolutions, before.overlay.resolutions
        changed = {file for file in now.keys() | then.keys() if now.get(file) is not then.get(file)}
        if graph.generation != before.generation:
            changed.update(graph.reader.files_resolved_since(before.generation))
        self.changed = frozenset(changed & self.selection.paths.keys())
        self._suppressions = {file: found for file, found in previous._suppressions.items() if file not in changed}
        differing = {
            file
            for file in self.changed & previous._suppressions.keys()
            if self.suppressions(file) != previous._suppressions[file]
        }
        if previous._imports is not None:
            fresh = self._imports_of(self.changed & self.selection.own)
            differing.update(file for file, uses in fresh.items() if uses != previous._imports[file])
            self._imports = previous._imports | fresh
        self.imports_changed = frozenset(differing)

    def _imports_of(self, files: Collection[int]) -> dict[int, list[Use]]:
        selection = self.selection
        found: dict[int, list[Use]] = {file: [] for file in sorted(files, key=selection.ranks.__getitem__)}
        stored = self._stored.imports() if files is selection.own else self._stored.from_files(files, [IMPORTS])
        for source, _, target, place, _ in self._merged(stored, [IMPORTS], lambda use: True):
            if (file := source >> LOCAL_ID_BITS) in found and file != target >> LOCAL_ID_BITS:
                found[file].append((source & ~LOCAL_ID_MASK, IMPORTS, target & ~LOCAL_ID_MASK, place, 0))
        for file, imports in found.items():
            if imports and self.graph.files[selection.paths[file]].language == "rust":
                found[file] = [use for use in imports if not self._declares_a_module(use)]
        families = {name: language_named(name).family for name in {file.language for file in self.graph.files.values()}}
        implicit = {
            file
            for file in files
            if families[self.graph.files[selection.paths[file]].language] not in _FAMILIES_THAT_MUST_IMPORT
        }
        if implicit:
            linked = {(use[0], use[2]) for file in implicit for use in found[file]}
            uses = self._stored.first_uses(implicit, BANNED_BY_DEFAULT)
            for source, _, target, place, _ in self._merged(
                uses, BANNED_BY_DEFAULT, lambda u: u[0] >> LOCAL_ID_BITS in implicit
            ):
                source, target = source & ~LOCAL_ID_MASK, target & ~LOCAL_ID_MASK
                if source != target and (source, target) not in linked and not place & IMPLIED:
                    linked.add((source, target))
                    found[source >> LOCAL_ID_BITS].append((source, IMPORTS, target, place & ~(TYPE_ONLY | DEFERRED), 0))
        return found

    def _declares_a_module(self, use: Use) -> bool:
        """Rust's `mod child;` says where a file belongs, and depends on nothing in it."""
        path, (line, column, _, _) = self.path(use[0]), unpack_place(use[3])
        if not self.path(use[2]).startswith(path.rpartition("/")[0]):
            return False
        return any(_MOD_KEYWORD.search(text.encode()[:column]) for text in self.graph.lines(path)[line - 1 : line])

    def _merged(self, stored: Iterable[Use], kinds: Collection[int], wanted: Callable[[Use], bool]) -> list[Use]:
        """The stored uses with the unsaved ones laid over them, in an order that depends only on the code."""
        overlay, ranks = self.graph.overlay, self.selection.ranks
        uses = [use for use in stored if use[0] >> LOCAL_ID_BITS not in overlay.hidden_edges]
        uses += [use for use in overlay.edges if use[1] in kinds and not use[3] & POSSIBLE and wanted(use)]
        uses = [use for use in uses if use[2] >> LOCAL_ID_BITS in ranks and use[0] >> LOCAL_ID_BITS in ranks]
        uses.sort(key=lambda use: (ranks[use[0] >> LOCAL_ID_BITS], use[3], use[1], ranks[use[2] >> LOCAL_ID_BITS]))
        return uses
