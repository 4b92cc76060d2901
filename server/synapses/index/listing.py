"""Lists a folder's files as git sees them, and knows cheaply when that list may have changed."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from synapses.index.disk_events import DiskEvents
from synapses.index.git import run_git, split_paths
from synapses.index.repositories import Inventory, git_rule_files
from synapses.index.source_files import entries_of, is_closed
from synapses.index.stamps import Stamps


class Listing:
    def __init__(self, root: Path, include: Iterable[str], watch: bool) -> None:
        self.root = root
        self.files: list[str] | None = None
        self.listed_by_git: dict[str, bool] = {}
        self.closed_folders: list[str] = []
        self.untracked: dict[str, list[str]] = {}
        self.names_for_git: dict[str, str] = {}
        self.names_on_disk: dict[str, str] = {}
        """See `Inventory` for these five."""
        self._prefix = os.path.join(root, "")
        self._include = tuple(include)
        self.events = DiskEvents(root) if watch else None
        self._folders, self._rule_files = Stamps({}), Stamps({})
        self._contents: dict[str, int] = {}
        """A hash of the names in each folder."""
        self._with_ignore_file: set[str] = set()
        self._raced: set[str] = set()
        self._settled: set[str] = set()
        """Folders that are known to hold no new subfolder."""
        self._git_rule_files: list[str] | None = None

    def refresh(self) -> bool:
        """Lists the files again if they may have changed, and says whether it did."""
        started = time.time_ns()
        if self.files is not None and self.events and not self._may_have_changed(self.events):
            return False
        inventory = Inventory(self.root, self._include, self._may_hold_included)
        self.files, self.untracked = sorted(set(inventory.files)), inventory.untracked
        self.closed_folders = sorted(set(inventory.closed_folders))
        self.names_for_git, self.names_on_disk = inventory.names_for_git, inventory.names_on_disk
        if inventory.listed_by_git != self.listed_by_git:
            # Other ignore rules apply now.
            self.listed_by_git, self._git_rule_files, self._settled = inventory.listed_by_git, None, set()
        if self.events:
            folders = self._folders_to_watch(inventory)
            self.events.watch_folders(self._prefix + folder for folder in folders if folder not in self._settled)
            self._remember(folders, started)
        return True

    def _folders_to_watch(self, inventory: Inventory) -> list[str]:
        """Every folder where a new file would be listed. Git names none that is empty, or holds only ignored files."""
        known = {*inventory.listed_by_git, *inventory.other_folders}
        for path in (*inventory.files, *known):
            while (path := path[: path.rfind("/", 0, -1) + 1]) not in known:
                known.add(path)
        known |= self._folders.current.keys() if self._settled else set()
        unexplored = list(known - self._settled - set(inventory.other_folders))
        while unexplored:
            new = defaultdict(list)
            for folder in unexplored:
                for entry in entries_of(self._prefix + folder):
                    path = f"{folder}{entry.name}/"
                    if entry.is_dir(follow_symlinks=False) and path not in known and entry.name != ".git":
                        new[inventory.repository_of(path)].append(path)
            unexplored = [
                path for top, paths in new.items() if self.listed_by_git[top] for path in self._not_ignored(top, paths)
            ]
            known.update(unexplored)
        return list(known)

    def _not_ignored(self, top: str, folders: list[str]) -> list[str]:
        asked = {f"./{folder[len(top) : -1]}": folder for folder in folders}
        stdin = b"".join(os.fsencode(f"{name}\0") for name in asked)
        ignored = set(split_paths(run_git(self.root / top, "check-ignore", "-z", "--stdin", stdin=stdin)))
        return [folder for name, folder in asked.items() if name not in ignored or self._may_hold_included(folder)]

    def _may_hold_included(self, folder: str) -> bool:
        """Goes by the folders that a pattern spells out before its first wildcard."""
        starts = (re.split(r"[*?\[]", pattern.lstrip("/"))[0] for pattern in self._include)
        return any(start and (start.startswith(folder) or folder.startswith(start)) for start in starts)

    def _remember(self, folders: list[str], started: int) -> None:
        if self._git_rule_files is None:
            tops = [top for top, by_git in self.listed_by_git.items() if by_git or not top]
            self._git_rule_files = [file for top in tops for file in git_rule_files(self.root / top)]
        self._folders, before = Stamps({folder: self._prefix + folder for folder in folders}), self._contents
        self._folders.refresh()
        self._contents = {folder: before[folder] if folder in before else self._names(folder) for folder in folders}
        ignore_files = [f"{self._prefix}{folder}.gitignore" for folder in self._with_ignore_file.intersection(folders)]
        self._rule_files = Stamps({path: path for path in (*ignore_files, *self._git_rule_files)})
        self._rule_files.refresh()
        # What changed while the files were being listed may or may not be in the list, so they are listed again.
        recent = {folder: self._names(folder) for folder in self._folders.changed_since(started)}
        rules_raced = self._rule_files.changed_since(started)
        self._raced = set(folders) if rules_raced else {f for f, names in recent.items() if before.get(f) != names}
        self._contents.update(recent)

    def _may_have_changed(self, events: DiskEvents) -> bool:
        # Saving by renaming a temporary file changes a folder's stamp, but not what is in it.
        touched = self._folders.refresh() if events.folders_may_have_changed() else []
        events.watch_folders(self._prefix + folder for folder in touched)
        contents = {folder: self._names(folder) for folder in touched}
        changed = {folder for folder, names in contents.items() if self._contents.get(folder) != names}
        self._contents.update(contents)
        rule_files = self._rule_files.refresh()
        rules_changed = any(os.path.basename(path) != "index" for path in rule_files)
        if changed or rule_files or self._raced:
            new_ignore_file = any(
                os.path.exists(path := f"{self._prefix}{f}.gitignore") and path not in self._rule_files.current
                for f in changed
            )
            self._settled = (
                set() if rules_changed or new_ignore_file else self._folders.current.keys() - changed - self._raced
            )
        return bool(changed or rule_files or self._raced)

    def _names(self, folder: str) -> int:
        names = frozenset(
            (entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries_of(self._prefix + folder)
        )
        if (".gitignore", False) in names:
            self._with_ignore_file.add(folder)
        return hash(names or is_closed(self._prefix + folder))
