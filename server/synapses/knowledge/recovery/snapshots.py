"""Copies of knowledge databases in the user's data folder, each with a note of what it was taken of."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import apsw
import attrs

from synapses.knowledge.paths import locate_database, private_database, short_hash
from synapses.knowledge.recovery.origin import Origin
from synapses.knowledge.repository import file_stamp
from synapses.knowledge.store import erasures, patterns
from synapses.knowledge.store.database import reading_copy
from synapses.knowledge.store.files import copy_database, exclusive_draft
from synapses.knowledge.store.transfer import Contents, contents_of
from synapses.model.errors import UserError
from synapses.model.files import write_atomically
from synapses.model.folders import data_folder
from synapses.store.database import transaction


class Snapshot(NamedTuple):
    path: Path
    origin: Origin

    @property
    def database(self) -> Path:
        """Where the database was. Version 0.1 did not say."""
        root = Path(self.origin.root)
        earlier = locate_database(root).database if self.origin.in_git else private_database(root)
        return Path(self.origin.database or earlier)

    def has_database(self) -> bool:
        """Whether the database that it was taken of is still in its place."""
        try:
            return self.database.exists() and snapshot_path(self.database) == self.path
        except UserError:
            return False

    def is_in_use(self) -> bool:
        """Whether a folder still keeps its knowledge in that database."""
        root = Path(self.origin.root)
        return root.exists() and locate_database(root).database == self.database and self.has_database()


def all_snapshots() -> list[Snapshot]:
    """Newest first."""
    paths = sorted(_folder().glob("*.sqlite"), key=lambda path: file_stamp(path) or (0, 0), reverse=True)
    return [Snapshot(path, origin) for path in paths if (origin := read_origin(path))]


def snapshot_path(database: Path) -> Path:
    """Neither a second clone nor a new database in the same place has the same one."""
    with reading_copy(database) as connection:
        identity = patterns.fact(connection, "identity")
    return _folder() / f"{short_hash(f'{identity} {database}')}.sqlite"


def contents_at(path: Path) -> Contents:
    with reading_copy(path) as connection:
        return contents_of(connection)


def read_origin(snapshot: Path) -> Origin | None:
    try:
        fields = json.loads(snapshot.with_suffix(".json").read_bytes())
        known = {name: fields[name] for name in attrs.fields_dict(Origin) if name in fields}
        known["marks"] = tuple(known["marks"])
        return Origin(**known)
    except (OSError, ValueError, TypeError, KeyError):
        return None


def write_origin(snapshot: Path, origin: Origin) -> None:
    if read_origin(snapshot) != origin:
        write_atomically(snapshot.with_suffix(".json"), json.dumps(attrs.asdict(origin)).encode())


def add_snapshot(connection: apsw.Connection, origin: Origin) -> None:
    """Under a name of its own."""
    path = _folder() / f"rescued-{os.urandom(4).hex()}.sqlite"
    with exclusive_draft(path) as draft:
        connection.execute("VACUUM INTO ?", (str(draft),))
        write_origin(path, origin)
        os.replace(draft, path)


def set_aside(path: Path, origin: Origin | None) -> None:
    """Gives a snapshot a name that no later one is written over."""
    aside = path.with_stem(f"{path.stem.partition('-')[0]}-{os.urandom(4).hex()}")
    if origin:
        write_origin(aside, origin)
    os.replace(path, aside)
    remove_snapshot(path)


def remove_snapshot(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_suffix(".json").unlink(missing_ok=True)


def erase_from(snapshot: Path, deletions: set[str]) -> None:
    with exclusive_draft(snapshot) as draft:
        if not snapshot.exists() or deletions <= contents_at(snapshot).deletions:
            return
        times = snapshot.stat()
        copy_database(snapshot, draft)
        with _writing(draft) as connection:
            for name in deletions:
                patterns.put_fact(connection, name, "")
            erasures.apply_erasures(connection)
        os.utime(draft, ns=(times.st_atime_ns, times.st_mtime_ns))
        os.replace(draft, snapshot)


@contextmanager
def _writing(path: Path) -> Iterator[apsw.Connection]:
    with closing(apsw.Connection(str(path))) as connection:
        connection.pragma("secure_delete", "on")
        with transaction(connection):
            yield connection


def _folder() -> Path:
    return data_folder() / "snapshots"
