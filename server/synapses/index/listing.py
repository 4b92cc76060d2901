"""Lists a folder's files as git sees them, and knows cheaply when that list may have changed."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from synapses.index.git import git_path, run_git, split_paths
from synapses.model.errors import UserError
from synapses.model.limits import MAX_FILES

UNSETTLED = 0
"""The stamp of something so recently changed that the file system's clock could hide a second change."""
_SETTLE_NANOSECONDS = 2_100_000_000
_CLOCK_TICK_NANOSECONDS = 30_000_000
# Without git there is often no ignore file either.
_USUALLY_IGNORED = (".git", ".hg/", ".svn/", "node_modules/", ".venv/", "venv/", "__pycache__/", ".tox/", ".*_cache/")


def stamp_of(path: str, now: int) -> int | None:
    """A number that changes whenever the file or folder does; None if it is not there."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    modified = status.st_mtime_ns
    # A time in whole seconds marks a file system with a coarse clock.
    margin = _CLOCK_TICK_NANOSECONDS if modified % 1_000_000_000 else _SETTLE_NANOSECONDS
    if -margin < now - modified < margin or -margin < now - status.st_ctime_ns < margin:
        return UNSETTLED
    return hash((modified, status.st_ctime_ns, status.st_size))


class Listing:
    def __init__(self, root: Path, include: Iterable[str], watch: bool) -> None:
        self.root = root
        self.files: list[str] | None = None
        self._prefix = os.path.join(root, "")
        self._include = tuple(include)
        self._watch = watch
        self._folders: dict[str, tuple[int | None, int | None]] = {}
        self._rule_files: dict[str, int | None] = {}
        self._git_rule_files: list[str] | None = None

    def refresh(self) -> bool:
        """Lists the files again if they may have changed, and says whether it did."""
        if self.files is not None and self._watch and not self._may_have_changed():
            return False
        started = time.time_ns()
        listed = self._ask_git()
        files, folders = (listed, None) if listed else self._walk()
        if listed and self._include:
            files += split_paths(
                run_git(self.root, "ls-files", "-zoi", *(f"--exclude={glob}" for glob in self._include))
            )
        self.files = sorted(set(files))
        if self._watch:
            self._remember(folders or self._folders_in_git(files), started)
        return True

    def _ask_git(self) -> list[str]:
        # A folder that its repository ignores lists nothing, and is then walked as if there were no git.
        return split_paths(run_git(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))

    def _walk(self) -> tuple[list[str], list[str]]:
        from pathspec import GitIgnoreSpec

        included = GitIgnoreSpec.from_lines(self._include)
        files, folders = [], []
        todo: list[tuple[str, list[tuple[str, Any]]]] = [("", [("", GitIgnoreSpec.from_lines(_USUALLY_IGNORED))])]
        while todo:
            folder, rules = todo.pop()
            folders.append(folder)
            entries = self._entries(folder)
            if any(entry.name == ".gitignore" and entry.is_file(follow_symlinks=False) for entry in entries):
                patterns = os.fsdecode(Path(self._prefix, folder, ".gitignore").read_bytes()).splitlines()
                rules = [(folder, GitIgnoreSpec.from_lines(filter(_is_pattern, patterns))), *rules]
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                path = folder + entry.name + "/" * is_folder
                verdicts = (spec.check_file(path[len(base) :]).include for base, spec in rules)
                ignored = next((verdict for verdict in verdicts if verdict is not None), False)
                if ignored and not included.match_file(path):
                    continue
                if is_folder:
                    todo.append((path, rules))
                else:
                    files.append(path)
            if len(files) + len(folders) > 5 * MAX_FILES:
                raise UserError(
                    f"{self.root} holds over {5 * MAX_FILES:,} files and folders. Choose one project in it."
                )
        return files, folders

    def _folders_in_git(self, files: list[str]) -> list[str]:
        """Every folder where a new file would be listed. Git names none that is empty, or holds only ignored files."""
        known = {""}
        for path in files:
            while (path := path[: path.rfind("/", 0, -1) + 1]) not in known:
                known.add(path)
        repositories = {path.rstrip("/") + "/" for path in files}
        unexplored = list(known)
        while unexplored:
            inside = (
                f"{folder}{e.name}/"
                for folder in unexplored
                for e in self._entries(folder)
                if e.is_dir(follow_symlinks=False)
            )
            new = [
                path for path in inside if path not in known and path not in repositories and not path.endswith(".git/")
            ]
            asked = b"".join(os.fsencode(f"./{path[:-1]}\0") for path in new)
            ignored = (
                set(split_paths(run_git(self.root, "check-ignore", "-z", "--stdin", stdin=asked))) if new else set()
            )
            unexplored = [path for path in new if f"./{path[:-1]}" not in ignored]
            known.update(unexplored)
        return list(known)

    def _remember(self, folders: list[str], started: int) -> None:
        previous, self._folders = self._folders, {}
        for folder in folders:
            stamp, names = stamp_of(self._prefix + folder, started), self._names(folder)
            # What changed while git was listing may or may not be in its list, so that folder is listed again.
            raced = self._changed_since(folder, started) and previous.get(folder, (0, None))[1] != names
            self._folders[folder] = (UNSETTLED, None) if raced else (stamp, names)
        if self._git_rule_files is None:
            self._git_rule_files = self._find_git_rule_files()
        ignore_files = [self._prefix + path for path in self.files or () if path.endswith(".gitignore")]
        self._rule_files = {path: stamp_of(path, started) for path in (*ignore_files, *self._git_rule_files)}

    def _find_git_rule_files(self) -> list[str]:
        top = git_path(self.root, "--show-toplevel")
        if top is None:
            return []
        configured = os.fsdecode(run_git(self.root, "config", "--path", "core.excludesFile") or b"").strip()
        default = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")
        own = [git_path(self.root, "--git-path", name) for name in ("index", "info/exclude")]
        above = [folder / ".gitignore" for folder in self.root.parents if folder.is_relative_to(top)]
        return [configured or default, *map(str, own + above)]

    def _may_have_changed(self) -> bool:
        now = time.time_ns()
        if any(stamp == UNSETTLED or stamp_of(path, now) != stamp for path, stamp in self._rule_files.items()):
            return True
        changed = False
        for folder, (stamp, names) in self._folders.items():
            current = stamp_of(self._prefix + folder, now)
            if current != stamp or current == UNSETTLED:
                # Saving by renaming a temporary file changes a folder's stamp, but not what is in it.
                self._folders[folder] = current, self._names(folder)
                changed |= self._folders[folder][1] != names
        return changed

    def _changed_since(self, folder: str, moment: int) -> bool:
        try:
            return os.lstat(self._prefix + folder).st_mtime_ns > moment - _CLOCK_TICK_NANOSECONDS
        except OSError:
            return False

    def _names(self, folder: str) -> int:
        return hash(frozenset((entry.name, entry.is_dir(follow_symlinks=False)) for entry in self._entries(folder)))

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(self._prefix + folder))
        except OSError:
            return []


def _is_pattern(line: str) -> bool:
    """Git passes over a line that ends in a lone backslash, or is only `!`; pathspec would raise."""
    return line.strip() != "!" and not line.rstrip().endswith("\\")
