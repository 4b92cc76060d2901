"""Finds the file that a Python import names, without knowing `sys.path`."""

import sys
from typing import TYPE_CHECKING

from synapses.model.paths import shared_folders

if TYPE_CHECKING:
    from synapses.resolve.program import Program
    from synapses.resolve.symbols import File


def module_key(last_name: str) -> str:
    """Every module publishes itself under the last part of its dotted name."""
    return f"python/{last_name}"


def module_at(program: "Program", path: str) -> "File | None":
    prefix = f"{path}/" if path else ""
    return program.first_file((f"{prefix}__init__.py", f"{path}.py", f"{prefix}__init__.pyi", f"{path}.pyi"))


def module_named(program: "Program", dotted: str, importer_folder: str) -> "File | None":
    """The nearest module with that dotted name, counted from any folder that is not itself inside a package.

    That covers flat and src layouts, monorepos, namespace packages and linked projects alike.
    """
    tail = "/" + dotted.replace(".", "/")
    found = []
    for symbol in program.published(module_key(dotted.rpartition(".")[2])):
        file = symbol.file
        path = "/" + file.path.rpartition(".")[0].removesuffix("/__init__")
        root = path.removesuffix(tail)[1:]
        if not path.endswith(tail) or (root and module_at(program, f"{root}/__init__") and not root.endswith("src")):
            continue
        is_above = f"{importer_folder}/".startswith(f"{root}/") or not root
        # A lone script elsewhere, or a module named like a standard one, is not on this file's path.
        if not is_above and (
            dotted.partition(".")[0] in sys.stdlib_module_names
            or not (module_at(program, f"{root}/{dotted.partition('.')[0]}/__init__") or _is_source_root(program, root))
        ):
            continue
        shared = shared_folders(root, importer_folder)
        found.append(
            (root.startswith("@") and not shared, -shared, root.count("/"), file.path.endswith("i"), file.path, file)
        )
    return min(found, key=lambda candidate: candidate[:-1])[-1] if found else None


def _is_source_root(program: "Program", folder: str) -> bool:
    if folder.rpartition("/")[2] in ("src", "lib", "python") or (folder.startswith("@") and "/" not in folder):
        return True
    return bool(program.first_file((f"{folder}/pyproject.toml", f"{folder}/setup.py")))
