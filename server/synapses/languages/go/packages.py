"""Finds the folder that an import path names, and the namespaces that a package's files publish in."""

import posixpath
from typing import TYPE_CHECKING, NamedTuple

from synapses.model.paths import project_of, shared_folders

if TYPE_CHECKING:
    from synapses.resolve.program import Program
    from synapses.resolve.symbols import File

ANY_BUILD = "*"
"""Stands for all the files of a package that the default build leaves out."""


class GoFile(NamedTuple):
    package_name: str = ""
    package: str = ""
    """The namespace that the file publishes in."""
    build: str = ""
    """Its build constraints."""
    unnamed_imports: tuple[str, ...] = ()


class GoManifest(NamedTuple):
    """A go.mod or a go.work."""

    replaced: tuple[tuple[str, str], ...]
    """Modules, each with the folder that replaces it."""
    workspace_folders: tuple[str, ...]
    required_submodules: tuple[str, ...]


def module_key(module_path: str) -> str:
    return f"go/module/{module_path}"


def package_key(folder: str) -> str:
    """Every file that importers can see publishes itself under its folder."""
    return f"go/package/{folder}"


def namespace_of(package: str, build: str) -> str:
    """Starts with a character that no import path does, so that a folder `errors` is not the standard package."""
    return f"#{package}#{build}"


def namespaces_seen(package: str, build: str) -> list[str]:
    """Where a file of that build looks for a package's names, in order."""
    return [namespace_of(package, one) for one in dict.fromkeys((build, "", ANY_BUILD))]


def package_folder(program: "Program", path: str, importer: str) -> tuple[str | None, bool]:
    """The package's folder, if the project has it; and whether the path is one of the project's at all."""
    folders, is_own = _candidates(program, path, importer)
    return next((folder for folder in folders if program.published(package_key(folder))), None), is_own


def _candidates(program: "Program", path: str, importer: str) -> tuple[list[str], bool]:
    if path.startswith("."):
        return [joined(importer, path)], True
    module, workspace = program.nearest(importer, "go.mod"), program.nearest(importer, "go.work")
    manifests = [data for file in (workspace, module) if file and (data := program.data(file, GoManifest))]
    replaced = dict(pair for data in reversed(manifests) for pair in data.replaced)
    used = [folder for data in manifests for folder in data.workspace_folders]
    parts = path.split("/")
    folders, is_own = [], False
    for length in range(len(parts), 0, -1):
        prefix, rest = "/".join(parts[:length]), "/".join(parts[length:])
        modules = [symbol.file for symbol in program.published(module_key(prefix))]
        modules.sort(
            key=lambda file: (file is not module, file.folder not in used, -shared_folders(file.folder, importer))
        )
        roots = [replaced[prefix]] if prefix in replaced else [file.folder for file in modules[:1]]
        folders += [joined(root, rest) for root in roots]
        # Below a module's path there may be other modules, which the project does not hold.
        is_own |= module in modules and not (module and _requires_submodule(program, module, path))
    folders += [joined(file.folder, f"vendor/{path}") for file in (module, workspace) if file]
    if module is None and "." in parts[0]:
        # Without a go.mod, the project is a GOPATH or a part of some module.
        above = project_of(importer)
        folders += [joined(above, "/".join(["src", *parts][start:])) for start in range(len(parts) + 1)]
    return folders, is_own


def _requires_submodule(program: "Program", module: "File", path: str) -> bool:
    manifest = program.data(module, GoManifest)
    return manifest is not None and any(f"{path}/".startswith(f"{one}/") for one in manifest.required_submodules)


def joined(folder: str, relative: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, relative.replace("\\", "/")))
    return "" if path == "." else path
