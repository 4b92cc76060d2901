"""The entry to a project's graph: it takes in edits, and hands out a graph that is never stale."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import apsw

from synapses.graph.graph import Graph
from synapses.index.buffers import Buffers, Conflict
from synapses.index.discovery import Discovery, Scope
from synapses.index.glances import Glances, WholeState
from synapses.index.overlays import OverlayBuilder
from synapses.index.source_files import UnreadableFile, digest_of, read_text
from synapses.index.text_files import TextFiles
from synapses.index.update import Progress, StoredGraph, UpdateReport
from synapses.index.workers import WorkerPool
from synapses.model.errors import IndexBusy, UserError
from synapses.model.graph import Edge
from synapses.model.text import normalise_newlines
from synapses.store.overlay import Overlay


class Glance(NamedTuple):
    graph: Graph
    is_current: bool
    """False if it may lack edits or changes on disk of which the index has been told."""


class Index:
    """Safe to use from any thread. Readers take turns, and each sees one state of the code throughout."""

    def __init__(
        self,
        root: Path,
        scope: Callable[[], Scope] = Scope,
        *,
        progress: Progress | None = None,
        long_lived: bool = False,
        find_manual_edges: Callable[[Graph], list[Edge]] | None = None,
    ) -> None:
        """A long-lived index remembers enough about folders to check the disk without asking git."""
        if not root.is_dir():
            raise UserError(f"{root} is not a folder.")
        self.root = root
        self.last_update = UpdateReport()
        self._scope = scope
        self._find_manual_edges = find_manual_edges
        self._long_lived = long_lived
        self._discovery = Discovery(root, Scope(), long_lived)
        self._text_files = TextFiles(self._discovery)
        self._workers = WorkerPool()
        self._stored = StoredGraph(root, self._workers, progress)
        self._overlays = OverlayBuilder(self._stored, self._workers)
        self._lock = threading.RLock()
        self._buffers = Buffers(lambda path: self._discovery.locate(path))
        self._disk_changed = True
        self._graph: Graph | None = None
        self._reading = False
        self._entering = False
        self._taking_in_changes = False
        self._glances: Glances | None = None

    def set_buffer(self, path: str, text: str) -> None:
        """Lays an open file's text over it, if that differs from the disk. The next reader does the work."""
        text = normalise_newlines(text).removeprefix("\ufeff")
        if self._buffers.edit(path, text):
            stored = self._stored.files.get(self._stored.ids.get(path, 0))
            self._disk_changed |= stored is None or stored.digest != digest_of(stored.language, text)

    def drop_buffer(self, path: str) -> None:
        self._buffers.close(path)

    def open_files(self) -> list[str]:
        return self._buffers.paths()

    def buffer_conflicts(self) -> list[Conflict]:
        return self._buffers.conflicts()

    def notice_disk_change(self) -> None:
        """Makes the next reader check the disk, even one that relies on notifications."""
        self._disk_changed = True
        self._buffers.release_saved()

    def take_in_scope(self) -> None:
        """Makes `path_for` know of newly linked projects without waiting for a reader, who also does this."""
        if (scope := self._scope()) != self._discovery.scope:
            self._discovery = Discovery(self.root, scope, self._long_lived)
            self._text_files = TextFiles(self._discovery)

    @property
    def database(self) -> Path:
        return self._stored.path

    def locate(self, path: str) -> Path:
        """Where on disk a path of the graph is. Those of linked projects start with `@name/`."""
        return Path(self._discovery.locate(path))

    def path_for(self, location: Path) -> str | None:
        """The graph's name for a place on disk; None if it is outside the project and those linked to it."""
        return self._discovery.path_for(location)

    def nested_repositories(self) -> list[str]:
        """See `Discovery.nested_repositories`. Call it while reading."""
        return self._discovery.nested_repositories()

    def untracked_files(self, top: str) -> list[str] | None:
        """See `Discovery.untracked_files`. Call it while reading."""
        return self._discovery.untracked_files(top)

    def names_for_git(self) -> dict[str, str]:
        """See `Discovery.names_for_git`. Call it while reading."""
        return self._discovery.names_for_git()

    def shapes_the_graph(self, path: str) -> bool:
        """Whether it is a manifest that was read, or a file that is gone and would be read. Call it while reading."""
        if stored := self._stored.files.get(self._stored.ids.get(path, 0)):
            return not stored.problem
        return self._discovery.language_if_created(path) is not None and not os.path.lexists(self.locate(path))

    @contextmanager
    def reading(self, *, check_disk: bool = True, patience: float | None = None) -> Iterator[Graph]:
        """The graph as the code is now. A nested call gives the same graph.

        An editor that passes on file notifications can do without `check_disk`, and then always gets the text that it
        shows. Others get a file that was written after its unsaved text as it is on disk. With `patience`, in seconds,
        the call raises IndexBusy rather than wait longer for another thread's update.
        """
        if not self._lock.acquire(timeout=-1 if patience is None else patience):
            raise IndexBusy(f"Synapses is still indexing {self.root.name}.")
        with ExitStack() as stack:
            stack.callback(self._lock.release)
            if self._reading and self._graph:
                yield self._graph
                return
            self._entering = True
            try:
                graph = self._enter(stack, check_disk)
                self._reading = True
            except (apsw.CorruptError, apsw.NotADBError):
                self.rebuild()
                graph = self._enter(stack, True)
                self._reading = True
            finally:
                self._entering = False
                if self._glances:
                    self._glances.release()
            try:
                yield graph
            except (apsw.CorruptError, apsw.NotADBError) as error:
                stack.close()
                self.rebuild()
                raise UserError("The graph cache was damaged, and has been thrown away. Ask again.") from error
            finally:
                self._reading = False

    @property
    def is_answering(self) -> bool:
        """Whether some reader has its graph, and is working with it."""
        return self._reading

    @property
    def is_in_use(self) -> bool:
        """Whether another reader would have to wait, for an update or for an answer."""
        return self._entering or self._reading

    def allow_glances(self) -> None:
        """From the next reader on. It costs a second connection, and a longer log while an update is written."""
        self._glances = self._glances or Glances()

    @contextmanager
    def glancing(self, path: str) -> Iterator[Glance]:
        """The latest whole graph, out of turn. Raises IndexBusy unless that has the file as the editor shows it.

        Nothing that says "call it while reading" may be used with it.
        """
        assert self._glances, "`allow_glances` comes first"
        unsaved = self._buffers.unsaved_texts()
        # In this order, since a reader sets the second before it clears the first.
        is_behind = self._disk_changed or self._taking_in_changes
        with self._glances.reading(path, unsaved.get(path)) as (graph, state):
            is_same = state.unsaved_texts == unsaved and state.discovery.scope == self._scope()
            yield Glance(graph, is_same and not is_behind)

    def with_edits(self, graph: Graph, edits: Mapping[str, str | None], *, linked: bool = True) -> Graph:
        """The graph as it would be if those files had that text, or None for deleted. Call it while reading.

        Unless it is `linked`, only its files, texts and definitions may be read: its edges are those on disk.
        """
        texts = {overlaid.file.path: overlaid.text for overlaid in graph.overlay.files.values()}
        proposed = {path: text and normalise_newlines(text).removeprefix("\ufeff") for path, text in edits.items()}
        build = partial(self._overlays.build, typed=False) if linked else self._overlays.unlinked
        edited = self._new_graph(build(graph.overlay, texts | proposed, self._discovery))
        edited.unsaved_texts = {**graph.unsaved_texts, **proposed}
        return edited

    def rebuild(self) -> None:
        """Throws the stored graph away. The next reader builds it again."""
        with self._lock:
            if self._glances:
                self._glances.close()
            self._stored.discard()
            self._graph, self._disk_changed = None, True

    def close(self) -> None:
        """Stops the workers at once, even in the middle of an update, which the next start completes."""
        self._workers.close()
        if self._lock.acquire(timeout=1):
            if self._glances:
                self._glances.close()
            self._stored.close()
            self._lock.release()

    def _enter(self, stack: ExitStack, check_disk: bool) -> Graph:
        self.take_in_scope()
        discovery = self._discovery
        outdated = {path for path, disk_is_newer in self._buffers.conflicts() if disk_is_newer} if check_disk else set()
        check_disk = check_disk or self._disk_changed or not discovery.has_scanned
        self._taking_in_changes |= self._disk_changed
        self._disk_changed = False
        try:
            if self._glances:
                self._glances.hold()
            self.last_update = stack.enter_context(self._stored.current(discovery, check_disk))
        except BaseException:
            self._disk_changed = True
            raise
        graph = self._graph
        if graph and (graph.reader, graph.generation) != (self._stored.reader, self._stored.generation):
            graph = None
        # A buffer of a file that is ignored, or not yet saved anywhere, stays out of the graph.
        unsaved = {path: text for path, text in self._buffers.unsaved_texts().items() if path not in outdated}
        buffers = {path: text for path, text in unsaved.items() if path in self._stored.ids}
        overlay = self._overlays.build(graph.overlay if graph else Overlay(), buffers, discovery, typed=True)
        if graph is None or overlay is not graph.overlay:
            graph = self._graph = self._new_graph(overlay, self._find_manual_edges)
        graph.forget_manual_edges()
        graph.unsaved_texts = {path: text for path, text in unsaved.items() if path in discovery.listed}
        if self._glances:
            self._glances.publish(WholeState(graph, discovery, unsaved), self._stored.path)
        self._taking_in_changes = False
        return graph

    def _new_graph(self, overlay: Overlay, find_manual_edges: Callable[[Graph], list[Edge]] | None = None) -> Graph:
        stored = self._stored
        return Graph(
            stored.reader,
            stored.generation,
            stored.files,
            overlay,
            self._read,
            self.path_for,
            find_manual_edges,
            self._text_files,
        )

    def _read(self, path: str) -> str:
        try:
            return read_text(self._discovery.locate(path))
        except UnreadableFile as error:
            self._disk_changed = True
            raise UserError(f"{path} changed while it was being read ({error}). Ask again.") from error
