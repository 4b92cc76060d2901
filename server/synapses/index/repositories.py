"""Lists a project's files repository by repository: its own, its submodules and the others nested in it."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from synapses.index.git import GitFailed, git_listing, git_path, repository_top, run_git
from synapses.index.source_files import is_closed
from synapses.index.spelling import composed, respellings

_SUBMODULE_MODE = "160000"
_IGNORES_CASE = re.compile(rb"ignorecase\s*=\s*true", re.IGNORECASE)


class Inventory:
    """Paths count from the root. A folder's path ends in a slash, and the root's is empty."""

    def __init__(self, root: Path, include: Sequence[str], may_hold_included: Callable[[str], bool]) -> None:
        self.files: list[str] = []
        self.listed_by_git: dict[str, bool] = {}
        """The root and the top of each repository below it. Those that git cannot list were walked."""
        self.other_folders: list[str] = []
        """Those that were walked, and the tops of other worktrees, which are left out."""
        self.closed_folders: list[str] = []
        """Those that could not be read. They may hold files that are not listed."""
        self.untracked: dict[str, list[str]] = {}
        """By the top of each repository that git could list, its untracked files, counted from that top."""
        self.names_for_git: dict[str, str] = {}
        """By git's spelling, the name of each tracked file that has another in `files`."""
        self._root = root
        self._include = include
        self._may_hold_included = may_hold_included
        self._add("")
        others = {path: name for path in self.files if not path.isascii() and (name := composed(root, path)) != path}
        self.names_on_disk = {name: path for path, name in others.items()}
        """The disk's spelling of each of `files` that has another there."""
        if others:
            self.files = [others.get(path, path) for path in self.files]
            self.names_for_git = others | {path: others.get(name, name) for path, name in self.names_for_git.items()}

    def repository_of(self, path: str) -> str:
        """The innermost of `listed_by_git` that holds it."""
        return max((top for top in self.listed_by_git if path.startswith(top)), key=len)

    def _add(self, top: str) -> None:
        folder = self._root / top
        has_git = os.path.exists(folder / ".git")
        # A submodule that has lost its `.git` is still passed over by the repository around it.
        entries = self._entries_in_git(top) if has_git or not top else None
        if entries and _may_misspell(folder):
            entries = self._spelt_as_on_disk(top, entries)
        if entries is not None:
            self.untracked[top] = [path for path, tracked in entries.items() if not tracked and path[-1] != "/"]
        # A folder that its repository ignores lists nothing, and is then walked as if there were no git.
        self.listed_by_git[top] = entries is not None and bool(entries or has_git)
        if not self.listed_by_git[top]:
            from synapses.index.walk import walk

            found, folders = walk(self._root, top, self._include, self._may_hold_included, entries is None)
            self.other_folders += folders
            self.closed_folders += (path for path in folders if path and is_closed(self._root / path))
        else:
            found = [top + entry for entry in entries or ()] + (self._included(top) if self._include else [])
        for path in found:
            if not path.endswith("/"):
                self.files.append(path)
            elif path in self.listed_by_git or os.path.islink(self._root / path):
                continue
            elif is_other_worktree(self._root / path):
                self.other_folders.append(path)
            else:
                self._add(path)

    def _entries_in_git(self, top: str) -> dict[str, bool] | None:
        """Files and, with a slash at the end, repositories, each with whether it is tracked. None if git cannot say."""
        try:
            entries, closed = git_listing(self._root / top, "-t", "--stage", "-co", "--exclude-standard")
        except GitFailed:
            return None
        self.closed_folders += (top + path for path in closed)
        # An entry is "? path" or "H mode object stage<tab>path".
        return dict(
            (entry[2:], False)
            if entry[0] == "?"
            else (entry.partition("\t")[2] + "/" * entry.startswith(_SUBMODULE_MODE, 2), True)
            for entry in entries
        )

    def _spelt_as_on_disk(self, top: str, entries: dict[str, bool]) -> dict[str, bool]:
        respelt = respellings(self._root / top, entries)
        # Where git tracks two spellings of one name, the disk holds only one of the files.
        moved = {path: name for path, name in respelt.items() if not entries.get(name)}
        self.names_for_git |= {top + path: top + name for path, name in moved.items() if entries[path]}
        kept = {path: tracked for path, tracked in entries.items() if path not in respelt}
        return kept | {name: entries[path] for path, name in moved.items()}

    def _included(self, top: str) -> list[str]:
        if not top:
            found, closed = git_listing(self._root, "-oi", *(f"--exclude={pattern}" for pattern in self._include))
        else:
            from pathspec import GitIgnoreSpec

            # The patterns count from the root, which a nested repository's git knows nothing of.
            untracked, closed = git_listing(self._root / top, "-o")
            found = list(GitIgnoreSpec.from_lines(self._include).match_files(top + path for path in untracked))
        self.closed_folders += filter(self._may_hold_included, (top + path for path in closed))
        return found


def is_other_worktree(folder: Path) -> bool:
    """Whether it is another checkout of a repository around it, and so holds the same code again."""
    if not os.path.exists(folder / ".git"):
        return False
    common, outer = _common_git_folder(folder), folder
    while outer != outer.parent and (top := repository_top(outer.parent)):
        if _common_git_folder(outer := top) == common:
            return True
    return False


def git_rule_files(folder: Path) -> list[str]:
    """The files, other than each folder's own `.gitignore`, that decide what git lists there."""
    top = git_path(folder, "--show-toplevel")
    if top is None:
        return []
    configured = os.fsdecode(run_git(folder, "config", "--path", "core.excludesFile") or b"").strip()
    default = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")
    own = [git_path(folder, "--git-path", name) for name in ("index", "info/exclude")]
    above = [parent / ".gitignore" for parent in folder.parents if parent.is_relative_to(top)]
    return [configured or default, *map(str, own + above)]


def _may_misspell(folder: Path) -> bool:
    """Whether git may have missed a change of spelling. On Linux it notes that in a repository that it makes."""
    if sys.platform != "linux":
        return True
    try:
        top = repository_top(folder)
        return bool(top and _IGNORES_CASE.search((_common_git_folder(top) / "config").read_bytes()))
    except OSError:
        return False


def _common_git_folder(top: Path) -> Path:
    """Read from git's own files, because this must hold where git is missing or refuses the folder."""
    folder = top / ".git"
    if folder.is_file():
        folder = top / _first_line(folder).removeprefix("gitdir: ")
    return (folder / _first_line(folder / "commondir")).resolve()


def _first_line(file: Path) -> str:
    try:
        with open(file, "rb") as pointer:
            return os.fsdecode(pointer.readline(4096)).strip().replace("\0", "")
    except OSError:
        return ""
