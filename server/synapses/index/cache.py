"""Where a worktree's graph database lives, and the lock that lets one process at a time change it."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import apsw

from synapses.index.git import git_path, run_git
from synapses.model.errors import UserError
from synapses.model.folders import cache_folder
from synapses.model.hashing import blake2b
from synapses.store.database import remove_database

# A test checks that these hold every module that a worker can load.
GRAPH_MAKING_FOLDERS = ("extract", "frameworks", "languages", "resolve")
GRAPH_MAKING_MODULES = {
    "graph": ("file_texts", "graph"),
    "model": (
        "cancellation",
        "wiring",
        "titled_tests",
        "edge_kinds",
        "errors",
        "facts",
        "faults",
        "files",
        "forms",
        "graph",
        "hashing",
        "limits",
        "log",
        "paths",
        "priority",
        "secrets",
        "text",
    ),
    "schema": ("declarations",),
    "settings": ("document",),
    "store": ("database", "graph_reader", "graph_writer", "overlay", "search_table", "wiring_tables"),
    "index": ("changes", "jobs", "linking", "scanning", "source_files", "update", "wiring", "worker"),
}
_UNUSED_SECONDS = 60 * 24 * 3600
_LOCK_MILLISECONDS = 3_600_000


@cache
def extractor_version() -> str:
    """A hash of the code that makes the graph, so that nobody has to remember to raise a number."""
    digest = blake2b(f"{sys.version_info[:2]}".encode(), digest_size=6)
    for path in _graph_making_files():
        with open(path, "rb", buffering=0) as file:
            digest.update(file.read())
    return digest.hexdigest()


def _graph_making_files() -> Iterator[str]:
    package = os.path.dirname(os.path.dirname(__file__))
    for top in GRAPH_MAKING_FOLDERS:
        for folder, subfolders, names in os.walk(os.path.join(package, top)):
            subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
            yield from (os.path.join(folder, name) for name in sorted(names))
    for folder, modules in GRAPH_MAKING_MODULES.items():
        yield from (os.path.join(package, folder, f"{module}.py") for module in modules)


def database_path(root: Path, linked: Sequence[Path] = ()) -> Path:
    """Linked projects are part of the graph, so each set of them has its own."""
    name = blake2b(b"\0".join(os.fsencode(os.path.normcase(folder)) for folder in (root, *linked)), digest_size=8)
    return cache_folder() / "graphs" / extractor_version() / f"{name.hexdigest()}.sqlite"


def database_to_start_from(root: Path) -> Path | None:
    """The project's graph without links, or that of another worktree. A copy leaves only the differences to do."""
    if database_path(root).exists():
        return database_path(root)
    if not any(
        (folder / ".git").is_file() or (folder / ".git" / "worktrees").is_dir() for folder in (root, *root.parents)
    ):
        return None
    top = git_path(root, "--show-toplevel")
    if top is None:
        return None
    listed = os.fsdecode(run_git(root, "worktree", "list", "--porcelain") or b"").splitlines()
    roots = [
        Path(line.removeprefix("worktree "), root.relative_to(top)).resolve()
        for line in listed
        if line.startswith("worktree ")
    ]
    databases = [path for other in roots if other != root and (path := database_path(other)).exists()]
    return max(databases, key=os.path.getmtime, default=None)


def remove_unused_databases() -> None:
    """Each release, and each project ever opened, leaves a graph behind. One unchanged for months is not missed."""
    for database in (cache_folder() / "graphs").glob("*/*.sqlite"):
        with suppress(OSError):
            files = [database, *database.parent.glob(f"{database.name}-*")]
            if max(map(os.path.getmtime, files)) < time.time() - _UNUSED_SECONDS:
                remove_database(database)


@contextmanager
def update_lock(database: Path) -> Iterator[None]:
    """SQLite's file lock on an empty database: it is portable, and the system releases it when its holder dies."""
    try:
        database.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        lock = apsw.Connection(str(database.with_suffix(".lock")))
    except (OSError, apsw.CantOpenError) as error:
        raise UserError(
            f"Cannot write the cache in {database.parent}: {error}. Set SYNAPSES_HOME to another folder."
        ) from error
    try:
        lock.set_busy_timeout(_LOCK_MILLISECONDS)
        try:
            lock.execute("BEGIN IMMEDIATE")
        except (apsw.NotADBError, apsw.CorruptError):
            database.with_suffix(".lock").write_bytes(b"")
            lock.execute("BEGIN IMMEDIATE")
        yield
    finally:
        lock.close()
