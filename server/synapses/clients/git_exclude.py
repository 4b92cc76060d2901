"""Keeps files that hold this machine's paths out of commits, through `.git/info/exclude`, which is itself local."""

import re
from pathlib import Path

from synapses.index.git import git_path, run_git
from synapses.settings.editing import edit_text_file


def is_tracked(file: Path) -> bool:
    return bool(run_git(file.parent, "ls-files", "--", f":(literal){file.name}"))


def set_excluded(file: Path, root: Path, excluded: bool) -> bool:
    """Says whether there is a repository."""
    top, exclude = git_path(root, "--show-toplevel"), git_path(root, "--git-path", "info/exclude")
    if not (top and exclude and file.is_relative_to(top)):
        return False
    pattern = re.sub(r"[\\*?\[]", r"\\\g<0>", file.relative_to(top).as_posix())
    lines = f"# Added by `synapses connect`\n/{pattern}\n"

    def change(text: str) -> str:
        if not excluded:
            return text.replace(lines, "")
        return text if lines in text else lines + text

    edit_text_file(exclude, change)
    return True
