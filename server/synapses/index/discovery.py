"""Decides which files belong in the graph, and in which language each is."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from synapses.index.listing import Listing
from synapses.index.spelling import composed
from synapses.index.stamps import Stamps
from synapses.languages.catalog import (
    language_for_name,
    language_for_shebang,
    language_named,
    languages,
    languages_by_place,
    manifest_readers,
)
from synapses.model.errors import UserError
from synapses.model.files import true_path
from synapses.model.limits import MAX_FILES

LIBRARY_STAMP = 1
_COMPILE_COMMANDS = [f"{folder}compile_commands.json" for folder in ("", "build/", "builddir/", "cmake-build-debug/")]
"""Read for the options of C and C++ although git mostly ignores them. They get no nodes, and are not searched."""


class Scope(NamedTuple):
    """What settings say about the files to index. Patterns are gitignore-style."""

    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    """Indexed even though git ignores them, or `exclude` matches."""
    languages: tuple[tuple[str, str], ...] = ()
    """Pattern and language. The last match wins."""
    links: tuple[tuple[str, Path, "Scope"], ...] = ()
    """Other projects: the prefix that their paths get, such as `@werkzeug/`, their root and their own scope."""


class Discovery:
    def __init__(self, root: Path, scope: Scope, watch: bool) -> None:
        self.scope = scope
        self.has_scanned = False
        self.languages: dict[str, str] = {}
        """The language of each wanted file; empty for one that is only a manifest, or only reported."""
        self.listed: dict[str, str] = {}
        """Where each file is, of any type, that git lists and the settings do not exclude."""
        self.excluded: list[str] = []
        self.closed_folders: list[str] = []
        """Each could not be read, and is reported like a file that could not."""
        self._parts = [
            (prefix, Listing(folder, part.include, watch), part)
            for prefix, folder, part in (*scope.links, ("", root, scope))
        ]
        self.events = None if scope.links else self._parts[-1][1].events
        """What vouches for all of the files. The folders of each linked project have a queue of their own."""
        self._locations: dict[str, str] = {}
        self._scripts: set[str] = set()
        """Files with no extension, whose first line says what they are."""
        self._stamps = Stamps({})
        self._wanted: dict[str, int] = {}

    def scan(self) -> dict[str, int]:
        """The stamp of every wanted file and of their languages' libraries; the same object if none changed."""
        if relisted := sum(listing.refresh() for _, listing, _ in self._parts):
            self._classify()
        changed, self.has_scanned = self._stamps.refresh(), True
        if not changed and not relisted:
            return self._wanted
        for path in self._scripts.intersection(changed):
            self.languages[path] = _interpreter_language(self._locations[path])
        stamps = self._wanted = self._stamps.current.copy()
        for path in self._scripts:
            if not self.languages[path] and not os.path.islink(self._locations[path]):
                stamps.pop(path, None)
        present = {self.languages[path] for path in stamps} - {""}
        for language in sorted(present | {language_named(name).builds_on or name for name in present}):
            if library := language_named(language).library_path:
                written_in = next(one.name for one in languages().values() if library.startswith(f"\0{one.folder}/"))
                stamps[library], self.languages[library] = LIBRARY_STAMP, written_in
        return stamps

    def locate(self, path: str) -> str:
        """Where on disk a file of the graph is, or would be."""
        prefix, listing, _ = next(part for part in self._parts if path.startswith(part[0]))
        name = path[len(prefix) :]
        return os.path.join(listing.root, *listing.names_on_disk.get(name, name).split("/"))

    def path_for(self, location: Path) -> str | None:
        """The graph's name for a place on disk; None if it is in neither the project nor a linked one."""
        location = true_path(location)
        inside = [(prefix, listing.root) for prefix, listing, _ in self._parts if location.is_relative_to(listing.root)]
        if not inside:
            return None
        prefix, root = max(inside, key=lambda part: len(part[1].parts))
        return prefix + composed(root, "/".join(location.relative_to(root).parts))

    def language_if_created(self, path: str) -> str | None:
        """The language of a file that is not on disk; None if it would not be indexed."""
        return _languages_of(_not_excluded([path], self.scope), self.scope, self.listed).get(path)

    def nested_repositories(self) -> list[str]:
        """The folders of the project's submodules and other nested repositories, each with a slash at its end."""
        listing = self._parts[-1][1]
        return [top for top in listing.listed_by_git if top and os.path.exists(listing.root / top / ".git")]

    def untracked_files(self, top: str) -> list[str] | None:
        """Those of the repository at `top`, as of the last scan. None if git did not list it."""
        return self._parts[-1][1].untracked.get(top)

    def names_for_git(self) -> dict[str, str]:
        """By git's spelling, the graph's name of each of the project's files that has another."""
        return self._parts[-1][1].names_for_git

    def _classify(self) -> None:
        self.languages, self._locations, self._scripts = {}, {}, set()
        self.listed, self.excluded, self.closed_folders = {}, [], []
        for prefix, listing, scope in self._parts:
            base = os.path.join(listing.root, "")
            # A name with undecodable bytes can be neither stored nor sent. It is listed as skipped under another.
            names = {
                path if path.isascii() else os.fsencode(path).decode(errors="replace"): path
                for path in listing.files or []
            }
            kept = _not_excluded(list(names), scope)
            self.listed.update({prefix + path: base + names[path] for path in kept})
            if scope.exclude:
                self.excluded += [prefix + path for path in names if prefix + path not in self.listed]
            for path, language in _languages_of(kept, scope, kept).items():
                self.languages[prefix + path], self._locations[prefix + path] = language, base + names[path]
                if not language and "." not in (name := path.rpartition("/")[2]) and not manifest_readers(name):
                    self._scripts.add(prefix + path)
            for folder in _not_excluded(listing.closed_folders, scope):
                path = prefix + os.fsencode(folder).decode(errors="replace")
                self.languages[path], self._locations[path] = "", base + folder
                self.closed_folders.append(path)
            if not {"c", "cpp"}.isdisjoint(self.languages.values()):
                for path in _not_excluded(_COMPILE_COMMANDS, scope):
                    self.languages[prefix + path], self._locations[prefix + path] = "", base + path
        self._stamps = Stamps(self._locations, self.events)
        if len(self.languages) > MAX_FILES:
            for _, listing, _ in self._parts:
                listing.files = None
            raise UserError(
                f"The project has {len(self.languages):,} files to index, and the limit is {MAX_FILES:,}. "
                'Open a subfolder, or list folders under "exclude" in synapses.json.'
            )


