"""A connection that follows a path, although the file there may be deleted or replaced."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import apsw


class DatabaseFile(NamedTuple):
    path: Path
    inode: int
    """Tells it from another file that has taken its place."""


def file_at(path: Path) -> DatabaseFile | None:
    """A file that cannot be looked at is an error, and not a missing one."""
    try:
        return DatabaseFile(path, os.stat(path).st_ino)
    except (FileNotFoundError, NotADirectoryError):
        return None


class LazyConnection:
    """A connection that is opened when it is needed, and again when the file has been replaced."""

    def __init__(self, open_connection: Callable[[DatabaseFile | None], apsw.Connection]) -> None:
        self.lock = threading.RLock()
        self._open = open_connection
        self._connection: apsw.Connection | None = None
        self._file: DatabaseFile | None = None

    def to(self, file: DatabaseFile | None) -> apsw.Connection:
        if self._connection is None or (file != self._file and not self._connection.in_transaction):
            self.close()
            self._connection, self._file = self._open(file), file
        return self._connection

    def close(self) -> None:
        with self.lock:
            if self._connection:
                self._connection.close(force=True)
            self._connection = None

    def to_deleted_file(self) -> apsw.Connection | None:
        is_deleted = self._file and self._file != file_at(self._file.path)
        return self._connection if is_deleted else None

    def close_if_idle(self) -> None:
        if self.lock.acquire(blocking=False):
            try:
                if self._connection and not self._connection.in_transaction:
                    self.close()
            finally:
                self.lock.release()
