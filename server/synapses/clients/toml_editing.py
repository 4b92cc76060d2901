"""Changes one table in a person's TOML file, and leaves the rest as they wrote it. Bad text raises ValueError."""

from collections.abc import MutableMapping

import tomlkit
from tomlkit.items import InlineTable

from synapses.model.json_values import JsonObject


def with_table(text: str, outer: str, name: str, values: JsonObject) -> str:
    document = tomlkit.parse(text)
    tables = document.setdefault(outer, tomlkit.table(is_super_table=True))
    if not isinstance(tables, MutableMapping):
        raise ValueError(f"its `{outer}` is not a table")
    if isinstance(present := tables.get(name), MutableMapping):
        present.update({key: value for key, value in values.items() if present.get(key) != value})
    else:
        table = tomlkit.inline_table() if isinstance(tables, InlineTable) else tomlkit.table()
        table.update(values)
        tables[name] = table
    return tomlkit.dumps(document)


def without_table(text: str, outer: str, name: str) -> str:
    document = tomlkit.parse(text)
    document.get(outer, {}).pop(name)
    changed = tomlkit.dumps(document)
    return changed if changed.strip() else ""