def _not_excluded(paths: list[str], scope: Scope) -> list[str]:
    if scope.exclude:
        from pathspec import GitIgnoreSpec

        excluded = GitIgnoreSpec.from_lines([*scope.exclude, *(f"!{pattern}" for pattern in scope.include)])
        paths = list(excluded.match_files(paths, negate=True))
    return paths


def _languages_of(paths: list[str], scope: Scope, project: Collection[str]) -> dict[str, str]:
    chosen = languages_by_place(paths, project)
    if scope.languages:
        from pathspec import GitIgnoreSpec

        for pattern, language in scope.languages:
            chosen.update(dict.fromkeys(GitIgnoreSpec.from_lines([pattern]).match_files(paths), language))
    found = {}
    by_name: dict[str, str | None] = {"": None}
    for path in paths:
        name = path[path.rfind("/") + 1 :]
        if name not in by_name:
            language = language_for_name(name)
            by_name[name] = language if language or "." not in name or manifest_readers(name) else None
        if (detected := chosen.get(path) or by_name[name]) is not None:
            found[path] = detected
    return found


def _interpreter_language(location: str) -> str:
    if not os.path.isfile(location) or os.path.realpath(location) != os.path.normpath(location):
        return ""
    try:
        with open(location, "rb") as file:
            return language_for_shebang(file.readline(200).decode("latin-1"))
    except OSError:
        return ""
