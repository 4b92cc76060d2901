"""The git repository around a project, read from git's own small files: starting git takes too long per request."""

import os
from pathlib import Path
from typing import NamedTuple


class Repository(NamedTuple):
    git_folder: Path
    """This worktree's own."""
    common_folder: Path
    """Shared by all worktrees."""
    subfolder: str
    """Where in the worktree the project is; empty at the top."""

    def branch(self) -> str:
        """Empty when HEAD is detached."""
        head = _text_of(self.git_folder / "HEAD")
        branch = head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""
        # With the reftable format HEAD holds this placeholder.
        return "" if branch == ".invalid" else branch

    def head_stamp(self) -> str:
        """Text that changes whenever HEAD names another commit."""
        head = _text_of(self.git_folder / "HEAD")
        if not head.startswith("ref: "):
            return head
        if loose := _text_of(self.common_folder / head.removeprefix("ref: ")):
            return loose
        tables = [_text_of(folder / "reftable" / "tables.list") for folder in (self.git_folder, self.common_folder)]
        return f"{head} {tables} {file_stamp(self.common_folder / 'packed-refs')}"


def find_repository(root: Path) -> Repository | None:
    for top in (root, *root.parents):
        git_folder = top / ".git"
        if (pointer := _text_of(git_folder)).startswith("gitdir: "):
            git_folder = (top / pointer.removeprefix("gitdir: ")).resolve()
        if os.path.isfile(git_folder / "HEAD"):
            common_folder = (git_folder / _text_of(git_folder / "commondir")).resolve()
            return Repository(git_folder, common_folder, "/".join(root.relative_to(top).parts))
    return None


def file_stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _text_of(path: Path) -> str:
    try:
        with open(path, "rb") as file:
            return file.read(4096).decode(errors="replace").strip()
    except (OSError, ValueError):
        return ""
