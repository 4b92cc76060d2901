"""Two states of the code, and the sites that the difference between them can have broken."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple, TypeVar

from synapses.breaks.lookup import lookup_of
from synapses.breaks.state import CodeState, Use
from synapses.extract.expressions import last_name
from synapses.graph.graph import Graph
from synapses.index.changes import changed_keys, readers_of
from synapses.model.facts import ALIAS, WILDCARD, Definition, Interface
from synapses.model.faults import Fault
from synapses.model.graph import (
    ABSTRACT,
    CALLABLE_KINDS,
    CONSTRUCTOR,
    DATA_KINDS,
    LINE_SHIFT,
    EdgeKind,
    Node,
    file_node_id,
)
from synapses.resolve.symbols import OWNER_KINDS, Symbol

T = TypeVar("T")

_WORD = re.compile(r"[\w$]+")
_FEW_NAMES = 12
_OPENING_IMPORT = re.compile(
    r"\.[*_]\W*$|^\s*(#\s*(include|import)|(global )?using|require|open|source|library)\b[^=]*$"
)


class _ChangedDefinition(NamedTuple):
    path: str
    either: Definition
    old: Definition | None
    new: Definition | None


class Difference:
    def __init__(
        self,
        before: Graph,
        after: Graph,
        unindexed: Callable[[], Collection[str]] = tuple,
        link_before: Callable[[], Graph] | None = None,
    ) -> None:
        """`unindexed` gives the paths that are on disk and not in the graph. With `link_before`, which gives the
        same state with its edges, `before` needs none.
        """
        self._link_before = link_before
        self.before, self.after = before.derived(CodeState), after.derived(CodeState)
        self.unchecked: dict[str, Fault] = {}
        """By path, the first site at which the check itself failed."""
        self._unindexed = unindexed
        self.has_opened_a_library = cache(self._has_opened_a_library)
        self._earlier_uses_by_name = cache(self._uses_by_name)
        self.edited = differing_files(before, after)
        self.interfaces = {
            path: (self.before.interface(file_id), self.after.interface(file_id))
            for file_id, path in self.edited.items()
        }
        """Of each edited file, before and after."""

    @cached_property
    def linked_before(self) -> Graph:
        return self._link_before() if self._link_before else self.before.graph

    @cached_property
    def unindexed(self) -> Collection[str]:
        return {*self._unindexed(), *self.after.graph.skipped}

    def problems(self) -> list[str]:
        return [f"{path}:{fault.line} was not checked: {fault.cause}." for path, fault in self.unchecked.items()]

    def files_to_examine(self) -> set[str]:
        """Those that were edited, or that depend on something which differs."""
        keys = set[int]().union(*(changed_keys(path, *pair) for path, pair in self.interfaces.items()))
        found = files_reading(self.after.graph, keys) | self.interfaces.keys() | self.files_with_duties
        return found & self.after.graph.files.keys()

    def uses_to_examine(self, path: str) -> Iterator[Use]:
        """Those on a new line or in a rewritten function, and those that may concern a definition which changed."""
        file, graph = self.after.file(path), self.after.graph
        assert file
        names = None if path in self.files_with_duties else self._changed_names
        rewritten = {node.id - file.first_node_id for node in self._rewritten_functions(path)}
        lines = set(self._calling_lines.get(path, ()))
        if names:
            aliases = (one for one in file.symbols.values() if one.kind == ALIAS and last_name(one.value) in names)
            lines.update(_lines_with(graph.lines(path), names | {alias.name for alias in aliases}))
        if path in self.interfaces:
            old = set(self.before.graph.lines(path) if path in self.before.graph.files else ())
            lines.update(number for number, text in enumerate(graph.lines(path), 1) if text not in old)
        has_lost_a_file = any(new is None for _, new in self.interfaces.values())
        for kind, expr, owner, place in self.after.sites(path):
            is_concerned = names is None or owner in rewritten or place >> LINE_SHIFT in lines
            if is_concerned or (has_lost_a_file and kind == EdgeKind.IMPORTS):
                yield Use(kind, expr, file.symbols[owner], place)

    def earlier_uses(self, use: Use, name: str) -> Iterator[Use]:
        """Those of the name that the use's file had, or another edited file from which its line may have come."""
        code = self.after.code_at(use)
        came_from = (other for other in self.interfaces if other != use.path and code in self.before.text(other))
        for path in chain([use.path], came_from):
            if path in self.before.graph.files and name in self.before.text(path):
                yield from self._earlier_uses_by_name(path).get(name, ())

    def _uses_by_name(self, path: str) -> dict[str, list[Use]]:
        found: dict[str, list[Use]] = {}
        for use in self.before.uses_in(path):
            found.setdefault(lookup_of(use).name, []).append(use)
        return found

    def _has_opened_a_library(self, path: str) -> bool:
        """Whether a new import, in the file or in one that it imports, brings in names that nothing lists."""
        graph, opening = self.after.graph, self._files_opening_a_library
        imported = (graph.path_of(edge.target) for edge in graph.edges_in(path) if edge.kind == EdgeKind.IMPORTS)
        return bool(opening) and (path in opening or not opening.isdisjoint(imported))

    @cached_property
    def _files_opening_a_library(self) -> set[str]:
        graph, found = self.after.graph, set()
        for path in filter(graph.files.__contains__, self.interfaces):
            imports = (end for end in graph.loose_ends_in(path) if end.kind == EdgeKind.IMPORTS)
            lines = (graph.lines(path)[end.line - 1] for end in imports)
            if any(_OPENING_IMPORT.search(line) and line not in self.before.text(path) for line in lines):
                found.add(path)
        return found

    def in_earlier_scope(self, scope: Symbol, ask: Callable[[Symbol], T | None]) -> T | None:
        """Asks about a present expression as the code was before. None if it is about a definition that is new."""
        earlier = self.before.nearest_counterpart(scope)
        try:
            return ask(earlier) if earlier else None
        except KeyError:
            return None

    def successor(self, gone: Symbol) -> Node | None:
        """The one new definition with the same body, or with the same name in another file."""
        was = self.before.node(gone)
        if was is None:
            return None
        has_body = was.end_line > was.line or was.kind in CALLABLE_KINDS
        for likeness in (was.qualified_name, was.fingerprint)[: 1 + has_body]:
            new = self._added_nodes.get((was.kind, likeness), [])
            new = [node for node in new if node.parent == was.parent] or new
            if len(new) == 1:
                return new[0]
        return None

    @cached_property
    def _added_nodes(self) -> dict[tuple[str, str | int], list[Node]]:
        """By kind and qualified name, and by kind and fingerprint."""
        found: dict[tuple[str, str | int], list[Node]] = {}
        before, after = self.before.graph, self.after.graph
        for path in filter(after.files.__contains__, self.interfaces):
            old = {node.id for node in before.nodes_in(path)} if path in before.files else set()
            for node in after.nodes_in(path):
                for likeness in () if node.id in old else (node.qualified_name, node.fingerprint):
                    found.setdefault((node.kind, likeness), []).append(node)
        return found

    def _rewritten_functions(self, path: str) -> list[Node]:
        def shape(node: Node) -> tuple[int, int, int]:
            return node.id, node.fingerprint, node.line - node.start_line

        if path not in self.interfaces or path not in self.before.graph.files:
            return []
        unchanged = set(map(shape, self.before.graph.nodes_in(path)))
        changed = [node for node in self.after.graph.nodes_in(path) if shape(node) not in unchanged]
        return [node for node in changed if node.kind in CALLABLE_KINDS or node.kind in DATA_KINDS]

    @cached_property
    def _changed_definitions(self) -> list[_ChangedDefinition]:
        found = []
        for path, pair in self.interfaces.items():
            old, new = ({each[0]: each for each in (one or Interface()).definitions} for one in pair)
            found += [
                _ChangedDefinition(path, either, old.get(i), new.get(i))
                for i, either in (new | old).items()
                if old.get(i) != new.get(i)
            ]
        return found

    @cached_property
    def _changed_names(self) -> set[str] | None:
        """None if a type, a base, a wildcard or a manifest changed: that can break a use of any name."""
        if any(_is_reconfigured(old, new) for old, new in self.interfaces.values()):
            return None
        names = set()
        for path, either, old, new in self._changed_definitions:
            _, _, kind, name, *_ = either
            if (old and kind == WILDCARD) or (old and new and _what_it_leads_to(old) != _what_it_leads_to(new)):
                return None
            names.update(_WORD.findall(name or path))
        return names

    @cached_property
    def files_with_duties(self) -> set[str]:
        """Where a type may now lack a method or an argument. Resolving those files does not look that up."""
        graph, type_ids = self.after.graph, set[int]()
        for path, either, old, new in self._changed_definitions:
            _, parent_id, kind, name, flags, *_ = either
            if path not in graph.files:
                continue
            parent = file_node_id(graph.files[path].id) + parent_id
            if (kind == "field" and self._makes_a_constructor(parent)) or (flags & CONSTRUCTOR and not new):
                type_ids.add(parent)
            elif kind == "method":
                required = [node for node in graph.nodes_named(name) if _may_be_required(graph, node)]
                if required and (old or any(node.parent == parent for node in required)):
                    type_ids.update([parent], (node.parent for node in required if not new))
        types = [symbol for type_id in graph.nodes(type_ids) if (symbol := self.after.symbol(type_id))]
        types += [subtype for symbol in types for subtype in self.after.subtypes(symbol, however_many=True) or ()]
        found = {symbol.file.path for symbol in types}
        for symbol in types:
            certainty, node_id = self.after.certainty(symbol.file), symbol.file.first_node_id + symbol.id
            users = {edge.source for edge in graph.incoming(node_id) if edge.kind != EdgeKind.RECEIVES}
            if certainty.checks_passed_interfaces:
                users |= {edge.source for user in users for edge in graph.incoming(user)}
            if certainty.checks_passed_interfaces or symbol.kind != "interface":
                found.update(map(graph.path_of, users))
        return found

    def _makes_a_constructor(self, type_id: int) -> bool:
        after, symbol = self.after, self.after.symbol(type_id)
        return (
            symbol is not None and after.certainty(symbol.file).implied_constructor(symbol, after.text_of) is not None
        )

    @cached_property
    def _calling_lines(self) -> dict[str, set[int]]:
        """A changed function can be used under another name, as a constructor is."""
        found: dict[str, set[int]] = {}
        graph = self.after.graph
        for path, _, old, new in self._changed_definitions:
            if new and path in graph.files:
                local_id, _, kind, _, flags, *_ = new
                if flags & CONSTRUCTOR or (old and (kind in CALLABLE_KINDS or kind in OWNER_KINDS)):
                    for edge in graph.incoming(file_node_id(graph.files[path].id) + local_id):
                        found.setdefault(graph.path_of(edge.source), set()).add(edge.line)
        return found


