"""One consistent state of the code: the stored graph with unsaved text laid over it, filled in as it is read."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from synapses.graph.file_texts import FileTexts, FoundTexts
from synapses.languages.catalog import language_named
from synapses.model.cancellation import stop_if_cancelled
from synapses.model.facts import NodeRow
from synapses.model.graph import (
    CALLABLE_KINDS,
    FIRST_WIRED_LOCAL_ID,
    IMPLIED,
    LINE_SHIFT,
    LOCAL_ID_BITS,
    POSSIBLE,
    WIRED,
    Edge,
    EdgeKind,
    EdgeRow,
    LooseEnd,
    Node,
    SourceFile,
    edge_from_row,
    file_id_of,
    file_node_id,
    loose_end_from_row,
)
from synapses.model.wiring import is_wired
from synapses.store.graph_reader import GraphReader, id_range
from synapses.store.overlay import Overlay

T = TypeVar("T")


class Graph:
    """Valid inside the `with` block that produced it. Any change makes a new Graph, so nothing here is invalidated.

    Node ids mean the same in the next Graph of the same index; `Node.key` survives a rebuild too. Lists are in
    an order that depends only on the code. CONTAINS is `Node.parent`, and graph/possible.py adds possible calls.
    """

    def __init__(
        self,
        reader: GraphReader,
        generation: int,
        files: dict[int, SourceFile],
        overlay: Overlay,
        read: Callable[[str], str],
        path_for: Callable[[Path], str | None],
        find_manual_edges: Callable[["Graph"], list[Edge]] | None = None,
        file_texts: FileTexts | None = None,
        *,
        with_wiring: bool = True,
    ) -> None:
        self._with_wiring = with_wiring
        self.reader = reader
        self.generation = generation
        self.overlay = overlay
        self.path_for = path_for
        self.unsaved_texts: Mapping[str, str | None] = {}
        """The text of each file, indexed or not, that differs from the disk. None stands for deleted."""
        self._file_texts = file_texts
        self._read = read
        self._find_manual_edges = find_manual_edges
        self._manual_edges: list[Edge] | None = None
        self._files = {file_id: file for file_id, file in files.items() if file_id not in overlay.removed}
        self._files.update((file_id, overlaid.file) for file_id, overlaid in overlay.files.items())
        self._nodes: dict[int, Node] = {}
        self._nodes_by_file: dict[str, list[Node]] = {}
        self._nodes_by_name: dict[str, list[Node]] = {}
        self._outgoing: dict[int, list[Edge]] = {}
        self._incoming: dict[int, list[Edge]] = {}
        self._lines: dict[str, list[str]] = {}
        self._whole_lines: dict[str, list[str]] = {}
        self._derived: dict[Any, Any] = {}

    def through(self, reader: GraphReader, read: Callable[[str], str], file_texts: FileTexts) -> "Graph":
        """The same state of the code with caches of its own, for another thread."""
        twin = Graph(
            reader, self.generation, {}, self.overlay, read, self.path_for, self._find_manual_edges, file_texts
        )
        twin._files, twin.files = self._files, self.files
        return twin

    def derived(self, compute: Callable[["Graph"], T]) -> T:
        """`compute(graph)`, worked out once for this state of the code."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        result: T = self._derived[compute]
        return result

    @property
    def source_files(self) -> dict[int, SourceFile]:
        """By id: manifests, library files and skipped files too."""
        return self._files

    @cached_property
    def files(self) -> dict[str, SourceFile]:
        """The files that have nodes, by path, in order."""
        found = [(file.path, file) for file in self._files.values() if file.language and not file.problem]
        return dict(sorted(item for item in found if not item[0].startswith("\0")))

    @cached_property
    def skipped_files(self) -> list[SourceFile]:
        return sorted((file for file in self._files.values() if file.problem), key=lambda file: file.path)

    @cached_property
    def skipped(self) -> dict[str, str]:
        """Why each skipped file was skipped."""
        return {file.path: file.problem for file in self.skipped_files}

    @cached_property
    def syntax_errors(self) -> dict[str, int]:
        """The line on which the parser first stumbled in each file. Code comes before configuration and documents."""
        unsaved = {overlaid.file.path: overlaid.syntax_error_line for overlaid in self.overlay.files.values()}
        lines = self.reader.syntax_errors() | unsaved
        damaged = [path for path, line in lines.items() if line and path in self.files]
        damaged.sort(key=lambda path: language_named(self.files[path].language).tier == 2)
        return {path: lines[path] for path in damaged}

    def path_of(self, node_id: int) -> str:
        return self._files[node_id >> LOCAL_ID_BITS].path

    def lines(self, path: str) -> list[str]:
        """The file's text. Of a configuration file only the keys are given, because its values may be secrets."""
        stop_if_cancelled()
        if path not in self._lines:
            holds_secrets = language_named(self.files[path].language).holds_secrets
            self._lines[path] = self._keys_only(path) if holds_secrets else self.lines_with_values(path)
        return self._lines[path]

    def lines_with_values(self, path: str) -> list[str]:
        """The whole text, even of a configuration file. It is for comparing, and must not reach an answer."""
        if path not in self._whole_lines:
            overlaid = self.overlay.files.get(self.files[path].id)
            self._whole_lines[path] = (overlaid.text if overlaid else self._read(path)).split("\n")
        return self._whole_lines[path]

    def texts_holding(
        self, fragment: str, candidates: Iterable[str], *, others: bool = True, whole_word: bool = False
    ) -> FoundTexts:
        """The files that have the text: of the indexed ones among `candidates`, and of the `others` that git lists."""
        assert self._file_texts, "only a graph from an index can search its files"
        return self._file_texts.holding(fragment, self.files, candidates, self.unsaved_texts, others, whole_word)

    def node(self, node_id: int) -> Node:
        if node_id not in self._nodes:
            self.nodes([node_id])
        return self._nodes[node_id]

    def nodes(self, ids: Iterable[int]) -> dict[int, Node]:
        """Those of the nodes that exist, fetched together."""
        ids = list(ids)
        if missing := {node_id for node_id in ids if node_id not in self._nodes}:
            self._merge_nodes(self.reader.nodes(missing), lambda row: row[0] in missing)
        return {node_id: self._nodes[node_id] for node_id in ids if node_id in self._nodes}

    def file_node(self, path: str) -> Node:
        return self.node(file_node_id(self.files[path].id))

    def nodes_in(self, path: str) -> list[Node]:
        """The file's own node, then its definitions from top to bottom."""
        if path not in self._nodes_by_file:
            file_id = self.files[path].id
            found = self._merge_nodes(self.reader.nodes_in(file_id), lambda row: file_id_of(row[0]) == file_id)
            self._nodes_by_file[path] = [node for node in found if not node.id & FIRST_WIRED_LOCAL_ID]
        return self._nodes_by_file[path]

    @cached_property
    def wired_nodes(self) -> list[Node]:
        """Every route, event and setting. They are not among the definitions of `nodes_in` and `nodes_named`."""
        return self._merge_nodes(self.reader.wired_nodes(), lambda row: is_wired(row[0]))

    def nodes_named(self, name: str) -> list[Node]:
        if name not in self._nodes_by_name:
            found = self._merge_nodes(self.reader.nodes_named(name), lambda row: row[3] == name)
            self._nodes_by_name[name] = [node for node in found if not is_wired(node.id)]
        return self._nodes_by_name[name]

    def types_with_signature_holding(self, texts: Collection[str]) -> list[Node]:
        """With the blocks of descriptive languages. Of unsaved files, all are given."""
        stored = self.reader.types_with_signature_holding(texts)
        return self._merge_nodes(stored, lambda row: row[2] in ("class", "struct", "block"))

    def nodes_with_fingerprint(self, fingerprint: int) -> list[Node]:
        return self._merge_nodes(self.reader.nodes_with_fingerprint(fingerprint), lambda row: row[12] == fingerprint)

    def all_nodes(self) -> Iterator[Node]:
        for path in self.files:
            yield from self.nodes_in(path)
        yield from self.wired_nodes

    def children(self, node: Node) -> list[Node]:
        return [child for child in self.nodes_in(node.file) if child.parent == node.id]

    def node_at(self, path: str, line: int) -> Node:
        """The innermost definition that holds the line; else the file. A function wins over a field that it sets."""
        around = [node for node in self.nodes_in(path) if node.start_line <= line <= node.end_line]
        setters = {node.parent for node in around if node.kind in CALLABLE_KINDS}
        around = [node for node in around if node.kind in CALLABLE_KINDS or node.parent not in setters]
        named_here = next((node for node in around if node.line == line and node.parent), None)
        return named_here or (around[-1] if around else self.file_node(path))

    @cached_property
    def names(self) -> list[str]:
        """Every name that a node has, for suggestions. Unsaved edits add names but remove none."""
        return sorted({*self.reader.names(), *(row[3] for row in self.overlay.nodes)})

    @cached_property
    def node_count(self) -> int:
        hidden = sum(len(self.reader.nodes_in(file_id)) for file_id in self.overlay.hidden_nodes)
        rewired = self.overlay.rewired.keys() - self.overlay.hidden_nodes
        hidden += sum(is_wired(row[0]) for file_id in rewired for row in self.reader.nodes_in(file_id))
        return self.reader.node_count() - hidden + len(self.overlay.nodes)

    @property
    def manual_edges(self) -> list[Edge]:
        """The links that people and agents recorded. They are among a node's edges, but have no site in a file."""
        if self._manual_edges is None:
            # Finding their ends reads the graph, which must not ask for them again.
            self._manual_edges = []
            if self._find_manual_edges:
                self._manual_edges = self._find_manual_edges(self)
        return self._manual_edges

    def forget_manual_edges(self) -> None:
        """They change while the code does not, so each reader finds them anew."""
        self._manual_edges = None

    def outgoing(self, node_id: int) -> list[Edge]:
        if node_id not in self._outgoing:
            self._outgoing[node_id] = self._edges_from(node_id, node_id)
        if manual := self.manual_edges:
            return self._outgoing[node_id] + [edge for edge in manual if edge.source == node_id]
        return self._outgoing[node_id]

    def incoming(self, node_id: int) -> list[Edge]:
        if node_id not in self._incoming:
            overlaid = self.overlay.edges_by_target.get(node_id, ())
            self._incoming[node_id] = self._merge_edges(self.reader.edges_to(node_id), overlaid)
        if manual := self.manual_edges:
            return self._incoming[node_id] + [edge for edge in manual if edge.target == node_id]
        return self._incoming[node_id]

    def flows_from(self, node_id: int) -> list[Edge]:
        """The DATA_FLOWS edges that carry this node's result."""
        return self._merge_edges(
            self.reader.flows_from(node_id), (row for row in self.overlay.edges if row[4] == node_id)
        )

    def edges_in(self, path: str) -> list[Edge]:
        """Every edge whose site is in the file."""
        return self._edges_from(*id_range(self.files[path].id))

    def edges_on_line(self, path: str, line: int) -> list[Edge]:
        file_id = self.files[path].id
        if resolution := self.overlay.resolutions.get(file_id):
            return self._merge_edges([], (row for row in resolution.edges if row[3] >> LINE_SHIFT == line))
        return self._merge_edges(self.reader.edges_on_line(file_id, line), ())

    def edges_of_kind(self, kind: EdgeKind) -> list[Edge]:
        return self._merge_edges(self.reader.edges_of_kind(kind), (row for row in self.overlay.edges if row[1] == kind))

    def callers_by_target(self) -> dict[int, set[int]]:
        """Who is proven to call each node. It makes no edges, of which a large project has too many."""
        hidden = self.overlay.hidden_edges
        rows = [row for row in self.reader.edges_of_kind(EdgeKind.CALLS) if row[0] >> LOCAL_ID_BITS not in hidden]
        rows += (row for row in self.overlay.edges if row[1] == EdgeKind.CALLS)
        callers = defaultdict(set)
        for source, _, target, place, _ in rows:
            if not place & POSSIBLE and source != target:
                callers[target].add(source)
        return dict(callers)

    def loose_ends(self, node_id: int) -> list[LooseEnd]:
        return self._loose_ends_from(node_id, node_id)

    def loose_ends_in(self, path: str) -> list[LooseEnd]:
        return self._loose_ends_from(*id_range(self.files[path].id))

    def loose_ends_named(self, name: str) -> list[LooseEnd]:
        """Calls and imports of that name that are not known to be external."""
        rows = [
            row for row in self.reader.loose_ends_named(name) if file_id_of(row[0]) not in self.overlay.hidden_edges
        ]
        rows += self.overlay.loose_ends_by_name.get(name, ())
        return list(map(loose_end_from_row, sorted(rows, key=lambda row: (self.path_of(row[0]), row[1:]))))

    @cached_property
    def file_dependencies(self) -> dict[tuple[str, str], int]:
        """How many times one file names what another defines."""
        counts: Counter[tuple[int, int]] = Counter()
        for a, b, n in self.reader.file_dependencies():
            stop_if_cancelled()
            if a not in self.overlay.hidden_edges:
                counts[a, b] = n
        counts.update(
            (file_id_of(row[0]), file_id_of(row[2]))
            for row in self.overlay.edges
            if not row[4] and not row[3] & (IMPLIED | WIRED)
        )
        # File by file: no other thread can run during one large sort.
        used: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for (a, b), n in counts.items():
            stop_if_cancelled()
            if a != b:
                used[self._files[a].path].append((self._files[b].path, n))
        return {(path, other): n for path in sorted(used) for other, n in sorted(used[path])}

    def _merge_nodes(self, stored: list[NodeRow], wanted: Callable[[NodeRow], bool]) -> list[Node]:
        stop_if_cancelled()
        hidden = self.overlay.hidden_nodes
        rows = [row for row in stored if row[0] >> LOCAL_ID_BITS not in hidden]
        if rewired := self.overlay.rewired:
            rows = [row for row in rows if not is_wired(row[0]) or file_id_of(row[0]) not in rewired]
        rows += filter(wanted, self.overlay.nodes)
        found = []
        for row in rows:
            file = self._files[row[0] >> LOCAL_ID_BITS]
            found.append(self._nodes.setdefault(row[0], Node(*row, file.path, file.language)))
        return sorted(
            found, key=lambda node: (node.file, node.parent != 0, node.line, node.column, node.qualified_name)
        )

    def _edges_from(self, first: int, last: int) -> list[Edge]:
        if resolution := self.overlay.resolutions.get(file_id_of(first)):
            return self._merge_edges([], (row for row in resolution.edges if first <= row[0] <= last))
        return self._merge_edges(self.reader.edges_from(first, last), ())

    def _merge_edges(self, stored: list[EdgeRow], overlaid: Iterable[EdgeRow]) -> list[Edge]:
        stop_if_cancelled()
        hidden, files = self.overlay.hidden_edges, self._files
        rows = [row for row in stored if row[0] >> LOCAL_ID_BITS not in hidden] if hidden else stored
        rows += overlaid
        if wired := [row for row in rows if row[3] & WIRED]:
            rows = self._with_wired(rows, wired)
        rows.sort(
            key=lambda row: (files[row[0] >> LOCAL_ID_BITS].path, row[3], row[1], files[row[2] >> LOCAL_ID_BITS].path)
        )
        return list(map(edge_from_row, rows))

    def _with_wired(self, rows: list[EdgeRow], wired: list[EdgeRow]) -> list[EdgeRow]:
        """A route whose handler is written in place has copies of the edges in it, which stand for the originals."""
        if not self._with_wiring:
            return [row for row in rows if not row[3] & WIRED]
        copied = {(file_id_of(source), kind, target, place ^ WIRED) for source, kind, target, place, _ in wired}
        return [row for row in rows if (row[0] >> LOCAL_ID_BITS, row[1], row[2], row[3]) not in copied]

    def _loose_ends_from(self, first: int, last: int) -> list[LooseEnd]:
        resolution = self.overlay.resolutions.get(file_id_of(first))
        rows = resolution.loose_ends if resolution else self.reader.loose_ends_from(first, last)
        return [loose_end_from_row(row) for row in sorted(rows, key=lambda row: row[1:]) if first <= row[0] <= last]

    def _keys_only(self, path: str) -> list[str]:
        file, *keys = self.nodes_in(path)
        lines = [""] * file.end_line
        for key in keys:
            lines[key.line - 1] = f"{lines[key.line - 1].ljust(key.column)}{key.name}: …"
        return lines
