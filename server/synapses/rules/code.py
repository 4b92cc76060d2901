"""One state of the code as rules read it, and what in it differs from the state that they last saw."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import count, starmap
from pathlib import Path

from synapses.extract.statements import statement_around
from synapses.graph.graph import Graph
from synapses.languages.catalog import Language, language_named
from synapses.model.graph import (
    CONSTRUCTOR,
    DEFERRED,
    GENERATED,
    IMPLIED,
    LOCAL_ID_BITS,
    LOCAL_ID_MASK,
    POSSIBLE,
    TYPE_ONLY,
    EdgeKind,
    EdgeRow,
    LooseEndRow,
    Outcome,
    file_node_id,
    loose_end_from_row,
    unpack_place,
)
from synapses.rules.missing_files import MissingFiles
from synapses.rules.selection import Selection, name_matcher
from synapses.rules.store.edges import RuleEdges
from synapses.rules.suppressions import Suppression, suppressions_in
from synapses.rules.use import Use

IMPORTS = int(EdgeKind.IMPORTS)
BANNED_BY_DEFAULT = frozenset(kind for kind in EdgeKind if kind.is_banned_by_default)


class Code:
    """Valid while its graph is. Afterwards it serves only as the `previous` of the next one."""

    def __init__(
        self, graph: Graph, root: Path, previous: "Code | None" = None, entry_points: Sequence[str] = ()
    ) -> None:
        self.graph = graph
        self.entry_points = entry_points
        self._root = root
        self._stored = RuleEdges(graph.reader.connection)
        self._imports: dict[int, list[Use]] | None = None
        self._suppressions: dict[int, list[Suppression]] = {}
        self.changed: frozenset[int] | None = None
        """The files whose edges may differ from before; None if nothing is known of before."""
        self.imports_changed: frozenset[int] = frozenset()
        """Those of them whose imports or suppression comments do differ."""
        self._names_imported: dict[int, dict[tuple[int, str], frozenset[str]]] = {}
        self._ids: dict[str, int] = {path: file.id for path, file in graph.files.items()}
        if previous and (previous.graph.reader is not graph.reader or previous._ids != self._ids):
            previous = None
        changed = _files_resolved_again(previous.graph, graph) if previous else set(self._ids.values())
        self._missing_files: MissingFiles = previous._missing_files if previous else MissingFiles(self._ids)
        kept = previous._missing_imports if previous else {}
        self._missing_imports: dict[int, list[tuple[int, str]]] = {f: kept[f] for f in kept.keys() - changed}
        """By file, the place and the would-be path of each import of a file that is not in the graph."""
        self._find_missing_imports(changed)
        missing = sorted({path for imports in self._missing_imports.values() for _, path in imports})
        # No file has a negative id.
        ids = dict(sorted([*self._ids.items(), *zip(missing, count(-1, -1))])) if missing else self._ids
        if previous and previous.selection.ids == ids:
            self.selection: Selection = previous.selection
            self._carry_over(previous, changed)
        else:
            self.selection = Selection(ids, lambda path: ids[path] >= 0 and self.is_own(path))

    def is_own(self, path: str) -> bool:
        """False for a file of a linked project."""
        return path[0] != "@" or (self._root / path).exists()

    def path(self, node_id: int) -> str:
        return self.selection.paths[node_id >> LOCAL_ID_BITS]

    def language_of(self, file: int) -> Language:
        return language_named(self.graph.files[self.selection.paths[file]].language)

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
                found[use.target].append(use)
        return found

    def uses_from(self, files: Collection[int], kinds: Collection[int]) -> list[Use]:
        stored = self._stored.from_files(files, kinds) if kinds else []
        return self._merged(stored, kinds, lambda source, _: source >> LOCAL_ID_BITS in files)

    def uses_from_nodes(self, nodes: Collection[int], kinds: Collection[int]) -> list[Use]:
        return (
            self._merged(self._stored.from_nodes(nodes, kinds), kinds, lambda source, _: source in nodes)
            if kinds
            else []
        )

    def uses_of_files(self, files: Collection[int], kinds: Collection[int]) -> list[Use]:
        return self._merged(
            self._stored.to_files(files, kinds), kinds, lambda _, target: target >> LOCAL_ID_BITS in files
        )

    def uses_of_nodes(self, nodes: Collection[int], kinds: Collection[int]) -> list[Use]:
        return self._merged(self._stored.to_nodes(nodes, kinds), kinds, lambda _, target: target in nodes)

    def external_uses(self, files: Collection[int], kinds: Collection[int], patterns: Collection[str]) -> list[Use]:
        rows = self._loose_ends(files, lambda saved: self._stored.external(saved, kinds, patterns))
        matches = name_matcher(patterns, with_members=True)
        uses = [
            Use(source, kind, 0, place, library=name)
            for source, place, kind, outcome, name, _ in rows
            if outcome == Outcome.EXTERNAL and kind in kinds and matches(name)
        ]
        return sorted(uses, key=lambda use: (self.path(use.source), use.place, use.library))

    def names_imported(self, path: str, line: int, module: str) -> frozenset[str]:
        """The names that the import on that line takes from the module, which is a file or a library's member."""
        known = self._names_imported.setdefault(self._ids[path], {})
        if (line, module) not in known:
            lines = self.graph.lines(path)
            statement = statement_around(lines, line) if line <= len(lines) else range(0)
            file, names = self._ids[path], set()
            if file in self.graph.overlay.resolutions:
                rows = self.graph.overlay.resolutions[file].edges
            else:
                rows = self._stored.from_files([file], [EdgeKind.REFERENCES], lines=statement)
            for use in starmap(Use, rows):
                if use.kind == EdgeKind.REFERENCES and use.line in statement and not use.place & POSSIBLE:
                    names.add(self.graph.node(use.target).name)
            if module not in self._ids:
                library = module.rpartition(".")[0]
                ends = (end for end in self.graph.loose_ends_in(path) if end.line in statement and end.kind == IMPORTS)
                names.update(end.name.rpartition(".")[2] for end in ends if end.name.startswith(f"{library}."))
            known[line, module] = frozenset(names)
        return known[line, module]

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

    def _loose_ends(
        self, files: Collection[int], stored: Callable[[list[int]], list[LooseEndRow]]
    ) -> list[LooseEndRow]:
        """Those that `stored` picks from the saved files, and all those of the others."""
        overlay = self.graph.overlay
        unsaved = (resolution for file, resolution in overlay.resolutions.items() if file in files)
        rows = stored([file for file in files if file not in overlay.hidden_edges])
        return rows + [row for resolution in unsaved for row in resolution.loose_ends]

    def _find_missing_imports(self, files: Collection[int]) -> None:
        for row in self._loose_ends(files, self._stored.unknown_imports):
            source, place, kind, outcome, *_ = row
            if kind != IMPORTS or outcome != Outcome.UNKNOWN:
                continue
            end, importer = loose_end_from_row(row), self.graph.files[self.graph.path_of(source)]
            if self.graph.node(file_node_id(importer.id)).flags & GENERATED:
                # A bundle's imports name files of the project that it was made from.
                continue
            language = language_named(importer.language)
            if language.tier < 2 and (
                path := self._missing_files.path_of(end.name, end.length, importer.path, language)
            ):
                self._missing_imports.setdefault(importer.id, []).append((place, path))

    def _carry_over(self, previous: "Code", changed: set[int]) -> None:
        self._names_imported = {file: names for file, names in previous._names_imported.items() if file not in changed}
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
        for use in self._merged(stored, [IMPORTS], lambda source, target: True):
            source, target = use.source >> LOCAL_ID_BITS, use.target >> LOCAL_ID_BITS
            if source in found and source != target:
                is_between_files = not (use.source | use.target) & LOCAL_ID_MASK
                found[source].append(use if is_between_files else _import(source, target, use.place))
        for file in found.keys() & self._missing_imports.keys():
            found[file] += (_import(file, selection.ids[path], place) for place, path in self._missing_imports[file])
            found[file].sort(key=lambda use: use.place)
        implicit = set()
        for file, imports in found.items():
            language = self.language_of(file)
            if language.before_child_module:
                found[file] = [use for use in imports if not self._declares_a_module(use, language)]
            if not language.must_import:
                implicit.add(file)
        if implicit:
            linked = {(file, use.target_file) for file in implicit for use in found[file]}
            uses = self._stored.first_uses(implicit, BANNED_BY_DEFAULT)
            for use in self._merged(uses, BANNED_BY_DEFAULT, lambda source, _: source >> LOCAL_ID_BITS in implicit):
                source, target = use.source_file, use.target_file
                if source != target and (source, target) not in linked and not use.place & IMPLIED:
                    linked.add((source, target))
                    found[source].append(_import(source, target, use.place & ~(TYPE_ONLY | DEFERRED)))
        return found

    def _declares_a_module(self, use: Use, language: Language) -> bool:
        """Such a declaration says where a file belongs, and depends on nothing in it."""
        path, (line, column, _, _) = self.path(use.source), unpack_place(use.place)
        if not self.path(use.target).startswith(path.rpartition("/")[0]):
            return False
        before = language.before_child_module.encode()
        return any(re.search(before, text.encode()[:column]) for text in self.graph.lines(path)[line - 1 : line])

    def _merged(
        self, stored: Iterable[EdgeRow], kinds: Collection[int], wanted: Callable[[int, int], bool]
    ) -> list[Use]:
        """The stored uses with the unsaved ones laid over them, in an order that depends only on the code.

        `wanted` picks among the unsaved ones, by source and target.
        """
        overlay, ranks = self.graph.overlay, self.selection.ranks
        hidden = overlay.hidden_edges
        rows = [row for row in stored if row[0] >> LOCAL_ID_BITS not in hidden]
        rows += [
            row
            for kind in kinds
            for row in self._unsaved_edges.get(kind, ())
            if not row[3] & POSSIBLE and wanted(row[0], row[2])
        ]
        rows = [row for row in rows if row[2] >> LOCAL_ID_BITS in ranks and row[0] >> LOCAL_ID_BITS in ranks]
        rows.sort(key=lambda row: (ranks[row[0] >> LOCAL_ID_BITS], row[3], row[1], ranks[row[2] >> LOCAL_ID_BITS]))
        # There can be a hundred thousand, and this is quicker than the class's own constructor.
        return [tuple.__new__(Use, (*row, "")) for row in rows]

    @cached_property
    def _unsaved_edges(self) -> dict[int, list[EdgeRow]]:
        """By kind."""
        found = defaultdict(list)
        for row in self.graph.overlay.edges:
            found[row[1]].append(row)
        return found


def _import(source_file: int, target_file: int, place: int) -> Use:
    return Use(file_node_id(source_file), IMPORTS, file_node_id(target_file), place)


def _files_resolved_again(before: Graph, graph: Graph) -> set[int]:
    now, then = graph.overlay.resolutions, before.overlay.resolutions
    changed = {file for file in now.keys() | then.keys() if now.get(file) is not then.get(file)}
    if graph.generation != before.generation:
        changed.update(graph.reader.files_resolved_since(before.generation))
    return changed
