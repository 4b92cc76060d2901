"""Creates and updates the graph database. Only the process that holds the update lock writes."""

from collections.abc import Iterable, Sequence

import apsw

from synapses.model.facts import NodeRow, Resolution, SearchDocument
from synapses.model.graph import TEST, SourceFile
from synapses.store import search_table, wiring_tables
from synapses.store.graph_reader import id_range

_SCHEMA = """
CREATE TABLE state(generation INTEGER NOT NULL);
-- It starts from the clock, so that it also rises across a rebuild.
INSERT INTO state VALUES (CAST(unixepoch('subsec') * 1000 AS INTEGER));
-- Ids are never reused, so one that outlives its file in some process's memory cannot name another.
CREATE TABLE files(id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, language, digest, problem, stamp,
                   generation);
CREATE TABLE facts(file INTEGER PRIMARY KEY, interface BLOB, sites BLOB);
CREATE TABLE published(key TEXT, file INTEGER, PRIMARY KEY (key, file)) WITHOUT ROWID;
CREATE TABLE pending(file INTEGER PRIMARY KEY);
CREATE TABLE resolutions(file INTEGER PRIMARY KEY, generation, edge_count, resolved_calls, lookups BLOB);
CREATE TABLE syntax_errors(file INTEGER PRIMARY KEY, line INTEGER);
CREATE TABLE faults(file INTEGER, line INTEGER, cause TEXT, is_of_scan,
                    PRIMARY KEY (file, line, cause)) WITHOUT ROWID;
CREATE TABLE nodes(id INTEGER PRIMARY KEY, parent, kind, name TEXT, qualified_name, line, "column", start_line,
                   end_line, flags, signature, summary, fingerprint);
CREATE TABLE edges(source INTEGER, kind INTEGER, target INTEGER, place INTEGER, origin INTEGER,
                   PRIMARY KEY (source, kind, target, place, origin)) WITHOUT ROWID;
CREATE TABLE loose_ends(source INTEGER, place INTEGER, kind, outcome INTEGER, name TEXT, arguments,
                        PRIMARY KEY (source, place, name)) WITHOUT ROWID;
"""

# An index of a table without row ids holds the whole primary key, so those of `edges` are covering.
_INDEXES = f"""
CREATE INDEX IF NOT EXISTS nodes_by_name ON nodes(name);
CREATE INDEX IF NOT EXISTS test_nodes ON nodes(kind) WHERE flags & {TEST};
CREATE INDEX IF NOT EXISTS edges_by_target ON edges(target);
CREATE INDEX IF NOT EXISTS imports ON edges(kind) WHERE kind = 1;
CREATE INDEX IF NOT EXISTS flows_by_origin ON edges(origin) WHERE origin != 0;
CREATE INDEX IF NOT EXISTS loose_ends_by_name ON loose_ends(name) WHERE outcome != 0;
"""


class GraphWriter:
    def __init__(self, connection: apsw.Connection) -> None:
        self._connection = connection

    def has_schema(self) -> bool:
        return self._connection.table_exists(None, "state")

    def create_schema(self) -> None:
        self._connection.execute(_SCHEMA + search_table.SCHEMA + wiring_tables.SCHEMA)

    def create_indexes(self) -> None:
        """Called after rows are in, because sorting them once is faster than keeping them sorted."""
        self._connection.execute(_INDEXES)

    def expect_files(self, count: int) -> None:
        search_table.expect_files(self._connection, count)

    def raise_generation(self) -> int:
        return int(self._connection.execute("UPDATE state SET generation = generation + 1 RETURNING generation").get)

    def last_file_id(self) -> int:
        return int(self._connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'files'").get or 0)

    def set_stamps(self, stamps: Iterable[tuple[int, str]]) -> None:
        self._connection.executemany("UPDATE files SET stamp = ? WHERE path = ?", stamps)

    def add_file(
        self,
        file: SourceFile,
        stamp: int,
        generation: int,
        interface: bytes,
        sites: bytes,
        published: Iterable[tuple[str, int]],
    ) -> None:
        self._connection.execute(
            "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?); INSERT INTO facts VALUES (?, ?, ?)",
            (*file, stamp, generation, file.id, interface, sites),
        )
        self._connection.executemany(
            "INSERT OR IGNORE INTO published VALUES (?, ?)", [(key, file.id) for key, _ in published]
        )

    def add_syntax_error(self, file_id: int, line: int) -> None:
        self._connection.execute("INSERT INTO syntax_errors VALUES (?, ?)", (file_id, line))

    def add_nodes(self, nodes: Sequence[NodeRow], documents: Sequence[SearchDocument]) -> None:
        self._connection.executemany("INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", nodes)
        search_table.add_documents(self._connection, documents)

    def remove_file(self, file_id: int, published: Iterable[tuple[str, int]]) -> None:
        self._connection.executemany(
            "DELETE FROM published WHERE key = ? AND file = ?", [(key, file_id) for key, _ in published]
        )
        self._connection.execute(
            """DELETE FROM files WHERE id = ?; DELETE FROM facts WHERE file = ?;
               DELETE FROM syntax_errors WHERE file = ?; DELETE FROM nodes WHERE id BETWEEN ? AND ?""",
            (file_id, file_id, file_id, *id_range(file_id)),
        )
        search_table.remove_documents(self._connection, *id_range(file_id))
        self.remove_resolution(file_id)

    def mark_pending(self, file_ids: Iterable[int]) -> None:
        self._connection.executemany("INSERT OR IGNORE INTO pending VALUES (?)", [(file_id,) for file_id in file_ids])

    def remove_resolution(self, file_id: int) -> None:
        self._connection.execute(
            """DELETE FROM pending WHERE file = ?; DELETE FROM resolutions WHERE file = ?;
               DELETE FROM faults WHERE file = ?;
               DELETE FROM edges WHERE source BETWEEN ? AND ?; DELETE FROM loose_ends WHERE source BETWEEN ? AND ?""",
            (file_id, file_id, file_id, *id_range(file_id), *id_range(file_id)),
        )

    def add_resolution(self, file_id: int, generation: int, resolution: Resolution) -> None:
        edges, loose_ends, lookups, resolved_calls, faults, _ = resolution
        self._connection.execute(
            "INSERT INTO resolutions VALUES (?, ?, ?, ?, ?)", (file_id, generation, len(edges), resolved_calls, lookups)
        )
        self._connection.executemany("INSERT OR IGNORE INTO edges VALUES (?, ?, ?, ?, ?)", edges)
        self._connection.executemany("INSERT OR IGNORE INTO loose_ends VALUES (?, ?, ?, ?, ?, ?)", loose_ends)
        for line, cause, _ in faults:
            self._connection.execute("INSERT OR IGNORE INTO faults VALUES (?, ?, ?, 0)", (file_id, line, cause))
