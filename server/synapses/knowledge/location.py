"""Where a project's knowledge lives: in git's common folder, so that worktrees share it and it moves with the clone."""

import os
from pathlib import Path

from synapses.knowledge.repository import find_repository
from synapses.knowledge.snapshots import Snapshots, short_hash
from synapses.knowledge.store.database import KnowledgeDatabase
from synapses.model.folders import data_folder


def open_database(root: Path) -> KnowledgeDatabase:
    """Touches nothing until it is used."""
    snapshots = snapshots_of(root)
    return KnowledgeDatabase(snapshots.database, snapshots)


def snapshots_of(root: Path) -> Snapshots:
    repository = find_repository(root)
    private = data_folder() / "knowledge" / f"{short_hash(os.path.normcase(root))}.sqlite"
    if repository is None:
        return Snapshots(root, None, private, None)
    name = f"knowledge-{short_hash(repository.subfolder)}" if repository.subfolder else "knowledge"
    shared = repository.common_folder / "synapses" / f"{name}.sqlite"
    writable = os.access(next(path for path in (shared, *shared.parents) if os.path.exists(path)), os.W_OK)
    return Snapshots(root, repository, shared, private) if writable else Snapshots(root, repository, private, shared)
