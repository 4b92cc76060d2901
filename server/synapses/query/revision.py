"""Reads from git what the changed files held at an earlier revision."""

import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.index.git import GitFailed, git_output, repository_top, run_git, split_paths
from synapses.index.index import Index
from synapses.index.skipped import unread_sources
from synapses.index.source_files import CLOSED_FOLDER
from synapses.model.errors import UserError
from synapses.model.limits import MAX_FILE_BYTES
from synapses.model.text import decode

MAX_CHANGED_FILES = 2000
_QUICK_STATUS = ("--untracked-files=no", "--ignore-submodules")


class NoRepository(UserError):
    """The project is in no git repository, or in a folder that its repository ignores."""


class NoCommit(UserError):
    """The repository has no commit yet."""


class EarlierTexts(NamedTuple):
    texts: dict[str, str | None]
    """The text then of each file that differs now, unsaved edits included. None for one that did not exist."""
    not_compared: dict[str, str]
    """Why a changed file's earlier or present text cannot be read."""


def texts_at(graph: Graph, index: Index, revision: str) -> EarlierTexts:
    """Raises UserError if git cannot compare. A nested repository is compared too: see `_commits`."""
    commits = _commits(index, revision.strip())
    unsaved = {file.file.path for file in graph.overlay.files.values() if (index.root / file.file.path).exists()}
    names = index.names_for_git()
    spelt_by_git = {name: path for path, name in names.items()}
    changed: dict[str, dict[str, bool]] = {}
    unread = unread_sources(graph)
    not_compared = {path: reason for path, reason in unread.items() if reason == CLOSED_FOLDER}
    for top, commit in commits.items():
        existed = dict(_changed_files(index.root / top, commit, index.untracked_files(top)))
        existed = {
            spelt_by_git.get(path, path)[len(top) :]: False for path in unsaved if path.startswith(top)
        } | existed
        changed[top] = {}
        for path in sorted(existed):
            if max((other for other in commits if (top + path).startswith(other)), key=len) != top:
                continue
            name = names.get(top + path, top + path)
            if reason := unread.get(name):
                not_compared[name] = reason
            elif name in graph.files or index.shapes_the_graph(name):
                changed[top][path] = existed[path]
    if (count := sum(map(len, changed.values()))) > MAX_CHANGED_FILES:
        raise UserError(
            f"{count:,} files differ from {revision!r}, and the limit is {MAX_CHANGED_FILES:,}. "
            "Commit some, or have git ignore those that are generated."
        )
    texts: dict[str, str | None] = {}
    for top, files in changed.items():
        for path, content in _contents(index.root / top, commits[top], files):
            name = names.get(top + path, top + path)
            try:
                if len(content or b"") > MAX_FILE_BYTES:
                    raise UnicodeError("it was too large")
                texts[name] = None if content is None else decode(content)
            except UnicodeError as error:
                if name in graph.files:
                    texts[name], not_compared[name] = None, f"at that revision {error}"
    return EarlierTexts(texts, not_compared)


def _commits(index: Index, revision: str) -> dict[str, str]:
    """By the folder of each repository, the commit to compare it with.

    For a submodule it is the one that the revision records, and for any other nested repository its own HEAD.
    """
    commits = {"": _commit(index.root, revision)}
    for top in sorted(index.nested_repositories()):
        outer, folder = max((other for other in commits if top.startswith(other)), key=len), index.root / top
        entry = git_output(
            index.root / outer, "--literal-pathspecs", "ls-tree", commits[outer], "--", top[len(outer) : -1]
        ).split()
        try:
            commits[top] = entry[2].decode() if entry[1:2] == [b"commit"] else _commit(folder, "HEAD")
        except NoCommit:
            commits[top] = git_output(folder, "hash-object", "-t", "tree", "--stdin").decode().strip()
    return commits


def _changed_files(folder: Path, commit: str, untracked: list[str] | None) -> Iterator[tuple[str, bool]]:
    """Each with whether the commit has it. To find the untracked files again would take longer than the diff."""
    options = ("--name-status", "-z", "--no-renames", "--relative", "--no-ext-diff", "--ignore-submodules")
    try:
        differing = split_paths(git_output(folder, "diff", *options, commit, "--"))
        if untracked is None:
            untracked = split_paths(git_output(folder, "ls-files", "-z", "--others", "--exclude-standard"))
    except GitFailed as error:
        raise GitFailed(f"{folder.name} cannot be compared with {commit[:10]}. {error}") from error
    yield from ((path, False) for path in untracked if not path.endswith("/"))
    yield from ((path, status != "A") for status, path in zip(differing[::2], differing[1::2], strict=True))


def _contents(folder: Path, commit: str, existed: dict[str, bool]) -> Iterator[tuple[str, bytes | None]]:
    paths = [path for path in existed if "\n" not in path]
    requests = b"".join(os.fsencode(f"{commit}:./{path}\n") for path in paths)
    stream = io.BytesIO(git_output(folder, "cat-file", "--batch", stdin=requests) if paths else b"")
    for path in paths:
        header = stream.readline().split()
        if header[-1].isdigit():
            content = stream.read(int(header[-1]) + 1)[:-1]
            yield path, content if header[1] == b"blob" else None
        elif existed[path]:
            raise GitFailed(f"This clone lacks {path} of {commit[:10]}. `git diff {commit[:10]}` fetches it.")
        else:
            yield path, None
    for path in existed.keys() - paths:
        # A batch cannot name a file that has a line break in its name.
        yield path, git_output(folder, "cat-file", "blob", f"{commit}:./{path}") if existed[path] else None


def _commit(root: Path, revision: str) -> str:
    top = repository_top(root)
    if top is None:
        raise NoRepository(f"{root.name} is not in a git repository, so there is no earlier revision to compare with.")
    git_output(root, "rev-parse", "--git-dir")
    if top != root and run_git(root, "check-ignore", ".") and not git_output(root, "ls-files"):
        raise NoRepository(f"The repository in {top} ignores {root.name}, so it holds no earlier revision of it.")
    start, dots, end = revision.partition("..." if "..." in revision else "..")
    if end and _verified(root, end) != _verified(root, "HEAD"):
        raise UserError(f"A diff always ends at the working tree, so it cannot end at {end!r}. Give one revision.")
    commit = _verified(root, start)
    if dots == "...":
        base = run_git(root, "merge-base", commit, "HEAD")
        if not base:
            raise UserError(f"{start!r} and HEAD have no common ancestor in this clone.")
        return base.decode().strip()
    return commit


def _verified(root: Path, revision: str) -> str:
    usable = revision.isprintable() and not revision.startswith("-")
    commit = usable and run_git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if commit and commit.strip().isalnum():
        return commit.decode().strip()
    # A branch with no commit is well, and one whose commit is damaged is not. Only the latter fails here.
    if revision == "HEAD" and b"(initial)" in git_output(root, "status", "--porcelain=v2", "--branch", *_QUICK_STATUS):
        raise NoCommit(f"{root.name} has no commit yet, so there is no earlier revision to compare with.")
    raise UserError(f"{revision!r} is not a commit of this repository. Try HEAD, HEAD~1, main or main... instead.")
