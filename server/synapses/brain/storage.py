"""Where the brain's cache is, and its two handles: one for answers, which never waits, and one for the worker."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import apsw

from synapses.brain.store.cache import BrainCache
from synapses.brain.store.vectors import VectorTables
from synapses.index.cache import database_path
from synapses.store.database import discard_database

T = TypeVar("T")

NO_VECTORS = "Semantic search needs sqlite-vec, which is not available on this platform."


class OpenCache:
    def __init__(self, notes: BrainCache, path: Path) -> None:
        self.notes = notes
        self._path = path
        self._identity = self._identify()

    @property
    def replaced(self) -> bool:
        return self._identify() != self._identity

    @cached_property
    def vectors(self) -> VectorTables | None:
        try:
            return VectorTables(self.notes.connection)
        except (ImportError, apsw.ExtensionLoadingError):
            return None

    def close(self) -> None:
        self.notes.connection.close()

    def _identify(self) -> int | None:
        with suppress(OSError):
            return os.stat(self._path).st_ino
        return None


class CacheReader:
    def __init__(self, root: Path) -> None:
        self._path = cache_path(root)
        self._lock = threading.Lock()
        self._open: OpenCache | None = None

    def read(self, ask: Callable[[OpenCache], T]) -> T | None:
        """A cache that is absent, busy or damaged gives None. The worker mends it."""
        with self._lock:
            try:
                if self._open is None or self._open.replaced:
                    self._close()
                    self._open = OpenCache(BrainCache.for_reading(self._path), self._path)
                return ask(self._open)
            except apsw.Error:
                self._close()
                return None

    def close(self) -> None:
        with self._lock:
            self._close()

    def _close(self) -> None:
        if self._open:
            self._open.close()
        self._open = None


def cache_path(root: Path) -> Path:
    return database_path(root).with_suffix(".brain")


def open_for_writing(root: Path) -> OpenCache:
    path = cache_path(root)
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    of_other_versions = [other for other in path.parent.parent.glob(f"*/{path.name}") if other != path]
    return OpenCache(BrainCache.for_writing(path, max(of_other_versions, key=os.path.getmtime, default=None)), path)


def discard(root: Path) -> None:
    with suppress(OSError, apsw.Error):
        discard_database(cache_path(root))
