"""In a Nuxt application, what `composables/`, `stores/` and `utils/` export needs no import."""

from synapses.resolve.program import Program
from synapses.resolve.symbols import Symbol

_CONFIGURATIONS = ("nuxt.config.ts", "nuxt.config.js")


def auto_import_key(name: str) -> str:
    return f"typescript auto-import:{name}"


def auto_imported(program: Program, name: str, folder: str) -> list[Symbol]:
    root = program.memo.get(_application_root, program, folder)
    if root is None:
        return []
    # The server's utilities and the browser's do not see each other.
    server = f"{root}server/"
    offered = [symbol for symbol in program.published(auto_import_key(name)) if symbol.file.path.startswith(root)]
    return [one for one in offered if one.file.path.startswith(server) == f"{folder}/".startswith(server)][:1]


def _application_root(program: Program, folder: str) -> str | None:
    found = next(filter(None, (program.nearest(folder, name) for name in _CONFIGURATIONS)), None)
    return f"{found.folder}/".lstrip("/") if found else None
