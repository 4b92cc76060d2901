"""Opening SQLite databases, the same way for all of them."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import apsw

BUSY_MILLISECONDS = 30_000
_LOG_BYTES_KEPT = 8_000_000
"""Without a limit the log keeps the size of the largest update, for as long as any process has the database open."""
_FORMAT_VERSIONS = slice(18, 20)
"""Of the file's header. Both are 2 in WAL mode."""


def connect(path: Path | str, *, durable: bool = False) -> apsw.Connection:
    """A connection in WAL mode. A durable one syncs every commit; the others only survive a killed process."""
    connection = apsw.Connection(str(path))
    connection.set_busy_timeout(BUSY_MILLISECONDS)
    connection.pragma("journal_mode", "wal")
    connection.pragma("synchronous", "full" if durable else "off")
    connection.pragma("temp_store", "memory")
    connection.pragma("journal_size_limit", _LOG_BYTES_KEPT)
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


def discard_database(path: Path) -> None:
    """Removes it. Windows refuses that while another process has it open, and then it is emptied where it is."""
    try:
        remove_database(path)
    except PermissionError:
        emptied_in_place(path).close()


def emptied_in_place(path: Path) -> apsw.Connection:
    """Resets a database, however damaged, that others have open."""
    # Entering WAL mode needs the file to itself, so a lost header must be replaced by one that is in that mode.
    if not _has_header(path):
        with open(path, "rb+") as file:
            file.write(_empty_database_in_wal_mode())
    connection = apsw.Connection(str(path))
    connection.set_busy_timeout(BUSY_MILLISECONDS)
    # SQLite keeps the mode only of a database that has been read.
    with suppress(apsw.CorruptError, apsw.SQLError):
        connection.table_exists(None, "any")
    connection.config(apsw.SQLITE_DBCONFIG_RESET_DATABASE, 1)
    connection.execute("VACUUM")
    connection.config(apsw.SQLITE_DBCONFIG_RESET_DATABASE, 0)
    # The count starts again, and would come to a number for which another connection remembers other tables.
    connection.pragma("schema_version", random_header_number())
    return connection


def _has_header(path: Path) -> bool:
    if path.stat().st_size == 0:
        return False
    with closing(apsw.Connection(str(path))) as connection:
        connection.set_busy_timeout(BUSY_MILLISECONDS)
        try:
            connection.pragma("user_version")
        except (apsw.CorruptError, apsw.NotADBError):
            return False
    return True


def _empty_database_in_wal_mode() -> bytes:
    with closing(apsw.Connection(":memory:")) as connection:
        connection.pragma("user_version", 0)
        page = bytearray(connection.serialize("main"))
    page[_FORMAT_VERSIONS] = b"\2\2"
    return bytes(page)


def random_header_number() -> int:
    """For a field of the file's header. It is never 0, and leaves room to count up."""
    return 1 + (int.from_bytes(os.urandom(4)) >> 2)
