"""What the model has written, by the hash of what it was shown. It is a cache: damaged, it is thrown away."""

import json
import time
from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import apsw

from synapses.store.database import connect, transaction

# Raise it when the tables or the notes' fields change, so that the cache of an earlier install is not taken over.
FORMAT = 1
MAX_ROWS = 1_000_000

_SCHEMA = f"""
CREATE TABLE notes(key BLOB UNIQUE, kind TEXT, body TEXT);
CREATE INDEX notes_by_kind ON notes(kind);
CREATE TABLE dropped(key BLOB PRIMARY KEY, attempts INTEGER, retry_at REAL) WITHOUT ROWID;
CREATE TABLE leases(key BLOB PRIMARY KEY, holder TEXT, process INTEGER, expires REAL) WITHOUT ROWID;
CREATE TABLE embedder(model TEXT, digest TEXT, dimensions INTEGER);
CREATE TABLE embedded_files(path TEXT PRIMARY KEY, digest BLOB) WITHOUT ROWID;
CREATE TABLE symbols(id INTEGER PRIMARY KEY, path TEXT, key BLOB, name TEXT, vector BLOB, UNIQUE (path, key));
CREATE TABLE signs(id INTEGER PRIMARY KEY, bits BLOB);
CREATE TRIGGER forget_signs AFTER DELETE ON symbols BEGIN DELETE FROM signs WHERE id = old.id; END;
CREATE TABLE texts(key BLOB UNIQUE, vector BLOB);
PRAGMA user_version = {FORMAT};
"""

LISTED_KEYS = "(SELECT unhex(value) FROM json_each(?))"


class BrainCache:
    def __init__(self, connection: apsw.Connection) -> None:
        self.connection = connection

    @classmethod
    def for_reading(cls, path: Path) -> "BrainCache":
        """It never waits for a writer. Raises apsw.Error if there is no cache yet."""
        return cls(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY))

    @classmethod
    def for_writing(cls, path: Path, earlier: Path | None) -> "BrainCache":
        """A new cache starts as a copy of the `earlier` one, which may hold hours of a model's work."""
        if earlier and not path.exists():
            with suppress(apsw.Error), closing(cls.for_reading(earlier).connection) as source:
                if source.pragma("user_version") == FORMAT:
                    source.execute("VACUUM INTO ?", (str(path),))
                    with closing(connect(path)) as copy:
                        copy.execute("DELETE FROM embedded_files; DELETE FROM leases")
        connection = connect(path)
        with transaction(connection):
            if not connection.table_exists(None, "notes"):
                connection.execute(_SCHEMA)
            for table in ("notes", "texts"):
                connection.execute(f"DELETE FROM {table} WHERE rowid <= (SELECT max(rowid) FROM {table}) - {MAX_ROWS}")
        return cls(connection)

    @classmethod
    def in_memory(cls) -> "BrainCache":
        connection = connect(":memory:")
        connection.execute(_SCHEMA)
        return cls(connection)

    def notes(self, keys: Collection[bytes]) -> dict[bytes, Any]:
        rows = self.connection.execute(f"SELECT key, body FROM notes WHERE key IN {LISTED_KEYS}", (listed(keys),))
        return {key: json.loads(body) for key, body in rows}

    def settled(self, keys: Collection[bytes]) -> set[bytes]:
        """The keys that have a note, or whose last attempt was dropped too recently for another."""
        query = f"""SELECT key FROM notes WHERE key IN {LISTED_KEYS}
                    UNION ALL SELECT key FROM dropped WHERE key IN {LISTED_KEYS} AND retry_at > ?"""
        return {key for (key,) in self.connection.execute(query, (listed(keys), listed(keys), time.time()))}

    def add_note(self, key: bytes, kind: str, body: object) -> None:
        self.connection.execute(
            "INSERT OR REPLACE INTO notes VALUES (?, ?, ?); DELETE FROM dropped WHERE key = ?",
            (key, kind, json.dumps(body), key),
        )

    def attempts(self, key: bytes) -> int:
        return int(self.connection.execute("SELECT attempts FROM dropped WHERE key = ?", (key,)).get or 0)

    def add_dropped(self, key: bytes, attempts: int, retry_at: float) -> None:
        self.connection.execute("INSERT OR REPLACE INTO dropped VALUES (?, ?, ?)", (key, attempts, retry_at))

    def counts(self) -> dict[str, int]:
        """Notes of each kind, and `dropped`."""
        query = "SELECT kind, count(*) FROM notes GROUP BY kind UNION ALL SELECT 'dropped', count(*) FROM dropped"
        return dict(self.connection.execute(query))

    def lease(self, key: bytes) -> tuple[str, int] | None:
        """The holder and its process, unless the lease has run out."""
        query = "SELECT holder, process FROM leases WHERE key = ? AND expires > ?"
        held: tuple[str, int] | None = self.connection.execute(query, (key, time.time())).get
        return held

    def set_lease(self, key: bytes, holder: str, process: int, seconds: float) -> None:
        row = (key, holder, process, time.time() + seconds)
        self.connection.execute("INSERT OR REPLACE INTO leases VALUES (?, ?, ?, ?)", row)

    def end_lease(self, key: bytes, holder: str) -> None:
        self.connection.execute("DELETE FROM leases WHERE key = ? AND holder = ?", (key, holder))


def listed(keys: Collection[bytes]) -> str:
    return json.dumps([key.hex() for key in keys])
