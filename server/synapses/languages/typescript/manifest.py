"""Reads what module look-up needs from `package.json` and from TypeScript's configuration."""

from typing import Any

from synapses.languages.typescript.modules import package_key
from synapses.settings.document import Document

_PACKAGE_FIELDS = ("exports", "imports", "source", "types", "typings", "module", "main")
_COMPILER_OPTIONS = ("baseUrl", "paths")


def read_manifest(path: str, text: str) -> tuple[dict[str, Any], list[str]] | None:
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
        return {field: content[field] for field in _PACKAGE_FIELDS if field in content}, keys
    options, bases, references = content.get("compilerOptions"), content.get("extends"), content.get("references")
    data = (
        {option: options[option] for option in _COMPILER_OPTIONS if option in options}
        if isinstance(options, dict)
        else {}
    )
    data["extends"] = [base for base in (bases if isinstance(bases, list) else [bases]) if isinstance(base, str)]
    listed = references if isinstance(references, list) else []
    data["references"] = [str(one["path"]) for one in listed if isinstance(one, dict) and "path" in one]
    return data, []
