"""What a snapshot was taken of, and whether that is the project in a folder now.

A wrong "yes" puts one project's knowledge into another, and a wrong "no" costs one command. So when in doubt, no.
"""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

import attrs

from synapses.index.git import run_git, split_paths
from synapses.knowledge.paths import Location, inode_of, short_hash

_FILES_SAMPLED = 24
_FOLDERS_SAMPLED = 50
_GENERATED_FOLDERS = ("node_modules", "__pycache__", "venv", "target", "build", "dist")
_COMMIT_LENGTH = 40
_NETWORK_ADDRESS = re.compile(r"(?:\w[\w+]+://)?(?:[^@/]+@)?(?P<host>[^:/\\]{2,})(?::\d+/|[:/])/*(?P<path>.*)")


@attrs.frozen
class Origin:
    """Version 0.1 wrote only the first three fields."""

    root: str
    subfolder: str
    marks: tuple[str, ...]
    """The repository's first commit, and hashes of the address of its remote `origin`."""
    database: str = ""
    in_git: bool = attrs.Factory(lambda self: bool(self.marks), takes_self=True)
    head: str = ""
    folder_inode: int | None = None
    files: dict[str, str] = attrs.Factory(dict)
    """Some of the project's files, each with a stamp that a move of the folder keeps and no copy can."""
    replaced: bool = False
    """The user went back to another snapshot, so this one is used only when it is named."""

    @property
    def first_commit(self) -> str:
        return next((mark for mark in self.marks if len(mark) >= _COMMIT_LENGTH), "")

    @property
    def remote(self) -> set[str]:
        return {mark for mark in self.marks if len(mark) < _COMMIT_LENGTH}


