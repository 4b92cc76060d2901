"""Which folder is the project that a path belongs to. The MCP relay uses this, so it imports nothing slow."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from synapses.model.errors import UserError
from synapses.model.files import true_path
from synapses.model.paths import folded

_TOP_MARKERS = (".git", "synapses.json", ".hg")
_MANIFESTS = ("pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle")


def checked_root(folder: Path) -> Path:
    """The folder as a project's root. The home folder and those above it are never crawled."""
    root = true_path(folder)
    if is_too_wide(root):
        raise UserError(
            f"{root} is not a project, so Synapses won't index it. Run the command in a project's folder, or name "
            "one, as in `synapses index path/to/project` or `--root path/to/project`."
        )
    if not root.is_dir():
        raise UserError(f"The project's folder, {root}, is missing.")
    return root


def is_too_wide(folder: Path) -> bool:
    return folder.parent == folder or true_path(Path(os.path.expanduser("~"))).is_relative_to(folder)


def root_around(folder: Path) -> Path:
    """The project that holds the folder; with no sign of one, the folder itself."""
    return marked_root_around(folder) or true_path(folder)


def marked_root_around(path: Path) -> Path | None:
    """The nearest folder with a repository or a synapses.json; failing that, the nearest with a manifest."""
    path = true_path(path)
    folders = [folder for folder in (path, *path.parents) if not is_too_wide(folder)]
    top = next((folder for folder in folders if _holds_any(folder, _TOP_MARKERS)), None)
    if top and (top == path or not _is_ignored(top, path)):
        return top
    below_top = folders[: folders.index(top)] if top else folders
    return next((folder for folder in below_top if _holds_any(folder, _MANIFESTS)), None)


def in_this_worktree(root: Path) -> Path:
    """The same project in the git worktree that holds the working folder, if that is another of its repository."""
    from synapses.index.git import git_path

    here = Path.cwd().resolve()
    if is_too_wide(here) or root_holding([root], here):
        return root
    repository, top, here_top = (
        git_path(root, "--git-common-dir"),
        git_path(root, "--show-toplevel"),
        git_path(here, "--show-toplevel"),
    )
    if not (top and here_top) or git_path(here, "--git-common-dir") != repository:
        return root
    twin = here_top / root.relative_to(top)
    return twin if twin.is_dir() else root


def choose_root(roots: Sequence[Path], project: str | None) -> Path:
    """The one root that `project` means. It never guesses between two."""
    if not roots:
        raise UserError("No project is open. Open a folder in the editor, or add one with `synapses serve DIR`.")
    matches = roots_meant_by(roots, project) if project else list(roots)
    if len(matches) == 1:
        return matches[0]
    problem = (
        f"{project[:200]!r} is in no open project" if project and not matches else "Several projects could be meant"
    )
    raise UserError(f"{problem}. Pass `project` with one of: {', '.join(map(str, matches or roots))}")


def roots_meant_by(roots: Sequence[Path], project: str) -> list[Path]:
    """`project` is an absolute path, a project's name, or a path relative to a root."""
    path = path_from_text(project)
    if path.is_absolute():
        return [root] if (root := root_holding(roots, path)) else []
    named = [root for root in roots if path.parts and root.name == path.parts[0].removeprefix("@")]
    return named or [root for root in roots if os.path.exists(root / path) and root_holding([root], root / path)]


def root_holding(roots: Iterable[Path], path: Path) -> Path | None:
    """The innermost root around the path. A worktree or a repository inside a repository is another project."""
    path = Path(os.path.realpath(path))
    root = max((root for root in roots if _holds(root, path)), key=lambda root: len(root.parts), default=None)
    if root is None:
        return None
    between = [path, *path.parents][: len(path.parts) - len(root.parts)]
    nested = any(_holds_any(folder, [".git"]) for folder in between)
    return None if nested and any(_holds_any(folder, [".git"]) for folder in (root, *root.parents)) else root


def path_from_text(text: str) -> Path:
    """Clients give paths and `file:` URIs."""
    if text.startswith("file:"):
        from urllib.parse import urlsplit
        from urllib.request import url2pathname

        try:
            address = urlsplit(text)
        except ValueError as error:
            raise UserError(f"{text[:200]!r} is not a valid file URI: {error}.") from error
        host = f"//{address.netloc}" if address.netloc not in ("", "localhost") else ""
        text = url2pathname(host + address.path.replace("%3A", ":").replace("%3a", ":"))
    if "\0" in text:
        raise UserError("A path cannot hold a NUL character.")
    return Path(os.path.expanduser(text))


def _holds(root: Path, path: Path) -> bool:
    """The path may spell the root in another case or Unicode form, unless that is another folder."""
    start = Path(*path.parts[: len(root.parts)])
    if start == root or folded(str(start)) != folded(str(root)):
        return start == root
    try:
        return start.samefile(root)
    except OSError:
        return not os.path.exists(start)


def _holds_any(folder: Path, names: Iterable[str]) -> bool:
    return any(os.path.exists(folder / name) for name in names)


def _is_ignored(top: Path, path: Path) -> bool:
    from synapses.index.git import run_git

    return run_git(top, "check-ignore", "-z", "--stdin", stdin=os.fsencode(path) + b"\0") is not None
