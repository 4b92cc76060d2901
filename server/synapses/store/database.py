"""Opening SQLite databases, the same way for all of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import apsw

BUSY_MILLISECONDS = 30_000


def connect(path: Path | str, *, durable: bool = False) -> apsw.Connection:
    """A connection in WAL mode. A durable one syncs every commit; the others only survive a killed process."""
    connection = apsw.Connection(str(path))
    connection.set_busy_timeout(BUSY_MILLISECONDS)
    connection.pragma("journal_mode", "wal")
    connection.pragma("synchronous", "full" if durable else "off")
    connection.pragma("temp_store", "memory")
    return connection


@contextmanager
def transaction(connection: apsw.Connection, *, write: bool = True) -> Iterator[None]:
    """Takes the write lock at the start, so that what the transaction reads is still true when it writes."""
    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    try:
        yield
        if write:
            connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")


def remove_database(path: Path) -> None:
    """Its log goes with it: left behind, that would be applied to the next database of the name."""
    for suffix in ("", "-journal", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
