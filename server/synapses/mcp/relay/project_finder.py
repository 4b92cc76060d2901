"""Works out which project a call on stdio is about. It never guesses between two."""

import os
from collections.abc import Sequence
from pathlib import Path

from synapses.model.errors import UserError
from synapses.model.files import true_path
from synapses.project.roots import (
    choose_root,
    is_too_wide,
    marked_root_around,
    path_from_text,
    root_holding,
    roots_meant_by,
)

_HOW_TO_CHOOSE = (
    "Pass `project` with the absolute path of a project's folder, open one in an editor that runs Synapses, "
    "or start the server as `synapses mcp DIR`."
)
_MAX_ENTRIES_TO_SAMPLE = 500


class ProjectFinder:
    def __init__(self, fixed_root: Path | None) -> None:
        """With a fixed root, only that project and those that the user linked to it can be read."""
        self.fixed_root = fixed_root
        self._used_before: dict[Path, None] = {}
        """So that it can carry on with a project after the editor that led it there has gone."""
        try:
            self._working_folder: Path | None = Path.cwd().resolve()
        except OSError:
            self._working_folder = None
        self._marked_roots: dict[Path, Path | None] = {}

    def needs_client_roots(self, project: str | None) -> bool:
        return self.fixed_root is None and not (project and path_from_text(project).is_absolute())

    def find(self, project: str | None, client_roots: Sequence[Path], open_roots: Sequence[Path]) -> Path:
        """`open_roots` are those of the running editors and daemon."""
        if self.fixed_root:
            if not project or roots_meant_by([self.fixed_root], project):
                return self.fixed_root
            return choose_root([self.fixed_root, *_linked_to(self.fixed_root)], project)
        defaults = self._defaults(client_roots, open_roots)
        if project:
            root = self._named(project, defaults, open_roots)
        elif candidates := defaults or open_roots or list(self._used_before):
            root = choose_root(candidates, None)
        else:
            raise UserError(f"Synapses was started in {self._working_folder}, which is not a project. {_HOW_TO_CHOOSE}")
        self._used_before |= {root: None}
        return root

    def likely_root(self, open_roots: Sequence[Path]) -> Path | None:
        """The project that is worth loading before the first call."""
        folder = self._working_folder
        return self.fixed_root or (folder and (root_holding(open_roots, folder) or self._marked_root(folder)))

    def _named(self, project: str, defaults: Sequence[Path], open_roots: Sequence[Path]) -> Path:
        known = list(dict.fromkeys([*defaults, *open_roots, *self._used_before]))
        path = path_from_text(project)
        if not path.is_absolute():
            if not known:
                raise UserError(f"{project[:200]!r} is not an absolute path. {_HOW_TO_CHOOSE}")
            return choose_root(roots_meant_by(defaults, project) or known, project)
        # Any other folder must plainly be a project: an agent cannot get at a private one by naming it.
        if root := root_holding(open_roots, path) or root_holding(known, path) or marked_root_around(path):
            return root
        raise UserError(
            f"{project[:200]!r} is in no project: no folder around it has a git repository, a synapses.json or a "
            f"package manifest. {_HOW_TO_CHOOSE}"
        )

    def _defaults(self, client_roots: Sequence[Path], open_roots: Sequence[Path]) -> list[Path]:
        folders = [folder for folder in client_roots if os.path.isdir(folder) and not is_too_wide(folder)]
        roots = [root_holding(open_roots, folder) or self._marked_root(folder) or folder for folder in folders]
        if roots:
            return list(dict.fromkeys(roots))
        if root := self.likely_root(open_roots):
            return [root]
        folder = self._working_folder
        if folder is None or is_too_wide(folder) or any(root.is_relative_to(folder) for root in open_roots):
            return []
        return [folder] if _holds_source(folder) else []

    def _marked_root(self, folder: Path) -> Path | None:
        if folder not in self._marked_roots:
            self._marked_roots[folder] = marked_root_around(folder)
        return self._marked_roots[folder]


def _linked_to(root: Path) -> list[Path]:
    from synapses.settings.user import user_settings_file

    groups = [[true_path(Path(folder)) for folder in group] for group in user_settings_file().load().value.federation]
    return list(dict.fromkeys(folder for group in groups if root in group for folder in group if folder != root))


def _holds_source(folder: Path) -> bool:
    """Tells a project with no repository from wherever a client happens to start its servers."""
    from tempfile import gettempdir

    from synapses.languages.catalog import language_for_name, language_named

    if folder == Path(gettempdir()).resolve():
        return False
    seen = 0
    for _, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        if any(language_named(language).tier <= 1 for language in map(language_for_name, names) if language):
            return True
        if (seen := seen + len(names) + 1) > _MAX_ENTRIES_TO_SAMPLE:
            break
    return False
