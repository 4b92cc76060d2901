"""The latest whole graph, kept for short questions that cannot wait for their turn."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import apsw

from synapses.graph.graph import Graph
from synapses.index.discovery import Discovery
from synapses.index.source_files import UnreadableFile, digest_of, read_text
from synapses.index.text_files import TextFiles
from synapses.model.errors import IndexBusy
from synapses.store.database import connect, transaction
from synapses.store.graph_reader import GraphReader


class WholeState(NamedTuple):
    graph: Graph
    discovery: Discovery
    unsaved_texts: Mapping[str, str]


class Glances:
    """It has a connection and caches of its own, so it shares nothing that changes with whoever has the turn."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._reader: GraphReader | None = None
        self._state: WholeState | None = None
        self._graph: Graph | None = None
        self._snapshot = ExitStack()

    def hold(self) -> None:
        """Keeps the database as it is now in view, whatever an update writes, until `release`."""
        with self._lock:
            if self._reader and not self._reader.connection.in_transaction:
                self._snapshot.enter_context(transaction(self._reader.connection, write=False))
                # SQLite takes its snapshot at the first read.
                self._reader.connection.pragma("user_version")

    def release(self) -> None:
        """A snapshot that is held keeps the database's log from being emptied, so that is made up for here.

        Otherwise the next `hold` would pin the log again, and it would grow with every update.
        """
        with self._lock:
            self._snapshot.close()
            if self._reader:
                # The log is only longer for it, and whoever writes next reports a full disk or damage.
                with suppress(apsw.Error):
                    self._reader.connection.pragma("wal_checkpoint", "passive")

    def publish(self, state: WholeState, database: Path) -> None:
        with self._lock:
            self._snapshot.close()
            if not self._state or self._state.graph.reader is not state.graph.reader:
                self._close()
                self._reader = GraphReader(connect(database))
            if not self._state or self._state.graph is not state.graph:
                self._graph = None
            self._state = state

    @contextmanager
    def reading(self, path: str, unsaved_text: str | None) -> Iterator[tuple[Graph, WholeState]]:
        """Raises IndexBusy unless there is a graph, and one that has the file as it reads now."""
        with self._lock, ExitStack() as stack:
            state, reader = self._state, self._reader
            if not state or not reader:
                raise IndexBusy("There is no whole graph yet.")
            try:
                if not reader.connection.in_transaction:
                    stack.enter_context(transaction(reader.connection, write=False))
                if reader.generation() != state.graph.generation:
                    raise IndexBusy("Another process has updated the graph.")
                if path in state.graph.files and _text_as_indexed(state, path, unsaved_text) is None:
                    raise IndexBusy(f"{path} has changed since the latest whole graph.")
                graph = self._graph = self._graph or self._twin_of(state, reader)
                graph.forget_manual_edges()
                graph.unsaved_texts = state.graph.unsaved_texts
                yield graph, state
            except apsw.Error as error:
                raise IndexBusy(
                    "The graph cache is damaged or being rebuilt. A reader in turn deals with that."
                ) from error

    def close(self) -> None:
        with self._lock:
            self._close()

    def _twin_of(self, state: WholeState, reader: GraphReader) -> Graph:
        def read(path: str) -> str:
            if (text := _text_as_indexed(state, path)) is not None:
                return text
            # Its text of then is gone. Blank lines cost a card only details, and this graph is not used again.
            self._graph = None
            return "\n" * twin.file_node(path).end_line

        twin = state.graph.through(reader, read, TextFiles(state.discovery))
        return twin

    def _close(self) -> None:
        self._snapshot.close()
        if self._reader:
            self._reader.connection.close()
        self._reader = self._state = self._graph = None


def _text_as_indexed(state: WholeState, path: str, unsaved_text: str | None = None) -> str | None:
    """None if the file reads otherwise now, so that the graph's lines and columns would be wrong in it."""
    file = state.graph.files[path]
    try:
        text = read_text(state.discovery.locate(path)) if unsaved_text is None else unsaved_text
    except UnreadableFile:
        return None
    return text if digest_of(file.language, text) == file.digest else None
