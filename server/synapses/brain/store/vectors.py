"""Embeddings in the brain's cache, searched with sqlite-vec.

A search scans the vectors' signs, one bit a dimension, and ranks the closest few hundred by their 8-bit vectors.
That keeps it quick whatever the model's dimensions, with no index to build.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import apsw

from synapses.brain.store.cache import LISTED_KEYS, listed
from synapses.store.database import transaction

SHORTLIST = 400

_DISTANCE = "vec_distance_cosine(vec_int8(vector), vec_int8(?))"


class Embedder(NamedTuple):
    """Vectors can be compared only if all three are equal."""

    model: str
    digest: str
    """Of the weights, followed by the prefix that each text is given."""
    dimensions: int


class VectorTables:
    def __init__(self, connection: apsw.Connection) -> None:
        """Raises ImportError on a platform that sqlite-vec has no build for."""
        import sqlite_vec  # type: ignore[import-untyped]

        self._connection = connection
        connection.enable_load_extension(True)
        connection.load_extension(sqlite_vec.loadable_path())
        connection.enable_load_extension(False)

    def embedder(self) -> Embedder | None:
        row = self._connection.execute("SELECT model, digest, dimensions FROM embedder").get
        return Embedder(*row) if row else None

    def use_embedder(self, embedder: Embedder) -> None:
        """Forgets the vectors of any other."""
        with transaction(self._connection):
            if self.embedder() != embedder:
                for table in ("signs", "symbols", "texts", "embedded_files", "embedder"):
                    self._connection.execute(f"DELETE FROM {table}")
                self._connection.execute("INSERT INTO embedder VALUES (?, ?, ?)", embedder)

    def embedded_files(self) -> dict[str, bytes]:
        """Each file's digest when all its symbols were embedded; empty for one that is part done."""
        return dict(self._connection.execute("SELECT path, digest FROM embedded_files"))

    def begin_file(self, path: str, keys: Collection[bytes]) -> set[bytes]:
        """Keeps only those symbols of the file, and says which of them have a vector."""
        with transaction(self._connection):
            self._connection.execute("INSERT OR REPLACE INTO embedded_files VALUES (?, x'')", (path,))
            self._connection.execute(
                f"DELETE FROM symbols WHERE path = ? AND key NOT IN {LISTED_KEYS}", (path, listed(keys))
            )
            return {key for (key,) in self._connection.execute("SELECT key FROM symbols WHERE path = ?", (path,))}

    def finish_file(self, path: str, digest: bytes, symbols: int) -> None:
        """Marks the file as done, if it has that many vectors."""
        self._connection.execute(
            """UPDATE embedded_files SET digest = ?2
               WHERE path = ?1 AND ?3 = (SELECT count(*) FROM symbols WHERE path = ?1)""",
            (path, digest, symbols),
        )

    def forget_files(self, paths: Iterable[str]) -> None:
        with transaction(self._connection):
            for path in paths:
                self._connection.execute(
                    "DELETE FROM symbols WHERE path = ?; DELETE FROM embedded_files WHERE path = ?", (path, path)
                )

    def add_symbols(self, embedder: Embedder, rows: Iterable[tuple[str, bytes, str, bytes]]) -> None:
        """Path, key, qualified name and vector. Nothing is added if another process has changed the embedder."""
        with transaction(self._connection):
            for row in rows if self.embedder() == embedder else ():
                query = "INSERT OR IGNORE INTO symbols VALUES (NULL, ?, ?, ?, ?) RETURNING id"
                if added := self._connection.execute(query, row).get:
                    self._connection.execute(
                        "INSERT INTO signs VALUES (?, vec_quantize_binary(vec_int8(?)))", (added, row[3])
                    )

    def symbol_count(self) -> int:
        return int(self._connection.execute("SELECT count(*) FROM signs").get)

    def has_symbols(self) -> bool:
        return bool(self._connection.execute("SELECT EXISTS (SELECT 1 FROM signs)").get)

    def nearest_symbols(self, vector: bytes, limit: int) -> list[tuple[str, bytes, str]]:
        """Path, key and qualified name."""
        query = f"""
            SELECT path, key, name FROM symbols
            WHERE id IN (SELECT id FROM signs
                         ORDER BY vec_distance_hamming(vec_bit(bits), vec_bit(?)) LIMIT ?)
            ORDER BY {_DISTANCE}, path, name LIMIT ?"""
        signs = self._connection.execute("SELECT vec_quantize_binary(vec_int8(?))", (vector,)).get
        return list(self._connection.execute(query, (signs, max(SHORTLIST, limit), vector, limit)))

    def add_texts(self, embedder: Embedder, rows: Iterable[tuple[bytes, bytes]]) -> None:
        with transaction(self._connection):
            if self.embedder() == embedder:
                self._connection.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", rows)

    def embedded_texts(self, keys: Collection[bytes]) -> set[bytes]:
        query = f"SELECT key FROM texts WHERE key IN {LISTED_KEYS}"
        return {key for (key,) in self._connection.execute(query, (listed(keys),))}

    def similarities(self, vector: bytes, keys: Collection[bytes]) -> dict[bytes, float]:
        query = f"SELECT key, 1 - {_DISTANCE} FROM texts WHERE key IN {LISTED_KEYS}"
        return dict(self._connection.execute(query, (vector, listed(keys))))
