"""Lets the disk check pass over folders and files, where the system can vouch that they have not changed.

Linux queues an event before the call that caused it returns, so an empty queue is proof. Nothing waits on the queue:
it is read when a question comes. Each file has its own watch, since a write through a hard link tells no folder.
"""

import os
import sys
import threading
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

# Other file systems can be changed from elsewhere, by another machine or a virtual machine's host.
_LOCAL_FILE_SYSTEMS = frozenset({"ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs", "zfs", "tmpfs", "overlay"})
# The user's editor draws on the same allowance of watches.
_MAX_FOLDERS = 20_000
_SHARE_OF_WATCHES_FOR_FILES = 1 / 16


class DiskEvents:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._queue: Any = None
        self._lock = threading.RLock()
        self._folder_watches: set[int] = set()
        self._file_watches: set[int] = set()
        self._watched_files: dict[bytes, Hashable] = {}
        """The state in which each was when it got its watch. In another, it may be another file."""
        self._root_inode = 0
        self._folders_may_have_changed = False
        self._changes = 0
        if sys.platform == "linux" and _is_local(root):
            from inotify_simple import INotify

            with suppress(OSError):
                self._queue = INotify()

    def watch_folders(self, locations: Iterable[str]) -> None:
        """Call it for each folder that is new or has changed: it may be another folder under the same name."""
        with self._lock:
            if self._queue is None:
                return
            from inotify_simple import flags

            wanted = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.ATTRIB | flags.ONLYDIR
            before = len(self._folder_watches)
            try:
                for location in locations:
                    with suppress(FileNotFoundError, NotADirectoryError):
                        self._folder_watches.add(self._queue.add_watch(location, wanted | flags.MASK_ADD))
            except OSError:
                self.close()
            if len(self._folder_watches) > _MAX_FOLDERS:
                self.close()
            # A new watch says nothing of the moment before it was set.
            if len(self._folder_watches) > before:
                self._folders_may_have_changed, self._changes = True, self._changes + 1

    def watch_files(self, states: Iterable[tuple[bytes, Hashable]]) -> bool:
        """Says whether all have a watch. That vouches for those which are afterwards still in the state given."""
        with self._lock:
            if self._queue is None:
                return False
            from inotify_simple import flags

            wanted = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.MOVE_SELF | flags.DELETE_SELF
            new = [(location, state) for location, state in states if self._watched_files.get(location) != state]
            try:
                if len(self._file_watches) + len(new) > _most_file_watches():
                    return False
                for location, state in new:
                    self._file_watches.add(self._queue.add_watch(location, wanted | flags.DONT_FOLLOW | flags.MASK_ADD))
                    self._watched_files[location] = state
            except OSError:
                return False
            return True

    def folders_may_have_changed(self) -> bool:
        """Since the last call."""
        with self._lock:
            is_known = self.count_of_changes() is not None
            changed, self._folders_may_have_changed = self._folders_may_have_changed, False
            return changed or not is_known

    def count_of_changes(self) -> int | None:
        """It stays the same only while nothing that is watched changes. None where the system cannot tell."""
        with self._lock:
            if self._queue is None:
                return None
            from inotify_simple import flags

            inode = os.stat(self._root).st_ino if os.path.isdir(self._root) else 0
            events = self._queue.read(timeout=0)
            # That of a queue which overflowed is no file's.
            of_folders = any(event.wd in self._folder_watches or event.wd not in self._file_watches for event in events)
            self._file_watches.difference_update(event.wd for event in events if event.mask & flags.IGNORED)
            self._folders_may_have_changed |= of_folders or inode != self._root_inode
            self._changes += bool(events) or inode != self._root_inode
            self._root_inode = inode
            return self._changes

    def close(self) -> None:
        with self._lock:
            if self._queue is not None:
                self._queue.close()
            self._queue = None

    __del__ = close


@cache
def _most_file_watches() -> float:
    return int(Path("/proc/sys/fs/inotify/max_user_watches").read_text()) * _SHARE_OF_WATCHES_FOR_FILES


def _is_local(root: Path) -> bool:
    try:
        lines = os.fsdecode(Path("/proc/self/mounts").read_bytes()).splitlines()
    except OSError:
        return False
    mounts = {Path(fields[1].replace("\\040", " ")): fields[2] for fields in map(str.split, lines)}
    holding = max(
        (point for point in mounts if root.is_relative_to(point)), key=lambda point: len(point.parts), default=None
    )
    inside = [point for point in mounts if point.is_relative_to(root)]
    return holding is not None and all(mounts[point] in _LOCAL_FILE_SYSTEMS for point in (holding, *inside))
