"""One project's root, settings and graph. Features build on this, and workspace/ puts them together."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from synapses.graph.graph import Graph
from synapses.index.index import Index
from synapses.index.update import Progress
from synapses.languages.catalog import languages
from synapses.model.files import true_path
from synapses.model.graph import Edge
from synapses.project.links import Links
from synapses.settings.file import SettingsProblem
from synapses.settings.project import ProjectSettings, project_settings_file
from synapses.settings.user import UserSettings, user_settings_file


class Project:
    def __init__(self, root: Path, *, progress: Progress | None = None, long_lived: bool = False) -> None:
        self.root = true_path(root)
        self.name = self.root.name
        self.long_lived = long_lived
        self.linked_folders: Sequence[Path] = ()
        """The other folders of the editor's window. The user's settings can link more."""
        self.settings_file = project_settings_file(self.root, language_names=languages)
        self.links = Links(self.root)
        self._user_settings_file = user_settings_file()
        self.index = Index(
            self.root,
            lambda: self.links.scope(self.settings, self.user_settings, self.linked_folders),
            progress=progress,
            long_lived=long_lived,
            find_manual_edges=self._find_manual_edges,
        )

    @contextmanager
    def reading(self, *, check_disk: bool = True, patience: float | None = None) -> Iterator[Graph]:
        """The current graph. See `Index.reading`."""
        with self.index.reading(check_disk=check_disk, patience=patience) as graph:
            yield graph

    @property
    def settings(self) -> ProjectSettings:
        """The project's settings as they are on disk now; while the file is broken, the last good ones."""
        return self.settings_file.load().value

    @property
    def user_settings(self) -> UserSettings:
        return self._user_settings_file.load().value

    @property
    def settings_problems(self) -> list[SettingsProblem]:
        return [*self.settings_file.load().problems, *self._user_settings_file.load().problems]

    def _find_manual_edges(self, graph: Graph) -> list[Edge]:
        """They are knowledge, which only a workspace has."""
        return []
