"""Finds the module tree: the file of a `mod`, a module's parent, and the root of a crate."""

import posixpath
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from synapses.model.forms import IMPORT, OPERAND, TAG
from synapses.model.paths import shared_folders

if TYPE_CHECKING:
    from synapses.resolve.program import Program
    from synapses.resolve.symbols import File, Symbol

_FOLDER_OWNERS = ("mod.rs", "lib.rs", "main.rs")


Dependencies = dict[str, tuple[str, str, bool]]
"""By the name that code uses: the package, its folder if it has one, and whether the workspace says the rest."""

_FILE_MARK = "\0"


class CargoManifest(NamedTuple):
    library_name: str
    library_root: str
    dependencies: Dependencies
    workspace_dependencies: Dependencies


def file_specifier(paths: Iterable[str]) -> str:
    """What `mod name;` imports: the first of these files that exists."""
    return "".join(_FILE_MARK + path for path in paths)


def paths_in(specifier: str) -> list[str]:
    """Undoes `file_specifier`. Any other specifier has no paths."""
    return specifier.split(_FILE_MARK)[1:]


def crate_key(package: str) -> str:
    return f"rust/crate/{package}"


def declaration_key(path: str) -> str:
    """A `mod` publishes itself under each path that its file could have."""
    return f"rust/mod/{path}"


def macro_key(name: str) -> str:
    return f"rust/macro/{name}"


def invocation_key(macro: str, word: str) -> str:
    """Says that the macro is invoked among items, with that word in its arguments."""
    return f"rust/invoked/{macro}/{word}"


def trait_method_key(name: str) -> str:
    return f"rust/method/{name}"


def implementation_key(trait: str) -> str:
    return f"rust/impl/{trait}"


def renaming_key(name: str) -> str:
    """Finds the imports and aliases that give a type of that name another."""
    return f"rust/renamed/{name}"


def renamed_import(name: str) -> str:
    """A second name for what `use ... as` imports, under which a trait is found to be in scope."""
    return f"{name} as"


def module_paths(declaring: str, inline: list[str], name: str, path_attribute: str) -> tuple[str, ...]:
    """Where `mod name;` may be. A file cannot tell whether it is a crate's root, which owns its folder."""
    folder, _, file_name = declaring.rpartition("/")
    folders = [folder] if file_name in _FOLDER_OWNERS else [declaring.removesuffix(".rs"), folder]
    if path_attribute:
        return tuple(_joined(one, *inline, path_attribute) for one in (folders if inline else [folder]))
    return tuple(_joined(one, *inline, tail) for one in folders for tail in (f"{name}.rs", f"{name}/mod.rs"))


def parent_module(program: "Program", module: "Symbol") -> "Symbol | None":
    if module.parent:
        return enclosing_module(module.parent)
    file = module.file
    for declaration in program.published(declaration_key(file.path)):
        imported = declaration.value
        paths = paths_in(imported[OPERAND]) if imported and imported[TAG] == IMPORT else []
        if declaration.parent and declaration.file is not file and program.first_file(paths) is file:
            return enclosing_module(declaration.parent)
    # A file that a macro declares, or none yet, is taken to be where its path puts it.
    folder, _, name = file.path.removesuffix("/mod.rs").rpartition("/")
    if name in _FOLDER_OWNERS or "src" not in folder.split("/") or folder.endswith("src/bin"):
        return None
    above = program.first_file((f"{folder}.rs", *(f"{folder}/{owner}" for owner in _FOLDER_OWNERS)))
    return above.root if above else None


def enclosing_module(scope: "Symbol") -> "Symbol":
    while scope.parent and scope.kind != "module":
        scope = scope.parent
    return scope


def is_inside(program: "Program", scope: "Symbol", module: "Symbol") -> bool:
    seen: set[Symbol] = set()
    inner: Symbol | None = enclosing_module(scope)
    while inner and inner is not module and inner not in seen:
        seen.add(inner)
        inner = program.memo.get(parent_module, program, inner)
    return inner is module


def crate_root(program: "Program", file: "File") -> "Symbol":
    seen = {file}
    while (parent := program.memo.get(parent_module, program, file.root)) and parent.file not in seen:
        seen.add(file := parent.file)
    return file.root


def crate_named(program: "Program", name: str, folder: str) -> "tuple[File | None, bool]":
    """The root file of the crate that code in the folder knows by that name; and whether it knows of one at all."""
    manifest = program.nearest(folder, "Cargo.toml")
    if manifest is None or not (data := program.data(manifest, CargoManifest)):
        return None, False
    if name == data.library_name and name not in data.dependencies:
        return _library_root(program, manifest), True
    if name not in data.dependencies:
        # A library can be named otherwise than its package.
        others = (
            _dependency(program, manifest, other)
            for other, (_, path, inherited) in data.dependencies.items()
            if path or inherited
        )
        renamed = next((other for other in others if other and _cargo(program, other).library_name == name), None)
        return renamed and _library_root(program, renamed), renamed is not None
    dependency = _dependency(program, manifest, name)
    return dependency and _library_root(program, dependency), True


def _dependency(program: "Program", manifest: "File", name: str) -> "File | None":
    package, path, inherited = _cargo(program, manifest).dependencies[name]
    above: File | None = manifest
    while inherited and above:
        if (data := program.data(above, CargoManifest)) and name in data.workspace_dependencies:
            (package, path, _), manifest = data.workspace_dependencies[name], above
            break
        above = program.nearest(above.folder.rpartition("/")[0], "Cargo.toml") if above.folder else None
    found = program.file(_joined(manifest.folder, path, "Cargo.toml")) if path else None
    if found is None:
        # A dependency by version is still the project's own if it has that package: patched in, or linked.
        namesakes = [symbol.file for symbol in program.published(crate_key(package)) if symbol.file is not manifest]
        found = max(namesakes, key=lambda file: shared_folders(file.folder, manifest.folder), default=None)
    return found if found and program.data(found, CargoManifest) else None


def _library_root(program: "Program", manifest: "File") -> "File | None":
    return program.file(_joined(manifest.folder, _cargo(program, manifest).library_root))


def _cargo(program: "Program", manifest: "File") -> CargoManifest:
    data = program.data(manifest, CargoManifest)
    assert data
    return data


def _joined(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))
