"""Works out where a module would be that is imported from the project but is not in the graph.

Generated code is often ignored by git, or not there at all in a fresh clone. Importing it still crosses a boundary.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from posixpath import dirname, join, normpath, splitext

from synapses.languages.catalog import Language
from synapses.model.paths import shared_folders


class MissingFiles:
    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths

    def path_of(self, name: str, written_length: int, importer: str, language: Language) -> str | None:
        """`name` is that of an import that found nothing. None if its file is there, or its place cannot be told."""
        if re.match(r"\.\.?/", name):
            stem: str | None = normpath(join(dirname(importer), name))
        elif "/" in name:
            stem = self._below_a_known_folder(name.split("/"), importer)
        else:
            stem = self._of_dotted_name(name, written_length, importer, language)
        if not stem or stem.startswith("..") or stem in self._stems:
            return None
        if language.imports_folders:
            stem = join(stem, stem.rpartition("/")[2])
        path = stem if stem.endswith(language.extensions) else stem + "".join(language.extensions[:1])
        return None if splitext(path)[0] in self._stems else path

    def _below_a_known_folder(self, parts: list[str], importer: str) -> str | None:
        """The first parts stand for some folder, as a module's name or an alias does."""
        for start in range(1, len(parts) - 1):
            if folder := self._nearest_folder(parts[start], importer):
                return join(folder, *parts[start + 1 :])
        return None

    def _of_dotted_name(self, name: str, written_length: int, importer: str, language: Language) -> str | None:
        parts = name.lstrip(".").split(".")
        if dots := len(name) - len(name.lstrip(".")):
            folder: str | None = normpath(join(dirname(importer), *[".."] * (dots - 1)))
        else:
            folder = self._nearest_folder(parts.pop(0), importer)
        if folder is None or not parts:
            return None
        while parts[1:] and normpath(join(folder, parts[0])) in self._folders.get(parts[0], ()):
            folder = normpath(join(folder, parts.pop(0)))
        # Where only the last part is written at the site, it is a name that is taken from the module before it.
        takes_a_name = written_length <= len(parts[-1].encode())
        if takes_a_name and not parts[1:] and any(normpath(join(folder, b)) in self._paths for b in language.barrels):
            return None
        if normpath(join(folder, parts[0])) in self._stems:
            return None
        return normpath(join(folder, *(parts[:-1] if takes_a_name and parts[1:] else parts)))

    def _nearest_folder(self, name: str, importer: str) -> str | None:
        folders = sorted(self._folders.get(name, ()), key=lambda folder: (folder.count("/"), folder))
        return max(folders, key=lambda folder: shared_folders(f"{dirname(folder)}/", importer), default=None)

    @cached_property
    def _stems(self) -> set[str]:
        return {splitext(path)[0] for path in self._paths}

    @cached_property
    def _folders(self) -> dict[str, set[str]]:
        """By their own names."""
        found = defaultdict(set)
        for folder in {path.rpartition("/")[0] for path in self._paths}:
            while folder:
                above, _, name = folder.rpartition("/")
                found[name].add(folder)
                folder = above
        return found
