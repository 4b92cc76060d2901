"""Copies of the knowledge database in the user's data folder, from which a fresh clone gets its knowledge back."""

import json
import logging
import os
import threading
from contextlib import closing
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import apsw

from synapses.index.git import run_git
from synapses.knowledge.repository import Repository, file_stamp
from synapses.knowledge.store.database import copy_database, exclusive_draft, open_read_only
from synapses.knowledge.store.patterns import fact
from synapses.model.errors import UserError
from synapses.model.folders import data_folder

_COPIED_AT_ONCE_BYTES = 1_000_000
_DELAY_SECONDS = 5


class Origin(NamedTuple):
    """What a snapshot was taken of."""

    root: str
    subfolder: str
    marks: list[str]
    """What clones of one repository share: first commits, and a hash of the remote's address."""


class Snapshot(NamedTuple):
    path: Path
    taken: float
    origin: Origin


class Snapshots:
    def __init__(self, root: Path, repository: Repository | None, database: Path, other_place: Path | None) -> None:
        """`other_place` is where the database would be if git's folder were, or were not, writable."""
        self.database = database
        self._root = root
        self._repository = repository
        self._other_place = other_place
        self._folder = data_folder() / "snapshots"
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._marks: list[str] = []

    def seed(self) -> Path | None:
        return self._seed if self._seed and self._seed.exists() else None

    def of_this_project(self) -> list[Snapshot]:
        """Those taken in this folder come first, and then the newest."""
        subfolder = self._repository.subfolder if self._repository else ""
        found = [each for each in self.all() if each.origin.subfolder == subfolder]
        marks = set(self._repository_marks()) if found else set()
        found = [
            each
            for each in found
            if marks.intersection(each.origin.marks) or (each.origin.root == str(self._root) and not each.origin.marks)
        ]
        return sorted(found, key=lambda each: each.origin.root != str(self._root))

    def all(self) -> list[Snapshot]:
        found = []
        for path in self._folder.glob("*.sqlite"):
            if origin := _read_origin(path):
                found.append(Snapshot(path, os.path.getmtime(path), origin))
        return sorted(found, key=lambda each: -each.taken)

    def written(self) -> None:
        """A small database is copied at once. A large one is copied shortly, once for a whole burst of writes."""
        if (stamp := file_stamp(self.database)) and stamp[1] < _COPIED_AT_ONCE_BYTES:
            self._take()
            return
        with self._lock:
            if self._timer is None:
                self._timer = threading.Timer(_DELAY_SECONDS, self.flush)
                self._timer.daemon = True
                self._timer.start()

    def flush(self) -> None:
        with self._lock:
            timer, self._timer = self._timer, None
            if timer:
                timer.cancel()
                self._take()

    @cached_property
    def _seed(self) -> Path | None:
        snapshot = next(iter(self.of_this_project()), None)
        if (other := self._other_place) and (stamp := file_stamp(other)):
            # It stays behind when knowledge moves, as after `git init`, so a snapshot taken here since then is better.
            written = max(stamp, file_stamp(Path(f"{other}-wal")) or stamp)[0] / 1e9
            if not (snapshot and snapshot.origin.root == str(self._root) and snapshot.taken > written):
                return other
        return snapshot.path if snapshot else None

    def _take(self) -> None:
        try:
            with closing(open_read_only(self.database)) as connection:
                identity = fact(connection, "identity")
            # Neither a second clone nor a new database in the same place overwrites this one's snapshot.
            path = self._folder / f"{short_hash(f'{identity} {self.database}')}.sqlite"
            with exclusive_draft(path) as draft:
                origin = _read_origin(path)
                if origin is None or (self._repository and not any(len(mark) >= 40 for mark in origin.marks)):
                    subfolder = self._repository.subfolder if self._repository else ""
                    described = Origin(str(self._root), subfolder, self._repository_marks())
                    draft.write_text(json.dumps(described._asdict()), encoding="utf-8")
                    os.replace(draft, path.with_suffix(".json"))
                copy_database(self.database, draft)
                os.replace(draft, path)
        except (OSError, apsw.Error, UserError) as error:
            logging.getLogger(__name__).warning("No snapshot of %s could be taken: %s", self.database, error)

    def _repository_marks(self) -> list[str]:
        if (
            self._repository
            and not self._marks
            and (commits := run_git(self._root, "rev-list", "--max-parents=0", "HEAD"))
        ):
            # The last is the repository's own; the others came with histories that were merged in.
            self._marks = commits.decode().split()[-1:]
            if remote := run_git(self._root, "config", "remote.origin.url"):
                self._marks.append(short_hash(os.fsdecode(remote).strip().removesuffix(".git")))
        return self._marks


def short_hash(text: str) -> str:
    return blake2b(os.fsencode(text), digest_size=8).hexdigest()


def _read_origin(snapshot: Path) -> Origin | None:
    try:
        return Origin(**json.loads(snapshot.with_suffix(".json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
