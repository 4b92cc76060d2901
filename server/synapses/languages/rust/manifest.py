"""Reads Cargo.toml."""

import tomllib

from synapses.extract.builder import Unextractable
from synapses.languages.catalog import BROKEN_MANIFEST
from synapses.languages.rust.crates import CargoManifest, Dependencies, crate_key

_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


def read_manifest(path: str, text: str) -> tuple[CargoManifest, list[str]] | None:
    try:
        manifest = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Unextractable(f"{BROKEN_MANIFEST}: {error}") from error
    package, library = _text(_table(manifest, "package"), "name"), _table(manifest, "lib")
    targets = _table(manifest, "target")
    own = _dependencies([manifest, *(_table(targets, name) for name in targets)])
    name = (_text(library, "name") or package).replace("-", "_")
    data = CargoManifest(
        name, _text(library, "path") or "src/lib.rs", own, _dependencies([_table(manifest, "workspace")])
    )
    return data, [crate_key(package)] if package else []


def _dependencies(sections: list[dict[str, object]]) -> Dependencies:
    found = {}
    for listed in (_table(section, name) for section in sections for name in _DEPENDENCY_TABLES):
        for name in listed:
            details = _table(listed, name)
            found[name.replace("-", "_")] = (
                _text(details, "package") or name,
                _text(details, "path"),
                details.get("workspace") is True,
            )
    return found


def _table(table: dict[str, object], key: str) -> dict[str, object]:
    return value if isinstance(value := table.get(key), dict) else {}


def _text(table: dict[str, object], key: str) -> str:
    return value if isinstance(value := table.get(key), str) else ""
