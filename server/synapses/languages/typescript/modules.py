"""Finds the file that a specifier names: by path, by `tsconfig.json`, or as a package of the workspace."""

import re
from collections.abc import Iterator
from posixpath import join, normpath
from typing import TYPE_CHECKING, NamedTuple

from synapses.model.paths import shared_folders

if TYPE_CHECKING:
    from synapses.resolve.program import Program
    from synapses.resolve.symbols import File

WHOLE_EXPORT = "export="
"""The name under which `module.exports = x` and `export = x` are kept."""
ALIASES_KEY = "bundler aliases"

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".vue")
_COMPILED = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_COMPILED_FROM = {
    ".js": (".ts", ".tsx", ".js"),
    ".jsx": (".tsx", ".jsx"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
}
_BUILD_FOLDER = re.compile(r"^(\./)?(dist|lib|build|out|esm|cjs)(/(esm|cjs|es\w*|dts|types|src))?/")
# No package can be called `@/a`, `~/a`, `$a` or `#a`.
_ALIAS_OF_A_FOLDER = re.compile(r"@@?/|[~$#]")
_MAX_EXTENDS = 8


class ModuleSettings(NamedTuple):
    """A `package.json`, or a configuration of a tool. Each has only some of these. An `object` is any JSON."""

    exports: object = None
    imports: object = None
    entry_points: tuple[object, ...] = ()
    """The likeliest to name a source file comes first."""
    compiler_options: dict[str, object] | None = None
    extends: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    aliases: dict[str, list[str]] | None = None
    """Those of a bundler's configuration, or of the frameworks that a package depends on."""


def package_key(name: str) -> str:
    return f"npm/{name}"


def ambient_module_key(name: str) -> str:
    return f"declare module/{name}"


class Modules:
    def __init__(self, program: "Program") -> None:
        self._program = program

    def find(self, specifier: str, folder: str) -> "File | None":
        specifier = specifier.partition("?")[0]
        if specifier.startswith("."):
            return self._at(join(folder, specifier), only_folder=specifier.endswith((".", "/")))
        package = self._program.nearest(folder, "package.json") if specifier.startswith("#") else None
        if package and (file := self._first_source(package, _mapped(self._data(package).imports, specifier))):
            return file
        for paths, paths_base, base_url in self._program.memo.get(self._path_settings, folder) or ():
            candidates = [join(paths_base, target) for target in _mapped(paths, specifier)]
            for candidate in (*candidates, *([] if base_url is None else [join(base_url, specifier)])):
                if file := self._at(candidate):
                    return file
        return self._in_package(specifier, folder)

    def missing_path(self, specifier: str, folder: str) -> str | None:
        """Where an alias for a folder of the project leads, for a specifier that `find` found nothing for."""
        if not _ALIAS_OF_A_FOLDER.match(specifier):
            return None
        for paths, paths_base, _ in self._program.memo.get(self._path_settings, folder) or ():
            named = {key: value for key, value in paths.items() if key != "*"} if isinstance(paths, dict) else None
            for target in _mapped(named, specifier)[:1]:
                return None if "node_modules/" in target else normpath(join(paths_base, target))
        return None

    def _at(self, path: str, as_package: bool = True, only_folder: bool = False) -> "File | None":
        path = normpath(path)
        prefix, stem = "" if path == "." else f"{path}/", _COMPILED.sub("", path)
        written = [stem + extension for extension in _COMPILED_FROM.get(path[len(stem) :], (path[len(stem) :],))]
        files = [] if only_folder else [*written, *(stem + extension for extension in _EXTENSIONS)]
        candidates = [*files, *(f"{prefix}index{extension}" for extension in _EXTENSIONS)]
        if file := self._program.first_file(candidates):
            return file
        package = self._program.file(f"{prefix}package.json") if as_package else None
        return package and self._entry(package, "")

    def _in_package(self, specifier: str, folder: str) -> "File | None":
        parts = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        packages = [symbol.file for symbol in self._program.published(package_key("/".join(parts[:length])))]
        package = max(packages, key=lambda file: shared_folders(file.folder, folder), default=None)
        return package and self._entry(package, "/".join(parts[length:]))

    def _entry(self, package: "File", subpath: str) -> "File | None":
        data = self._data(package)
        exports = data.exports
        if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
            exports = {".": exports}
        fields = [] if subpath else list(data.entry_points)
        targets = [*_mapped(exports, f"./{subpath}" if subpath else "."), *_strings(fields), subpath or "index"]
        return self._first_source(package, targets)

    def _first_source(self, package: "File", targets: list[str]) -> "File | None":
        """Manifests name built files, which are not in the tree; their sources are looked for under `src`."""
        for target in targets:
            unbuilt = _BUILD_FOLDER.sub("", target)
            for path in dict.fromkeys(
                (join("src", unbuilt), target, unbuilt) if unbuilt != target else (target, join("src", target))
            ):
                if file := self._at(join(package.folder, path), as_package=False):
                    return file
        return None

    def _path_settings(self, folder: str) -> list[tuple[object, str, str | None]]:
        """`paths`, their folder and `baseUrl`: of the nearest configuration, of those it refers to, then aliases."""
        found = filter(None, (self._program.nearest(folder, name) for name in ("tsconfig.json", "jsconfig.json")))
        nearest = max(found, key=lambda file: len(file.folder), default=None)
        configurations = [nearest] if nearest else []
        for reference in self._data(nearest).references if nearest else ():
            configurations += filter(None, [self._configuration(reference, configurations[0].folder)])
        settings = []
        for configuration in configurations:
            paths, paths_folder = self._option(configuration, "paths", 0)
            base_url, base_folder = self._option(configuration, "baseUrl", 0)
            base = join(base_folder, base_url) if isinstance(base_url, str) else None
            settings.append((paths, paths_folder if base is None else base, base))
        return settings + [(self._data(file).aliases, file.folder, None) for file in self._with_aliases(folder)]

    def _with_aliases(self, folder: str) -> list["File"]:
        """The configurations of the folder's package and of those around it, nearest first; then its `package.json`."""
        found = []
        for file in (symbol.file for symbol in self._program.published(ALIASES_KEY)):
            # A bundler's configuration is often in a folder beside the code.
            package = self._program.nearest(file.folder, "package.json") or file
            if not package.folder or f"{folder}/".startswith(f"{package.folder}/"):
                found.append((-len(package.folder), file.path, file))
        own = self._program.nearest(folder, "package.json")
        return [file for _, _, file in sorted(found)] + ([own] if own else [])

    def _option(self, configuration: "File", name: str, depth: int) -> tuple[object, str]:
        data = self._data(configuration)
        if data.compiler_options and name in data.compiler_options:
            return data.compiler_options[name], configuration.folder
        for specifier in reversed(data.extends) if depth < _MAX_EXTENDS else ():
            base = self._configuration(specifier, configuration.folder)
            if base and (inherited := self._option(base, name, depth + 1))[0] is not None:
                return inherited
        return None, ""

    def _configuration(self, specifier: str, folder: str) -> "File | None":
        path = normpath(join(folder, specifier))
        if not specifier.startswith("."):
            parts = specifier.split("/")
            length = 2 if specifier.startswith("@") else 1
            for package in self._program.published(package_key("/".join(parts[:length])))[:1]:
                path = normpath(join(package.file.folder, *parts[length:]))
        return self._program.first_file((path, f"{path}.json", normpath(f"{path}/tsconfig.json")))

    def _data(self, file: "File") -> ModuleSettings:
        return self._program.data(file, ModuleSettings) or ModuleSettings()


def _mapped(table: object, specifier: str) -> list[str]:
    """The targets for a specifier in a table whose keys may hold one `*`. The longest prefix wins."""
    if not isinstance(table, dict):
        return []
    if specifier in table:
        return list(_strings(table[specifier]))
    for key in sorted(table, key=lambda key: -key.find("*")):
        prefix, star, suffix = key.partition("*")
        if star and specifier.startswith(prefix) and specifier.endswith(suffix):
            middle = specifier[len(prefix) : len(specifier) - len(suffix)]
            return [target.replace("*", middle) for target in _strings(table[key])]
    return []


def _strings(conditions: object) -> Iterator[str]:
    if isinstance(conditions, str):
        yield conditions
    elif isinstance(conditions, dict | list):
        for inner in conditions.values() if isinstance(conditions, dict) else conditions:
            yield from _strings(inner)
