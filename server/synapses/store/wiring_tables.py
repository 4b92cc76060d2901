"""The tables of the graph database that keep what frameworks add to it up to date."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import apsw

from synapses.model.facts import SearchDocument, Signs
from synapses.model.graph import FIRST_WIRED_LOCAL_ID, WIRED
from synapses.model.wiring import FileWiring, Scan
from synapses.store import search_table
from synapses.store.graph_reader import id_range

SCHEMA = """
CREATE TABLE frameworks_in_use(name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE signs(file INTEGER, framework TEXT, is_marked, PRIMARY KEY (file, framework)) WITHOUT ROWID;
CREATE INDEX marks ON signs(framework) WHERE is_marked;
-- Files to scan again. The id 0 only says that the wiring has not been looked at since files changed.
CREATE TABLE unscanned(file INTEGER PRIMARY KEY);
CREATE TABLE scans(file INTEGER PRIMARY KEY, ends BLOB, lookups BLOB);
-- What each file got from the last join. The digest is empty once resolving the file has removed those edges.
CREATE TABLE wired(file INTEGER PRIMARY KEY, digest BLOB, edge_count);
"""


class WiringTables:
    def __init__(self, connection: apsw.Connection) -> None:
        self._connection = connection

    def is_out_of_date(self) -> bool:
        return bool(self._connection.execute("SELECT EXISTS (SELECT 1 FROM unscanned)").get)

    def has_scans(self) -> bool:
        return bool(self._connection.execute("SELECT EXISTS (SELECT 1 FROM scans)").get)

    def in_use(self) -> set[str]:
        return {name for (name,) in self._connection.execute("SELECT name FROM frameworks_in_use")}

    def marks(self, hidden_files: Iterable[int] = ()) -> set[str]:
        """The frameworks that some other file is marked with."""
        hidden = ",".join(map(str, hidden_files))
        query = f"SELECT DISTINCT framework FROM signs WHERE is_marked AND file NOT IN ({hidden})"
        return {name for (name,) in self._connection.execute(query)}

    def signs(self, file_ids: Iterable[int] | None = None) -> dict[int, Signs]:
        """Of those files, or of all."""
        chosen = "" if file_ids is None else f"WHERE file IN ({','.join(map(str, file_ids))})"
        found: dict[int, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for file, framework, is_marked in self._connection.execute(f"SELECT * FROM signs {chosen}"):
            found[file][not is_marked].append(framework)
        return {file: Signs(tuple(marked), tuple(called)) for file, (marked, called) in found.items()}

    def unscanned(self) -> set[int]:
        return {file for (file,) in self._connection.execute("SELECT file FROM unscanned WHERE file")}

    def lookups(self) -> Iterable[tuple[int, bytes]]:
        return self._connection.execute("SELECT file, lookups FROM scans")

    def ends(self) -> dict[int, bytes]:
        return dict(self._connection.execute("SELECT file, ends FROM scans"))

    def digests(self) -> dict[int, bytes]:
        return dict(self._connection.execute("SELECT file, digest FROM wired"))

    def set_in_use(self, names: Iterable[str]) -> None:
        self._connection.execute("DELETE FROM frameworks_in_use")
        self._connection.executemany("INSERT INTO frameworks_in_use VALUES (?)", [(name,) for name in names])

    def replace_signs(self, signs: dict[int, Signs]) -> None:
        """For files that were resolved or removed, which also took away their wiring."""
        ids = [(file_id,) for file_id in signs]
        self._connection.executemany("DELETE FROM signs WHERE file = ?", ids)
        self._connection.executemany("UPDATE wired SET digest = x'' WHERE file = ?", ids)
        self._connection.executemany(
            "INSERT INTO signs VALUES (?, ?, ?)",
            [(file, name, name in marked) for file, (marked, called) in signs.items() for name in (*marked, *called)],
        )

    def mark_unscanned(self, file_ids: Iterable[int]) -> None:
        self._connection.executemany("INSERT OR IGNORE INTO unscanned VALUES (?)", [(one,) for one in (0, *file_ids)])

    def mark_up_to_date(self) -> None:
        self._connection.execute("DELETE FROM unscanned")

    def set_scan(self, file_id: int, scan: Scan | None) -> None:
        self._connection.execute("DELETE FROM faults WHERE file = ? AND is_of_scan", (file_id,))
        if scan:
            self._connection.execute("REPLACE INTO scans VALUES (?, ?, ?)", (file_id, scan.ends, scan.lookups))
            for line, cause, _ in scan.faults:
                self._connection.execute("INSERT OR IGNORE INTO faults VALUES (?, ?, ?, 1)", (file_id, line, cause))
        else:
            self._connection.execute("DELETE FROM scans WHERE file = ?", (file_id,))

    def forget_text_of(self, file_ids: Iterable[int], stamp: int) -> None:
        """Makes the next check of the disk parse them again, even if they have changed back by then."""
        self._connection.executemany(
            "UPDATE files SET digest = x'', stamp = ? WHERE id = ?", [(stamp, one) for one in file_ids]
        )

    def remove_wiring(self, file_id: int) -> None:
        first, last = id_range(file_id)
        self._connection.execute(
            f"""DELETE FROM wired WHERE file = ?; DELETE FROM nodes WHERE id BETWEEN ? AND ?;
                DELETE FROM edges WHERE source BETWEEN ? AND ? AND place & {WIRED}""",
            (file_id, first + FIRST_WIRED_LOCAL_ID, last, first, last),
        )
        search_table.remove_documents(self._connection, first + FIRST_WIRED_LOCAL_ID, last)

    def add_wiring(self, file_id: int, digest: bytes, wiring: FileWiring, documents: Sequence[SearchDocument]) -> None:
        self._connection.execute("INSERT INTO wired VALUES (?, ?, ?)", (file_id, digest, len(wiring.edges)))
        self._connection.executemany("INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", wiring.nodes)
        self._connection.executemany("INSERT INTO edges VALUES (?, ?, ?, ?, ?)", wiring.edges)
        search_table.add_documents(self._connection, documents)

    def mark_edges_changed(self, file_ids: Iterable[int], generation: int) -> None:
        self._connection.executemany(
            "UPDATE resolutions SET generation = ? WHERE file = ?", [(generation, one) for one in file_ids]
        )
