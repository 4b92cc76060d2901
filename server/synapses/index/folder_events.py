"""Lets the disk check pass over folders, where the system can vouch that no name in them has changed.

Linux queues an event before the call that caused it returns, so an empty queue is proof. Nothing waits on the queue:
it is read when a question comes. Files are still checked one by one: a write through a hard link sends no event.
"""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

# Other file systems can be changed from elsewhere, by another machine or a virtual machine's host.
_LOCAL_FILE_SYSTEMS = frozenset({"ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs", "zfs", "tmpfs", "overlay"})
# The user's editor draws on the same allowance of watches.
_MAX_FOLDERS = 20_000


class FolderEvents:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._queue: Any = None
        self._watches: set[int] = set()
        self._root_inode = 0
        self._has_new_watches = False
        if sys.platform == "linux" and _is_local(root):
            from inotify_simple import INotify

            with suppress(OSError):
                self._queue = INotify()

    def watch(self, locations: Iterable[str]) -> None:
        """Call it for each folder that is new or has changed: it may be another folder under the same name."""
        if self._queue is None:
            return
        from inotify_simple import flags

        wanted = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.ATTRIB | flags.ONLYDIR
        before = len(self._watches)
        try:
            for location in locations:
                with suppress(FileNotFoundError, NotADirectoryError):
                    self._watches.add(self._queue.add_watch(location, wanted))
        except OSError:
            self.close()
        if len(self._watches) > _MAX_FOLDERS:
            self.close()
        self._has_new_watches |= len(self._watches) > before

    def may_have_changed(self) -> bool:
        """Since the last call. A new watch says nothing of the moment before it was set."""
        if self._queue is None:
            return True
        inode = os.stat(self._root).st_ino if os.path.isdir(self._root) else 0
        changed = bool(self._queue.read(timeout=0)) or self._has_new_watches or inode != self._root_inode
        self._has_new_watches, self._root_inode = False, inode
        return changed

    def close(self) -> None:
        if self._queue is not None:
            self._queue.close()
        self._queue = None

    __del__ = close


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