def differing_files(one: Graph, other: Graph) -> dict[int, str]:
    """By id. Both graphs lie over the same stored one, or over two generations of it."""
    return {file.id: file.path for file in set(one.source_files.values()) ^ set(other.source_files.values())}


def files_reading(graph: Graph, keys: set[int]) -> set[str]:
    if not keys:
        return set()
    unsaved = graph.overlay.resolutions
    readers = readers_of(keys, graph.reader.lookups()) - graph.overlay.hidden_edges
    readers |= readers_of(keys, ((file_id, resolution.lookups) for file_id, resolution in unsaved.items()))
    return {graph.source_files[file_id].path for file_id in readers}


def _is_reconfigured(old: Interface | None, new: Interface | None) -> bool:
    """Whether a manifest differs, or what a file says of itself as a whole."""
    if old is None or new is None:
        return any(one and len(one.definitions) < 2 and one.data for one in (old, new))
    return old.data != new.data or (old.definitions == new.definitions and old.published != new.published)


def _may_be_required(graph: Graph, node: Node) -> bool:
    return node.kind == "method" and bool(node.flags & ABSTRACT or graph.node(node.parent).kind == "interface")


def _lines_with(lines: list[str], names: set[str]) -> Iterator[int]:
    if len(names) <= _FEW_NAMES:
        return (number for name in names for number, text in enumerate(lines, 1) if name in text)
    return (number for number, text in enumerate(lines, 1) if not names.isdisjoint(_WORD.findall(text)))


def _what_it_leads_to(definition: Definition) -> object:
    _, _, _, _, _, value, _, _, bases, namespace = definition
    return value, bases, namespace
