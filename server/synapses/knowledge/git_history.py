"""What git knows: recent commits, files that change together, and uncommitted changes."""

import json
import os
import threading
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from synapses.index.git import GitFailed, git_output, split_paths
from synapses.knowledge.paths import short_hash
from synapses.knowledge.repository import Repository, file_stamp
from synapses.model.files import write_atomically
from synapses.model.folders import cache_folder

COMMITS_READ = 500
_SWEEPING_COMMIT_FILES = 30
_MIN_SHARED_COMMITS = 3
_MIN_SHARE = 0.3
_SMALL_PROJECT_FILES = 500
_FEW_PATHS = 50
_STATUS_SECONDS = 60


class Commit(NamedTuple):
    hash: str
    time: int
    subject: str
    files: list[str]
    """Empty for a sweeping change, which says nothing about what belongs together."""


class Companion(NamedTuple):
    path: str
    commits: int
    share: float
    """Of the other file's commits."""


class _Status(NamedTuple):
    stamp: object
    taken: float
    digests: dict[str, str]
    modified: set[str]


class GitHistory:
    def __init__(self, root: Path, repository: Repository | None) -> None:
        self._root = root
        self._repository = repository
        self._lock = threading.Lock()
        self._stamp: str | None = None
        self._commits: list[Commit] = []
        self._commits_by_file: dict[str, list[Commit]] = {}
        self._status: _Status | None = None
        self._log_problem = self._status_problem = ""

    @property
    def problem(self) -> str:
        """Why there may be commits or modified files that were not given."""
        return self._status_problem or self._log_problem

    def branch(self) -> str:
        return self._repository.branch() if self._repository else ""

    def head_stamp(self) -> str:
        return self._repository.head_stamp() if self._repository else ""

    def commits(self) -> list[Commit]:
        """Newest first."""
        with self._lock:
            if self._repository and (stamp := self._repository.head_stamp()) != self._stamp:
                self._stamp, self._commits, self._log_problem = stamp, [], ""
                try:
                    self._commits = self._cached_log(stamp)
                except GitFailed as failure:
                    self._log_problem = f"The commits could not be read: {failure}"
                by_file = defaultdict(list)
                for commit in self._commits:
                    for path in commit.files:
                        by_file[path].append(commit)
                self._commits_by_file = dict(by_file)
            return self._commits

    def files(self) -> list[str]:
        self.commits()
        return list(self._commits_by_file)

    def changed_with(self, path: str, since: float) -> list[Companion]:
        self.commits()
        commits = [commit for commit in self._commits_by_file.get(path, ()) if commit.time > since]
        shared = Counter(other for commit in commits for other in commit.files if other != path)
        return [
            Companion(other, count, count / len(commits))
            for other, count in shared.most_common()
            if count >= _MIN_SHARED_COMMITS and count >= _MIN_SHARE * len(commits)
        ]

    def modified_files(self, digests: dict[str, str]) -> list[str]:
        try:
            modified, self._status_problem = self._modified_files(digests), ""
        except GitFailed as failure:
            modified, self._status_problem = [], f"Which files are modified is not known: {failure}"
        if self._log_problem and not self._status_problem:
            # Git works again.
            self._stamp = None
        return modified

    def _modified_files(self, digests: dict[str, str]) -> list[str]:
        """In a large project git is asked again only about the indexed files whose `digests` have changed."""
        if self._repository is None:
            return []
        stamp = self._repository.head_stamp(), file_stamp(self._repository.git_folder / "index")
        last, now = self._status, time.monotonic()
        if last and last.stamp == stamp and len(digests) > _SMALL_PROJECT_FILES and now - last.taken < _STATUS_SECONDS:
            changed = {path for path, _ in digests.items() ^ last.digests.items()}
            if len(changed) <= _FEW_PATHS:
                modified = last.modified - changed | (self._ask_status(*changed) if changed else set())
                self._status = last._replace(digests=digests, modified=modified)
                return sorted(modified)
        self._status = status = _Status(stamp, now, digests, self._ask_status("."))
        return sorted(status.modified)

    def _ask_status(self, *paths: str) -> set[str]:
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules")
        entries = split_paths(git_output(self._root, "--literal-pathspecs", "status", *options, "--", *paths))
        prefix = f"{self._repository.subfolder}/" if self._repository and self._repository.subfolder else ""
        return {os.fsencode(entry[3:]).decode(errors="replace").removeprefix(prefix) for entry in entries}

    def _cached_log(self, stamp: str) -> list[Commit]:
        cache = cache_folder() / "history" / f"{short_hash(str(self._root))}.json"
        with suppress(OSError, ValueError, TypeError):
            cached_stamp, rows = json.loads(cache.read_bytes())
            if cached_stamp == stamp:
                return list(map(Commit._make, rows))
        commits = self._log()
        with suppress(OSError):
            cache.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            write_atomically(cache, json.dumps([stamp, commits]).encode())
        return commits

    def _log(self) -> list[Commit]:
        options = ("-z", "--name-only", "--no-renames", "--relative", "--no-show-signature", "--encoding=UTF-8")
        own = ("--", ".") if self._repository and self._repository.subfolder else ("--",)
        # A branch with no commit yet is no failure.
        start = ("--ignore-missing", "HEAD")
        output = git_output(self._root, "log", f"-{COMMITS_READ}", "--format=%x00%x01%H %ct %s", *options, *start, *own)
        commits = []
        for entry in output.decode(errors="replace").split("\0\1")[1:]:
            header, *paths = entry.split("\0")
            name, committed, subject = header.split(" ", 2)
            files = [path.removeprefix("\n") for path in paths if path]
            commits.append(Commit(name, int(committed or 0), subject, files * (len(files) <= _SWEEPING_COMMIT_FILES)))
        return commits
