"""Reads what module look-up needs from `package.json` and from TypeScript's configuration."""

from synapses.languages.typescript.modules import ModuleSettings, package_key
from synapses.settings.document import Document

_ENTRY_POINTS = ("source", "module", "main", "types", "typings")
_COMPILER_OPTIONS = ("baseUrl", "paths")


def read_manifest(path: str, text: str) -> tuple[ModuleSettings, list[str]] | None:
    name = path.rpartition("/")[2]
    if name != "package.json" and not name.startswith(("tsconfig", "jsconfig")) and '"compilerOptions"' not in text:
        return None
    try:
        content = Document(text).parse()
    except ValueError:
        return None
    if not isinstance(content, dict):
        return None
    if name == "package.json":
        keys = [package_key(content["name"])] if isinstance(content.get("name"), str) else []
        entry_points = tuple(content.get(field) for field in _ENTRY_POINTS)
        return ModuleSettings(content.get("exports"), content.get("imports"), entry_points), keys
    options, bases, references = content.get("compilerOptions"), content.get("extends"), content.get("references")
    options = options if isinstance(options, dict) else {}
    references = references if isinstance(references, list) else []
    settings = ModuleSettings(
        compiler_options={option: options[option] for option in _COMPILER_OPTIONS if option in options},
        extends=tuple(base for base in (bases if isinstance(bases, list) else [bases]) if isinstance(base, str)),
        references=tuple(str(one["path"]) for one in references if isinstance(one, dict) and "path" in one),
    )
    return settings, []
