"""Which other projects are part of this one's graph. Only the user can link one; a repository cannot."""

from collections.abc import Sequence
from pathlib import Path

from synapses.index.discovery import Scope
from synapses.languages.catalog import languages
from synapses.model.files import true_path
from synapses.settings.file import SettingsFile
from synapses.settings.project import ProjectSettings, project_settings_file
from synapses.settings.user import UserSettings


class Links:
    def __init__(self, root: Path) -> None:
        self.projects: dict[str, Path] = {}
        """Each linked project's root, by the prefix of its paths, such as `@werkzeug/`."""
        self.problems: list[str] = []
        self._root = root
        self._settings_files: dict[Path, SettingsFile[ProjectSettings]] = {}

    def scope(self, settings: ProjectSettings, user: UserSettings, window: Sequence[Path]) -> Scope:
        groups = [[true_path(Path(folder)) for folder in group] for group in user.federation]
        wanted = {folder for group in groups if self._root in group for folder in group} | set(map(true_path, window))
        projects, problems = {}, []
        for folder in sorted(wanted):
            # A folder inside the project, or around it, would put the same files into the graph twice.
            if folder.is_relative_to(self._root) or self._root.is_relative_to(folder):
                continue
            if not folder.is_dir():
                problems.append(f"The linked project {folder} is not a folder.")
                continue
            names = (f"@{folder.name}/", *(f"@{folder.name}-{n}/" for n in range(2, len(wanted) + 2)))
            projects[next(name for name in names if name not in projects and not (self._root / name).exists())] = folder
        self.projects, self.problems = projects, problems
        links = tuple((prefix, folder, _scope(self._settings_of(folder))) for prefix, folder in projects.items())
        return _scope(settings)._replace(links=links)

    def _settings_of(self, folder: Path) -> ProjectSettings:
        if folder not in self._settings_files:
            self._settings_files[folder] = project_settings_file(folder, language_names=languages)
        return self._settings_files[folder].load().value


def _scope(settings: ProjectSettings) -> Scope:
    return Scope(tuple(settings.exclude), tuple(settings.include), tuple(settings.languages.items()))
