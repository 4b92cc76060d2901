"""Where a project's knowledge lives: in git's common folder, so that worktrees share it and it moves with the clone."""

import os
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from synapses.knowledge.repository import Repository, find_repository
from synapses.knowledge.store.files import lacks_locks
from synapses.model.folders import data_folder


class Location(NamedTuple):
    root: Path
    repository: Repository | None
    database: Path
    alternative: Path | None
    """Where the database would be if git's folder could, or could not, be written."""

    @property
    def subfolder(self) -> str:
        return self.repository.subfolder if self.repository else ""


def locate_database(root: Path) -> Location:
    repository = find_repository(root)
    private = private_database(root)
    if repository is None:
        return Location(root, None, private, None)
    name = f"knowledge-{short_hash(repository.subfolder)}" if repository.subfolder else "knowledge"
    shared = repository.common_folder / "synapses" / f"{name}.sqlite"
    writable = os.access(next(path for path in (shared, *shared.parents) if os.path.exists(path)), os.W_OK)
    if writable and not lacks_locks(shared):
        return Location(root, repository, shared, private)
    return Location(root, repository, private, shared)


def private_database(root: Path) -> Path:
    return data_folder() / "knowledge" / f"{short_hash(os.path.normcase(root))}.sqlite"


def location_stamp(root: Path) -> object:
    """Differs whenever the location may. It is taken for every read, so it is only a few stats."""
    folder = str(root)
    while True:
        try:
            status = os.stat(os.path.join(folder, ".git"))
        except OSError:
            if (parent := os.path.dirname(folder)) == folder:
                return inode_of(root)
            folder = parent
        else:
            return folder, status.st_ino, status.st_ctime_ns, status.st_mtime_ns


def inode_of(path: Path) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


def short_hash(text: str) -> str:
    return blake2b(os.fsencode(text), digest_size=8).hexdigest()
