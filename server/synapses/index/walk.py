"""Lists a folder as git would, for when there is no repository or git cannot answer."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from synapses.index.git import repository_top
from synapses.index.source_files import UnreadableFile, entries_of, read_text
from synapses.model.errors import UserError
from synapses.model.limits import MAX_FILES

# Without git there is often no ignore file either.
_USUALLY_IGNORED = (
    ".git",
    ".hg/",
    ".svn/",
    "node_modules/",
    ".venv/",
    "venv/",
    "site-packages/",
    "__pycache__/",
    ".tox/",
    ".*_cache/",
)
_MAX_ENTRIES = 5 * MAX_FILES

_Rules = list[tuple[str, GitIgnoreSpec]]
"""Each with the absolute folder that its patterns count from. The nearest comes first."""


def walk(
    root: Path, top: str, include: Sequence[str], may_hold_included: Callable[[str], bool], in_repository: bool
) -> tuple[list[str], list[str]]:
    """The entries and the folders from `top` down. An entry is a file or, with a slash at its end, a repository.

    `in_repository` also applies the ignore files above `top`.
    """
    base = root.as_posix().rstrip("/") + "/"
    included, everything = GitIgnoreSpec.from_lines(include), GitIgnoreSpec.from_lines(["*"])
    files, folders = [], []
    usual = base + top, GitIgnoreSpec.from_lines(_USUALLY_IGNORED)
    todo = [(top, [*(_rules_above(root / top) if in_repository else ()), usual])]
    while todo:
        folder, rules = todo.pop()
        folders.append(folder)
        entries = entries_of(base + folder)
        if any(entry.name == ".gitignore" for entry in entries):
            rules = [(base + folder, _patterns_in(root / folder / ".gitignore")), *rules]
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + "/" * is_folder
            verdicts = (spec.check_file((base + path)[len(start) :]).include for start, spec in rules)
            ignored = next((verdict for verdict in verdicts if verdict is not None), False)
            if ignored and not included.match_file(path) and not (is_folder and may_hold_included(path)):
                continue
            if is_folder and (ignored or not os.path.exists(f"{base}{path}.git")):
                todo.append((path, [(base + path, everything)] if ignored else rules))
            else:
                files.append(path)
        if len(files) + len(folders) > _MAX_ENTRIES:
            raise UserError(f"{root} holds over {_MAX_ENTRIES:,} files and folders. Choose one project in it.")
    return files, folders


def _rules_above(root: Path) -> _Rules:
    top = repository_top(root)
    if top is None:
        return []
    sources = [(folder, folder / ".gitignore") for folder in root.parents if folder.is_relative_to(top)]
    sources.append((top, top / ".git" / "info" / "exclude"))
    return [(folder.as_posix().rstrip("/") + "/", _patterns_in(file)) for folder, file in sources]


def _patterns_in(file: Path) -> GitIgnoreSpec:
    try:
        lines = read_text(str(file)).split("\n")
    except UnreadableFile:
        lines = []
    return GitIgnoreSpec.from_lines(filter(_is_pattern, lines))


def _is_pattern(line: str) -> bool:
    """Git passes over a line that it cannot use, where pathspec raises."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