class Checkout:
    """A project's folder as it is now. Git is asked only when an answer depends on it."""

    def __init__(self, location: Location, earlier: Origin | None = None) -> None:
        """`earlier` describes the same database, and saves a walk through the whole history."""
        self.location = location
        self._root = location.root
        self._earlier = earlier

    def describe(self) -> Origin:
        marks = (*filter(None, [self._first_commit]), *sorted(self._remote))
        if self._earlier and self.location.repository and not marks:
            # Git may be missing, or refuse the folder.
            marks = self._earlier.marks
        return Origin(
            str(self._root),
            self.location.subfolder,
            marks,
            str(self.location.database),
            self.location.repository is not None,
            self._head,
            inode_of(self._root),
            {path: _stamp_of(self._root / path) for path in islice(_files_in(self._root), _FILES_SAMPLED)},
        )

    def is_project_of(self, origin: Origin, *, same_database: bool = False) -> bool:
        """`same_database`: the snapshot was taken of the database that is here, or of a later state of it."""
        if not origin.first_commit and not origin.remote:
            is_here = self.is_at(origin) and (not origin.files or self._has_most_files_of(origin))
            return is_here or self.is_folder_of(origin) or (same_database and origin.in_git)
        if not self.location.repository:
            return False
        if self.is_folder_of(origin) and self._shares_history(origin):
            return True
        return self._is_repository_of(origin, same_database) and (
            origin.subfolder == self.location.subfolder or self._was_moved_from(origin.subfolder)
        )

    def resembles(self, origin: Origin) -> bool:
        """Whether a person might take it for the same project."""
        if self.is_at(origin) or self.is_folder_of(origin):
            return True
        if origin.subfolder == self.location.subfolder and self._shares_history(origin):
            return True
        is_gone = not os.path.exists(origin.root)
        return is_gone and (self._has_most_files_of(origin) or Path(origin.root).name == self._root.name)

    def is_at(self, origin: Origin) -> bool:
        return origin.root == str(self._root)

    def is_folder_of(self, origin: Origin) -> bool:
        """Whether it is the very folder, perhaps moved. Inodes are used again, so a file must bear it out."""
        return (self.is_at(origin) or origin.folder_inode == inode_of(self._root)) and any(
            stamp and stamp == _stamp_of(self._root / path) for path, stamp in origin.files.items()
        )

    def _is_repository_of(self, origin: Origin, same_database: bool) -> bool:
        """Projects that were made from one starter share their first commit, so that is never enough."""
        if origin.remote and self._remote:
            return not origin.remote.isdisjoint(self._remote)
        if same_database:
            return True
        top = Path(origin.root.removesuffix(os.path.normpath(origin.subfolder)) if origin.subfolder else origin.root)
        is_here = self._root == top / self.location.subfolder
        is_clone = bool(self._remote) and (not top.exists() or not self._remote.isdisjoint(_address_marks(str(top))))
        if origin.remote or not (is_here or is_clone) or not self._shares_history(origin):
            return False
        return origin.head in self._git("rev-list", "--all") if origin.head else is_here

    def _was_moved_from(self, subfolder: str) -> bool:
        """Whether the commit that emptied that subfolder moved most of its files to this one."""
        top = self._root.parents[self.location.subfolder.count("/")] if self.location.subfolder else self._root
        if not subfolder or any(_files_in(top / subfolder)):
            return False
        commit = self._git("log", "-1", "--format=%H", "--no-show-signature", "--", f":(top,literal){subfolder}")
        options = ("-r", "-z", "-M", "--no-commit-id", "--name-status", "--diff-filter=DR")
        fields = iter(split_paths(run_git(top, "diff-tree", *options, commit)) if commit else ())
        prefix = f"{self.location.subfolder}/".lstrip("/")
        arrived = []
        for status in fields:
            old, new = next(fields), next(fields) if status.startswith("R") else ""
            if old.startswith(f"{subfolder}/"):
                arrived.append(new == prefix + old.removeprefix(f"{subfolder}/"))
        return 2 * sum(arrived) > len(arrived)

    def _shares_history(self, origin: Origin) -> bool:
        return bool(origin.first_commit) and origin.first_commit == self._first_commit

    def _has_most_files_of(self, origin: Origin) -> bool:
        return 2 * sum(os.path.exists(self._root / path) for path in origin.files) > len(origin.files)

    @cached_property
    def _first_commit(self) -> str:
        # The last is the repository's own; the others came with histories that were merged in.
        known = self._earlier.first_commit if self._earlier and self.location.repository else ""
        return known or self._git("rev-list", "--max-parents=0", "HEAD", "--").rpartition("\n")[2]

    @cached_property
    def _head(self) -> str:
        if self.location.repository and re.fullmatch("[0-9a-f]+", stamp := self.location.repository.head_stamp()):
            return stamp
        return self._git("rev-parse", "--verify", "HEAD")

    @cached_property
    def _remote(self) -> set[str]:
        return _address_marks(address) if (address := self._git("config", "remote.origin.url")) else set()

    def _git(self, *arguments: str) -> str:
        return os.fsdecode(run_git(self._root, *arguments) or b"").strip() if self.location.repository else ""


def _address_marks(address: str) -> set[str]:
    """As it is written, and in a form that is the same over SSH and HTTPS."""
    plain = address.removeprefix("file://").rstrip("/").removesuffix(".git")
    if parts := _NETWORK_ADDRESS.fullmatch(plain):
        plain = f"{parts['host']}/{parts['path']}".lower()
    else:
        plain = os.path.normpath(plain)
    return {short_hash(address.removesuffix(".git")), short_hash(plain)}


def _files_in(root: Path) -> Iterator[str]:
    for folder, subfolders, names in islice(os.walk(root), _FOLDERS_SAMPLED):
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name not in _GENERATED_FOLDERS)
        yield from (os.path.relpath(os.path.join(folder, name), root) for name in sorted(names) if name[0] != ".")


def _stamp_of(file: Path) -> str:
    try:
        status = os.lstat(file)
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_ctime_ns}"
