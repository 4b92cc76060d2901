"""Finds the file that a Python import names, without knowing `sys.path`."""

import sys
from typing import TYPE_CHECKING, NamedTuple

from synapses.model.paths import project_of, shared_folders
from synapses.resolve.values import Foreign, Module

if TYPE_CHECKING:
    from synapses.resolve.program import Program
    from synapses.resolve.symbols import File

_NOT_SHIPPED = frozenset({"tests", "test", "conftest", "setup", "docs", "examples", "fixtures", "testdata"})


class PublicNames(NamedTuple):
    """A module's `__all__`."""

    names: tuple[str, ...]


def module_key(dotted: str) -> str:
    return f"python/{dotted}"


def keys_of_module(path: str) -> list[str]:
    """A module is published under the last part of its name, and under the last two: thousands may share the last."""
    parts = path.rpartition(".")[0].removesuffix("/__init__").split("/")
    return [module_key(".".join(parts[-length:])) for length in (1, 2)[: len(parts)]]


def keys_of_folders(path: str) -> list[str]:
    """A folder without `__init__.py` has no file to be found by, so the modules in and just below it vouch for it."""
    parts = path.split("/")
    return [_folder_key("/".join(parts[:-up])) for up in (1, 2) if up < len(parts)]


def package_at(program: "Program", path: str) -> Module | Foreign | None:
    """A module, or a namespace package."""
    if file := module_at(program, path):
        return Module(file.root)
    return Foreign(f"/{path}") if not path or program.is_published(_folder_key(path)) else None


def module_at(program: "Program", path: str) -> "File | None":
    prefix = f"{path}/" if path else ""
    return program.first_file((f"{prefix}__init__.py", f"{path}.py", f"{prefix}__init__.pyi", f"{path}.pyi"))


def module_named(program: "Program", dotted: str, importer_folder: str) -> "File | None":
    """The nearest module with that dotted name, counted from any folder that is not itself inside a package.

    That covers flat and src layouts, monorepos, namespace packages and linked projects alike.
    """
    found = []
    for file, root, is_installable in program.memo.get(_candidates, program, dotted) or ():
        # A lone script elsewhere, or a module named like a standard one, is not on this file's path.
        is_visible = is_installable or f"{importer_folder}/".startswith(_reach_of(root))
        if project_of(file.path) != project_of(importer_folder):
            is_visible = (
                is_installable and _is_source_root(program, root) and dotted.partition(".")[0] not in _NOT_SHIPPED
            )
        if is_visible:
            shared = shared_folders(root, importer_folder) if root else 0
            rank = (root.startswith("@") and not shared, -shared, len(root), file.path.endswith("i"), file.path)
            found.append((rank, file))
    return min(found, key=lambda candidate: candidate[0])[1] if found else None


def _candidates(program: "Program", dotted: str) -> "list[tuple[File, str, bool]]":
    """Each module with that name, the folder that the name counts from, and whether code outside it could import it."""
    tail, top = "/" + dotted.replace(".", "/"), dotted.partition(".")[0]
    found = []
    for symbol in program.published(module_key(".".join(dotted.split(".")[-2:]))):
        path = "/" + symbol.file.path.rpartition(".")[0].removesuffix("/__init__")
        root = path.removesuffix(tail)[1:]
        if path.endswith(tail) and not (root and _is_package(program, root) and not root.endswith("src")):
            is_library = not root or _is_package(program, f"{root}/{top}") or _is_source_root(program, root)
            is_library &= _NOT_SHIPPED.isdisjoint(root.split("/"))
            found.append((symbol.file, root, is_library and top not in sys.stdlib_module_names))
    return found


def _folder_key(folder: str) -> str:
    return f"python-folder/{folder}"


def _reach_of(root: str) -> str:
    """The folder whose code can import from `root`: itself, or for a `src`, the project that it is the source of."""
    return f"{root}/".removesuffix("src/").lstrip("/")


def _is_package(program: "Program", folder: str) -> bool:
    return program.first_file((f"{folder}/__init__.py", f"{folder}/__init__.pyi")) is not None


def _is_source_root(program: "Program", folder: str) -> bool:
    if folder.rpartition("/")[2] in ("src", "lib", "python") or folder == project_of(folder):
        return True
    return bool(program.first_file((f"{folder}/pyproject.toml", f"{folder}/setup.py")))
