"""Reads what module look-up needs from `package.json`, and from the configuration of TypeScript or a bundler."""

from synapses.extract.builder import Unextractable
from synapses.languages.catalog import BROKEN_MANIFEST
from synapses.languages.typescript.aliases import built_in_aliases, configured_aliases
from synapses.languages.typescript.modules import ALIASES_KEY, ModuleSettings, package_key
from synapses.settings.document import Document

_ENTRY_POINTS = ("source", "module", "main", "types", "typings")
_COMPILER_OPTIONS = ("baseUrl", "paths")


def read_manifest(path: str, text: str) -> tuple[ModuleSettings, list[str]] | None:
    name = path.rpartition("/")[2]
    if not name.endswith(".json"):
        aliases = configured_aliases(text)
        return (ModuleSettings(aliases=aliases), [ALIASES_KEY]) if aliases else None
    is_named_as_one = name == "package.json" or name.startswith(("tsconfig", "jsconfig"))
    if not is_named_as_one and '"compilerOptions"' not in text:
        return None
    try:
        content = Document(text).parse()
    except (ValueError, RecursionError) as error:
        if is_named_as_one:
            raise Unextractable(f"{BROKEN_MANIFEST}: {error}") from error
        return None
    if not isinstance(content, dict):
        return None
    if name == "package.json":
        keys = [package_key(content["name"])] if isinstance(content.get("name"), str) else []
        entry_points = tuple(content.get(field) for field in _ENTRY_POINTS)
        tables = (content.get(field) for field in ("dependencies", "devDependencies"))
        aliases = built_in_aliases({package for table in tables if isinstance(table, dict) for package in table})
        return ModuleSettings(content.get("exports"), content.get("imports"), entry_points, aliases=aliases), keys
    options, bases, references = content.get("compilerOptions"), content.get("extends"), content.get("references")
    options = options if isinstance(options, dict) else {}
    references = references if isinstance(references, list) else []
    settings = ModuleSettings(
        compiler_options={option: options[option] for option in _COMPILER_OPTIONS if option in options},
        extends=tuple(base for base in (bases if isinstance(bases, list) else [bases]) if isinstance(base, str)),
        references=tuple(str(one["path"]) for one in references if isinstance(one, dict) and "path" in one),
    )
    return settings, []
