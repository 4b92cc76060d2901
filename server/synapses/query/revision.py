"""Reads from git what the changed files held at an earlier revision."""

import io
import os
from pathlib import Path

from synapses.graph.graph import Graph
from synapses.index.git import run_git, split_paths
from synapses.model.errors import UserError
from synapses.model.limits import MAX_FILE_BYTES
from synapses.model.text import decode

MAX_CHANGED_FILES = 2000


def texts_at(graph: Graph, root: Path, revision: str) -> dict[str, str | None]:
    """The text then of each file that differs now, unsaved edits included. None for one that did not exist."""
    commit = _commit(root, revision.strip())
    options = ("--name-only", "-z", "--no-renames", "--relative", "--no-ext-diff", "--ignore-submodules")
    differing = run_git(root, "diff", *options, commit, "--")
    if differing is None:
        raise UserError(f"git could not compare the working tree with {revision!r}.")
    untracked = split_paths(run_git(root, "ls-files", "-z", "--others", "--exclude-standard"))
    unsaved = [file.file.path for file in graph.overlay.files.values() if (root / file.file.path).exists()]
    paths = sorted(
        path
        for path in {*split_paths(differing), *untracked, *unsaved}
        if "\n" not in path and (path in graph.files or not os.path.lexists(root / path))
    )
    if len(paths) > MAX_CHANGED_FILES:
        raise UserError(
            f"{len(paths):,} files differ from {revision!r}; the limit is {MAX_CHANGED_FILES:,}. Give a later revision."
        )
    requests = b"".join(os.fsencode(f"{commit}:./{path}\n") for path in paths)
    answers = run_git(root, "cat-file", "--batch", stdin=requests)
    if answers is None:
        raise UserError(f"git could not read the files of {revision!r}.")
    stream = io.BytesIO(answers)
    return {path: _next_text(stream) for path in paths}


def _commit(root: Path, revision: str) -> str:
    if run_git(root, "rev-parse", "--git-dir") is None:
        raise UserError(f"`diff` needs git, and {root.name} is not in a git repository. Give a `target` instead.")
    start, dots, end = revision.partition("..." if "..." in revision else "..")
    if end and _verified(root, end) != _verified(root, "HEAD"):
        raise UserError(f"A diff always ends at the working tree, so it cannot end at {end!r}. Give one revision.")
    commit = _verified(root, start)
    if dots == "...":
        base = run_git(root, "merge-base", commit, "HEAD")
        if not base:
            raise UserError(f"{start!r} and HEAD have no common ancestor.")
        return base.decode().strip()
    return commit


def _verified(root: Path, revision: str) -> str:
    usable = revision.isprintable() and not revision.startswith("-")
    commit = usable and run_git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if not commit or not commit.strip().isalnum():
        raise UserError(f"{revision!r} is not a commit of this repository. Try HEAD, HEAD~1, main or main... instead.")
    return commit.decode().strip()


def _next_text(stream: io.BytesIO) -> str | None:
    header = stream.readline().split()
    if not header[-1].isdigit():
        return None
    content = stream.read(int(header[-1]) + 1)[:-1]
    try:
        return decode(content) if header[1] == b"blob" and len(content) <= MAX_FILE_BYTES else None
    except UnicodeError:
        return None
